// Errors and devices.
#include <cuda_runtime.h>

#include <string>
#include <utility>

#include "last_error.hpp"

namespace emulator = axiswise::emulator;

namespace {

thread_local cudaError_t unread_error = cudaSuccess;
thread_local cudaError_t described_error = cudaSuccess;
thread_local std::string description;
thread_local int current_device = 0;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

}  // namespace

cudaError_t emulator::report(cudaError_t status, const std::string& why) {
  description = "emulator: " + why;
  unread_error = described_error = status;
  return status;
}

cudaError_t cudaGetLastError() { return std::exchange(unread_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return unread_error; }

const char* cudaGetErrorString(cudaError_t status) {
  if (status == cudaSuccess) return "no error";
  return status == described_error ? description.c_str() : "emulator: an earlier error";
}

emulator::machine& emulator::this_machine() {
  static machine chosen;
  return chosen;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = emulator::this_machine().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (emulator::this_machine().driver_version < CUDART_VERSION) {
    return emulator::report(cudaErrorInsufficientDriver, "the driver is too old");
  }
  *count = emulator::this_machine().gpus;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= emulator::this_machine().gpus) {
    return emulator::report(cudaErrorInvalidDevice, "no GPU " + std::to_string(device));
  }
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor:
      *value = 9;
      break;
    case cudaDevAttrComputeCapabilityMinor:
      *value = 0;
      break;
    case cudaDevAttrMultiProcessorCount:
      *value = emulator::multiprocessors;
      break;
    case cudaDevAttrPageableMemoryAccess:
      *value = 0;
      break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      *value = static_cast<int>(emulator::max_shared_bytes);
      break;
    case cudaDevAttrMemoryPoolsSupported:
      *value = emulator::this_machine().has_memory_pools ? 1 : 0;
      break;
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  *can_access = device != peer ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}
