#include "harness/fixture.hpp"

#include <cerrno>
#include <cstdlib>
#include <exception>

#include "harness/gpu_program.hpp"
#include "harness/platform.hpp"

namespace axiswise::test {
namespace {

thread_local std::string current_case;

const testing::TestInfo& current_test() { return *testing::UnitTest::GetInstance()->current_test_info(); }

std::uint64_t seed_of_current_test() {
  const std::string name = current_test().name();
  return seed_from(environment("AXISWISE_TEST_SEED") + name.substr(0, name.find('/')));
}

bool is_worth_running(backend which) {
  if (platform::is_emulated()) return which == backend::native || which == backend::mergesort;
  return which == backend::thrust ? platform::has_thrust() : which == backend::host || platform::has_cuda();
}

}  // namespace

std::string to_string(const target& tested) {
  if (tested.where == location::host) return "host";
  return std::string(platform::is_emulated() ? "emulated_" : "gpu_") + name_of(tested.requested);
}

std::vector<target> targets(const std::vector<backend>& backends) {
  std::vector<target> chosen;
  for (const backend which : backends) {
    if (!is_worth_running(which)) continue;
    chosen.push_back(which == backend::host ? target{} : target{location::cuda, which});
  }
  return chosen;
}

std::vector<target> all_targets() {
  using enum backend;
  return targets({host, automatic, prefer_thrust, thrust, native, mergesort});
}

std::vector<target> scan_targets() {
  using enum backend;
  return targets({host, automatic, prefer_thrust, thrust, native});
}

std::vector<target> direct_targets() { return targets({backend::host, backend::automatic, backend::native}); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

const char* running_case() { return current_case.c_str(); }

case_test::case_test() : random(seed_of_current_test()) { platform::use_schedule(0, seed_of_current_test()); }

void case_test::require_gpu() {
  if (default_location() == location::cuda) return;
  if (is_gpu_required()) GTEST_FAIL() << "no usable GPU, and AXISWISE_REQUIRE_GPU=1";
  GTEST_SKIP() << "no usable GPU";
}

void case_test::check_case(std::int64_t number, const std::string& description,
                           const std::function<void(std::uint64_t)>& body) {
  const std::string digits = std::to_string(number);
  const std::string wanted = environment("AXISWISE_TEST_CASE");
  if (failures_ >= max_failures || (!wanted.empty() && wanted != digits)) return;

  const std::string test_seed = environment("AXISWISE_TEST_SEED");
  current_case = description + "\n  alone: " + (test_seed.empty() ? "" : "AXISWISE_TEST_SEED='" + test_seed + "' ") +
                 "AXISWISE_TEST_CASE=" + digits + " " + program_invocation_name +
                 " --gtest_filter=" + current_test().test_suite_name() + "." + current_test().name();
  try {
    body(seed_from(test_seed + digits + description));
  } catch (const std::exception& failure) {
    ADD_FAILURE() << failure.what() << "\n  case: " << current_case
                  << (++failures_ == max_failures ? "\n  the test's other cases are left out" : "");
  }
  current_case.clear();
}

void backend_test::SetUp() {
  if (where() == location::cuda) require_gpu();
}

}  // namespace axiswise::test
