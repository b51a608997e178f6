// The measured values of nonzero, unique and searchsorted. They were timed on an H100, with the benchmark's sweep.
#pragma once

#include <cstddef>
#include <cstdint>

namespace axiswise::detail {
inline namespace hopper {

inline constexpr int marks_threads = 128;

/// Building a search tree costs a launch and a read of the row.
inline constexpr std::int64_t tree_search_min_queries = std::int64_t{1} << 17;
inline constexpr std::int64_t tree_search_max_items_per_query = 16;

struct tree_search_tuning {
  static constexpr int threads = 1024;
  static constexpr int queries = 2;  ///< a thread at a time
  /// More would leave L1 too little room for the reads in flight.
  static constexpr std::size_t top_bytes = std::size_t{128} << 10;
};

}  // namespace hopper
}  // namespace axiswise::detail
