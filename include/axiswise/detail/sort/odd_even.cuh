// Odd-even block sort: short rows under any comparator, many rows a block. One launch, no scratch, any layout.
#pragma once

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/sort/transposition.cuh"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Less>
struct comparison_parameters {
  tile_sort sort;
  Less less;
};

template <class Key, bool Tracked, class Less, class Tuning = comparison_tuning<Key>>
__global__ void __launch_bounds__(Tuning::threads)
    odd_even_kernel(row_grid grid, const __grid_constant__ comparison_parameters<Less> p) {
  if (!grid.has_row()) return;
  const row_tile tile = p.sort.tiles.tile(grid.row(), 0, Tuning::threads);
  const tile_sort_storage<Key, bank_padding> shared(shared_memory<std::byte>(), Tuning::slots);
  Less less = p.less;

  load_padded_tile<0>(tile, p.sort.problem.keys, shared.keys, Tuning::slots);
  sync_block();
  thread_run<Key, Tuning::items, Tracked> run;
  run.load(shared.keys);
  const unsigned pairs = slots_below<Tuning::items>(tile, thread_id() * Tuning::items, tile.length - 1);
  for (int round = 0; round < tile.length; round += 2) {
    run.transpose_neighbours(pairs, less);
    if (tile.pitch > Tuning::items) run.transpose_across_lanes(pairs, less);
  }
  run.store(shared);
  sync_block();
  store_sorted_tile<0, Tracked>(tile, shared, p.sort);
}

/// For rows of up to `odd_even_max_length`. `Tracked` may be false only when there is no payload.
template <class Key, bool Tracked, class Less>
void odd_even_sort(const sort_problem& problem, const Less& less, gpu_job& job) {
  using tuning = comparison_tuning<Key>;
  const int pitch = 1 << ceil_log2(problem.length);
  const comparison_parameters<Less> parameters{tile_sort(problem, tuning::slots / pitch, pitch), less};
  launch(job, odd_even_kernel<Key, Tracked, Less>, row_grid(parameters.sort.tiles.row_groups(), 1),
         {tuning::threads, tile_sort_storage<Key, bank_padding>::bytes(tuning::slots, problem.payload)}, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
