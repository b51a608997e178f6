// The measured values of the scans. They were timed on an H100, with the benchmark's scorecard and sweep.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/scan/problem.hpp"

namespace axiswise::detail {
inline namespace hopper {

/// Larger items are scanned by one thread a row.
inline constexpr std::size_t max_tiled_scan_bytes = 128;

inline constexpr int scan_thread_bytes = 256;  ///< of accumulators
inline constexpr int serial_scan_threads = 64;

/// Tiles of more interleaved rows than this lie too far apart to share a prefetch.
inline constexpr std::int64_t most_prefetched_interleave = 256;

struct scan_tuning {
  static constexpr int threads = 128;
  static constexpr int max_threads = 256;
  /// Interleaved rows a tile: one 128-byte line of 4-byte items.
  static constexpr int rows_across = 32;
  /// A multiprocessor.
  template <class Item>
  static constexpr int blocks = sizeof(Item) <= 8 ? 3 : 1;
};

/// `sum_tiling` says how these are used, and why.
struct sum_tuning {
  static constexpr int max_threads = 256;
  static constexpr int max_columns = 32;
  /// Shorter rows are better taken several to a block.
  static constexpr std::int64_t least_items = 1025;
  static constexpr std::int64_t least_interleaved_items = 4096;
  static constexpr std::int64_t one_block_row_bytes = 56 << 10;
  static constexpr std::int64_t small_row_bytes = 8 << 20;  ///< rows up to this size get smaller tiles
  static constexpr int small_thread_bytes = 132;
  static constexpr int large_thread_bytes = 208;  ///< 1,024 threads a multiprocessor
  static constexpr int most_thread_bytes = 288;
  static constexpr int line_bytes = 128;
  static constexpr std::int64_t few_rows = 4096;
};

/// For rows that `short_row_sum` takes whole.
struct short_sum_tuning {
  static constexpr int threads = 128;
  static constexpr int most_lane_items = 36;
  static constexpr int thread_bytes = 128;
  static constexpr int most_tile_bytes = 32 << 10;
  /// Shorter rows of whole packets would fall on the same banks, and `single_pass_scan` moves them as packets.
  static constexpr std::int64_t least_length_of_packets = 385;
  static constexpr std::int64_t most_interleaved_items = 4096;
  static constexpr int most_lanes_across = 64;  ///< of all the rows that lie side by side
};

/// For the kernels in which a thread walks a chunk of one row.
struct walk_tuning {
  static constexpr int threads = 256;
  static constexpr std::int64_t threads_per_multiprocessor = 2048;
  static constexpr std::int64_t least_chunk = 32;
  static constexpr std::int64_t least_ragged_rows = 8;  ///< side by side; fewer do better in tiles
  /// Both keep a float's error within the contract's bounds.
  static constexpr std::int64_t most_chunk = 4096;
  static constexpr std::int64_t most_chunks = 128 * 128;

  /// The items that a thread reads at once.
  template <class State>
  static constexpr int batch = sizeof(State) == 4 ? 16 : 8;
};

/// Several dense rows need this length to fill tiles of their own.
inline constexpr std::int64_t least_segmented_length = 1024;

inline constexpr int segmented_scan_threads = 128;

template <class State>
inline constexpr int segmented_scan_blocks = sizeof(State) <= 4    ? 6
                                             : sizeof(State) <= 8  ? 5
                                             : sizeof(State) <= 16 ? 4
                                                                   : 1;

inline constexpr std::int64_t small_lead_max_items = 1 << 20;

/// Whether the hand-written scans are under 1.5 times as fast as the Thrust backend. That takes a call whose arrays CUB
/// can use as they are, and that is either small or a sum of one row.
inline bool lead_over_thrust_is_small(const scan_call& call) {
  const bool is_plain = call.arithmetic.input == call.arithmetic.output && call.x.item_bytes >= 4 &&
                        call.x.layout.is_packed(call.length) && call.y.layout.is_packed(call.length) &&
                        !call.totals.present() && !call.ragged.present();
  return is_plain &&
         (call.rows * call.length <= small_lead_max_items || (call.rows == 1 && call.arithmetic.op == op::sum));
}

}  // namespace hopper
}  // namespace axiswise::detail
