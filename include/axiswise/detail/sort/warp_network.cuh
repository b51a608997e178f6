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
  kept_items kept;
};

/// Where a tile lies whose rows probably follow each other in memory, in a block that probably has `Threads`. If so,
/// each of a thread's addresses is a constant away from its first.
template <int Threads>
struct likely_packed {
  const row_layout& layout;

  AXISWISE_DEVICE static likely_packed of(const row_tile& /*tile*/, const row_layout& layout) { return {layout}; }
};

/// `Items` is 0 if the tile cannot be full.
template <class Padding, int Items = 0, int Threads, class Read, class Write>
AXISWISE_DEVICE void transfer_tile(row_tile tile, likely_packed<Threads> rows, Read read, Write write) {
  if (!even_layout::holds(tile, rows.layout)) return tile_walk::irregular<Padding>(tile, rows.layout, read, write);
  const even_layout layout = even_layout::of(tile, rows.layout);
  if (tile.threads != Threads || !layout.is_packed(tile)) {
    if (layout.across) return tile_walk::across<Padding>(tile, layout, read, write);
    return tile_walk::strided<Padding>(tile, even_layout{layout.origin, layout.row_stride, layout.step, false}, read,
                                       write);
  }
  tile.threads = Threads;
  if constexpr (Items > 0) {
    if (tile.rows * tile.length == Items * Threads)
      return tile_walk::contiguous<Items, Padding>(tile, layout.origin, read, write);
  }
  tile_walk::packed<Padding>(tile, layout.origin, read, write);
}

template <class Bits, int Items, class Tuning>
__global__ void __launch_bounds__(Tuning::most_threads, Tuning::largest_blocks_per_multiprocessor)
    warp_network_kernel(row_grid grid, const __grid_constant__ warp_network_parameters<Bits> p) {
  if (!grid.has_row()) return;
  using layout = likely_packed<Tuning::threads>;
  const sort_problem& problem = p.sort.problem;
  const int threads = Tuning::most_threads == Tuning::threads ? Tuning::threads : block_threads();
  row_tile tile = p.sort.tiles.tile(grid.row(), 0, threads);
  const tile_sort_storage<Bits, bank_padding> shared(shared_memory<std::byte>(), threads * Tuning::slots_per_lane);
  constexpr int unrolled = Items == Tuning::slots_per_lane ? Items : 0;  // rows that leave gaps never fill a tile

  load_tile<unrolled>(tile, problem.keys.template as<const Bits>(), layout::of(tile, problem.keys.layout), shared.keys);
  sync_block();
  short_row_sorter<Bits, Items>(tile, p.by, shared.keys, shared.order).sort();
  sync_block();
  tile.length = static_cast<int>(p.kept.count);
  const slot_order<bank_padding> order{&shared.order[static_cast<int>(p.kept.first)]};
  store_keys_in_order<unrolled, layout>(tile, shared.keys, order, problem.sorted_keys);
  store_payload_in_order<unrolled, layout>(tile, order, shared.value_buffer(), p.sort);
}

template <class Bits, int Items>
void launch_warp_network(const sort_problem& problem, const key_order<Bits>& by, const kept_items& kept, gpu_job& job) {
  using tuning = warp_network_tuning<Bits, short_row_sorter<Bits, Items>::slots_per_lane>;
  const int pitch = 1 << ceil_log2(problem.length);
  const bool interleaved = problem.keys.layout.is_interleaved() || problem.sorted_payload.layout.is_interleaved();
  const int threads = interleaved && pitch >= warp_network_max_length / 2 ? tuning::most_threads : tuning::threads;
  const int slots = threads * tuning::slots_per_lane;
  // A small problem leaves its tiles part empty, to spread over the card.
  const std::int64_t rows_per_multiprocessor = ceil_div(problem.rows, job.gpu().multiprocessors);
  const int least_rows = greater(slots / 8 / pitch, problem.keys.layout.is_interleaved() ? 8 : 1);
  const auto rows_per_tile =
      static_cast<int>(lesser<std::int64_t>(slots / pitch, greater<std::int64_t>(rows_per_multiprocessor, least_rows)));
  const warp_network_parameters<Bits> parameters{tile_sort(problem, rows_per_tile, pitch), by, kept};
  launch(job, warp_network_kernel<Bits, Items, tuning>, row_grid(parameters.sort.tiles.row_groups(), 1),
         {threads, tile_sort_storage<Bits, bank_padding>::bytes(slots, problem.payload)}, parameters);
}

template <class Bits>
void warp_network_sort(const sort_problem& problem, const key_order<Bits>& by, const kept_items& kept, gpu_job& job) {
  const int pitch = 1 << ceil_log2(problem.length);
  const auto fits_eighths = [&](int eighths) { return pitch >= warp_size && problem.length <= pitch / 8 * eighths; };
  if constexpr (sizeof(Bits) == 4) {
    if (pitch > warp_network_max_length) {
      return (fits_eighths(5) ? launch_warp_network<Bits, 40> : launch_warp_network<Bits, 64>)(problem, by, kept, job);
    }
  }
  if (fits_eighths(5)) return launch_warp_network<Bits, 20>(problem, by, kept, job);
  if (fits_eighths(6)) return launch_warp_network<Bits, 24>(problem, by, kept, job);
  launch_warp_network<Bits, 32>(problem, by, kept, job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
