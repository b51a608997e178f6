// The entries to kth_value and quantile.
#pragma once

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/quantile/problem.hpp"

namespace axiswise::detail {

namespace host {

void order_statistics(const statistic_call& call);

}  // namespace host

namespace gpu {

void order_statistics(const statistic_call& call, gpu_job& job);

}  // namespace gpu

}  // namespace axiswise::detail
