// The kinds of memory that only the real CUDA can allocate.
#include <cuda_runtime.h>

#include <algorithm>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "axiswise/interop/dlpack.hpp"
#include "harness/fixture.hpp"
#include "interop/dl_tensor.hpp"

namespace axiswise::test {
namespace {

constexpr int count = 4;

void expect_sorted_in_both_places(void* memory, DLDeviceType device) {
  auto* items = static_cast<int*>(memory);
  for (const location where : {location::cuda, location::host}) {
    std::ranges::copy(std::vector{3, 1, 4, 2}, items);
    const output x = dlpack_view(dl_tensor{.data = memory, .device = {device, 0}, .shape = {count}}.get(), where);
    sort(x, x);
    synchronize();
    EXPECT_EQ(std::vector(items, items + count), (std::vector{1, 2, 3, 4}));
  }
}

using dlpack_memory = gpu_test;

TEST_F(dlpack_memory, pinned) {
  void* memory = nullptr;
  ASSERT_EQ(cudaMallocHost(&memory, count * sizeof(int)), cudaSuccess);
  expect_sorted_in_both_places(memory, kDLCUDAHost);
  EXPECT_EQ(cudaFreeHost(memory), cudaSuccess);
}

TEST_F(dlpack_memory, managed) {
  void* memory = nullptr;
  ASSERT_EQ(cudaMallocManaged(&memory, count * sizeof(int)), cudaSuccess);
  expect_sorted_in_both_places(memory, kDLCUDAManaged);
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
}

}  // namespace
}  // namespace axiswise::test
