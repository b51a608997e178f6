// Checked gathers and scatters, and the one rule for what an index means.
#pragma once

#include <cstdint>
#include <optional>

#include "axiswise/detail/core/item_numbering.hpp"
#include "axiswise/detail/core/rows.hpp"
#include "axiswise/indexing.hpp"

namespace axiswise::detail {

/// Turns an index of any integer type into a position along an axis of `length` items.
class index_rule {
 public:
  static constexpr std::int64_t skipped = -1;
  static constexpr std::int64_t out_of_range = -2;

  std::int64_t length = 0;

  index_rule() = default;

  /// An unsigned type has no index to wrap. It skips only its greatest value, which is what a padding -1 becomes in it.
  index_rule(std::int64_t axis_length, dtype type, negative_index negative)
      : length(axis_length),
        sign_bit_(sign_bit_of(type)),
        least_negative_(sign_bit_ != 0 ? std::uint64_t{1} << 63 : all_bits_of(type)),
        negative_(sign_bit_ == 0 && negative == negative_index::wrap ? negative_index::error : negative) {}

  /// A position, `skipped` or `out_of_range`, for an index that was read zero-extended.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t position_of(std::uint64_t bits) const {
    const std::int64_t index = sign_extended(bits, sign_bit_);
    if (static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(length)) return index;
    if (static_cast<std::uint64_t>(index) < least_negative_) return out_of_range;
    if (negative_ == negative_index::skip) return skipped;
    return negative_ == negative_index::wrap && index >= -length ? index + length : out_of_range;
  }

 private:
  std::uint64_t sign_bit_ = 0;
  std::uint64_t least_negative_ = 0;
  negative_index negative_ = negative_index::error;
};

/// x may have no items along the axis.
struct gather_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< of `indices` and y; x's is in `rule`
  index_rule rule;
  erased_rows x;  ///< only the rows that have indices
  erased_rows indices;
  erased_rows y;
  std::uint64_t fill = 0;  ///< the bits that an index without a position gives

  [[nodiscard]] bool has_work() const { return rows != 0 && length != 0; }
};

/// A running float sum rounds once for each update, so a scatter uses one only for lines this short.
inline constexpr std::int64_t serial_sum_max_length = 1024;

/// The updates of a y that already holds x. y may have no items along the axis.
struct scatter_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< of `indices` and `updates`; y's is in `rule`
  index_rule rule;
  erased_rows indices;
  erased_rows updates;
  erased_rows y;  ///< only the rows that have indices
  dtype type = dtype::f32;
  std::optional<op> reduce;  ///< never logsumexp

  [[nodiscard]] bool has_work() const { return rows != 0 && length != 0; }

  /// How many consecutive rows have the same indices, as when a whole row of updates goes where one index says.
  [[nodiscard]] std::int64_t sharing() const {
    if (indices.layout.stride[0] != 0) return 1;
    return indices.layout.levels > 1 ? lesser(indices.layout.extent[0], rows) : rows;
  }

  /// `indices` with one row for each group that shares it.
  [[nodiscard]] erased_rows distinct_indices() const {
    erased_rows distinct = indices;
    row_layout& layout = distinct.layout;
    if (sharing() == 1 || layout.levels == 1) return distinct;
    --layout.levels;
    for (int level = 0; level < layout.levels; ++level) {
      layout.extent[level] = layout.extent[level + 1];
      layout.stride[level] = layout.stride[level + 1];
    }
    return distinct;
  }

  [[nodiscard]] item_numbering distinct_items() const {
    return item_numbering::following(distinct_indices().layout, rows / sharing(), length);
  }

  /// Packed rows, one for each group that shares indices, as seen from every row.
  [[nodiscard]] erased_rows shared_out(erased_rows packed) const {
    if (sharing() > 1) packed.layout = {1, sharing() == rows ? 1 : 2, {sharing()}, {0, packed.layout.stride[0]}};
    return packed;
  }
};

/// A scatter's updates, stably sorted by position within each row.
struct sorted_updates {
  std::int64_t length = 0;
  erased_rows positions;  ///< contiguous and unsigned; y's length stands for none
  erased_rows values;
  /// If present, `values` is unsorted, and this says where each is. It has the layout of `positions`.
  erased_rows origins;
};

}  // namespace axiswise::detail
