#pragma once

#include <functional>

#include "checks/sort.hpp"
#include "workload.hpp"

namespace axiswise::bench {

/// Sorts f32 keys through <axiswise/custom.cuh>.
std::function<void()> comparator_sort_call(const sort_operands& operands, const workload& work);

}  // namespace axiswise::bench
