// Sorts rows of up to 1,024 built-in keys, or 2,048 of 32 bits, in registers: one launch, no scratch, any layout.
#pragma once

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/sort/short_rows.cuh"
#include "axiswise/detail/sort/sorted_tile.cuh"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct warp_network_parameters {
  tile_sort sort;
  key_order<Bits> by;
  int kept;  ///< items written of each row
};

template <class Bits, int Items, class Tuning>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks_per_multiprocessor)
    warp_network_kernel(row_grid grid, const __grid_constant__ warp_network_parameters<Bits> p) {
  if (!grid.has_row()) return;
  const sort_problem& problem = p.sort.problem;
  row_tile tile = p.sort.tiles.tile(grid.row(), 0, Tuning::threads);
  const tile_sort_storage<Bits, bank_padding> shared(shared_memory<std::byte>(), Tuning::slots);
  constexpr int unrolled = Items == Tuning::slots_per_lane ? Items : 0;  // rows that leave gaps are never contiguous

  load_tile<unrolled>(tile, problem.keys.template as<const Bits>(), problem.keys.layout, shared.keys);
  sync_block();
  short_row_sorter<Bits, Items>(tile, p.by, shared.keys, shared.order).sort();
  sync_block();
  tile.length = p.kept;
  store_keys_in_order<unrolled>(tile, shared.keys, shared.order, problem.sorted_keys);
  store_payload_in_order<unrolled>(tile, shared.order, shared.value_buffer(), p.sort);
}

template <class Bits, int Items, int Threads>
void launch_warp_network(const sort_problem& problem, const key_order<Bits>& by, int kept, gpu_job& job) {
  const int pitch = 1 << ceil_log2(problem.length);
  using tuning = warp_network_tuning<Bits, short_row_sorter<Bits, Items>::slots_per_lane, Threads>;
  // A small problem leaves its tiles part empty, to spread over the card.
  const std::int64_t rows_per_multiprocessor = ceil_div(problem.rows, job.gpu().multiprocessors);
  const int least_rows = greater(tuning::slots / 8 / pitch, problem.keys.layout.is_interleaved() ? 8 : 1);
  const auto rows_per_tile = static_cast<int>(
      lesser<std::int64_t>(tuning::slots / pitch, greater<std::int64_t>(rows_per_multiprocessor, least_rows)));
  const warp_network_parameters<Bits> parameters{tile_sort(problem, rows_per_tile, pitch), by, kept};
  launch(job, warp_network_kernel<Bits, Items, tuning>, row_grid(parameters.sort.tiles.row_groups(), 1),
         {tuning::threads, tile_sort_storage<Bits, bank_padding>::bytes(tuning::slots, problem.payload)}, parameters);
}

/// Writes the first `kept` items of each sorted row: all of them, or the top k.
template <class Bits>
void warp_network_sort(const sort_problem& problem, const key_order<Bits>& by, int kept, gpu_job& job) {
  const int pitch = 1 << ceil_log2(problem.length);
  const bool interleaved = problem.keys.layout.is_interleaved() || problem.sorted_payload.layout.is_interleaved();
  const bool leaves_gaps = problem.length <= pitch / 4 * 3;
  // Small blocks overlap their phases better. But across interleaved rows a tile should span a whole 32-byte sector,
  // which for the longest rows takes a larger one.
  if constexpr (sizeof(Bits) == 4) {
    if (pitch > warp_network_max_length) return launch_warp_network<Bits, 64, 256>(problem, by, kept, job);
  }
  if constexpr (sizeof(Bits) <= 4) {
    if (interleaved && pitch >= warp_network_max_length / 2)
      return launch_warp_network<Bits, 32, 256>(problem, by, kept, job);
  }
  if (pitch >= warp_size && leaves_gaps) {
    launch_warp_network<Bits, 24, 128>(problem, by, kept, job);
  } else {
    launch_warp_network<Bits, 32, 128>(problem, by, kept, job);
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
