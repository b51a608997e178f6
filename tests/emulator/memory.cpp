// Device memory: host allocations of the exact size, so that AddressSanitizer sees overruns, and poisoned when fresh.
#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <mutex>
#include <new>
#include <string>

#include "last_error.hpp"

struct CUmemPoolHandle_st {};

namespace emulator = axiswise::emulator;

namespace {

constexpr std::align_val_t alignment{256};

std::atomic<const void*> registered_page{nullptr};  // the library maps one
constexpr int poison = 0xfb;                        // a huge value as a float of any width

class device_memory {
 public:
  cudaError_t allocate(void*& data, std::size_t bytes) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (bytes > emulator::memory_bytes - used_bytes_)
      return emulator::report(cudaErrorMemoryAllocation, "out of memory");
    data = std::memset(operator new(bytes, alignment), poison, bytes);
    sizes_[reinterpret_cast<std::uintptr_t>(data)] = bytes;
    used_bytes_ += bytes;
    return cudaSuccess;
  }

  cudaError_t release(void* data) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto found = sizes_.find(reinterpret_cast<std::uintptr_t>(data));
    if (found == sizes_.end()) return emulator::report(cudaErrorInvalidValue, "freeing what was not allocated");
    used_bytes_ -= found->second;
    sizes_.erase(found);
    operator delete(data, alignment);
    return cudaSuccess;
  }

  /// From `address` to the end of its allocation; 0 for host memory.
  std::size_t bytes_from(const void* address) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto first = reinterpret_cast<std::uintptr_t>(address);
    const auto after = sizes_.upper_bound(first);
    if (after == sizes_.begin()) return 0;
    const std::uintptr_t end = std::prev(after)->first + std::prev(after)->second;
    return first < end ? end - first : 0;
  }

 private:
  std::mutex mutex_;
  std::map<std::uintptr_t, std::size_t> sizes_;
  std::size_t used_bytes_ = 0;
};

device_memory& memory() {
  static auto* const instance = new device_memory;  // never destroyed: static tensors may outlive it
  return *instance;
}

}  // namespace

cudaError_t cudaMalloc(void** data, std::size_t bytes) { return memory().allocate(*data, bytes); }
cudaError_t cudaFree(void* data) { return data == nullptr ? cudaSuccess : memory().release(data); }
cudaError_t cudaHostRegister(void* data, std::size_t, unsigned) {
  registered_page = data;
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  static CUmemPoolHandle_st handle;
  *pool = &handle;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, std::size_t) { return cudaSuccess; }

cudaError_t cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t, cudaStream_t) {
  return cudaMalloc(data, bytes);
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t) { return cudaFree(data); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  if (memory().bytes_from(address) != 0) {
    *attributes = {cudaMemoryTypeDevice, 0, const_cast<void*>(address), nullptr};
  } else if (address != nullptr && address == registered_page) {
    *attributes = {cudaMemoryTypeHost, 0, const_cast<void*>(address), const_cast<void*>(address)};
  } else {
    *attributes = {cudaMemoryTypeUnregistered, -2, nullptr, const_cast<void*>(address)};
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind, cudaStream_t) {
  for (const std::size_t room : {memory().bytes_from(to), memory().bytes_from(from)}) {
    if (room != 0 && room < bytes) return emulator::report(cudaErrorInvalidValue, "a copy runs past its allocation");
  }
  if (bytes != 0) std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t) {
  if (memory().bytes_from(data) < bytes) return emulator::report(cudaErrorInvalidValue, "a memset outside GPU memory");
  if (bytes != 0) std::memset(data, value, bytes);
  return cudaSuccess;
}
