// The entries to group_by.
#pragma once

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/group_by/problem.hpp"

namespace axiswise::detail {

namespace host {

/// It throws for a bad id before it writes anything.
void group_by(const group_problem& problem);

}  // namespace host

namespace gpu {

void group_by(const group_problem& problem, gpu_job& job);

}  // namespace gpu

}  // namespace axiswise::detail
