// Bottom-up mergesort, as in Apache TVM's GPU sort: stable, for any length and any comparator. Each thread sorts its
// items by odd-even transposition, each block merges its threads' runs, and global passes merge the blocks'.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/merge_pass.cuh"
#include "axiswise/detail/sort/merge_path.cuh"
#include "axiswise/detail/sort/odd_even.cuh"
#include "axiswise/detail/sort/staging.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// Sorts each row of a tile, or one tile of a long row.
template <class Key, bool Tracked, class Less, class Tuning>
__global__ void __launch_bounds__(Tuning::threads)
    block_mergesort_kernel(row_grid grid, const __grid_constant__ comparison_parameters<Less> p) {
  if (!grid.has_row()) return;
  constexpr int items = Tuning::items;
  const row_tile tile = p.sort.tiles.tile(grid.row(), grid.tile(), Tuning::threads);
  const tile_sort_storage<Key, bank_padding> shared(shared_memory<std::byte>(), Tuning::slots + merge_overrun_slots);
  Less less = p.less;

  load_padded_tile<items>(tile, p.sort.problem.keys, shared.keys, Tuning::slots + merge_overrun_slots);
  sync_block();
  const int first_slot = thread_id() * items;
  thread_run<Key, items, Tracked> run;
  run.load(shared.keys);
  const unsigned pairs = slots_below<items>(tile, first_slot, tile.length - 1);
#pragma unroll 1
  for (int round = 0; round < items; round += 2) run.transpose_neighbours(pairs, less);
  run.store(shared);
  sync_block();

  const int row_begin = first_slot & ~(tile.pitch - 1);
  const int row_end = row_begin + (row_begin < tile.rows * tile.pitch ? tile.length : 0);
#pragma unroll 1
  for (int width = items; width < tile.length; width *= 2) {
    const int begin = first_slot & ~(2 * width - 1);
    const slot_range a{lesser(begin, row_end), lesser(begin + width, row_end)};
    const slot_range b{a.end, lesser(begin + 2 * width, row_end)};
    merge_level<items, Tracked, true>(shared, a, b, first_slot - begin, less);
  }
  store_sorted_tile<items, Tracked>(tile, shared, p.sort);
}

template <class Key, bool Tracked, class Tuning, class Less>
void block_mergesort(const sort_problem& problem, const Less& less, gpu_job& job) {
  const int pitch = greater(Tuning::items, 1 << ceil_log2(lesser<std::int64_t>(problem.length, Tuning::slots)));
  const comparison_parameters<Less> parameters{tile_sort(problem, Tuning::slots / pitch, pitch), less};
  const tiling& tiles = parameters.sort.tiles;
  launch(job, block_mergesort_kernel<Key, Tracked, Less, Tuning>, row_grid(tiles.row_groups(), tiles.tiles_per_row()),
         {Tuning::threads,
          tile_sort_storage<Key, bank_padding>::bytes(Tuning::slots + merge_overrun_slots, problem.payload)},
         parameters);
}

/// `Tracked` may be false only when there is no payload.
template <class Key, bool Tracked, class Less, class BlockTuning = comparison_tuning<Key>,
          class PassTuning = merge_pass_tuning<Key>>
void mergesort(const sort_problem& problem, const Less& less, gpu_job& job) {
  if (problem.length <= BlockTuning::slots) {
    block_mergesort<Key, Tracked, BlockTuning>(problem, less, job);
    return;
  }
  with_pitched_rows(problem, job, [&](const sort_problem& pitched) {
    int passes = 0;
    std::int64_t most_tiles = 0;
    for (std::int64_t run = BlockTuning::slots; run < problem.length; run *= merge_ways, ++passes) {
      most_tiles = greater(most_tiles, cuts_of_pass<PassTuning>(problem, run).tiles_per_row());
    }
    const pass_buffers buffers(pitched, true, job);
    auto* const tiles = job.take<merge_tile>(problem.rows * most_tiles);

    // A block reads its whole tile before it writes, so this stage may run in place.
    sort_problem first_stage = pitched;
    first_stage.sorted_keys = buffers.with_moves_left(passes).keys.erased();
    first_stage.sorted_payload = buffers.with_moves_left(passes).payload.erased();
    block_mergesort<Key, Tracked, BlockTuning>(first_stage, less, job);
    for (std::int64_t run = BlockTuning::slots; passes > 0; run *= merge_ways, --passes) {
      merge_pass<Key, Tracked, PassTuning>(buffers.with_moves_left(passes), buffers.with_moves_left(passes - 1),
                                           problem.rows, cuts_of_pass<PassTuning>(problem, run), tiles, less, job);
    }
  });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
