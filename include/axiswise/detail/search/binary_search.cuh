// searchsorted for any layout. A thread runs a few searches in step, so that their reads overlap.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/search/problem.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct bisect_rows {
  search_problem problem;
  any_key_order by;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    constexpr int size = visited_batch::size;
    const erased_rows& sorted = problem.sorted;
    std::uint64_t wanted[size];
    batch.load(problem.queries, wanted);
    std::int64_t rows[size];
    std::int64_t before[size] = {};
#pragma unroll
    for (int k = 0; k < size; ++k) {
      wanted[k] = by.rank(wanted[k]);
      rows[k] = sorted.layout.offset(batch.at(k).row);
    }
    // The answer is one of `choices` positions from `before` on.
    for (std::int64_t choices = problem.sorted_length + 1; choices > 1; choices -= choices / 2) {
      std::uint64_t probes[size];
      load_together(sorted, probes,
                    [&](int k) { return rows[k] + (before[k] + choices / 2 - 1) * sorted.layout.step; });
#pragma unroll
      for (int k = 0; k < size; ++k) before[k] += problem.precedes(by.rank(probes[k]), wanted[k]) ? choices / 2 : 0;
    }
    batch.for_each([&](int k) { problem.positions.store(batch.at(k).row, batch.at(k).position, before[k]); });
  }
};

/// It takes no scratch.
inline void binary_search(const search_problem& problem, const key_ordering& ordering, const gpu_job& job) {
  for_each_batch(job, problem.items(), bisect_rows{problem, any_key_order(ordering)});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
