// The entries to non-maximum suppression.
#pragma once

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/nms/problem.hpp"

namespace axiswise::detail {

namespace host {

void nms(const nms_problem& problem);

}  // namespace host

namespace gpu {

void nms(const nms_problem& problem, gpu_job& job);

}  // namespace gpu

}  // namespace axiswise::detail
