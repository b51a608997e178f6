// Sorts each row in one block's shared memory: one launch, and no scratch for contiguous rows. Keys of 32 and 64 bits
// go into bins. Narrower keys, and keys that bins do not suit, are sorted a digit at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/row_sorter.cuh"
#include "axiswise/detail/sort/bin_sorter.cuh"
#include "axiswise/detail/sort/block_io.cuh"
#include "axiswise/detail/sort/staging.cuh"
#include "axiswise/detail/sort/streaks.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct block_sort_parameters {
  sort_problem problem;
  key_order<Bits> by;
  block_geometry block;
  /// The keys are a narrow range of a longer row, so they are probably spread evenly.
  bool is_slice = false;
};

/// In the words that a digit sorter leaves alone.
struct block_sort_notes {
  std::uint32_t varying_digits;
  std::uint32_t ticket;  ///< for a kernel that takes tile after tile
  tile_lines lines;

  AXISWISE_DEVICE static block_sort_notes& shared() {
    return *reinterpret_cast<block_sort_notes*>(digit_sorter::spare_word(shared_memory<std::byte>()));
  }
};

static_assert(radix_digits / warp_size * sizeof(std::uint32_t) + sizeof(block_sort_notes) <= radix_counter_bytes(0));

/// If the result is `keys`, they have been written.
template <int Items, class Bits, class Tile>
AXISWISE_DEVICE bin_result try_bins(const block_sort_parameters<Bits>& p, const block_sort_memory<Bits>& memory,
                                    const Tile& tile) {
  if constexpr (Tile::is_of_sorted_runs) {
    if (order_streaks<Items>(memory, tile.length, p.by)) return bin_result::order;
  }
  const tile_lines& lines = block_sort_notes::shared().lines;
  bin_sorter<Bits, Items> sorter(memory, tile.length, p.by);
  const bin_result result = sorter.sort({p.problem.payload == payload_kind::none, p.is_slice},
                                        [&] { tile.template start_loading<Bits>(memory.buffer, lines.keys); });
  if (result == bin_result::keys) store_line(lines.sorted_keys, tile.length, sorter.sorted_keys());
  return result;
}

/// `Tile` is as `row_range`, and is not empty. Each thread takes up to `Items` items.
template <int Items, class Bits, class Tile>
AXISWISE_DEVICE void sort_in_block(const block_sort_parameters<Bits>& p, const Tile& tile) {
  const sort_problem& problem = p.problem;
  auto* const counters = shared_memory<std::byte>();
  auto* const order = reinterpret_cast<std::uint16_t*>(counters + radix_counter_bytes(block_threads() / warp_size));
  auto* const buffer = reinterpret_cast<packet*>(order + p.block.slots);
  block_sort_notes& notes = block_sort_notes::shared();

  const item_line source = tile.source(problem.keys);
  Bits* const keys = tile.template start_loading<Bits>(buffer, source);
  if (thread_id() == block_threads() - 1) {
    notes.varying_digits = 0;
    notes.lines = {source, tile.source(problem.values), tile.destination(problem.sorted_keys),
                   tile.destination(problem.sorted_payload)};
  }
  finish_copies();
  sync_block();
  if (problem.payload == payload_kind::values && thread_id() == block_threads() - 1) tile.prefetch(notes.lines.values);

  if constexpr (sizeof(Bits) < 4) {
    row_sorter<Bits>(keys, tile.length, p.by, order, counters).sort(&notes.varying_digits);
  } else {
    const block_sort_memory<Bits> memory{counters, order, buffer, keys};
    const bin_result result = try_bins<Items>(p, memory, tile);
    if (result == bin_result::keys) return;
    if (result == bin_result::none) {
      row_sorter<Bits, Items / radix_batch_per_lane>(keys, tile.length, p.by, order, counters)
          .sort(recall_survey(memory.reductions().surveys), &notes.varying_digits);
    }
  }
  store_sorted(tile, notes.lines, problem.payload, order, keys, buffer, p.block.slot_bytes);
}

template <class Bits>
struct run_parameters {
  block_sort_parameters<Bits> sort;
  int run_length;
};

template <class Bits, int Items>
__global__ void __launch_bounds__(block_sort_max_threads)
    block_sort_kernel(row_grid grid, const __grid_constant__ run_parameters<Bits> p) {
  if (grid.tiles() > 1) let_next_kernel_start();
  if (!grid.has_row()) return;
  const std::int64_t begin = grid.tile() * p.run_length;
  const auto length = static_cast<int>(lesser<std::int64_t>(p.run_length, p.sort.problem.length - begin));
  sort_in_block<Items>(p.sort, row_range{grid.row(), begin, length});
}

/// Sorts each range of `run_length` items. That is at most `block_sort_max_length`. If a row has several, a kernel
/// launched overlapped must follow.
template <class Bits>
void sort_runs_in_blocks(const sort_problem& problem, int run_length, const key_order<Bits>& by, gpu_job& job) {
  const row_grid grid(problem.rows, ceil_div(problem.length, run_length));
  const auto launch_with = [&](auto kernel, const block_geometry& block) {
    launch(job, kernel, grid, {block.threads, block.shared_bytes()},
           run_parameters<Bits>{{problem, by, block}, run_length});
  };
  using shapes = block_shapes<Bits>;
  const std::size_t slot_bytes = tile_slot_bytes(problem);
  const bool fills_card = grid.rows() * grid.tiles() > job.gpu().multiprocessors;
  if constexpr (sizeof(Bits) < 4) {
    launch_with(block_sort_kernel<Bits, block_sort_items>,
                block_geometry::for_digits(run_length, slot_bytes, fills_card, job.gpu()));
  } else if (const block_geometry quick(run_length, shapes::quick_items, slot_bytes);
             !fills_card && quick.fits(job.gpu())) {
    launch_with(block_sort_kernel<Bits, shapes::quick_items>, quick);
  } else if (const block_geometry narrow(run_length, narrow_block_items, slot_bytes);
             (!fills_card || run_length <= shapes::longest_narrow) && narrow.fits(job.gpu())) {
    launch_with(block_sort_kernel<Bits, narrow_block_items>, narrow);
  } else {
    launch_with(block_sort_kernel<Bits, block_sort_items>, {run_length, block_sort_items, slot_bytes});
  }
}

template <class Bits>
void block_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  with_staged_rows(problem, is_nearly_contiguous, carried_bytes(problem), job, [&](const sort_problem& staged) {
    sort_runs_in_blocks(staged, static_cast<int>(problem.length), by, job);
  });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
