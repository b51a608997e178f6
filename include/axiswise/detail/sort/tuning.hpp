// The measured values of the sorts. They were timed on an H100, with the benchmark's scorecard and sweep.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/device/tuning.hpp"
#include "axiswise/detail/sort/problem.hpp"

namespace axiswise::detail {
inline namespace hopper {

// rank_count and warp_network.

/// Counting is quadratic, so it wins on latency only up to here.
inline constexpr int rank_count_max_length = 128;

inline constexpr int slots_per_lane = 32;
inline constexpr std::int64_t warp_network_max_length = slots_per_lane * warp_size;

/// Rows of 32-bit keys can be twice as long, if they are many and a block has this much shared memory.
inline constexpr std::size_t double_network_shared_bytes = std::size_t{99} << 10;
inline constexpr std::int64_t double_network_rows_per_multiprocessor = 8;

template <class Bits, int SlotsPerLane, int Threads>
struct warp_network_tuning {
  static constexpr int threads = Threads;
  static constexpr int slots_per_lane = SlotsPerLane;
  static constexpr int slots = Threads * SlotsPerLane;
  /// More would leave too few registers: spills cost rows of 128 f32 a seventh of their speed.
  static constexpr int threads_per_multiprocessor = SlotsPerLane > 32 ? 384 : sizeof(Bits) == 8 ? 512 : 768;
  static constexpr int blocks_per_multiprocessor = greater(threads_per_multiprocessor / Threads, 2);
};

// block_radix and radix_and_merge.

inline constexpr int block_radix_max_threads = 1024;
inline constexpr int block_radix_batches_for_latency = 4;  ///< a warp, when the rows do not fill the card

/// The counters, a 16-bit order, and a buffer for the items with room to align it.
constexpr std::size_t radix_tile_bytes(int warps, std::size_t slots, std::size_t slot_bytes) {
  return radix_counter_bytes(warps) + slots * (sizeof(std::uint16_t) + slot_bytes) + 16;
}

/// On chip, values pass through the keys' buffer four bytes at a time.
constexpr std::size_t tile_slot_bytes(std::size_t key_bytes, payload_kind payload) {
  return greater(key_bytes, payload == payload_kind::values ? sizeof(std::uint32_t) : 0);
}

constexpr std::size_t tile_slot_bytes(const sort_problem& problem) {
  return tile_slot_bytes(problem.keys.item_bytes, problem.payload);
}

/// As many warps' worth of items as fit in shared memory.
constexpr std::int64_t block_radix_max_length(const sort_problem& problem, const gpu_description& gpu) {
  constexpr std::size_t items_per_warp = std::size_t{radix_batch_items} * radix_max_batches;
  const std::size_t slot_bytes = tile_slot_bytes(problem);
  int warps = 32;
  while (radix_tile_bytes(warps, warps * items_per_warp, slot_bytes) > gpu.shared_bytes_per_block) --warps;
  return static_cast<std::int64_t>(warps * items_per_warp);
}

/// Fewer rows would leave too much of the card idle while their runs are sorted.
constexpr std::int64_t least_rows_to_merge(const gpu_description& gpu) {
  return greater<std::int64_t>(ceil_div(gpu.multiprocessors, 6), 4);
}

// Onesweep.

/// Each row has a histogram. That would be over a twentieth of a shorter row's scratch, which only a few rows may have.
inline constexpr std::int64_t radix_least_length = std::int64_t{20} * radix_digits * sizeof(std::uint32_t);
inline constexpr std::int64_t radix_few_rows = 64;

struct histogram_tuning {
  static constexpr int max_threads = 1024;
  /// Clearing and summing a column of counters a lane pays only for a block with about this many keys.
  static constexpr std::int64_t keys_for_columns = 100'000;
  static constexpr std::int64_t fewest_keys = 4096;  ///< a block
  static constexpr int most_waves = 8;
};

inline constexpr int radix_pass_threads = 512;

/// The most batches a warp. Shared memory holds no more of 8-byte keys, which need the registers.
AXISWISE_HOST_DEVICE constexpr int radix_pass_batches(std::size_t key_bytes) {
  return key_bytes == 8 ? 5 : radix_max_batches;
}

/// Below this a tile's fixed costs outweigh the extra blocks.
inline constexpr std::int64_t radix_pass_fewest_batches = 16;

/// Two blocks overlap each other's waits, where there is room for two large tiles.
constexpr int radix_pass_resident_blocks(const gpu_description& gpu) {
  return gpu.shared_bytes_per_block >= (std::size_t{160} << 10) ? 2 : 1;
}

struct finish_tuning {
  static constexpr int threads = 256;
  /// A key is compared with each of its group, so past this average another pass is cheaper.
  static constexpr int wanted_group = 12;
  /// A larger group is left as it is. If it is not in order already, its row takes the full passes.
  static constexpr int max_group = 128;
  static constexpr int window_items = 9;
  static constexpr int window = threads * window_items;  ///< the tile, with `max_group` more on either side
  static constexpr int tile_items = window - 2 * max_group;
};

// The comparison sorts.

/// Transposition takes a round for each item; past this length merging is less work.
inline constexpr std::int64_t odd_even_max_length = 32;

/// Larger keys are sorted through pointers.
inline constexpr std::size_t max_direct_key_bytes = 32;

/// Shared by the odd-even kernel and the mergesort. A tile is at most 32 KiB of keys, which fits every card.
template <class Key>
struct comparison_tuning {
  static_assert(sizeof(Key) <= max_direct_key_bytes);
  static constexpr int threads = 256;
  static constexpr int items = sizeof(Key) <= 8 ? 16 : sizeof(Key) <= 16 ? 8 : 4;
  static constexpr int slots = threads * items;
};

inline constexpr int pointer_threads = 256;

inline constexpr int merge_ways = 4;  ///< the sorted runs that one pass merges
inline constexpr int merge_partition_threads = 64;

/// An odd number of items a thread avoids bank conflicts without padding, which would cost each step of a merge two
/// more instructions. 128 threads of 23 were the fastest shape tried for 2^26 f32.
template <class Key>
struct merge_pass_tuning {
  static constexpr int threads = sizeof(Key) <= 8 ? 128 : 256;
  static constexpr int items = sizeof(Key) <= 4 ? 23 : sizeof(Key) <= 8 ? 17 : sizeof(Key) <= 16 ? 9 : 5;
  static constexpr int slots = threads * items;
};

// Ragged rows.

struct size_class_tuning {
  static constexpr int threads = 1024;
  /// Short rows are grouped only within a chunk of neighbours. Its tiles are sorted at about the same time, so L2 joins
  /// the parts of the memory sectors that they share.
  static constexpr int chunk_rows = 4096;
  static constexpr int least_pitch = 4;
  static constexpr int pitches = ceil_log2(warp_network_max_length / least_pitch) + 1;
  static constexpr int short_tile_slots = 4096;
  /// Each class of rows for one block takes rows twice as long as the one before, with twice the threads.
  static constexpr int block_classes = 4;
  static constexpr int first_block_class_length = 4096;
};

template <class Bits>
struct short_tile_tuning {
  static constexpr int slots = size_class_tuning::short_tile_slots;
  static constexpr int threads = slots / slots_per_lane;
  /// More would leave too few registers.
  static constexpr int blocks_per_multiprocessor = sizeof(Bits) == 8 ? 4 : 5;
};

inline constexpr int ragged_histogram_threads = 512;

// Against Thrust.

/// The lengths above `after`, up to `last`.
struct length_range {
  std::int64_t after;
  std::int64_t last;

  [[nodiscard]] constexpr bool has(std::int64_t length) const { return length > after && length <= last; }
};

/// One row, which CUB too sorts in a single block. That holds fewer items that are large.
inline constexpr length_range small_lead_in_one_tile{512, 4096};
inline constexpr length_range small_lead_in_one_tile_of_pairs{512, 2048};
/// A few rows, each of which keeps one of our blocks busy while CUB uses the whole card.
inline constexpr length_range small_lead_in_one_block{16384, 32768};
inline constexpr std::int64_t small_lead_max_rows = 2;
/// One row of 32-bit keys with a payload. Without one, only ascending u32 keys, which CUB takes as they are.
inline constexpr length_range small_lead_in_long_pairs{(1 << 18) - 1, 1 << 23};

/// Whether the hand-written sorts are under 1.5 times as fast as the Thrust backend.
inline bool lead_over_thrust_is_small(const sort_call& call) {
  if (call.ragged.present() || call.rows > small_lead_max_rows || call.keys.item_bytes > 4) return false;
  if (small_lead_in_one_block.has(call.length)) return true;
  if (call.rows > 1) return false;
  if (call.keys.item_bytes < 4) return small_lead_in_one_tile.has(call.length);
  if (call.payload != payload_kind::none) {
    return small_lead_in_one_tile_of_pairs.has(call.length) || small_lead_in_long_pairs.has(call.length);
  }
  // The Thrust backend's records of floats are as large as pairs.
  if (is_float(call.ordering.type)) return small_lead_in_one_tile_of_pairs.has(call.length);
  const bool is_plain = call.ordering.type == dtype::u32 && !call.ordering.descending;
  return small_lead_in_one_tile.has(call.length) || (is_plain && call.length > small_lead_in_long_pairs.after);
}

}  // namespace hopper
}  // namespace axiswise::detail
