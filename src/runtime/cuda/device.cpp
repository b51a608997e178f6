// Which GPUs there are, what they are like, and what memory they reach.
#include "runtime/cuda/device.hpp"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "axiswise/core/cuda_check.cuh"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

struct device_list {
  cudaError_t status = cudaSuccess;  ///< why there are no states
  std::vector<device_state> states;
};

/// Asking for attributes creates no context, so GPUs that the process does not use are left alone.
cudaError_t read_attributes(int ordinal, device_state& state) {
  cudaError_t status = cudaSuccess;
  const auto read = [&](cudaDeviceAttr attribute) {
    int value = 0;
    if (status == cudaSuccess) status = cudaDeviceGetAttribute(&value, attribute, ordinal);
    return value;
  };
  state.ordinal = ordinal;
  state.description.multiprocessors = read(cudaDevAttrMultiProcessorCount);
  state.description.shared_bytes_per_block = static_cast<std::size_t>(read(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  state.reaches_pageable_memory = read(cudaDevAttrPageableMemoryAccess) != 0;
  return status;
}

device_list find_devices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); !succeeded(status)) return {status, {}};
  std::vector<device_state> states(static_cast<std::size_t>(count));
  int ordinal = 0;
  for (device_state& state : states) {
    if (const cudaError_t status = read_attributes(ordinal++, state); !succeeded(status)) return {status, {}};
  }
  return {cudaSuccess, std::move(states)};
}

device_list& devices() {
  // Never destroyed: the destructors of other static objects may still make calls.
  static auto* const list = new device_list(find_devices());
  return *list;
}

bool is_mapped(const void* address, const device_state& device) {
  cudaPointerAttributes memory = {};
  const cudaError_t status = cudaPointerGetAttributes(&memory, address);
  // An address that CUDA does not know is an answer. Anything else is a fault of the GPU, not of the address.
  if (status != cudaErrorInvalidValue) check_cuda(status, "look up a pointer");
  if (!succeeded(status) || memory.type == cudaMemoryTypeUnregistered) return device.reaches_pageable_memory;
  if (memory.type == cudaMemoryTypeManaged) return true;
  if (memory.type == cudaMemoryTypeDevice && memory.device == device.ordinal) return true;
  // Pinned memory and a peer's memory must be mapped at this very address.
  return memory.devicePointer == address || (memory.type == cudaMemoryTypeHost && device.reaches_pageable_memory);
}

}  // namespace

bool has_gpu() { return !devices().states.empty(); }

void require_gpu() {
  if (has_gpu()) return;
  const cudaError_t status = devices().status;
  const char* reason = status == cudaSuccess ? "CUDA lists none" : cudaGetErrorString(status);
  throw error(errc::unsupported, std::string("no usable GPU: ") + reason + "; use host tensors on this machine");
}

int current_device() {
  require_gpu();
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "find the current GPU");
  return ordinal;
}

device_state& current_device_state() { return devices().states[static_cast<std::size_t>(current_device())]; }

gpu_description describe_gpu() { return current_device_state().description; }

bool can_reach(const void* address, CUstream_st* stream) {
  return is_mapped(address, current_device_state()) || is_capturing(stream);
}

}  // namespace axiswise::detail::runtime
