#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "emulator/address_sanitizer.hpp"
#include "harness/fixture.hpp"
#include "harness/gpu_program.hpp"

namespace {

void print_running_case() {
  for (const char* text : {"\ncrashed in case: ", axiswise::test::running_case(), "\n"}) {
    if (write(STDERR_FILENO, text, std::strlen(text)) < 0) return;
  }
}

[[maybe_unused]] void report_crashes() {
  // An emulated thread may have crashed by running out of its own stack.
  static char spare_stack[1 << 16];
  const stack_t stack{.ss_sp = spare_stack, .ss_flags = 0, .ss_size = sizeof(spare_stack)};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  action.sa_handler = [](int number) {
    print_running_case();
    std::raise(number);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(number, &action, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  unsetenv("AXISWISE_BACKEND");  // it would change what `automatic` tests
#ifdef AXISWISE_ADDRESS_SANITIZER
  __sanitizer_set_death_callback(print_running_case);
#else
  report_crashes();
#endif
  if (const int status = RUN_ALL_TESTS(); status != 0) return status;
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  // GoogleTest itself would call a run of nothing but skips a pass.
  return tests.skipped_test_count() > 0 && tests.successful_test_count() == 0 ? axiswise::test::skipped_status : 0;
}
