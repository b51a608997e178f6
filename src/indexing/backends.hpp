// The entries to gather and scatter.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/indexing/problem.hpp"

namespace axiswise::detail {

namespace host {

/// Throws for the least position along the axis at which some row has an index that is out of range.
void check_indices(const erased_rows& indices, std::int64_t rows, std::int64_t length, const index_rule& rule);

/// Between any two layouts. There is at least one item.
void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length);

// These two take no index that is out of range.
void gather(const gather_problem& problem);
void scatter(const scatter_problem& problem);

}  // namespace host

namespace gpu {

void gather(const gather_problem& problem, gpu_job& job);
void scatter(const scatter_problem& problem, gpu_job& job);

}  // namespace gpu

}  // namespace axiswise::detail
