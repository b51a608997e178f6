// A workspace from `explain` also serves the same call with fewer or shorter rows. While a call keeps its algorithm, it
// needs more scratch as it grows. So a smaller call needs the most just before a limit at which the algorithm changes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "axiswise/detail/core/algorithm.hpp"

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

/// Leaves at most `count` rows in each group of a layout's innermost level.
inline void narrow_groups(row_layout& layout, std::int64_t count) {
  if (layout.levels > 1) layout.extent[0] = std::min(layout.extent[0], count);
}

/// `run(call, job)`. A job that covers smaller calls instead takes the most that any of `candidates(call, gpu)` needs.
template <class Call, class Candidates, class Run>
void run_or_cover(const Call& call, gpu_job& job, const Candidates& candidates, const Run& run) {
  if (!job.covers_smaller()) return run(call, job);
  std::size_t most = 0;
  for (const Call& candidate : candidates(call, job.gpu())) {
    gpu_job sizing(job.request(), /*covers_smaller=*/true);
    run(candidate, sizing);
    most = std::max(most, sizing.bytes_taken());
  }
  job.take<std::byte>(static_cast<std::int64_t>(most));
}

/// `dispatch`, for a table with limits. `smaller_calls` gives the call itself, and those that may need more scratch.
template <class Call, std::size_t Rows>
void dispatch(const algorithm<Call> (&table)[Rows], const Call& call, gpu_job& job,
              std::vector<Call> (*smaller_calls)(const Call&, const gpu_description&)) {
  if (!call.has_work()) return dispatch(table, call, job);
  run_or_cover(call, job, smaller_calls, [&](const Call& cut, gpu_job& on) { dispatch(table, cut, on); });
}

}  // namespace axiswise::detail
