// The longest rows that the one-launch kernels take. The dispatch table and the launchers both read them here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/core/job.hpp"
#include "axiswise/core/problem.hpp"

namespace axiswise::detail {

/// Transposition takes a round for each item; past this length merging is less work.
inline constexpr std::int64_t odd_even_max_length = 32;

/// Counting is quadratic, so it wins on latency only up to here.
inline constexpr int rank_count_max_length = 128;

/// 32 lanes of 32 registers.
inline constexpr std::int64_t warp_network_max_length = 1024;

/// 32-bit keys can have twice that, in blocks of up to this much shared memory.
inline constexpr std::size_t double_network_shared_bytes = std::size_t{99} << 10;

inline constexpr int radix_digits = 256;
inline constexpr int radix_batch_items = 128;  ///< a warp ranks four items a lane at a time
inline constexpr int radix_max_batches = 8;    ///< for each warp; sets the kernels' register use

/// Shared memory of a block that ranks digits: a row of counters for each warp, and two for the block.
AXISWISE_HOST_DEVICE constexpr std::size_t radix_counter_bytes(int warps) {
  return (warps + 2) * (radix_digits * sizeof(std::uint32_t)) + 64;
}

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

/// The sorted runs that one pass merges.
inline constexpr int merge_ways = 4;

/// Picking the least key again and again beats sorting the row only for this few, in rows this long.
inline constexpr std::int64_t warp_extract_max_k = 8;
inline constexpr std::int64_t warp_extract_min_length = 129;

/// Up to here a block has too little to do, and many rows are faster sorted and then drawn from by a thread each.
inline constexpr std::int64_t thread_draw_max_length = 256;
inline constexpr std::int64_t thread_draw_min_rows = 2048;

/// One block reads a row several times, so far beyond any vocabulary a sort by the whole GPU takes over.
inline constexpr std::int64_t fused_sample_max_length = std::int64_t{1} << 22;

/// A walk of this many updates takes about as long as the launches of a sort. Longer ones need this many lines.
inline constexpr std::int64_t line_walk_max_length = 32;
inline constexpr int line_walk_rows_per_multiprocessor = 512;

/// A running float sum rounds once for each update, so a scatter uses one only for lines this short.
inline constexpr std::int64_t serial_sum_max_length = 1024;

/// A claim is an update's position plus one, in 32 bits.
inline constexpr std::int64_t claim_max_length = 0xffffffff;
inline constexpr std::int64_t claim_max_positions_per_update = 8;

/// Building a search tree costs a launch and a read of the row.
inline constexpr std::int64_t tree_search_min_length = 64;
inline constexpr std::int64_t tree_search_min_queries = std::int64_t{1} << 17;
inline constexpr std::int64_t tree_search_max_items_per_query = 16;

}  // namespace axiswise::detail
