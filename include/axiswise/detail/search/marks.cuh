// A mark on some items of each row: setting marks, and listing the marked items' positions once a scan has ranked them.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/search/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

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
        groups{items.rows, ceil_div(items.length, group_size), items.interleave},
        bits(job.take<std::uint32_t>(groups.count())),
        counts(groups.take_rows(job, 1)),
        ranks(groups.take_rows(job, rank_bytes)) {}
};

AXISWISE_DEVICE void set_marks(const marks& all, std::int64_t group, std::uint32_t bits) {
  all.bits[group] = bits;
  all.counts.as<std::uint8_t>()[group] = static_cast<std::uint8_t>(count_bits(bits));
}

/// After the scan: the marks on a row's items up to and including `position`. The rows do not interleave.
AXISWISE_DEVICE std::int64_t marks_through(const marks& all, std::int64_t row, std::int64_t position) {
  const std::int64_t group = row * all.groups.length + (position >> ceil_log2(marks::group_size));
  const std::uint32_t through = all.bits[group] << (~position & (marks::group_size - 1));
  return load_index(all.ranks.data, all.ranks.item_bytes, group) + count_bits(through);
}

/// Each lane owns a group, and works out its addresses once. The warp then covers the items in 32 steps: a group at a
/// step, or where rows are short or lie side by side, an item of every group.
struct group_walk {
  bool by_groups;
  std::int64_t number;
  std::int64_t row;
  std::int64_t begin;
  int count;  ///< 0 if the lane has no group

  AXISWISE_DEVICE group_walk(const marks& all, const row_grid& grid)
      : by_groups(all.groups.interleave == 1 && all.length >= marks::group_size / 2),
        number(lesser(grid.tile() * marks_threads + thread_id(), all.groups.count() - 1)),
        row(all.groups.locate(number).row),
        begin(all.groups.locate(number).position * marks::group_size),
        count(number < grid.tile() * marks_threads + thread_id()
                  ? 0
                  : static_cast<int>(lesser<std::int64_t>(all.length - begin, marks::group_size))) {}

  /// A value of the lane that owns this lane's item at a step.
  template <class T>
  [[nodiscard]] AXISWISE_DEVICE T of_owner(const T& value, int step) const {
    return shuffle(value, by_groups ? step : lane_id());
  }

  /// The index of that item in its group.
  [[nodiscard]] AXISWISE_DEVICE int member(int step) const { return by_groups ? lane_id() : step; }

  [[nodiscard]] AXISWISE_DEVICE int steps(const marks& all) const {
    return static_cast<int>(by_groups ? warp_size : lesser<std::int64_t>(all.length, marks::group_size));
  }
};

template <class IsMarked>
struct mark_parameters {
  marks all;
  erased_rows items;
  IsMarked is_marked;
};

template <class IsMarked>
__global__ void __launch_bounds__(marks_threads)
    mark_kernel(row_grid grid, const __grid_constant__ mark_parameters<IsMarked> p) {
  constexpr int batch = 8;
  const group_walk walk(p.all, grid);
  const std::int64_t first = p.items.layout.offset(walk.row, walk.begin);
  wait_for_previous_kernel();
  std::uint32_t bits = 0;
  with_bits_of_size(p.items.item_bytes, [&](auto zero) {
    const auto* const items = p.items.template as<const decltype(zero)>();
#pragma unroll 1
    for (int done = 0; done < walk.steps(p.all); done += batch) {
      // Beyond a group's end, its last item is read again.
      std::int64_t offsets[batch];
      bool marked[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const int member = lesser(walk.member(done + k), walk.of_owner(greater(walk.count - 1, 0), done + k));
        offsets[k] = walk.of_owner(first, done + k) + member * p.items.layout.step;
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) marked[k] = p.is_marked(items, offsets[k]);
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const unsigned lanes = ballot(marked[k]);
        bits |= !walk.by_groups ? unsigned{marked[k]} << (done + k) : lane_id() == done + k ? lanes : 0;
      }
    }
  });
  if (IsMarked::marks_first && walk.begin == 0) bits |= 1;
  if (walk.count > 0) set_marks(p.all, walk.number, bits & all_lanes >> (marks::group_size - walk.count));
}

/// Marks the items for which `is_marked(the items as unsigned integers, offset)` holds, and each row's first if it
/// `marks_first`.
template <class IsMarked>
void mark_items(const marks& all, const erased_rows& items, const IsMarked& is_marked, const gpu_job& job) {
  if (all.groups.count() == 0) return;
  launch_overlapped(job, mark_kernel<IsMarked>, row_grid(1, ceil_div(all.groups.count(), marks_threads)),
                    {marks_threads, 0}, {all, items, is_marked});
}

struct is_nonzero {
  static constexpr bool marks_first = false;
  std::uint64_t value_bits;

  template <class Bits>
  AXISWISE_DEVICE bool operator()(const Bits* items, std::int64_t offset) const {
    return (items[offset] & value_bits) != 0;
  }
};

struct list_parameters {
  marks all;
  erased_rows positions;
  erased_rows totals;
};

/// An item writes its position if it is marked, and pads its own slot if that is beyond the row's total.
template <class Index>
__global__ void __launch_bounds__(marks_threads) list_kernel(row_grid grid, const __grid_constant__ list_parameters p) {
  const group_walk walk(p.all, grid);
  const std::int64_t step = p.positions.layout.step;
  const std::int64_t row = p.positions.layout.offset(walk.row);
  wait_for_previous_kernel();
  const std::int64_t total = p.totals.present() ? static_cast<std::int64_t>(p.totals.load(walk.row, 0)) : p.all.length;
  const auto first_members = [](std::int64_t count) {
    return count <= 0 ? 0 : all_lanes >> (marks::group_size - lesser<std::int64_t>(count, marks::group_size));
  };
  const std::uint32_t own_marked = walk.count > 0 ? p.all.bits[walk.number] : 0;
  const std::uint32_t own_padded = first_members(walk.count) & ~first_members(total - walk.begin);
  const std::int64_t listed = row + load_index(p.all.ranks.data, p.all.ranks.item_bytes, walk.number) * step;
#pragma unroll 4
  for (int j = 0; j < walk.steps(p.all); ++j) {
    const int member = walk.member(j);
    const std::uint32_t marked = walk.of_owner(own_marked, j);
    const auto position = static_cast<Index>(walk.of_owner(static_cast<Index>(walk.begin), j) + member);
    Index* const positions = p.positions.as<Index>();
    store_global_if((marked >> member & 1) != 0,
                    positions + walk.of_owner(listed, j) + count_bits(marked & ((1U << member) - 1)) * step, position);
    store_global_if((walk.of_owner(own_padded, j) >> member & 1) != 0,
                    positions + walk.of_owner(row + walk.begin * step, j) + member * step,
                    static_cast<Index>(no_index));
  }
}

/// Writes the marked positions of each row in order. Given the rows' `totals`, it pads the rest with -1.
inline void list_marked(const marks& all, const erased_rows& positions, const erased_rows& totals, const gpu_job& job) {
  if (all.groups.count() == 0) return;
  launch_overlapped(
      job, positions.item_bytes == sizeof(std::uint32_t) ? list_kernel<std::uint32_t> : list_kernel<std::uint64_t>,
      row_grid(1, ceil_div(all.groups.count(), marks_threads)), {marks_threads, 0}, {all, positions, totals});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
