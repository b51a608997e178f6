// GPU memory that does not come from the library, and how much the library holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "gpu/stream.hpp"
#include "harness/placed_tensor.hpp"
#include "runtime/cuda/device.hpp"

namespace axiswise::test {

/// Null if the GPU has no room.
inline owned<void*> try_cuda_malloc(std::size_t bytes) {
  void* data = nullptr;
  return {detail::runtime::succeeded(cudaMalloc(&data, bytes)) ? data : nullptr, cudaFree};
}

class gpu_arena : public arena {
 public:
  explicit gpu_arena(std::size_t bytes) : gpu_arena(try_cuda_malloc(bytes), bytes) {}

 private:
  gpu_arena(owned<void*> memory, std::size_t bytes) : arena(memory.get(), bytes), memory_(std::move(memory)) {
    require(memory_ != nullptr, "the GPU has no room for the test's tensors");
  }

  owned<void*> memory_;
};

/// Waits for the GPU, then reads `cudaMemPoolAttrUsedMemCurrent` or its like from the library's pool.
inline std::int64_t pool_bytes(cudaMemPoolAttr which) {
  check_cuda(cudaDeviceSynchronize(), "finish the GPU's work");
  std::uint64_t bytes = 0;
  if (cudaMemPool_t pool = detail::runtime::current_device_state().pool) {
    check_cuda(cudaMemPoolGetAttribute(pool, which, &bytes), "read the pool's size");
  }
  return static_cast<std::int64_t>(bytes);
}

/// By all processes.
inline std::int64_t gpu_bytes_in_use() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "read the GPU's free memory");
  return static_cast<std::int64_t>(total - free);
}

}  // namespace axiswise::test
