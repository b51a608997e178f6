// The library's memory pool, one for each GPU. It is private because CUDA's default pool gives its memory back at
// every synchronize, and changing that would change it for the whole process.
//
// A tensor cannot be freed on its stream when it dies, because that stream may be gone. So its block is retired, and
// freed when the stream comes again or its work is done. On a card without memory pools the retired blocks are the
// pool: they come from cudaMalloc, and are handed out again.
#include "runtime/cuda/pool.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <list>
#include <mutex>
#include <string>
#include <utility>

#include "axiswise/detail/device/cuda_check.cuh"
#include "runtime/cuda/tensor_memory.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

/// Unlike cudaMalloc's memory, a pool's is not opened to other GPUs by cudaDeviceEnablePeerAccess.
void open_to_peers(cudaMemPool_t pool, int owner) {
  int count = 0;
  check_cuda(cudaGetDeviceCount(&count), "count the GPUs");
  for (int peer = 0; peer < count; ++peer) {
    int can_access = 0;
    if (peer == owner || !succeeded(cudaDeviceCanAccessPeer(&can_access, peer, owner)) || can_access == 0) continue;
    const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, peer}, cudaMemAccessFlagsProtReadWrite};
    succeeded(cudaMemPoolSetAccess(pool, &access, 1));  // a card takes only so many peers
  }
}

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
  open_to_peers(pool, device);
  return pool;
}

using block_list = std::list<retired_block>;

/// CUDA may retire a block from inside one of its own calls, when it destroys a graph. So `arrivals_` has a lock that
/// is never held during a CUDA call.
class retired_blocks {
 public:
  static retired_blocks& all() {
    static auto* const blocks = new retired_blocks;  // never destroyed: other static objects may still hold memory
    return *blocks;
  }

  [[nodiscard]] bool empty() const { return count_ == 0; }

  void add(block_list blocks) {
    const std::lock_guard<std::mutex> lock(arrivals_mutex_);
    count_ += blocks.size();
    arrivals_.splice(arrivals_.end(), blocks);
  }

  /// Shows `wanted` each block, which it may change, and removes those that it accepts.
  template <class Wanted>
  block_list take(Wanted wanted) {
    const std::lock_guard<std::mutex> lock(mutex_);
    {
      const std::lock_guard<std::mutex> arrivals_lock(arrivals_mutex_);
      blocks_.splice(blocks_.end(), arrivals_);
    }
    block_list taken;
    for (auto next = blocks_.begin(); next != blocks_.end();) {
      if (const auto block = next++; wanted(*block)) taken.splice(taken.end(), blocks_, block);
    }
    count_ -= taken.size();
    return taken;
  }

 private:
  std::atomic<std::size_t> count_{0};
  std::mutex mutex_;
  block_list blocks_;
  std::mutex arrivals_mutex_;
  block_list arrivals_;
};

/// A stream has come again, so an event can now follow whatever the caller queued on it.
void catch_up(retired_block& retired, cudaStream_t stream, const stream_identity& identity) {
  const auto seen = std::find(retired.unseen.begin(), retired.unseen.end(), identity);
  if (seen == retired.unseen.end()) return;
  auto now = std::make_shared<event>(*identity.device);
  now->record(stream);
  retired.uses.push_back({identity, std::move(now)});
  retired.unseen.erase(seen);
}

/// Whether a stream can have a block without waiting for work that is nothing to do with it. Asking about other
/// streams' work takes time, so it is optional.
bool is_ready(const retired_block& retired, const stream_identity& identity, bool asks) {
  if (retired.block.device != identity.device || !retired.unseen.empty()) return false;
  if (retired.uses.empty() || retired.uses.back().stream == identity) return true;
  return asks && std::all_of(retired.uses.begin(), retired.uses.end(),
                             [](const stream_use& use) { return use.last_use->has_passed(); });
}

void order_after(const retired_block& retired, cudaStream_t stream, const stream_identity& identity) {
  for (const stream_use& use : retired.uses) {
    if (use.stream != identity) use.last_use->wait_on(stream);
  }
}

void free_ready(cudaStream_t stream, const stream_identity& identity, bool asks) {
  const relaxed_capture_scope relaxed;
  const block_list ready = retired_blocks::all().take([&](retired_block& retired) {
    catch_up(retired, stream, identity);
    if (retired.block.data == nullptr) return true;
    return identity.device->has_memory_pools && is_ready(retired, identity, asks);
  });
  for (const retired_block& retired : ready) {
    if (retired.block.data == nullptr) continue;
    order_after(retired, stream, identity);
    check_cuda(cudaFreeAsync(retired.block.data, stream), "free memory on the GPU");
  }
}

/// Takes the blocks that `wanted` accepts, and waits until nothing can be using them.
template <class Wanted>
block_list take_and_wait(Wanted wanted) {
  block_list blocks = retired_blocks::all().take(wanted);
  std::vector<const device_state*> idle;
  for (retired_block& retired : blocks) {
    for (const stream_identity& stream : std::exchange(retired.unseen, {})) {
      if (std::find(idle.begin(), idle.end(), stream.device) == idle.end())
        wait_for_gpu(*idle.emplace_back(stream.device));
    }
    for (const stream_use& use : std::exchange(retired.uses, {})) use.last_use->wait_on_host();
  }
  return blocks;
}

/// Frees all of the current GPU's retired blocks, and returns whether it had any.
bool free_all_retired(const device_state& device) {
  const block_list blocks =
      take_and_wait([&](const retired_block& retired) { return retired.block.device == &device; });
  if (blocks.empty()) return false;
  cudaStream_t stream = own_stream(own_stream_use::prompt);
  for (const retired_block& retired : blocks) {
    if (retired.block.data == nullptr) continue;
    if (device.has_memory_pools) {
      check_cuda(cudaFreeAsync(retired.block.data, stream), "free memory on the GPU");
    } else if (retired.block.generation == device.generation) {
      check_cuda(cudaFree(retired.block.data), "free memory on the GPU");
    }
  }
  wait(stream);
  return true;
}

/// Four sizes to each doubling, so that blocks are often reused and waste under a quarter.
std::size_t cached_size(std::size_t bytes) {
  const std::size_t step = std::size_t{1} << greater(ceil_log2(static_cast<std::int64_t>(bytes)) - 3, 8);
  return (bytes + step - 1) / step * step;
}

cudaError_t try_allocating(memory_block& block, cudaStream_t stream) {
  device_state& device = *block.device;
  if (!retired_blocks::all().empty() && !is_capturing(stream)) {
    free_ready(stream, stream_identity(stream), /*asks=*/true);
  }
  if (device.has_memory_pools) {
    cudaMemPool_t pool = created_once(device, device.pool, [&] { return create_pool(device.ordinal); });
    return cudaMallocFromPoolAsync(&block.data, block.bytes, pool, stream);
  }

  map_page(device);
  block.generation = device.generation;
  block.bytes = cached_size(block.bytes);
  const stream_identity identity(stream);
  bool found = false;
  const block_list cached = retired_blocks::all().take([&](const retired_block& retired) {
    if (found || retired.block.bytes != block.bytes || retired.block.generation != block.generation) return false;
    return found = is_ready(retired, identity, /*asks=*/true);
  });
  if (!found) return cudaMalloc(&block.data, block.bytes);
  order_after(cached.front(), stream, identity);
  block = cached.front().block;
  return cudaSuccess;
}

}  // namespace

memory_block allocate_block(std::size_t bytes, cudaStream_t stream) {
  memory_block block{nullptr, bytes, &current_device_state()};
  const relaxed_capture_scope relaxed;
  cudaError_t status = try_allocating(block, stream);
  if (status == cudaErrorMemoryAllocation && !succeeded(status) && free_all_retired(*block.device)) {
    status = try_allocating(block, stream);
  }
  if (status != cudaSuccess) check_cuda(status, ("allocate " + std::to_string(bytes) + " bytes on the GPU").c_str());
  return block;
}

void retire(retired_block retired) noexcept {
  block_list one;
  one.push_back(std::move(retired));
  retired_blocks::all().add(std::move(one));
}

void free_retired(cudaStream_t stream, const stream_identity& identity) {
  if (!retired_blocks::all().empty() && !identity.is_captured()) free_ready(stream, identity, /*asks=*/false);
}

void bound_retired(cudaStream_t stream) {
  constexpr std::size_t most_blocks = 256;
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  if (retired_blocks::all().empty()) return;
  free_retired(stream, stream_identity(stream));
  std::size_t blocks = 0;
  std::size_t bytes = 0;
  retired_blocks::all().take([&](const retired_block& retired) {
    if (!retired.unseen.empty()) ++blocks, bytes += retired.block.bytes;
    return false;
  });
  if (blocks <= most_blocks && bytes <= most_bytes) return;
  retired_blocks::all().add(take_and_wait([](const retired_block& retired) { return !retired.unseen.empty(); }));
}

pool_memory::pool_memory(std::size_t bytes, CUstream_st* stream) : stream_(stream) {
  if (current_device_state().has_memory_pools) {
    data_ = allocate_block(bytes, stream).data;
    return;
  }
  const std::shared_ptr<storage> cached = allocate_ordered(bytes, /*alignment=*/1, stream, /*source=*/nullptr);
  cached_.emplace(stream).add(cached, /*writes=*/true);
  data_ = cached->data();
}

pool_memory::~pool_memory() {
  if (cached_) return;
  const relaxed_capture_scope relaxed;
  succeeded(cudaFreeAsync(data_, stream_));
}

void synchronize(CUstream_st* stream) {
  check_can_wait(stream);
  if (!retired_blocks::all().empty()) free_retired(stream, stream_identity(stream));
  wait(stream);
}

void trim_pool() {
  const device_state& device = current_device_state();
  const relaxed_capture_scope relaxed;
  free_all_retired(device);
  cudaMemPool_t pool = device.pool;
  if (pool == nullptr) return;
  // Memory freed in stream order counts as in use until the host has seen its stream get that far.
  check_cuda(cudaDeviceSynchronize(), "finish the GPU's work");
  check_cuda(cudaMemPoolTrimTo(pool, 0), "empty the memory pool");
}

}  // namespace axiswise::detail::runtime
