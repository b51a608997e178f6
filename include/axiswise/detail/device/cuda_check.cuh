#pragma once

#include <cuda_runtime.h>

#include <string>

#include "axiswise/error.hpp"

namespace axiswise::detail {

/// Throws if a CUDA call failed. `what` completes "could not ...".
inline void check_cuda(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // reported here, so the caller's next check must not find it again
  throw error(status == cudaErrorMemoryAllocation ? errc::out_of_memory : errc::cuda,
              std::string("could not ") + what + ": " + cudaGetErrorString(status));
}

}  // namespace axiswise::detail
