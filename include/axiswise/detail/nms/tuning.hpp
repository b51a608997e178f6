// The measured values of NMS. They were timed on an H100, with the benchmark's 8,400 and 100,000 boxes.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/job.hpp"

namespace axiswise::detail {
inline namespace hopper {

struct suppress_tuning {
  static constexpr int max_threads = 1024;
  static constexpr int groups = 4;  ///< a chunk; every warp holds all of it, a box of each group to a lane
  static constexpr int chunk = groups * warp_size;

  /// With few lists, time goes by the chain of verdicts, and more warps keep a block further ahead of it.
  static int threads(std::int64_t lists, const gpu_description& gpu) {
    return 8 * lists <= gpu.multiprocessors ? max_threads : max_threads / 4;
  }
};

}  // namespace hopper
}  // namespace axiswise::detail
