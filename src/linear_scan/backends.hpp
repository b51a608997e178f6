// The entries to linear_scan.
#pragma once

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/linear_scan/problem.hpp"

namespace axiswise::detail {

namespace host {

void linear_scan(const recurrence_call& call);

}  // namespace host

namespace gpu {

void linear_scan(const recurrence_call& call, gpu_job& job);

}  // namespace gpu

}  // namespace axiswise::detail
