// What differs between the programs that share the suites: platform_real.cpp or platform_emulated.cpp.
#pragma once

#include <cstdint>

namespace axiswise::test::platform {

bool is_emulated();

/// Whether the build has these. The machine may still have no GPU.
bool has_cuda();
bool has_thrust();

/// After a call under schedule 0: how many schedules it has. The emulator has a second, with shuffled atomics, for any
/// call that ran a kernel with atomics in shared memory.
int schedule_count();

/// Applies to this thread's later calls.
void use_schedule(int number, std::uint64_t seed);

}  // namespace axiswise::test::platform
