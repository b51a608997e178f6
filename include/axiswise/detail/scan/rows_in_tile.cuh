// Shares out the ragged rows that have items in a tile among the threads of its block.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/ragged.hpp"
#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

/// `ragged_rows::row_at`, by a whole warp, in a fifth of the steps.
AXISWISE_DEVICE std::int64_t find_row_together(const ragged_rows& rows, std::int64_t position, std::int64_t from) {
  for (std::int64_t choices = rows.count - from; choices > 1;) {
    const std::int64_t stride = ceil_div(choices, warp_size);
    const std::int64_t ahead = lane_id() * stride;
    const std::int64_t passed = highest_bit(ballot(ahead < choices && rows.offset(from + ahead) <= position)) * stride;
    from += passed;
    choices = lesser(stride, choices - passed);
  }
  return from;
}

class rows_in_tile {
 public:
  /// For positions [begin, end). It searches the offsets, so make it while the tile is on its way.
  AXISWISE_DEVICE rows_in_tile(const ragged_rows& rows, std::int64_t begin, std::int64_t end) : rows_(rows) {
    const row_extent covered = rows.covered(0);
    begin = greater(begin, covered.begin);
    end_ = lesser(end, covered.end());
    first_ = begin < end_ ? find_row_together(rows, begin, 0) : rows.count;
  }

  /// Some thread calls `visit(ragged row, where it begins, where it ends)` for each. All must make this call.
  template <class Visit>
  AXISWISE_DEVICE void for_each(Visit visit) const {
    for (std::int64_t first = first_; first < rows_.count;) {
      const std::int64_t row = lesser(first + thread_id(), rows_.count);
      const std::int64_t next = lesser(first + block_threads(), rows_.count);
      const std::int64_t begin = rows_.offset(row);
      const std::int64_t end = rows_.offset(lesser(row + 1, rows_.count));
      const std::int64_t reached = rows_.offset(next);
      const bool are_all_empty = rows_.offset(first) == reached;
      if (begin < lesser(end, end_)) visit(row, begin, end);
      if (reached >= end_) return;
      first = are_all_empty ? find_row_together(rows_, reached, next) : next;
    }
  }

 private:
  const ragged_rows& rows_;
  std::int64_t first_;
  std::int64_t end_;
};

}  // namespace axiswise::detail
