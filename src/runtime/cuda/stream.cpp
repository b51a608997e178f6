#include "runtime/cuda/stream.hpp"

#include "axiswise/detail/device/cuda_check.cuh"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

/// The library calls CUDA in legacy mode, and knows that stream by one name.
cudaStream_t plain(cudaStream_t stream) { return stream == cudaStreamLegacy ? nullptr : stream; }

std::uintptr_t name_of_handle(cudaStream_t stream) {
  static thread_local const char this_thread = 0;
  if (stream == cudaStreamPerThread) return reinterpret_cast<std::uintptr_t>(&this_thread);
  return reinterpret_cast<std::uintptr_t>(plain(stream));
}

}  // namespace

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(stream, &status), "ask whether the stream is being captured");
  return status != cudaStreamCaptureStatusNone;
}

stream_identity::stream_identity(cudaStream_t stream)
    : device(&current_device_state()), handle(name_of_handle(stream)) {
  stream = plain(stream);
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamGetCaptureInfo(stream, &status, &capture, &graph), "ask whether the stream is being captured");
  if (status == cudaStreamCaptureStatusActive) return;
  capture = 0;
  graph = nullptr;
  check_cuda(cudaStreamGetId(stream, &id), "identify the stream");
}

bool stream_identity::is_default() const {
  if (handle == 0) return true;
  // A thread that has ended may have had this one's name.
  return handle == name_of_handle(cudaStreamPerThread) && *this == stream_identity(cudaStreamPerThread);
}

event::event(device_state& device) : device_(device) {
  map_page(device);
  generation_ = device.generation;
  check_cuda(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming), "create an event");
}

event::~event() {
  if (exists()) succeeded(cudaEventDestroy(handle_));
}

void event::record(cudaStream_t stream) noexcept {
  static std::atomic<std::uint64_t> records{0};
  number_ = ++records;
  succeeded(cudaEventRecord(handle_, plain(stream)));
}

bool event::has_passed() const noexcept {
  const relaxed_capture_scope relaxed;
  return !exists() || cudaEventQuery(handle_) == cudaSuccess;
}

void event::wait_on_host() const {
  const relaxed_capture_scope relaxed;
  if (exists()) check_cuda(cudaEventSynchronize(handle_), "finish a tensor's work");
}

void event::wait_on(cudaStream_t stream) const {
  if (exists()) check_cuda(cudaStreamWaitEvent(plain(stream), handle_, 0), "order the stream after a tensor's work");
}

cudaStream_t own_stream(own_stream_use use) {
  device_state& device = current_device_state();
  map_page(device);
  return created_once(device, device.own_streams[static_cast<int>(use)], [] {
    const relaxed_capture_scope relaxed;
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    return stream;
  });
}

// cudaDeviceSynchronize would invalidate every capture under way. cudaFree waits for all streams too, as the
// Programming Guide says in introducing the stream-ordered allocator, and leaves captures alone.
void wait_for_gpu(const device_state& device) {
  const device_scope current(device.ordinal);
  const relaxed_capture_scope relaxed;
  void* byte = nullptr;
  check_cuda(succeeded(cudaMalloc(&byte, 1)) ? cudaFree(byte) : cudaDeviceSynchronize(), "finish the GPU's work");
}

// CUDA would refuse too, but would also invalidate the capture.
void check_can_wait(CUstream_st* stream) {
  require_gpu();
  if (is_capturing(stream)) {
    throw error(errc::invalid_argument, "cannot wait for a stream that is being captured in a graph");
  }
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
