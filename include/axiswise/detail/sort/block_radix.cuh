// Sorts each row in one block's shared memory, a digit at a time: one launch, and no scratch for contiguous rows.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/row_sorter.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/sort/sorted_tile.cuh"
#include "axiswise/detail/sort/staging.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct block_radix_parameters {
  tile_sort sort;
  key_order<Bits> by;
  int slots;  ///< the greatest length, in whole batches
};

template <class Bits>
AXISWISE_DEVICE void sort_run_in_block(const block_radix_parameters<Bits>& p, std::int64_t row, std::int64_t begin,
                                       int length) {
  const sort_problem& problem = p.sort.problem;
  const row_tile tile{row, begin, 1, length, length, block_threads()};
  auto* const counters = shared_memory<std::byte>();
  auto* const order = reinterpret_cast<std::uint16_t*>(counters + radix_counter_bytes(block_threads() / warp_size));
  auto* const buffer = reinterpret_cast<packet*>(order + p.slots);
  std::uint32_t* const varying_digits = digit_sorter::spare_word(counters);

  if (thread_id() == 0) *varying_digits = 0;
  auto* const keys = reinterpret_cast<Bits*>(
      start_loading_span(buffer, problem.keys.item(row, begin), length * static_cast<int>(sizeof(Bits))));
  finish_copies();
  sync_block();
  row_sorter<Bits>(keys, length, p.by, order, counters).sort(varying_digits);

  store_keys_in_order<0, contiguous_row>(tile, slot_array<Bits, no_padding>{keys}, {order}, problem.sorted_keys);
  store_payload_in_order<0, contiguous_row, no_padding>(tile, {order}, buffer->words, p.sort);
}

template <class Bits>
__global__ void __launch_bounds__(block_radix_max_threads)
    block_radix_kernel(row_grid grid, const __grid_constant__ block_radix_parameters<Bits> p) {
  if (!grid.has_row()) return;
  const row_tile run = p.sort.tiles.tile(grid.row(), grid.tile(), block_threads());
  sort_run_in_block(p, run.first_row, run.begin, run.length);
}

/// Sorts each range of `run_length` items of pitched rows. That is at most `block_radix_max_length`.
template <class Bits>
void sort_runs_in_blocks(const sort_problem& problem, int run_length, const key_order<Bits>& by, gpu_job& job) {
  const auto batches = static_cast<int>(ceil_div(run_length, radix_batch_items));
  const int slots = batches * radix_batch_items;
  const auto shared_bytes = [&](int warps) { return radix_tile_bytes(warps, slots, tile_slot_bytes(problem)); };
  const row_grid grid(problem.rows, ceil_div(problem.length, run_length));

  // Each warp adds a row of counters to sum, so many runs want the fewest warps. Few runs want more, for latency.
  int warps = greater(static_cast<int>(ceil_div(batches, radix_max_batches)), +row_sorter<Bits>::min_warps);
  const int batches_per_warp =
      grid.rows() * grid.tiles() <= job.gpu().multiprocessors ? block_radix_batches_for_latency : radix_max_batches;
  const auto wanted = lesser<std::int64_t>(ceil_div(batches, batches_per_warp), block_radix_max_threads / warp_size);
  while (warps < wanted && shared_bytes(warps + 1) <= job.gpu().shared_bytes_per_block) ++warps;

  launch(job, block_radix_kernel<Bits>, grid, {warps * warp_size, shared_bytes(warps)},
         block_radix_parameters<Bits>{tile_sort(problem, 1, run_length), by, slots});
}

template <class Bits>
void block_radix_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  with_pitched_rows(problem, job, [&](const sort_problem& pitched) {
    sort_runs_in_blocks(pitched, static_cast<int>(problem.length), by, job);
  });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
