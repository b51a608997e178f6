// What the files of the CUDA runtime layer share.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <mutex>

#include "axiswise/core/job.hpp"

namespace axiswise::detail::runtime {

/// The word of a `bad_data_report`.
using bad_data_record = std::atomic<std::uint64_t>;

/// What the library keeps for one GPU, from first use until the process ends.
struct device_state {
  int ordinal = 0;
  gpu_description description;
  bool reaches_pageable_memory = false;

  std::atomic<cudaMemPool_t> pool{nullptr};         ///< null until the first allocation
  std::atomic<bad_data_record*> bad_data{nullptr};  ///< null until the first call that may report
  std::mutex creation;
};

/// A member of `device` that is made on first use.
template <class Handle, class Create>
Handle created_once(device_state& device, std::atomic<Handle>& member, const Create& create) {
  if (const Handle made = member) return made;
  const std::lock_guard<std::mutex> lock(device.creation);
  if (member == nullptr) member = create();
  return member;
}

/// Throws errc::unsupported, with CUDA's reason, where there is no GPU.
void require_gpu();

device_state& current_device_state();

bool is_capturing(cudaStream_t stream);

/// Drops the error of a call whose failure is an answer, or cannot be reported, so that nobody else finds it.
inline bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

/// While any thread captures a graph, CUDA by default forbids calls that the graph might depend on without recording
/// them. No graph depends on the library's upkeep, or on a wait for a stream outside it, so this thread is exempt for
/// the scope.
class relaxed_capture_scope {
 public:
  relaxed_capture_scope() noexcept : entered_(succeeded(cudaThreadExchangeStreamCaptureMode(&mode_))) {}
  relaxed_capture_scope(const relaxed_capture_scope&) = delete;
  relaxed_capture_scope& operator=(const relaxed_capture_scope&) = delete;
  ~relaxed_capture_scope() {
    if (entered_) succeeded(cudaThreadExchangeStreamCaptureMode(&mode_));
  }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
  bool entered_;
};

}  // namespace axiswise::detail::runtime
