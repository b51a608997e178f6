// Device memory: host allocations of the exact size, so that AddressSanitizer sees overruns, poisoned when fresh and
// wiped when freed.
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "last_error.hpp"
#include "streams.hpp"

struct CUmemPoolHandle_st {
  std::set<int> peers;
};

namespace emulator = axiswise::emulator;

namespace {

constexpr std::align_val_t alignment{256};
constexpr int poison = 0xfb;  // a huge value as a float of any width

struct allocation {
  std::size_t bytes = 0;
  cudaMemoryType type = cudaMemoryTypeDevice;
  int device = 0;
  cudaMemPool_t pool = nullptr;
};

class device_memory {
 public:
  cudaError_t allocate(void*& data, std::size_t bytes, cudaMemPool_t pool) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (bytes > emulator::memory_bytes - used_bytes_)
      return emulator::report(cudaErrorMemoryAllocation, "out of memory");
    data = std::memset(operator new(bytes, alignment), poison, bytes);
    allocation& made = allocations_[reinterpret_cast<std::uintptr_t>(data)] = {bytes, cudaMemoryTypeDevice, 0, pool};
    used_bytes_ += bytes;
    return cudaGetDevice(&made.device);
  }

  void add_host_memory(void* data, std::size_t bytes) {
    const std::lock_guard<std::mutex> lock(mutex_);
    allocations_[reinterpret_cast<std::uintptr_t>(data)] = {bytes, cudaMemoryTypeHost};
  }

  cudaError_t release(void* data) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto found = allocations_.find(reinterpret_cast<std::uintptr_t>(data));
    if (found == allocations_.end()) return emulator::report(cudaErrorInvalidValue, "freeing what was not allocated");
    explicit_bzero(data, found->second.bytes);
    used_bytes_ -= found->second.bytes;
    allocations_.erase(found);
    operator delete(data, alignment);
    return cudaSuccess;
  }

  /// Its `bytes` count from `address`.
  std::optional<allocation> find(const void* address) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto first = reinterpret_cast<std::uintptr_t>(address);
    const auto after = allocations_.upper_bound(first);
    if (after == allocations_.begin()) return std::nullopt;
    auto [begin, found] = *std::prev(after);
    if (first - begin >= found.bytes) return std::nullopt;
    return allocation{found.bytes - (first - begin), found.type, found.device, found.pool};
  }

  std::size_t used_bytes() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return used_bytes_;
  }

 private:
  std::mutex mutex_;
  std::map<std::uintptr_t, allocation> allocations_;
  std::size_t used_bytes_ = 0;
};

device_memory& memory() {
  static auto* const instance = new device_memory;  // never destroyed: static tensors may outlive it
  return *instance;
}

cudaError_t refuse_without_pools() { return emulator::report(cudaErrorNotSupported, "this card has no memory pools"); }

}  // namespace

std::size_t emulator::bytes_in_use() { return memory().used_bytes(); }

bool emulator::is_open_to(int gpu, const void* address) {
  const auto found = memory().find(address);
  return found && (found->pool == nullptr || found->device == gpu || found->pool->peers.count(gpu) != 0);
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) { return memory().allocate(*data, bytes, nullptr); }

cudaError_t cudaFree(void* data) {
  const cudaError_t status = emulator::finish_all_streams();
  return data == nullptr || status != cudaSuccess ? status : memory().release(data);
}

cudaError_t cudaHostRegister(void* data, std::size_t bytes, unsigned) {
  memory().add_host_memory(data, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (!emulator::this_machine().has_memory_pools) return refuse_without_pools();
  static auto* const pools = new std::map<int, CUmemPoolHandle_st>;
  *pool = &(*pools)[properties->location.id];
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, std::size_t) { return cudaSuccess; }

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) pool->peers.insert(access[i].location.id);
  return cudaSuccess;
}

// A graph's own allocation is made once, and freed with the graph.

cudaError_t cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool, cudaStream_t) {
  return memory().allocate(*data, bytes, pool);
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
  if (!emulator::this_machine().has_memory_pools) return refuse_without_pools();
  if (!emulator::is_captured(stream)) return emulator::enqueue(stream, [data] { return memory().release(data); });
  const std::shared_ptr<void> held(data, [](void* owned) { memory().release(owned); });
  return emulator::enqueue(stream, [held] { return cudaSuccess; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  void* const pointer = const_cast<void*>(address);
  int current = 0;
  cudaGetDevice(&current);
  if (const auto found = memory().find(address)) {
    *attributes = {found->type, found->device, emulator::is_open_to(current, address) ? pointer : nullptr,
                   found->type == cudaMemoryTypeHost ? pointer : nullptr};
  } else {
    *attributes = {cudaMemoryTypeUnregistered, -2, nullptr, pointer};
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
  for (const auto& found : {memory().find(to), memory().find(from)}) {
    if (found && found->bytes < bytes)
      return emulator::report(cudaErrorInvalidValue, "a copy runs past its allocation");
  }
  if (bytes == 0) return cudaSuccess;
  // As in CUDA, pageable memory is read, or written, before the call returns.
  std::vector<char> staged;
  if (!memory().find(from) && cudaStreamQuery(stream) != cudaSuccess) {
    staged.assign(static_cast<const char*>(from), static_cast<const char*>(from) + bytes);
  }
  const cudaError_t status = emulator::enqueue(stream, [=] {
    std::memcpy(to, staged.empty() ? from : staged.data(), bytes);
    return cudaSuccess;
  });
  return memory().find(to) || status != cudaSuccess ? status : cudaStreamSynchronize(stream);
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  const auto found = memory().find(data);
  if (!found || found->bytes < bytes) return emulator::report(cudaErrorInvalidValue, "a memset outside GPU memory");
  return emulator::enqueue(stream, [=] {
    std::memset(data, value, bytes);
    return cudaSuccess;
  });
}
