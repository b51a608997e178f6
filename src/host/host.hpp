// The CPU backend.
#pragma once

#include "axiswise/core/problem.hpp"

namespace axiswise::detail::host {

void sort(const sort_problem& problem, const key_ordering& ordering);

void scan(const scan_problem& problem, const scan_arithmetic& arithmetic);

}  // namespace axiswise::detail::host
