// The kernels of every step that handles each item, or each row, alone.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/item_batch.cuh"
#include "axiswise/detail/device/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

using visited_batch = item_batch<visit_batch_items>;
inline constexpr int visit_tile_items = visited_batch::size * visit_threads;

template <class Visit>
struct visit_parameters {
  std::int64_t count;
  int tile_items;
  Visit visit;
};

template <class Visit>
__global__ void __launch_bounds__(visit_threads)
    visit_kernel(row_grid grid, const __grid_constant__ visit_parameters<Visit> parameters) {
  wait_for_previous_kernel();
  const std::int64_t begin = grid.tile() * parameters.tile_items;
  const std::int64_t end = lesser(begin + parameters.tile_items, parameters.count);
#pragma unroll 1
  for (std::int64_t number = begin + thread_id(); number < end; number += visit_threads) parameters.visit(number);
}

/// Queues `visit(number)` for each number below `count`, if there are any.
template <class Visit>
void for_each_number(const gpu_job& job, std::int64_t count, const Visit& visit) {
  if (count == 0) return;
  const bool fills_card = count >= visit_resident_blocks * job.gpu().multiprocessors * visit_tile_items;
  const int tile_items = fills_card ? visit_tile_items : visit_threads;
  launch_overlapped(job, visit_kernel<Visit>, row_grid(1, ceil_div(count, tile_items)), {visit_threads, 0},
                    visit_parameters<Visit>{count, tile_items, visit});
}

template <class Visit>
struct batch_parameters {
  item_numbering items;
  Visit visit;
};

template <class Visit>
__global__ void __launch_bounds__(visit_threads)
    batch_kernel(row_grid grid, const __grid_constant__ batch_parameters<Visit> parameters) {
  const visited_batch batch(parameters.items, grid.tile());
  wait_for_previous_kernel();
  parameters.visit(batch);
}

/// Queues `visit(batch)` until all items are covered. Every thread of a block makes the call, so it may use barriers.
template <class Visit>
void for_each_batch(const gpu_job& job, const item_numbering& items, const Visit& visit) {
  if (items.count() == 0) return;
  launch_overlapped(job, batch_kernel<Visit>, row_grid(1, ceil_div(items.count(), visit_tile_items)),
                    {visit_threads, 0}, batch_parameters<Visit>{items, visit});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
