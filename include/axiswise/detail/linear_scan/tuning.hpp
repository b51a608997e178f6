// The measured values of linear_scan. They were timed on an H200, with the benchmark's scorecard and sweep.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/scan/tuning.hpp"

namespace axiswise::detail {
inline namespace hopper {

struct recurrence_tuning {
  static constexpr int thread_bytes = scan_thread_bytes / 2;  ///< of each of the two inputs
  static constexpr int blocks = 3;                            ///< a multiprocessor
  static constexpr std::int64_t least_span = 64;              ///< keeps the statuses well under the size of h
};

struct span_tuning {
  static constexpr int threads = 256;
  static constexpr int thread_bytes = 64;  ///< of each input, until a row has the whole block
  static constexpr std::size_t most_row_bytes = 36 << 10;
};

struct strip_tuning {
  static constexpr int least_threads = 128;
  static constexpr int max_threads = 512;
  static constexpr int least_segments = 4;
  static constexpr int most_segments = 16;
  static constexpr std::int64_t least_rows = 8;  ///< in all: side by side, they fill a sector of f32
  static constexpr std::int64_t threads_per_multiprocessor = 512;
  static constexpr std::int64_t least_steps = 2;  ///< of a chunk
};

}  // namespace hopper
}  // namespace axiswise::detail
