// The entries to top-k.
#pragma once

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/select/problem.hpp"

namespace axiswise::detail {

namespace host {

void topk(const topk_call& call);

}  // namespace host

namespace gpu {

void topk(const topk_call& call, gpu_job& job);

}  // namespace gpu

}  // namespace axiswise::detail
