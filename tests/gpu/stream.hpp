#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <type_traits>

#include "axiswise/core/cuda_check.cuh"

namespace axiswise::test {

using detail::check_cuda;

template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

/// By default it does not wait for the default stream, so work that strays there races.
inline owned<cudaStream_t> make_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, flags), "create a stream");
  return {stream, cudaStreamDestroy};
}

}  // namespace axiswise::test
