// What differs between the programs that share the suites: platform_real.cpp or platform_emulated.cpp.
#pragma once

#include <cstdint>

#include "axiswise/context.hpp"

namespace axiswise::test::platform {

bool is_emulated();

/// Whether the build has these. The machine may still have no GPU.
bool has_cuda();
bool has_thrust();

/// How many times to run a call with this plan: the emulator has more than one way to schedule some kernels.
int schedule_count(const plan& planned);

/// Applies to this thread's later calls.
void use_schedule(int number, std::uint64_t seed);

}  // namespace axiswise::test::platform
