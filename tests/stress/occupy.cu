#include "stress/occupy.hpp"

#include <algorithm>

#include "axiswise/detail/device/cuda_check.cuh"
#include "runtime/runtime.hpp"

namespace axiswise::test {
namespace {

__global__ void spin_kernel(unsigned cycles) {
  // Unsigned, so that the wait also ends if the block is moved to another multiprocessor's clock.
  const auto start = static_cast<unsigned long long>(clock64());
  while (static_cast<unsigned long long>(clock64()) - start < cycles) {
  }
}

}  // namespace

// A block takes all of a multiprocessor's shared memory, which keeps other blocks off it.
void occupy_gpu(int spare, CUstream_st* stream) {
  constexpr int threads = 1024;
  constexpr unsigned cycles = 2000000;
  const detail::gpu_description gpu = detail::current_gpu_description();
  const auto shared_bytes = static_cast<int>(gpu.shared_bytes_per_block);
  detail::check_cuda(cudaFuncSetAttribute(spin_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
                     "raise a kernel's shared memory limit");
  spin_kernel<<<std::max(gpu.multiprocessors - spare, 1), threads, shared_bytes, stream>>>(cycles);
  detail::check_cuda(cudaGetLastError(), "occupy the GPU");
}

}  // namespace axiswise::test
