// Calls that mark some items, rank the marks with a scan, and move the marked items together. The scan, and any sort,
// is the one that the dispatch table has for the backend `family`.
#pragma once

#include "axiswise/core/job.hpp"
#include "axiswise/core/search_problem.hpp"

namespace axiswise::detail::runtime {

void scan_and_place(backend family, const nonzero_problem& problem, gpu_job& job);

void sort_and_compact(backend family, const unique_problem& problem, gpu_job& job);

}  // namespace axiswise::detail::runtime
