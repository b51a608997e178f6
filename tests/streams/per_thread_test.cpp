// A file built as `nvcc --default-stream per-thread` builds it, in a program whose other files are not.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1

#include <cuda_runtime.h>

#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"

namespace axiswise::test {
namespace {

using per_thread_default_stream = gpu_test;

TEST_F(per_thread_default_stream, is_what_stream_0_means) {
  auto x = tensor<int>::from({3, 1, 2}, {3}, location::cuda);
  const auto raw = device_view(x.data(), {3});
  ASSERT_EQ(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal), cudaSuccess);
  sort(raw, raw);
  inclusive_scan(raw, raw, {}, {.stream = nullptr});
  EXPECT_TRUE(refuses(errc::invalid_argument, "captured", [&] { (void)raw.to_vector(); }));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(cudaStreamPerThread, &graph), cudaSuccess);
  EXPECT_EQ(raw.to_vector(), (std::vector<int>{3, 1, 2}));
  ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
  EXPECT_EQ(cudaGraphLaunch(executable, cudaStreamPerThread), cudaSuccess);
  EXPECT_EQ(raw.to_vector(), (std::vector<int>{1, 3, 6}));
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

}  // namespace
}  // namespace axiswise::test
