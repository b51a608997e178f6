// The measured values of group_by. They were timed on an H200, with the benchmark's scorecard and sweep.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/portable.hpp"

namespace axiswise::detail {
inline namespace hopper {

struct counting_tuning {
  static constexpr int threads = 512;
  static constexpr int warps = threads / warp_size;
  static constexpr int thread_items = 4;
  static constexpr int tile_items = threads * thread_items;

  static constexpr std::int64_t max_groups = 1280;
  /// Every tile reads the counts of all tiles. Past either limit a sort is quicker.
  static constexpr std::int64_t most_counts = 72 << 10;
  static constexpr std::int64_t most_tiles = 1024;
};

}  // namespace hopper
}  // namespace axiswise::detail
