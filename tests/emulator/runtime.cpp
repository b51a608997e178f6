// Errors, the device and streams.
#include <cuda_runtime.h>

#include <string>
#include <utility>

#include "last_error.hpp"

struct CUstream_st {};

namespace emulator = axiswise::emulator;

namespace {

thread_local cudaError_t unread_error = cudaSuccess;
thread_local cudaError_t described_error = cudaSuccess;
thread_local std::string description;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

}  // namespace

cudaError_t emulator::report(cudaError_t status, const std::string& why) {
  description = "emulator: " + why;
  unread_error = described_error = status;
  return status;
}

cudaError_t cudaGetLastError() { return std::exchange(unread_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t status) {
  if (status == cudaSuccess) return "no error";
  return status == described_error ? description.c_str() : "emulator: an earlier error";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : emulator::report(cudaErrorInvalidDevice, "no GPU " + std::to_string(device));
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      *value = emulator::multiprocessors;
      break;
    case cudaDevAttrPageableMemoryAccess:
      *value = 0;
      break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      *value = static_cast<int>(emulator::max_shared_bytes);
      break;
  }
  return cudaSetDevice(device);
}

cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }

cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}
