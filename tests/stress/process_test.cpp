// What only the start and the end of a process show. Each test of the suites named alone_* needs a process to itself,
// and `processes` starts them all.
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <iterator>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "gpu/graph.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/operations.hpp"
#include "stress/gpu_memory.hpp"

namespace axiswise::test {
namespace {

pid_t start_process_for(const std::string& test) {
  std::string program = "/proc/self/exe";
  std::string filter = "--gtest_filter=" + test;
  std::string brief = "--gtest_brief=1";
  char* const arguments[] = {program_invocation_name, filter.data(), brief.data(), nullptr};
  pid_t child = 0;
  require(posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments, environ) == 0, "could not start " + test);
  return child;
}

using processes = gpu_test;

TEST_F(processes, each_test_that_needs_its_own_passes_and_exits_cleanly) {
  std::vector<std::pair<std::string, pid_t>> children;
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  for (int number = 0; number < all.total_test_suite_count(); ++number) {
    const testing::TestSuite& suite = *all.GetTestSuite(number);
    if (!std::string(suite.name()).starts_with("alone_")) continue;
    for (int i = 0; i < suite.total_test_count(); ++i) {
      const std::string test = suite.name() + ('.' + std::string(suite.GetTestInfo(i)->name()));
      children.emplace_back(test, start_process_for(test));
    }
  }
  EXPECT_GT(children.size(), all_operations().size());
  for (const auto& [test, child] : children) {
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 0) << test << " ended with wait status " << status;
  }
}

class alone_test : public case_test {
 protected:
  void SetUp() override {
    if (testing::UnitTest::GetInstance()->test_to_run_count() != 1) GTEST_SKIP() << "it needs a process to itself";
    int gpus = 0;  // not from the library, whose first call is still to come
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) require_gpu();
  }
};

struct first_call {
  const operation* which;
  backend requested;
};

std::ostream& operator<<(std::ostream& out, const first_call& call) {
  return out << call.which->name << '_' << name_of(call.requested);
}

/// CUB has a set-up of its own, so Thrust gets first calls too.
std::vector<first_call> first_calls() {
  std::vector<first_call> calls;
  for (const operation& which : all_operations()) {
    calls.push_back({&which, backend::native});
    if (which.request_for(backend::thrust) == backend::thrust) calls.push_back({&which, backend::thrust});
  }
  return calls;
}

class alone_first_call : public alone_test, public testing::WithParamInterface<first_call> {};

// Inside the capture the library finds the GPU, makes its pool and its record of bad data, and loads its kernels.
TEST_P(alone_first_call, is_captured_and_replays_100_times) {
  const any_case tested = GetParam().which->plain(1, long_row);
  check_case(tested.description(), [&](std::uint64_t seed) {
    const auto stream = make_stream();
    gpu_arena memory(std::size_t{32} << 20);
    random_source data(seed);
    const auto prepared =
        tested.prepare({.where = location::cuda, .stream = stream.get(), .own_memory = &memory}, data);
    const context ctx{.stream = stream.get(), .backend = GetParam().requested};
    const graph captured(stream.get(), [&] { prepared->call(ctx); });
    check_replays(captured, *prepared, 100, data);
    synchronize(ctx);
  });
}

AXISWISE_RUN_ON(alone_first_call, first_calls());

using alone_reset = alone_test;

TEST_F(alone_reset, calls_and_reports_of_bad_data_work_afterwards) {
  for (int round = 0; round < 3; ++round) {
    {
      const auto x = tensor<float>::from(std::vector<float>(long_row, 1), {long_row}, location::cuda);
      EXPECT_EQ(inclusive_scan(sort(x)).to_vector().back(), long_row);
      tensor<float> y({1}, location::cuda);
      gather(x, tensor<std::int64_t>::from({long_row}, {1}, location::cuda), y);
      EXPECT_TRUE(refuses(errc::invalid_data, "gather", [] { synchronize(); }));
    }
    check_cuda(cudaDeviceReset(), "reset the GPU");
    EXPECT_NO_THROW(synchronize());
  }
}

using alone_host = testing::Test;

TEST_F(alone_host, a_call_does_not_start_cuda) {
  if (testing::UnitTest::GetInstance()->test_to_run_count() != 1) GTEST_SKIP() << "it needs a process to itself";
  std::vector<int> items{2, 1};
  EXPECT_EQ(sort(host_view(items.data(), {2})).to_vector(), (std::vector<int>{1, 2}));
  EXPECT_EQ(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);
}

/// Made before CUDA starts, so destroyed after it has shut down.
tensor<float> made_before_cuda;

using alone_exit = alone_test;

TEST_F(alone_exit, with_static_tensors_and_work_still_queued) {
  made_before_cuda = tensor<float>::from(std::vector<float>(long_row, 1), {long_row}, location::cuda);
  static auto made_after_cuda = inclusive_scan(made_before_cuda);
  EXPECT_EQ(made_after_cuda.to_vector().back(), long_row);
  for (int repeat = 0; repeat < 100; ++repeat) sort(made_after_cuda, made_before_cuda);
}

}  // namespace
}  // namespace axiswise::test
