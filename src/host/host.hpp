// The CPU backend.
#pragma once

#include "axiswise/core/problem.hpp"

namespace axiswise::detail::host {

void sort(const sort_problem& problem, const key_ordering& ordering);

void scan(const scan_problem& problem, const scan_arithmetic& arithmetic);

void topk(const topk_problem& problem, const key_ordering& ordering);

/// A row with a fault gets no token. Reporting it is left to the caller.
void sample(const sample_problem& problem);

}  // namespace axiswise::detail::host
