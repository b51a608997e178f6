// Faults in a call's data, as errc::invalid_data.
#pragma once

#include <cstdint>

#include "axiswise/core/bad_data.hpp"
#include "axiswise/core/job.hpp"

namespace axiswise::detail {

/// For a host call, which throws it itself.
[[noreturn]] void fail_for_bad_data(data_fault fault, std::int64_t row);

/// For the kernels of a job. `call` is a string literal.
bad_data_reporter reporter_for(const char* call, const gpu_job& job);

/// Throws what kernels have reported on the current GPU, if anything, and clears it. It follows a wait.
void check_no_bad_data_reported();

}  // namespace axiswise::detail
