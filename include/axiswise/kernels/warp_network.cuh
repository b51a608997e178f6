// Sorts rows of up to 1,024 built-in keys in registers: one launch, no scratch, any layout.
#pragma once

#include "axiswise/block/sorted_tile.cuh"
#include "axiswise/core/grid.cuh"
#include "axiswise/core/limits.hpp"
#include "axiswise/warp/short_rows.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct warp_network_tuning {
  /// Enough for a tile of the longest rows to span a 32-byte sector when the axis is strided.
  static constexpr int threads = sizeof(Bits) == 8 ? 128 : 256;
  static constexpr int blocks_per_multiprocessor = 4;
  static constexpr int slots = threads * slots_per_lane;
};

template <class Bits>
struct warp_network_parameters {
  tile_sort sort;
  key_order<Bits> by;
};

template <class Bits, int Items, class Tuning = warp_network_tuning<Bits>>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks_per_multiprocessor)
    warp_network_kernel(row_grid grid, const __grid_constant__ warp_network_parameters<Bits> p) {
  if (!grid.has_row()) return;
  const sort_problem& problem = p.sort.problem;
  const row_tile tile = p.sort.tiles.tile(grid.row(), 0, Tuning::threads);
  const tile_sort_storage<Bits, bank_padding> shared(shared_memory<std::byte>(), Tuning::slots);
  constexpr int unrolled = Items == slots_per_lane ? Items : 0;  // rows that leave gaps are never contiguous

  load_tile<unrolled>(tile, problem.keys.template as<const Bits>(), problem.keys.layout, shared.keys);
  sync_block();
  short_row_sorter<Bits, Items>(tile, p.by, shared.keys, shared.order).sort();
  sync_block();
  store_keys_in_order<unrolled>(tile, shared.keys, shared.order, problem.sorted_keys);
  store_payload_in_order<unrolled>(tile, shared.order, shared.value_buffer(), p.sort);
}

template <class Bits, class Tuning = warp_network_tuning<Bits>>
void warp_network_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  const int pitch = 1 << ceil_log2(problem.length);
  // A small problem leaves its tiles part empty, to spread over the card.
  const std::int64_t rows_per_multiprocessor = ceil_div(problem.rows, job.gpu().multiprocessors);
  const int least_rows = greater(Tuning::slots / 8 / pitch, problem.keys.layout.is_interleaved() ? 8 : 1);
  const auto rows_per_tile = static_cast<int>(
      lesser<std::int64_t>(Tuning::slots / pitch, greater<std::int64_t>(rows_per_multiprocessor, least_rows)));
  const warp_network_parameters<Bits> parameters{tile_sort(problem, rows_per_tile, pitch), by};
  const bool three_quarters = pitch >= slots_per_lane && problem.length <= pitch / 4 * 3;
  launch(job, three_quarters ? warp_network_kernel<Bits, 24, Tuning> : warp_network_kernel<Bits, 32, Tuning>,
         row_grid(parameters.sort.tiles.row_groups(), 1),
         {Tuning::threads, tile_sort_storage<Bits, bank_padding>::bytes(Tuning::slots, problem.payload)}, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
