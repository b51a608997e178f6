// The calls that wait for a stream.
#include "axiswise/core/cuda_check.cuh"
#include "runtime/cuda/device.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

/// CUDA would refuse too, but would also invalidate the capture.
void check_can_wait(cudaStream_t stream) {
  require_gpu();
  if (is_capturing(stream)) {
    throw error(errc::invalid_argument, "cannot wait for a stream that is being captured in a graph");
  }
}

}  // namespace

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(stream, &status), "ask whether the stream is being captured");
  return status != cudaStreamCaptureStatusNone;
}

void wait(CUstream_st* stream) {
  check_can_wait(stream);
  const relaxed_capture_scope relaxed;
  check_cuda(cudaStreamSynchronize(stream), "finish the stream's work");
}

void copy_and_wait(void* to, const void* from, std::size_t bytes, CUstream_st* stream) {
  check_can_wait(stream);
  const relaxed_capture_scope relaxed;
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy between the host and the GPU");
  check_cuda(cudaStreamSynchronize(stream), "finish the stream's work");
}

}  // namespace axiswise::detail::runtime
