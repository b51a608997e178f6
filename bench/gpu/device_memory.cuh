#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>

#include "axiswise/detail/device/cuda_check.cuh"

namespace axiswise::bench {

using detail::check_cuda;

struct free_on_device {
  void operator()(std::byte* data) const { cudaFree(data); }
};

using device_memory = std::unique_ptr<std::byte, free_on_device>;

inline device_memory allocate_on_device(std::size_t bytes) {
  std::byte* data = nullptr;
  check_cuda(cudaMalloc(&data, bytes), "allocate the benchmark's GPU memory");
  return device_memory(data);
}

}  // namespace axiswise::bench
