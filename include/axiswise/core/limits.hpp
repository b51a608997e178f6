// The longest rows that the one-launch kernels take. The dispatch table and the launchers both read them here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/core/job.hpp"
#include "axiswise/core/problem.hpp"

namespace axiswise::detail {

/// Transposition takes a round for each item; past this length merging is less work.
inline constexpr std::int64_t odd_even_max_length = 32;

/// 32 lanes of 32 registers.
inline constexpr std::int64_t warp_network_max_length = 1024;

inline constexpr int radix_digits = 256;
inline constexpr int radix_batch_items = 128;  ///< a warp ranks four items a lane at a time
inline constexpr int radix_max_batches = 8;    ///< for each warp; sets the kernels' register use

/// Shared memory of a block that ranks digits: a row of counters for each warp, and three for the block.
constexpr std::size_t radix_counter_bytes(int warps) {
  return (warps + 2) * (radix_digits * sizeof(std::uint32_t)) + 64;
}

/// As many warps' worth of items as fit in shared memory, each item with its 16-bit position.
constexpr std::int64_t block_radix_max_length(const sort_problem& problem, const gpu_description& gpu) {
  constexpr std::size_t items_per_warp = std::size_t{radix_batch_items} * radix_max_batches;
  const std::size_t slot_bytes =
      greater(problem.keys.item_bytes, problem.payload == payload_kind::values ? sizeof(std::uint32_t) : 0) + 2;
  int warps = 32;
  while (radix_counter_bytes(warps) + warps * items_per_warp * slot_bytes > gpu.shared_bytes_per_block) --warps;
  return static_cast<std::int64_t>(warps * items_per_warp);
}

}  // namespace axiswise::detail
