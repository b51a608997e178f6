// Streams and events. The library keeps no handle of a caller's stream beyond a call: the stream may be destroyed at
// any time, CUDA has no way to ask whether it has been, and its handle is soon given to another.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "runtime/cuda/device.hpp"

namespace axiswise::detail::runtime {

bool is_capturing(cudaStream_t stream);

/// Which stream something was queued on, in terms that stay true when the stream is gone.
struct stream_identity {
  /// Of a live stream of the current GPU.
  explicit stream_identity(cudaStream_t stream);

  device_state* device;
  std::uintptr_t handle;           ///< a name only. Each thread's default stream has its own
  unsigned long long id = 0;       ///< unique in the process, but CUDA does not tell it during a capture
  unsigned long long capture = 0;  ///< the id of the capture
  cudaGraph_t graph = nullptr;     ///< that the capture fills; valid only until the call returns

  [[nodiscard]] bool is_captured() const { return graph != nullptr; }

  /// A default stream of this thread, whose handle is always valid.
  [[nodiscard]] bool is_default() const;
  [[nodiscard]] cudaStream_t default_handle() const { return handle == 0 ? nullptr : cudaStreamPerThread; }

  friend bool operator==(const stream_identity& a, const stream_identity& b) {
    return a.id == b.id && a.capture == b.capture && a.handle == b.handle;
  }
  friend bool operator!=(const stream_identity& a, const stream_identity& b) { return !(a == b); }
};

/// A point in a stream's work, which outlives the stream. A reset of its GPU counts as passing it.
class event {
 public:
  /// On the current GPU.
  explicit event(device_state& device);
  event(const event&) = delete;
  event& operator=(const event&) = delete;
  ~event();

  /// It can fail only where the stream's work has failed too, which the next wait reports.
  void record(cudaStream_t stream) noexcept;

  /// For two events of one stream, whether this one follows all that was queued before the other was to be recorded.
  [[nodiscard]] bool covers(const event& other) const { return number_ >= other.number_; }

  [[nodiscard]] bool has_passed() const noexcept;
  void wait_on_host() const;
  void wait_on(cudaStream_t stream) const;

 private:
  [[nodiscard]] bool exists() const noexcept { return is_current_generation(device_, generation_); }

  const device_state& device_;
  int generation_ = 0;
  cudaEvent_t handle_ = nullptr;
  std::uint64_t number_ = 0;
};

enum class own_stream_use {
  prompt,  ///< never waits for another, so the host can wait for it
  frees,   ///< waits for the last uses of memory
};

/// A non-blocking stream of the library's on the current GPU.
cudaStream_t own_stream(own_stream_use use);

/// Waits for all that is queued on a GPU, on streams that are gone too. Other threads may be capturing.
void wait_for_gpu(const device_state& device);

}  // namespace axiswise::detail::runtime
