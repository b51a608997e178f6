// The entries to nonzero, unique and searchsorted.
#pragma once

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/search/problem.hpp"

namespace axiswise::detail {

namespace host {

void nonzero(const nonzero_problem& problem);
void unique(const unique_problem& problem);
void searchsorted(const search_call& call);

}  // namespace host

namespace gpu {

void nonzero(const nonzero_problem& problem, gpu_job& job);
void unique(const unique_problem& problem, gpu_job& job);
void searchsorted(const search_call& call, gpu_job& job);

}  // namespace gpu

}  // namespace axiswise::detail
