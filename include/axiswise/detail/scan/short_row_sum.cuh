// Prefix sums of short rows, of any length and alignment, whose input and output have one type.
//
// A tile is a few whole rows, or whole groups of rows that lie side by side. It stays in shared memory as it lay in the
// tensor, with no padding, so it moves as packets however odd the length. Up to a warp scans each row. How many lanes a
// contiguous row has depends on its length alone.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/item_numbering.hpp"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/device/tile.cuh"
#include "axiswise/detail/scan/sum_segments.cuh"
#include "axiswise/detail/scan/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct short_row_tiling : short_sum_tuning {
  int interleave;  ///< the rows of a group
  bool is_gapless;
  int lanes_log2;  ///< of a row
  int lane_items;
  tiling tiles;

  static bool applies(const scan_problem& problem) {
    const std::int64_t step = problem.x.layout.step;
    if (step != problem.y.layout.step || problem.length < 2) return false;
    if (greater(step, -step) != 1) {
      return has_no_gaps(problem) && problem.length * greater(step, -step) <= most_interleaved_items;
    }
    const bool is_whole_packets = problem.length % (problem.x.item_bytes == 8 ? 2 : 4) == 0;
    return problem.length < sum_tuning::least_items && (!is_whole_packets || problem.length >= least_length_of_packets);
  }

  explicit short_row_tiling(const scan_problem& problem)
      : interleave(static_cast<int>(greater(problem.x.layout.step, -problem.x.layout.step))),
        is_gapless(has_no_gaps(problem)),
        lanes_log2(lesser(ceil_log2(lesser<std::int64_t>(ceil_div(problem.length, most_lane_items), warp_size)),
                          ceil_log2(most_lanes_across / interleave))),
        // An odd number keeps a row's lanes off each other's banks.
        lane_items(static_cast<int>(ceil_div(problem.length, 1 << lanes_log2) | 1)) {
    const auto item_bytes = static_cast<int>(problem.x.item_bytes);
    const auto length = static_cast<int>(problem.length);
    const int rows = threads * greater(thread_bytes / (lane_items * item_bytes), 1) >> lanes_log2;
    const int groups = greater(lesser(rows, most_tile_bytes / (length * item_bytes)) / interleave, 1);
    tiles = {problem.rows, length, groups * interleave, length};
  }

 private:
  /// Whether both tensors are groups of rows side by side, one after another.
  static bool has_no_gaps(const scan_problem& problem) {
    const auto is_dense = [&](const row_layout& layout) {
      const std::int64_t across = greater(layout.step, -layout.step);
      if (across == 1) return layout.levels == 1 && layout.stride[0] == problem.length;
      if (layout.stride[0] != 1) return false;
      return layout.levels == 1
                 ? problem.rows == across
                 : layout.levels == 2 && layout.extent[0] == across && layout.stride[1] == across * problem.length;
    };
    return is_dense(problem.x.layout) && is_dense(problem.y.layout);
  }
};

template <class Sum>
struct short_row_sum_parameters {
  scan_problem problem;
  short_row_tiling cut;
  scan_start<Sum> start;
};

/// `step` leads from an item in the tile to the next in its row.
template <class Items>
AXISWISE_DEVICE void sum_rows_in_tile(const short_row_sum_parameters<typename Items::sum>& p, const row_tile& tile,
                                      typename Items::stored* items, int step) {
  using sum = typename Items::sum;
  using segments = sum_segments<Items>;
  constexpr auto nothing = static_cast<sum>(-0.0);
  const short_row_tiling& cut = p.cut;
  const int lanes = 1 << cut.lanes_log2;
  const int member = thread_id() & (lanes - 1);
  const int first = member * cut.lane_items;
  const sum start = member == 0 ? p.start.value : nothing;
  const small_divisor by_interleave(cut.interleave);
#pragma unroll 1
  for (int row = thread_id() >> cut.lanes_log2; warp_any(row < tile.rows); row += cut.threads >> cut.lanes_log2) {
    const int count = row < tile.rows ? lesser(tile.length - first, cut.lane_items) : 0;
    auto* const mine = items + row + by_interleave.quotient(row) * cut.interleave * (tile.length - 1) +
                       (step < 0 ? first + 1 - tile.length : first) * step;
    thread_carries<sum_op<sum>> carries{{nothing, nothing}, {member != 0, false}};
    if (lanes > 1) {
      sum_op<sum> add;
      const sum own = step == 1 ? segments::total(mine, 1, count, start) : segments::total(mine, step, count, start);
      carries.within_tile[0] = shuffle_up(scan_lanes(own, lanes, true, add), 1);
    }
    if (count <= 0) continue;
    nested_sum<sum> running(carries, start, p.problem.exclusive);
    step == 1 ? segments::scan(mine, 1, count, running) : segments::scan(mine, step, count, running);
    if (member == 0 && p.problem.exclusive) *mine = Items::narrow(p.start.shown);
    if (first + count == tile.length && p.problem.totals.present()) {
      *p.problem.totals.template row<typename Items::stored>(tile.first_row + row) = Items::narrow(running.last());
    }
  }
}

template <class Items>
__global__ void __launch_bounds__(short_sum_tuning::threads)
    short_row_sum_kernel(row_grid grid, const __grid_constant__ short_row_sum_parameters<typename Items::sum> p) {
  using stored = typename Items::stored;
  if (!grid.has_row()) return;
  const scan_problem& problem = p.problem;
  const row_tile tile = p.cut.tiles.tile(grid.row(), 0, short_sum_tuning::threads);
  const int count = tile.rows * tile.length;
  const std::int64_t step = problem.x.layout.step;
  const std::int64_t lowest = tile.first_row * tile.length + (step < 0 ? (tile.length - 1) * step : 0);
  slot_array<stored, no_padding> items{shared_memory<stored>()};
  if (p.cut.is_gapless) {
    items.data = reinterpret_cast<stored*>(start_loading_span(shared_memory<packet>(),
                                                              problem.x.template as<const std::byte>(lowest),
                                                              count * static_cast<int>(sizeof(stored))));
  } else {
    start_loading_tile(tile, problem.x.template as<const stored>(), problem.x.layout, items);
  }
  finish_copies();
  sync_block();
  sum_rows_in_tile<Items>(p, tile, items.data, p.cut.is_gapless ? static_cast<int>(step) : 1);
  sync_block();
  if (p.cut.is_gapless) return store_span(problem.y.template as<stored>(lowest), items.data, count);
  store_tile(tile, items, problem.y.template as<stored>(), problem.y.layout);
}

/// It takes no scratch.
template <class Items>
void short_row_sum(const scan_problem& problem, const scan_start<typename Items::sum>& start, const gpu_job& job) {
  const short_row_tiling cut(problem);
  const std::size_t bytes = sizeof(packet) + problem.x.item_bytes * cut.tiles.rows_per_tile * cut.tiles.span;
  launch(job, short_row_sum_kernel<Items>, row_grid(cut.tiles.row_groups(), 1), {cut.threads, bytes},
         {problem, cut, start});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
