// The operations' side of `explain`.
#pragma once

#include <cstddef>

#include "dispatch/table.hpp"

namespace axiswise::detail {

/// Whether this thread is inside `explain`.
bool explaining();

/// Reports an operation to this thread's innermost `explain`.
void record_plan(const choice& how, std::size_t workspace_bytes);

}  // namespace axiswise::detail
