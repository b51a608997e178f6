// What the files of the CUDA runtime layer share.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <mutex>

#include "axiswise/core/job.hpp"

namespace axiswise::detail::runtime {

/// What the library keeps for one GPU, from first use until the process ends.
struct device_state {
  int ordinal = 0;
  gpu_description description;
  bool reaches_pageable_memory = false;

  std::atomic<cudaMemPool_t> pool{nullptr};  ///< null until the first allocation
  std::mutex pool_creation;
};

/// Throws errc::unsupported, with CUDA's reason, where there is no GPU.
void require_gpu();

device_state& current_device_state();

bool is_capturing(cudaStream_t stream);

/// Drops the error of a call whose failure is an answer, or cannot be reported, so that nobody else finds it.
inline bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

}  // namespace axiswise::detail::runtime
