// The library's memory pool, one for each GPU. It is private because CUDA's default pool gives its memory back at
// every synchronize, and changing that would change it for the whole process.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

#include "axiswise/core/cuda_check.cuh"
#include "runtime/cuda/device.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

/// Never destroyed: CUDA may be gone by the time static objects are, and the driver reclaims it.
cudaMemPool_t create_pool(int device) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  check_cuda(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
  std::uint64_t bytes_to_keep = std::numeric_limits<std::uint64_t>::max();
  check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes_to_keep), "set up a memory pool");
  return pool;
}

cudaMemPool_t pool_of(device_state& device) {
  return created_once(device, device.pool, [&] { return create_pool(device.ordinal); });
}

/// CUDA must not be called once it has shut down. It starts before the pool's first use, so it shuts down after this.
std::atomic<bool> process_is_ending{false};

/// A stream that is being captured can free only what a graph allocated. Other frees wait here until the stream is met
/// outside a capture.
class capture_ledger {
 public:
  static capture_ledger& get() {
    static auto* const ledger = new capture_ledger;  // never destroyed: other static objects may still hold memory
    return *ledger;
  }

  void note_graph_allocation(void* data) {
    const std::lock_guard<std::mutex> lock(mutex_);
    of_graphs_.insert(data);
  }

  /// Returns whether the free has to wait.
  bool postpones(void* data, int device, cudaStream_t stream, bool capturing) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (of_graphs_.erase(data) != 0 || !capturing) return false;
    postponed_.push_back({data, device, stream, std::this_thread::get_id()});
    return true;
  }

  /// Frees in order on `stream` what waited for it, or for any stream if the GPU is idle.
  void free_postponed(int device, cudaStream_t stream, bool gpu_is_idle) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto waits = [&](const postponed_free& entry) {
      const bool is_same_stream = entry.stream == stream && entry.thread == std::this_thread::get_id();
      return entry.device != device || !(is_same_stream || gpu_is_idle);
    };
    const auto ready = std::partition(postponed_.begin(), postponed_.end(), waits);
    for (auto entry = ready; entry != postponed_.end(); ++entry) succeeded(cudaFreeAsync(entry->data, stream));
    postponed_.erase(ready, postponed_.end());
  }

 private:
  struct postponed_free {
    void* data;
    int device;
    cudaStream_t stream;
    std::thread::id thread;  ///< cudaStreamPerThread is one handle for a stream in each
  };

  capture_ledger() {
    std::atexit([] { process_is_ending = true; });
  }

  std::mutex mutex_;
  std::unordered_set<void*> of_graphs_;
  std::vector<postponed_free> postponed_;
};

}  // namespace

void* allocate(std::size_t bytes, CUstream_st* stream) {
  device_state& device = current_device_state();
  const relaxed_capture_scope relaxed;
  cudaMemPool_t pool = pool_of(device);
  const bool capturing = is_capturing(stream);
  if (!capturing) capture_ledger::get().free_postponed(device.ordinal, stream, /*gpu_is_idle=*/false);
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool, stream);
  if (status != cudaSuccess) check_cuda(status, ("allocate " + std::to_string(bytes) + " bytes on the GPU").c_str());
  if (capturing) capture_ledger::get().note_graph_allocation(data);
  return data;
}

void deallocate(void* data, int device, CUstream_st* stream) noexcept {
  int current = 0;
  if (process_is_ending || !succeeded(cudaGetDevice(&current))) return;  // the driver reclaims it
  const relaxed_capture_scope relaxed;
  // A default stream means that of the current GPU.
  if (current != device) succeeded(cudaSetDevice(device));
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  // The question fails for the default stream while a blocking one is captured, and a free there would spoil that.
  const bool capturing = !succeeded(cudaStreamIsCapturing(stream, &capture)) || capture != cudaStreamCaptureStatusNone;
  if (!capture_ledger::get().postpones(data, device, stream, capturing)) succeeded(cudaFreeAsync(data, stream));
  if (current != device) succeeded(cudaSetDevice(current));
}

void trim_pool() {
  const device_state& device = current_device_state();
  cudaMemPool_t pool = device.pool;
  if (pool == nullptr) return;
  // Memory freed in stream order counts as in use until the host has seen its stream get that far.
  check_cuda(cudaDeviceSynchronize(), "finish the GPU's work");
  capture_ledger::get().free_postponed(device.ordinal, nullptr, /*gpu_is_idle=*/true);
  wait(nullptr);
  check_cuda(cudaMemPoolTrimTo(pool, 0), "empty the memory pool");
}

}  // namespace axiswise::detail::runtime
