#pragma once

#include "workload.hpp"

namespace axiswise::bench {

/// Throws std::invalid_argument for flags that do not go together. What the library itself would refuse, such as an
/// index type that is too narrow, is left for it to report.
void check_case(const workload& work);

}  // namespace axiswise::bench
