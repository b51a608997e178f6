// The library's memory pool, one for each GPU. It is private because CUDA's default pool gives its memory back at
// every synchronize, and changing that would change it for the whole process.
#include <cstdint>
#include <limits>
#include <string>

#include "axiswise/core/cuda_check.cuh"
#include "runtime/cuda/device.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

/// Never destroyed: CUDA may be gone by the time static objects are, and the driver reclaims it.
cudaMemPool_t create_pool(int device) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  check_cuda(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
  std::uint64_t bytes_to_keep = std::numeric_limits<std::uint64_t>::max();
  check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes_to_keep), "set up a memory pool");
  return pool;
}

cudaMemPool_t pool_of(device_state& device) {
  return created_once(device, device.pool, [&] { return create_pool(device.ordinal); });
}

}  // namespace

void* allocate(std::size_t bytes, CUstream_st* stream) {
  device_state& device = current_device_state();
  const relaxed_capture_scope relaxed;
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool_of(device), stream);
  if (status != cudaSuccess) check_cuda(status, ("allocate " + std::to_string(bytes) + " bytes on the GPU").c_str());
  return data;
}

void deallocate(void* data, int device, CUstream_st* stream) noexcept {
  int current = 0;
  if (!succeeded(cudaGetDevice(&current))) return;  // CUDA has shut down, and the memory went with it
  const relaxed_capture_scope relaxed;
  // A default stream means that of the current GPU.
  if (current != device) succeeded(cudaSetDevice(device));
  succeeded(cudaFreeAsync(data, stream));
  if (current != device) succeeded(cudaSetDevice(current));
}

void trim_pool() {
  cudaMemPool_t pool = current_device_state().pool;
  if (pool == nullptr) return;
  // Memory freed in stream order counts as in use until the host has seen its stream get that far.
  check_cuda(cudaDeviceSynchronize(), "finish the GPU's work");
  check_cuda(cudaMemPoolTrimTo(pool, 0), "empty the memory pool");
}

}  // namespace axiswise::detail::runtime
