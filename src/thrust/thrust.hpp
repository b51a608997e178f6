// The Thrust/CUB backend. Both calls honour a sizing job, and neither waits for the GPU.
#pragma once

#include "axiswise/core/job.hpp"
#include "axiswise/core/problem.hpp"
#include "axiswise/core/ragged.hpp"

namespace axiswise::detail::thrust_backend {

void sort(const sort_problem& problem, const key_ordering& ordering, gpu_job& job);

/// `rows` is absent for a dense scan.
void scan(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic, gpu_job& job);

}  // namespace axiswise::detail::thrust_backend
