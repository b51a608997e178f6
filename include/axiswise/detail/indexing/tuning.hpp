// The measured values of scatter. They were timed on an H100 or an H200, with the benchmark's scorecard and sweep.
#pragma once

#include <cstdint>

namespace axiswise::detail {
inline namespace hopper {

/// A walk of this many updates takes about as long as the launches of a sort. Longer ones need this many lines.
inline constexpr std::int64_t line_walk_max_length = 32;
inline constexpr int line_walk_rows_per_multiprocessor = 512;
inline constexpr int line_walk_threads = 256;

/// Shorter lines move item by item.
inline constexpr std::int64_t least_line_bytes = 48;
/// A walk of this many whole lines is over before their claims are.
inline constexpr std::int64_t most_walked_lines = 4;

struct line_tuning {
  static constexpr int threads = 256;
  static constexpr int least_lanes = 2;  ///< of a line
  static constexpr int batch = 4;        ///< packets a lane
};

/// Shorter lines sort quicker than a word for each position is cleared and read, unless y's are shorter still.
inline constexpr std::int64_t least_fixed_point_length = 1025;
inline constexpr std::int64_t least_fixed_point_updates_per_position = 4;

struct combine_tuning {
  static constexpr int threads = 512;
  static constexpr int blocks = 2;  ///< a multiprocessor
  static constexpr int batch = 6;
  static constexpr std::int64_t waves = 2;  ///< of blocks, with several groups of rows
  static constexpr int slots_log2 = 12;
  static constexpr std::int64_t least_length_for_slots = 1024;
  static constexpr std::int64_t least_updates_to_look = 4;  ///< for each position
};

/// Claims and other atomics may take a word for each position of y, which must not dwarf the updates.
inline constexpr std::int64_t claim_max_positions_per_update = 8;
/// Up to this many, claims are 1.5 times as fast as a sort on the Thrust backend.
inline constexpr std::int64_t claim_clear_lead_positions_per_update = 2;

struct reduce_runs_tuning {
  static constexpr int threads = 256;
  static constexpr int steps = 8;  ///< of a whole warp along a row
  // For rows that share their indices.
  static constexpr int interleaved_steps = 64;  ///< long, since each row writes two partial results a chunk
  static constexpr int rows_per_lane = 4;
  static constexpr int least_interleaved_rows = 16;  ///< fewer would leave most lanes idle
  /// A multiprocessor.
  template <class State>
  static constexpr int blocks = sizeof(State) <= 8 ? 3 : 2;
};

}  // namespace hopper
}  // namespace axiswise::detail
