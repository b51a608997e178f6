// The measured values of sampling. They were timed on an H100, with the benchmark's scorecard and sweep.
#pragma once

#include <cstdint>

namespace axiswise::detail {
inline namespace hopper {

/// One block reads a row several times, so far beyond any vocabulary a sort by the whole GPU takes over.
inline constexpr std::int64_t fused_sample_max_length = std::int64_t{1} << 22;

inline constexpr int sample_least_threads = 64;
inline constexpr int sample_max_threads = 1024;
inline constexpr int logit_packets_in_flight = 4;  ///< a lane

/// A shorter row takes one block less time than the extra launches would.
inline constexpr std::int64_t least_length_to_split = 24000;
inline constexpr int chunks_per_part = 8;

/// Up to here a block has too little to do, and many rows are faster sorted and then drawn from by a thread each.
inline constexpr std::int64_t thread_draw_max_length = 256;
inline constexpr std::int64_t thread_draw_min_rows = 2048;

struct draw_tuning {
  static constexpr int rows_per_block = 128;  ///< of short rows
  static constexpr int max_warps = 32;
  static constexpr int items_per_warp = 1024;  ///< fewer do not repay a warp's part in the barriers
};

}  // namespace hopper
}  // namespace axiswise::detail
