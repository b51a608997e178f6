// A tensor's GPU memory, and the order of its uses.
//
// An event follows each call on it, and whatever comes later on another stream waits for that event. The caller can
// also queue work of its own, once it has the address or a graph, and no event follows that. Such work is taken to be
// on the stream that the tensor was made on or last used on. Reading the tensor back and freeing it then wait for those
// streams if they are at hand, and otherwise for the whole GPU.
#include "runtime/cuda/tensor_memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "axiswise/detail/device/cuda_check.cuh"
#include "runtime/allocator_memory.hpp"
#include "runtime/cuda/pool.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

/// CUDA must not be called once it has shut down, nor from the destructor of an object that a graph holds.
std::atomic<bool> process_is_ending{false};
thread_local bool is_in_cuda_callback = false;

class gpu_storage : public storage {
 public:
  gpu_storage(void* data, const memory_block& block, allocator* source, const stream_identity& home)
      : storage(data), block_(block), source_(source), home_(home), latest_(home), writer_(home) {
    // CUDA has started by now, so it shuts down after this.
    [[maybe_unused]] static const int registered = std::atexit([] { process_is_ending = true; });
  }

  ~gpu_storage() override {
    try {
      source_ != nullptr ? return_to_source() : return_to_pool();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the GPU has failed, and the next call says so
    }
  }

  /// A graph keeps the pool's memory alive. It cannot keep an allocator's, which might not last as long.
  [[nodiscard]] bool is_kept_by_graphs() const { return source_ == nullptr; }

  /// For memory that was allocated on another stream than the caller's, before anyone else has it.
  void set_home(const stream_identity& home) { home_ = home; }

  [[nodiscard]] stream_identity writer() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return writer_;
  }

  void order_before(cudaStream_t stream, const stream_identity& identity, bool writes) const {
    for (const auto& [earlier, captured] : events_to_wait_for(identity, writes)) {
      // A graph cannot depend on work outside it.
      identity.is_captured() && !captured ? earlier->wait_on_host() : earlier->wait_on(stream);
    }
  }

  void note_use(const stream_identity& identity, const std::shared_ptr<const event>& done, bool writes) {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::vector<stream_use>& uses = identity.is_captured() ? captured_uses_ : uses_;
    auto same = std::find_if(uses.begin(), uses.end(), [&](const stream_use& use) { return use.stream == identity; });
    if (same == uses.end()) {
      const auto is_over = [&](const stream_use& use) {
        return identity.is_captured() ? use.stream.capture != identity.capture : use.last_use->has_passed();
      };
      uses.erase(std::remove_if(uses.begin(), uses.end(), is_over), uses.end());
      uses.push_back({identity, done});
    } else {
      std::rotate(same, same + 1, uses.end());
    }
    // Threads that share the stream may get here out of turn.
    const auto advance = [&](std::shared_ptr<const event>& last) {
      if (!last || done->covers(*last)) last = done;
    };
    advance(uses.back().last_use);
    if (writes) {
      advance(uses.back().last_write);
      writer_ = identity;
    }
    if (!identity.is_captured()) latest_ = identity;
    is_written_by_graph_ = is_written_by_graph_ || (writes && identity.is_captured());
  }

  /// Returns a stream on which a read follows all writes.
  [[nodiscard]] cudaStream_t wait_for_writes() const {
    std::unique_lock<std::mutex> lock(mutex_);
    const std::vector<stream_use> uses = uses_;
    const std::vector<stream_identity> unseen = unseen_streams();
    const bool is_written_by_graph = is_written_by_graph_;
    lock.unlock();

    if (is_written_by_graph) wait_for_gpu(*block_.device);  // it may be replayed on any stream
    for (const stream_identity& stream : unseen) wait_for_unseen(stream);
    for (const stream_use& use : uses) {
      if (use.last_write) use.last_write->wait_on_host();
    }
    return own_stream(own_stream_use::prompt);
  }

 private:
  struct awaited {
    std::shared_ptr<const event> earlier;
    bool captured;
  };

  [[nodiscard]] std::vector<awaited> events_to_wait_for(const stream_identity& identity, bool writes) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::vector<awaited> events;
    const auto add = [&](const stream_use& use) {
      const auto& earlier = writes ? use.last_use : use.last_write;
      if (earlier && use.stream != identity) events.push_back({earlier, use.stream.is_captured()});
    };
    for (const stream_use& use : uses_) add(use);
    for (const stream_use& use : captured_uses_) {
      if (identity.is_captured() && use.stream.capture == identity.capture) add(use);
    }
    return events;
  }

  [[nodiscard]] std::vector<stream_identity> unseen_streams() const {
    if (!is_exposed()) return {};
    if (home_ == latest_) return {home_};
    return {home_, latest_};
  }

  /// A default stream that can take work now. The legacy one cannot while a blocking stream is being captured.
  static bool is_at_hand(const stream_identity& stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return stream.is_default() && succeeded(cudaStreamIsCapturing(stream.default_handle(), &status)) &&
           status == cudaStreamCaptureStatusNone;
  }

  static void wait_for_unseen(const stream_identity& stream) {
    const device_scope current(stream.device->ordinal);
    is_at_hand(stream) ? wait(stream.default_handle()) : wait_for_gpu(*stream.device);
  }

  void return_to_pool() {
    // Destroying an event is a CUDA call, so the captured ones go along.
    retire({block_, std::move(uses_), unseen_streams(), std::move(captured_uses_)});
    if (process_is_ending || is_in_cuda_callback) return;
    const device_scope current(latest_.device->ordinal);
    if (is_at_hand(latest_)) free_retired(latest_.default_handle(), stream_identity(latest_.default_handle()));
  }

  /// It cannot be put off, since the allocator may go next.
  void return_to_source() {
    if (process_is_ending) return source_->deallocate(block_.data, block_.bytes, legacy_stream());
    const device_scope current(block_.device->ordinal);
    const bool keeps_stream = latest_.device == block_.device && is_at_hand(latest_);
    cudaStream_t stream = keeps_stream ? latest_.default_handle() : own_stream(own_stream_use::frees);
    if (!captured_uses_.empty()) wait_for_gpu(*block_.device);
    for (const stream_identity& unseen : unseen_streams()) {
      if (!keeps_stream || unseen != latest_) wait_for_unseen(unseen);
    }
    for (const stream_use& use : uses_) use.last_use->wait_on(stream);
    const relaxed_capture_scope relaxed;
    source_->deallocate(block_.data, block_.bytes, stream != nullptr ? stream : legacy_stream());
  }

  memory_block block_;
  allocator* source_;
  stream_identity home_;

  mutable std::mutex mutex_;
  stream_identity latest_;  // not captured
  stream_identity writer_;
  std::vector<stream_use> uses_;           // one for each stream whose work may be unfinished
  std::vector<stream_use> captured_uses_;  // of the latest capture
  bool is_written_by_graph_ = false;
};

gpu_storage& on_gpu(const std::shared_ptr<storage>& memory) { return static_cast<gpu_storage&>(*memory); }

void keep_alive_with(cudaGraph_t graph, const std::shared_ptr<storage>& memory) {
  const auto release = [](void* held) {
    is_in_cuda_callback = true;
    delete static_cast<std::shared_ptr<storage>*>(held);
    is_in_cuda_callback = false;
  };
  auto held = std::make_unique<std::shared_ptr<storage>>(memory);
  cudaUserObject_t object = nullptr;
  check_cuda(cudaUserObjectCreate(&object, held.get(), release, 1, cudaUserObjectNoDestructorSync),
             "tie a tensor to the graph");
  held.release();  // NOLINT(bugprone-unused-return-value): the object has it now
  const cudaError_t status = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (status != cudaSuccess) succeeded(cudaUserObjectRelease(object, 1));
  check_cuda(status, "tie a tensor to the graph");
}

/// Scratch may lie anywhere, so an allocator need not align. If it does not, it is asked again for room to.
std::shared_ptr<storage> allocate_from(allocator& source, std::size_t bytes, std::size_t alignment, cudaStream_t stream,
                                       const stream_identity& identity) {
  allocator_memory memory(source, bytes, stream);
  if (reinterpret_cast<std::uintptr_t>(memory.data()) % alignment != 0) {
    memory = allocator_memory(source, bytes + alignment - 1, stream);
  }
  auto* const first = static_cast<std::byte*>(memory.data());
  auto made = std::make_shared<gpu_storage>(first + (0 - reinterpret_cast<std::uintptr_t>(first)) % alignment,
                                            memory_block{first, memory.bytes(), identity.device}, &source, identity);
  memory.release();
  return made;
}

}  // namespace

/// The tensors of one call, and the event that will follow it.
class ordered_use::pending {
 public:
  explicit pending(cudaStream_t stream)
      : stream_(stream), identity_(stream), done_(std::make_shared<event>(*identity_.device)) {
    free_retired(stream, identity_);
  }
  pending(const pending&) = delete;
  pending& operator=(const pending&) = delete;

  ~pending() {
    done_->record(stream_);
    for (const auto& [memory, writes] : tensors_) on_gpu(memory).note_use(identity_, done_, writes);
  }

  void add(const std::shared_ptr<storage>& memory, bool writes) {
    on_gpu(memory).order_before(stream_, identity_, writes);
    if (identity_.is_captured() && on_gpu(memory).is_kept_by_graphs()) keep_alive_with(identity_.graph, memory);
    tensors_.emplace_back(memory, writes);
  }

 private:
  cudaStream_t stream_;
  stream_identity identity_;
  std::shared_ptr<event> done_;
  std::vector<std::pair<std::shared_ptr<storage>, bool>> tensors_;
};

void ordered_use::add(const std::shared_ptr<storage>& memory, bool writes) {
  if (!pending_) pending_ = std::make_shared<pending>(stream_);
  pending_->add(memory, writes);
}

std::shared_ptr<storage> allocate_ordered(std::size_t bytes, std::size_t alignment, cudaStream_t stream,
                                          allocator* source) {
  const stream_identity identity(stream);
  if (identity.is_captured()) {
    // Memory that a graph allocates cannot be kept over a second replay, so this is allocated now, outside it.
    cudaStream_t outside = own_stream(own_stream_use::prompt);
    std::shared_ptr<storage> memory = allocate_ordered(bytes, alignment, outside, /*source=*/nullptr);
    wait(outside);
    on_gpu(memory).set_home(identity);
    keep_alive_with(identity.graph, memory);
    return memory;
  }

  std::shared_ptr<storage> memory;
  if (source != nullptr && bytes != 0) {
    memory = allocate_from(*source, bytes, alignment, stream, identity);
  } else {
    const memory_block block = bytes == 0 ? memory_block{nullptr, 0, identity.device} : allocate_block(bytes, stream);
    memory = std::make_shared<gpu_storage>(block.data, block, nullptr, identity);
  }
  ordered_use(stream).add(memory, /*writes=*/true);
  return memory;
}

std::shared_ptr<storage> allocate_tensor(std::size_t bytes, std::size_t alignment, CUstream_st* stream,
                                         allocator* source) {
  bound_retired(stream);
  return allocate_ordered(bytes, alignment, stream, source);
}

CUstream_st* wait_for_writes(const storage& memory) {
  return static_cast<const gpu_storage&>(memory).wait_for_writes();
}

stream_identity last_writer_of(const storage& memory) { return static_cast<const gpu_storage&>(memory).writer(); }

}  // namespace axiswise::detail::runtime
