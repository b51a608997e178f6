// A workspace from `explain` also serves the same call with fewer or shorter rows. While a call keeps its algorithm, it
// needs more scratch as it grows. So a smaller call needs the most just before a limit at which the algorithm changes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "axiswise/core/job.hpp"

namespace axiswise::detail {

/// The problem with its rows and length as they are or cut to any of these limits, which are the greatest sizes on the
/// lower side of a change.
template <class Problem>
std::vector<Problem> cut_to_limits(const Problem& problem, std::vector<std::int64_t> rows,
                                   std::vector<std::int64_t> lengths) {
  const auto keep_up_to = [](std::vector<std::int64_t>& sizes, std::int64_t most) {
    const auto is_out = [most](std::int64_t size) { return size < 1 || size >= most; };
    sizes.erase(std::remove_if(sizes.begin(), sizes.end(), is_out), sizes.end());
    sizes.push_back(most);
  };
  keep_up_to(rows, problem.rows);
  keep_up_to(lengths, problem.length);
  std::vector<Problem> cut;
  cut.reserve(rows.size() * lengths.size());
  for (const std::int64_t row_count : rows) {
    for (const std::int64_t length : lengths) {
      Problem& smaller = cut.emplace_back(problem);
      smaller.rows = row_count;
      smaller.length = length;
    }
  }
  return cut;
}

/// Takes the most that `run(problem, job)` does for any of the problems.
template <class Problem, class Run>
void take_for_any_of(const std::vector<Problem>& problems, gpu_job& job, const Run& run) {
  std::size_t most = 0;
  for (const Problem& problem : problems) {
    gpu_job sizing(job.gpu(), /*covers_smaller=*/true);
    run(problem, sizing);
    most = std::max(most, sizing.bytes_taken());
  }
  job.take<std::byte>(static_cast<std::int64_t>(most));
}

}  // namespace axiswise::detail
