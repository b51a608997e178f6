// A few rows that each fit a block, but would leave most of the card idle. Several blocks read a whole row, cut the
// same sample into the same ranges of keys, and sort a range each: one launch, no scratch, and no block waits for
// another. Every block has room for the whole row, so a bad sample costs no more than sorting it in one.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/block_sort.cuh"
#include "axiswise/detail/sort/sample_positions.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A key's rank, and below it the key's position. No two are equal, so a range can end among equal keys.
using ranked_item = std::uint64_t;

/// The items of a block, when they are those of a row that lie in a range. Thread t knows of positions 32 t and on.
class items_in_range {
 public:
  static constexpr bool is_of_sorted_runs = false;

  int length = 0;

  /// Uses the block's shared memory, and ends with a barrier.
  AXISWISE_DEVICE items_in_range(const block_sort_parameters<std::uint32_t>& p, const row_grid& grid)
      : row_(grid.row()) {
    constexpr int samples = key_range_tuning::samples;
    struct storage {
      ranked_item sample[samples];
      std::uint32_t below[samples];
      ranked_item ends[2];
      std::uint32_t sums[warp_size];
    };
    storage& shared = *shared_memory<storage>();
    const item_line keys = source(p.problem.keys);
    const auto row_length = static_cast<int>(p.problem.length);
    const auto item_at = [&](int position) {
      return ranked_item{p.by.rank(*keys.at<std::uint32_t>(position))} << 32 | static_cast<std::uint32_t>(position);
    };

    if (thread_id() == 0) row_range{row_, 0, row_length}.prefetch(keys);
    if (thread_id() < samples) {
      shared.sample[thread_id()] = item_at(range_sample_position(thread_id(), row_length));
      shared.below[thread_id()] = 0;
    }
    if (thread_id() < 2) shared.ends[thread_id()] = thread_id() == 0 ? 0 : ~ranked_item{0};
    sync_block();

    // Several threads share the comparisons of a sample.
    const int sharers = block_threads() / samples;
    if (const int share = thread_id() / samples; share < sharers) {
      const ranked_item mine = shared.sample[thread_id() % samples];
      std::uint32_t below = 0;
#pragma unroll 8
      for (int i = share * samples / sharers; i < (share + 1) * samples / sharers; ++i)
        below += shared.sample[i] < mine ? 1 : 0;
      atomic_add(shared.below + thread_id() % samples, below);
    }
    sync_block();
    if (thread_id() < samples && shared.below[thread_id()] != 0) {
      for (int end = 0; end < 2; ++end) {
        const auto wanted = static_cast<std::uint32_t>((static_cast<int>(grid.tile()) + end) * samples /
                                                       static_cast<int>(grid.tiles()));
        if (shared.below[thread_id()] == wanted) shared.ends[end] = shared.sample[thread_id()];
      }
    }
    sync_block();

    const ranked_item low = shared.ends[0];
    const ranked_item high = shared.ends[1];
    std::uint32_t below = 0;
#pragma unroll 16
    for (int j = 0; j < warp_size; ++j) {
      const int position = (warp_id() * warp_size + j) * warp_size + lane_id();
      const ranked_item item = position < row_length ? item_at(position) : high;
      below += item < low ? 1 : 0;
      const unsigned picked = ballot((item >= low) & (item < high));
      if (lane_id() == j) picked_ = picked;
    }
    const auto sums = block_prefix_sum(count_bits(picked_) + (below << 16), shared.sums);
    first_slot_ = static_cast<int>(sums.before & 0xffff);
    length = static_cast<int>(sums.total & 0xffff);
    first_output_ = static_cast<int>(sums.total >> 16);
    sync_block();
  }

  [[nodiscard]] AXISWISE_DEVICE item_line source(const erased_rows& rows) const { return item_line::of(rows, row_, 0); }
  [[nodiscard]] AXISWISE_DEVICE item_line destination(const erased_rows& rows) const {
    return item_line::of(rows, row_, first_output_);
  }

  template <class T>
  AXISWISE_DEVICE T* start_loading(packet* buffer, const item_line from) const {
    T* const items = reinterpret_cast<T*>(buffer);
    for_each_picked([&](int slot, int position) { start_copy(items + slot, from.at<T>(position)); });
    return items;
  }

  AXISWISE_DEVICE auto origins(packet* buffer) const {
    auto* const positions = reinterpret_cast<std::uint16_t*>(buffer);
    sync_block();
    for_each_picked([&](int slot, int position) { positions[slot] = static_cast<std::uint16_t>(position); });
    sync_block();
    return [positions](int slot) { return positions[slot]; };
  }

  // A range has few of a row's values.
  AXISWISE_DEVICE void prefetch(const item_line& /*from*/) const {}

 private:
  template <class Visit>
  AXISWISE_DEVICE void for_each_picked(Visit visit) const {
    int slot = first_slot_;
#pragma unroll 1
    for (unsigned rest = picked_; rest != 0; rest &= rest - 1)
      visit(slot++, thread_id() * warp_size + lowest_bit(rest));
  }

  std::int64_t row_;
  unsigned picked_ = 0;
  int first_slot_ = 0;
  int first_output_ = 0;
};

template <int QuickItems>
__global__ void __launch_bounds__(block_sort_max_threads)
    key_range_kernel(row_grid grid, const __grid_constant__ block_sort_parameters<std::uint32_t> p) {
  static_assert(block_sort_items == warp_size, "a thread's items are the bits of a word");
  if (!grid.has_row()) return;
  const items_in_range range(p, grid);
  if (range.length <= QuickItems * block_threads()) return sort_in_block<QuickItems>(p, range);
  sort_in_block<block_sort_items>(p, range);
}

/// For 32-bit keys. Not in place, for other blocks are still reading.
inline void key_range_sort(const sort_call& call, gpu_job& job) {
  const block_geometry block(call.length, block_sort_items, tile_slot_bytes(call));
  const std::int64_t ranges =
      lesser<std::int64_t>(job.gpu().multiprocessors / call.rows, key_range_tuning::most_ranges);
  launch(job, key_range_kernel<block_shapes<std::uint32_t>::quick_items>, row_grid(call.rows, ranges),
         {block.threads, block.shared_bytes()},
         block_sort_parameters<std::uint32_t>{call, key_order<std::uint32_t>(call.ordering), block, /*is_slice=*/true});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
