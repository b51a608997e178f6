// Tells GPU memory from host memory for a host call, which must not start CUDA. A process can have GPU memory only once
// it has loaded the driver, so the driver is asked only if it is there already. A build without CUDA needs this too.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

// From cuda.h: cuPointerGetAttributes, which fails if CUDA has not started, and the constants that go with it.
using get_attributes = int (*)(unsigned count, const int* attributes, void** values, std::uint64_t address);
constexpr int memory_type_attribute = 2;
constexpr int is_managed_attribute = 8;
constexpr unsigned device_memory_type = 2;

const void* const heap_start = sbrk(0);

unsigned long long libraries_ever_loaded() {
  unsigned long long count = 0;
  const auto read_count = [](dl_phdr_info* first_object, std::size_t, void* result) {
    *static_cast<unsigned long long*>(result) = first_object->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read_count, &count);
  return count;
}

/// A child would inherit the loader's lock held, if the fork came while another thread was searching.
std::mutex searching;
[[maybe_unused]] const int registered =
    pthread_atfork([] { searching.lock(); }, [] { searching.unlock(); }, [] { searching.unlock(); });

/// Null until the driver is loaded. Looking for it searches the disk, so that is done only after a library has come.
get_attributes driver_function() {
  static std::atomic<get_attributes> function{nullptr};
  static unsigned long long libraries_searched = 0;
  if (const get_attributes found = function) return found;
  const std::lock_guard<std::mutex> lock(searching);
  if (const auto libraries = libraries_ever_loaded(); libraries != libraries_searched) {
    if (void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
      function = reinterpret_cast<get_attributes>(dlsym(driver, "cuPointerGetAttributes"));
    }
    libraries_searched = libraries;
  }
  return function;
}

}  // namespace

bool is_gpu_memory(const void* address) {
  // Asking takes a third of a small call's time, and small tensors are mostly on the heap.
  if (heap_start != nullptr && std::less_equal<const void*>()(heap_start, address) &&
      std::less<const void*>()(address, sbrk(0)))
    return false;
  const get_attributes ask = driver_function();
  unsigned type = 0;
  unsigned is_managed = 0;
  const int attributes[] = {memory_type_attribute, is_managed_attribute};
  void* values[] = {&type, &is_managed};
  return ask != nullptr && ask(2, attributes, values, reinterpret_cast<std::uintptr_t>(address)) == 0 &&
         type == device_memory_type && is_managed == 0;
}

}  // namespace axiswise::detail::runtime
