// The entry to the reductions on a GPU. The host and Thrust backends reduce by a scan that has no y.
#pragma once

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/scan/problem.hpp"

namespace axiswise::detail::gpu {

/// The results are the call's `totals`.
void reduce(const scan_call& call, gpu_job& job);

}  // namespace axiswise::detail::gpu
