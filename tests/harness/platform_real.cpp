#include "harness/platform.hpp"

namespace axiswise::test::platform {

bool is_emulated() { return false; }
bool has_cuda() { return AXISWISE_HAS_CUDA != 0; }
bool has_thrust() { return AXISWISE_HAS_THRUST != 0; }
bool wants_both_schedules() { return false; }
void use_schedule(int, std::uint64_t) {}

}  // namespace axiswise::test::platform
