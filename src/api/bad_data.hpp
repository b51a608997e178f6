// Faults in a call's data, as errc::invalid_data.
#pragma once

#include <cstdint>

#include "axiswise/core/bad_data.hpp"

namespace axiswise::detail {

/// For a host call, which throws it itself.
[[noreturn]] void fail_for_bad_data(data_fault fault, std::int64_t row);

/// Throws what kernels have reported on the current GPU, if anything, and clears it. It follows a wait.
void check_no_bad_data_reported();

}  // namespace axiswise::detail
