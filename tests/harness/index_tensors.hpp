// The tensors of indices and counts in a case: those that a call writes, and those that gather and scatter read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/placed_tensor.hpp"
#include "harness/random.hpp"
#include "indexing/reference.hpp"

namespace axiswise::test {

/// A list of positions for each row.
using position_lists = std::vector<std::vector<std::int64_t>>;

inline constexpr dtype index_types[] = {dtype::i32, dtype::i64};
inline constexpr negative_index negative_rules[] = {negative_index::error, negative_index::wrap, negative_index::skip};

struct index_output {
  dtype type = dtype::i32;
  layout placement = {};

  [[nodiscard]] tensor_description described(const char* name, const extents& size) const {
    return {name, size_of(type), size, placement};
  }
};

std::string to_string(const index_output& written);

/// Throws unless each row of the tensor's result starts with its list, and has only `padding` bytes after it.
void check_lists(const char* name, placed_tensor& tensor, const position_lists& lists,
                 std::byte padding = std::byte{0xff});

/// Throws unless the tensor's result has the length of each list, in a row of one item.
void check_list_lengths(const char* name, placed_tensor& tensor, const position_lists& lists);

enum class index_pattern {
  uniform,
  one_position,
  few_positions,
  consecutive,  ///< no position comes twice before all have come once
  runs,         ///< each position's number of updates is next to a power of two
};

inline constexpr index_pattern index_patterns[] = {index_pattern::uniform, index_pattern::one_position,
                                                   index_pattern::few_positions, index_pattern::consecutive,
                                                   index_pattern::runs};

/// The indices of a gather or scatter. Unless the rule makes that an error, some are negative.
struct index_input {
  extents size;
  std::int64_t positions = 1;  ///< x's length along the axis
  dims spare = {};             ///< how much larger x is on each other axis; empty for no larger
  dtype type = dtype::i32;
  index_pattern pattern = index_pattern::uniform;
  negative_index negative = negative_index::error;
  layout placement = {};
  std::optional<std::int64_t> bad = {};  ///< replaces the last index and a few others

  [[nodiscard]] extents x_size() const;
  [[nodiscard]] tensor_description described() const;

  /// Makes new indices and stores them in the tensor.
  addressing generate(placed_tensor& tensor, random_source& random) const;
};

std::string to_string(const index_input& read);

/// Packed, with the type, pattern and rule left to chance. Without positions, the rule is `skip`.
index_input any_indices(const extents& size, std::int64_t positions, random_source& random);

/// The same indices, with each index type and rule, and each kind of index that is then out of range.
std::vector<index_input> with_each_bad_index(index_input read);

/// Up to two more items on each of two axes.
dims any_spare(const extents& size, random_source& random);

/// Any size and layout, for an x of about `most_items` or fewer.
index_input random_indices(std::int64_t most_items, random_source& random);

}  // namespace axiswise::test
