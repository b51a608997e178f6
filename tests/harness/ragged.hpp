// Ragged rows for the cases of any operation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "axiswise/sort.hpp"
#include "harness/placed_tensor.hpp"
#include "harness/random.hpp"

namespace axiswise::test {

/// One offset or length that is overwritten. Its row must then count as empty, or for an offset, every row.
struct bad_bound {
  std::int64_t number;
  std::int64_t value;
};

struct raggedness {
  std::vector<std::int64_t> lengths;  ///< in a new order each time that a trial generates its data
  bool by_offsets = true;
  std::int64_t before = 0;  ///< with offsets, the items ahead of the first row
  std::int64_t after = 0;
  dtype type = dtype::i32;
  layout placement = {};
  std::optional<bad_bound> fault = {};

  /// The size of the tensor that the offsets cut.
  [[nodiscard]] extents flat_size() const;
  /// The same for a scan, whose offsets may cut the middle axis of three.
  [[nodiscard]] extents size_between(std::int64_t outer, std::int64_t inner) const;
  [[nodiscard]] tensor_description bounds_for(const extents& size) const;
};

raggedness by_offsets(std::vector<std::int64_t> lengths, std::int64_t before = 0, std::int64_t after = 0);
raggedness by_lengths(std::vector<std::int64_t> lengths);

/// From 0 to `longest`.
std::vector<std::int64_t> uniform_lengths(std::int64_t rows, std::int64_t longest, random_source& random);
/// One row of `longest`, a few long ones, and many that are short or empty.
std::vector<std::int64_t> power_law_lengths(std::int64_t rows, std::int64_t longest, random_source& random);
std::vector<std::int64_t> joined(std::vector<std::int64_t> first, const std::vector<std::int64_t>& second);

/// Offsets for an axis of a few thousand: short rows, long ones, long stretches of empty ones, and none.
std::vector<raggedness> ragged_axes(random_source& random);

/// Empty for dense rows.
std::string to_string(const std::optional<raggedness>& ragged);

struct row_span {
  std::int64_t dense_row;
  std::int64_t begin;
  std::int64_t length;
};

item_rows part_of(const item_rows& items, const row_span& span);

/// For a call's options. Both are absent for dense rows.
struct ragged_inputs {
  input offsets = {};
  input lengths = {};
};

/// A trial's offsets or lengths, and the right answers that depend on them. Default-constructed, it means dense rows.
class ragged_bounds {
 public:
  ragged_bounds() = default;
  ragged_bounds(const raggedness& ragged, placed_tensor& tensor) : ragged_(ragged), tensor_(&tensor) {}

  void generate(random_source& random);

  [[nodiscard]] ragged_inputs inputs() const;
  [[nodiscard]] input offsets_on_host() const;
  [[nodiscard]] bool offsets_cover(std::int64_t position) const;
  [[nodiscard]] std::vector<row_span> rows_of(const item_rows& items) const;
  /// Where the total of one of those rows is, among `totals_extents`.
  [[nodiscard]] row_span total_of(std::int64_t number) const;

  /// For each item of the stable sort, the position in its dense row that it comes from.
  [[nodiscard]] item_rows origins(const item_rows& keys, dtype type, bool descending, nan_order nans,
                                  std::size_t index_bytes) const;
  /// The indices that a sort writes, from its origins.
  [[nodiscard]] item_rows indices(item_rows origins) const;

 private:
  raggedness ragged_;
  placed_tensor* tensor_ = nullptr;
  std::vector<std::int64_t> bounds_;  // before any fault
  std::vector<row_span> rows_;
};

}  // namespace axiswise::test
