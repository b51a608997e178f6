// CUB learns of its own failures from CUDA's last error, and clears it. So it would take an error that the caller has
// not read yet for its own. These stand in its wrapped namespace, where they hide CUDA's functions of the same names.
// They must come before any header of CUB or Thrust.
#pragma once

#include <cuda_runtime.h>

namespace THRUST_CUB_WRAPPED_NAMESPACE {

/// What was pending when this thread last entered CUB.
inline thread_local cudaError_t callers_error = cudaSuccess;

inline __host__ __device__ cudaError_t cudaPeekAtLastError() {
#ifndef __CUDA_ARCH__
  if (const cudaError_t last = ::cudaPeekAtLastError(); last != callers_error) return last;
#endif
  return cudaSuccess;
}

inline __host__ __device__ cudaError_t cudaGetLastError() {
#ifndef __CUDA_ARCH__
  if (::cudaPeekAtLastError() != callers_error) return ::cudaGetLastError();
#endif
  return cudaSuccess;
}

}  // namespace THRUST_CUB_WRAPPED_NAMESPACE
