#include "emulator.hpp"
#include "harness/platform.hpp"
#include "harness/random.hpp"

namespace axiswise::test::platform {

bool is_emulated() { return true; }
bool has_cuda() { return true; }
bool has_thrust() { return false; }

bool wants_both_schedules() {
  constexpr std::size_t adds_of_a_large_case = 50000;
  return emulator::adds_to_shared() > 0 && emulator::adds_to_shared() < adds_of_a_large_case;
}

void use_schedule(int number, std::uint64_t seed) {
  random_source random(seed + number);
  emulator::configure({.seed = random.bits(),
                       .atomics = number == 0 ? emulator::atomic_order::by_lane : emulator::atomic_order::shuffled,
                       // More than a warp of them makes a look-back cross its window.
                       .resident_blocks = random.one_in(16) ? 48 : random.pick({1, 2, 3, 4, 4, 6})});
}

}  // namespace axiswise::test::platform
