// Checked gathers and scatters, and the one rule for what an index means.
#pragma once

#include <cstdint>
#include <optional>

#include "axiswise/core/item_numbering.hpp"
#include "axiswise/core/rows.hpp"
#include "axiswise/indexing.hpp"

namespace axiswise::detail {

/// Turns an index into a position along an axis of `length` items.
struct index_rule {
  static constexpr std::int64_t skipped = -1;
  static constexpr std::int64_t out_of_range = -2;

  std::int64_t length = 0;
  negative_index negative = negative_index::error;

  /// A position, `skipped` or `out_of_range`.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t position_of(std::int64_t index) const {
    if (index >= 0) return index < length ? index : out_of_range;
    if (negative == negative_index::skip) return skipped;
    return negative == negative_index::wrap && index >= -length ? index + length : out_of_range;
  }
};

/// Backends run only those with at least one row and one index. x may have no items along the axis.
struct gather_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< of `indices` and y; x's is in `rule`
  index_rule rule;
  erased_rows x;  ///< only the rows that have indices
  erased_rows indices;
  erased_rows y;
  std::uint64_t fill = 0;  ///< the bits that an index without a position gives
};

/// The updates of a y that already holds x. Backends run only those with at least one row and one update. y may have
/// no items along the axis.
struct scatter_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< of `indices` and `updates`; y's is in `rule`
  index_rule rule;
  erased_rows indices;
  erased_rows updates;
  erased_rows y;  ///< only the rows that have indices
  dtype type = dtype::f32;
  std::optional<op> reduce;  ///< never logsumexp

  /// As when a row's worth of updates is added to the row that one index names.
  [[nodiscard]] bool rows_share_indices() const {
    return rows > 1 && indices.layout.levels == 1 && indices.layout.stride[0] == 0;
  }

  [[nodiscard]] item_numbering distinct_indices() const {
    return rows_share_indices() ? item_numbering{1, length} : item_numbering::following(indices.layout, rows, length);
  }
};

/// A scatter's updates, stably sorted by position within each row.
struct sorted_updates {
  std::int64_t length = 0;
  erased_rows positions;  ///< contiguous and unsigned; y's length stands for none
  erased_rows values;
  erased_rows origins;  ///< where rows share indices, `values` stays unsorted and this one row says where each is

  /// `row_offset` is that of a row of `values`.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t value(std::int64_t row_offset, std::int64_t place) const {
    const std::int64_t origin = origins.present() ? load_index(origins.data, origins.item_bytes, place) : place;
    return load_bits(values.data, values.item_bytes, row_offset + origin * values.layout.step);
  }
};

}  // namespace axiswise::detail
