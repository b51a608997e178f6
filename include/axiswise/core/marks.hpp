// A mark on some items of each row, and for any item the number of marks before it.
#pragma once

#include <cstdint>

#include "axiswise/core/item_numbering.hpp"
#include "axiswise/core/problem.hpp"

namespace axiswise::detail {

/// Marks are bits, in groups of up to a warp's worth, so that the scan that ranks them has one item a group.
struct marks {
  item_numbering groups;
  int group_size_log2;
  // Each has an item for each group, at the group's number.
  erased_rows bits;
  erased_rows counts;
  erased_rows ranks;  ///< the exclusive sum of `counts` along each row

  /// Ranks are signed integers of `rank_bytes`. Rows that lie side by side have groups of one.
  marks(const item_numbering& items, std::size_t rank_bytes, gpu_job& job)
      : groups(items), group_size_log2(items.abreast > 1 ? 0 : ceil_log2(lesser<std::int64_t>(items.length, 32))) {
    groups.length = ceil_div(items.length, 1 << group_size_log2);
    bits = groups.take_rows(job, group_size_log2 == 0 ? 1 : sizeof(std::uint32_t));
    counts = groups.take_rows(job, 1);
    ranks = groups.take_rows(job, rank_bytes);
  }

  /// The items, with each row's last group filled up. An item's group is then its number, shifted.
  [[nodiscard]] item_numbering padded_items() const {
    return {groups.rows, groups.length << group_size_log2, groups.abreast};
  }
};

}  // namespace axiswise::detail
