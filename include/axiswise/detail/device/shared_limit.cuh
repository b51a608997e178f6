#pragma once

#ifndef AXISWISE_EMULATOR
#include <cuda.h>
#endif

#include "axiswise/detail/device/cuda_check.cuh"

namespace axiswise::detail {

/// Lets a kernel have this much dynamic shared memory. The driver is asked, because the runtime's own call would wipe
/// out an error that the caller has not read yet.
inline void raise_shared_limit(const void* kernel, int bytes) {
  constexpr const char* what = "raise a kernel's shared memory limit";
#ifdef AXISWISE_EMULATOR
  check_cuda(emulator::opt_in_to_shared_bytes(kernel, bytes), what);
#else
  static const auto set_attribute = [] {
    void* entry = nullptr;
#if CUDART_VERSION >= 12050
    check_cuda(cudaGetDriverEntryPointByVersion("cuFuncSetAttribute", &entry, 12000, cudaEnableDefault), what);
#else
    check_cuda(cudaGetDriverEntryPoint("cuFuncSetAttribute", &entry, cudaEnableDefault), what);
#endif
    return reinterpret_cast<decltype(&cuFuncSetAttribute)>(entry);
  }();
  cudaFunction_t function = nullptr;
  check_cuda(cudaGetFuncBySymbol(&function, kernel), "load a kernel");
  const CUresult result = set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
  if (result != CUDA_SUCCESS) {
    throw error(errc::cuda, std::string("could not ") + what + ": driver error " + std::to_string(result));
  }
#endif
}

}  // namespace axiswise::detail
