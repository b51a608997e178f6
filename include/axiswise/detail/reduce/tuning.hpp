// The measured values of the reductions. They were timed on an H200, with the benchmark's scorecard and sweep.
#pragma once

#include "axiswise/detail/scan/tuning.hpp"

namespace axiswise::detail {
inline namespace hopper {

/// For sums that `streamed_reduce` reads straight from the tensor.
struct streamed_reduce_tuning {
  static constexpr int threads = 256;
  static constexpr int batch = 4;  ///< packets that a thread reads at once
  /// Rows between these lengths are better shared out from a tile.
  static constexpr std::int64_t most_thread_items = 9;
  static constexpr std::int64_t least_team_items = 512;
  /// A thread's batches, in a row of up to `small_row_bytes` and in a longer one.
  static constexpr int few_batches = 2;
  static constexpr int many_batches = 8;
  static constexpr std::int64_t small_row_bytes = 32 << 20;
};

struct reduce_tuning {
  static constexpr int tile_threads = 128;
  static constexpr int bundle_batch = 12;  ///< bundles that a thread reads at once; 16 would spill

  static constexpr int least_join_threads = 256;
  static constexpr int most_join_threads = 1024;
  static constexpr int join_batch = 4;  ///< pieces that a thread reads at once
  static constexpr int most_joined_per_thread = 4;
};

}  // namespace hopper
}  // namespace axiswise::detail
