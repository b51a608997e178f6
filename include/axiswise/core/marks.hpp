// A mark on some items of each row, and for any item the number of marks before it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/core/item_numbering.hpp"

namespace axiswise::detail {

/// Marks are bits, 32 to a group, so that the scan that ranks them has one item a group.
struct marks {
  static constexpr int group_size = 32;

  std::int64_t length;
  item_numbering groups;
  // Each has an item for each group, at the group's number.
  std::uint32_t* bits;
  erased_rows counts;
  erased_rows ranks;  ///< the exclusive sum of `counts` along each row

  /// Ranks are signed integers of `rank_bytes`.
  marks(const item_numbering& items, std::size_t rank_bytes, gpu_job& job)
      : length(items.length),
        groups{items.rows, ceil_div(items.length, group_size), items.abreast},
        bits(job.take<std::uint32_t>(groups.count())),
        counts(groups.take_rows(job, 1)),
        ranks(groups.take_rows(job, rank_bytes)) {}
};

}  // namespace axiswise::detail
