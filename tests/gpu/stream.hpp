#pragma once

#include <cuda_runtime.h>

#include <chrono>
#include <memory>
#include <thread>
#include <type_traits>

#include "axiswise/detail/device/cuda_check.cuh"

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

/// Holds up the stream's later work for long enough that whatever does not wait for it comes first.
inline void keep_busy(cudaStream_t stream) {
  const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(30)); };
  check_cuda(cudaLaunchHostFunc(stream, sleep, nullptr), "keep a stream busy");
}

}  // namespace axiswise::test
