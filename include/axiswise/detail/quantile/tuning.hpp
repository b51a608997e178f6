// The measured values of kth_value and quantile. They were timed on an H200, with the benchmark's scorecard and sweep.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/portable.hpp"
namespace axiswise::detail {
inline namespace hopper {

struct statistic_tuning {
  static constexpr int least_threads = 64;
  static constexpr int max_threads = 512;
  static constexpr int blocks = 2;  ///< of the largest, a multiprocessor
  static constexpr int thread_items = 32;
  static constexpr int bins_per_thread = 16;
  static constexpr int most_targets = 8;  ///< in the same reads
  static constexpr int most_listed = 2048;
  static constexpr std::uint64_t crowded_share = 20;  ///< a range is crowded if it holds one item in this many
  static constexpr int samples_per_thread = 2;
  static constexpr std::int64_t least_shared_row_bytes = 256 << 10;
  static constexpr std::int64_t least_piece = 16384;

  /// With more quantiles than this, a sort is quicker.
  static constexpr std::int64_t most_selected(std::int64_t length) {
    return lesser<std::int64_t>(length / 512, 3 * most_targets);
  }
  static constexpr int most_picked = 128;  ///< in one launch
};

}  // namespace hopper
}  // namespace axiswise::detail
