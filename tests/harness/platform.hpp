// What differs between the programs that share the suites: platform_real.cpp or platform_emulated.cpp.
#pragma once

#include <cstdint>

namespace axiswise::test::platform {

bool is_emulated();

/// Whether the build has these. The machine may still have no GPU.
bool has_cuda();
bool has_thrust();

/// The emulator has schedules 0 and 1, the second with shuffled atomics. After a call under one: whether to run the
/// other too. That is so if it had atomics in shared memory, unless it was large.
bool wants_both_schedules();

/// Applies to this thread's later calls.
void use_schedule(int number, std::uint64_t seed);

}  // namespace axiswise::test::platform
