// The measured values of NMS. They were timed on an H100 or an H200, with the benchmark's scorecard and sweep.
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

/// For a block a list: small ones waste the least, if they are enough to fill the card.
inline int threads_for_lists(std::int64_t lists, const gpu_description& gpu) {
  return 1 << ceil_log2(lesser<std::int64_t>(greater<std::int64_t>(1024 * gpu.multiprocessors / lists, 128), 1024));
}

struct kept_tuning {
  static constexpr int max_threads = 1024;
  static constexpr std::int64_t most_kept = 1024;

  static int threads(std::int64_t lists, std::int64_t length, const gpu_description& gpu) {
    return static_cast<int>(
        lesser<std::int64_t>(ceil_div(length, warp_size) * warp_size, threads_for_lists(lists, gpu)));
  }
  static std::int64_t blocks_per_list(std::int64_t lists, std::int64_t length, const gpu_description& gpu) {
    return greater<std::int64_t>(lesser(gpu.multiprocessors / lists, ceil_div(length, max_threads)), 1);
  }

  /// While most boxes are kept, deciding them by groups is quicker, unless few are wanted of lists that fill the card.
  static std::int64_t boxes_by_groups(std::int64_t lists, std::int64_t wanted, const gpu_description& gpu) {
    return lists > gpu.multiprocessors && wanted <= 2 * suppress_tuning::chunk
               ? 0
               : greater<std::int64_t>(2 * wanted, 4 * suppress_tuning::chunk);
  }
};

struct candidate_tuning {
  static constexpr int max_threads = 1024;
  static constexpr int batch = 8;
  static constexpr std::int64_t multiprocessors_per_list = 16;  ///< with more, a block for each is too few
  /// A ragged sort takes more launches, so below either of these all scores are sorted sooner.
  static constexpr std::int64_t least_length = 2048;
  static constexpr std::int64_t least_scores_per_multiprocessor = 32768;
};

}  // namespace hopper
}  // namespace axiswise::detail
