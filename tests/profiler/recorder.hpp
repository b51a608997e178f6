// A profiler that only takes notes. NVTX loads it as it would any other, from NVTX_INJECTION64_PATH.
#pragma once

#include <string>

namespace axiswise::test {

/// The ranges since the last call, each as "domain/name(the ranges inside it)".
std::string take_recorded_ranges();

}  // namespace axiswise::test
