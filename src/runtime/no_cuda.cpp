// The GPU side of a host-only build.
#include "axiswise/error.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

[[noreturn]] void refuse() {
  throw error(errc::unsupported,
              "no usable GPU: axiswise was built without CUDA; use host tensors, or rebuild with AXISWISE_USE_CUDA=ON");
}

}  // namespace

bool has_gpu() { return false; }
void check_driver() {}

void profiler_range::open(const char*) noexcept {}
void profiler_range::close() noexcept {}

int current_device() { refuse(); }
gpu_description describe_gpu() { refuse(); }
bool can_reach(const void*, const void*, CUstream_st*) { refuse(); }

std::shared_ptr<storage> allocate_tensor(std::size_t, std::size_t, CUstream_st*, allocator*) { refuse(); }
pool_memory::pool_memory(std::size_t, CUstream_st* stream) : stream_(stream) { refuse(); }
pool_memory::~pool_memory() = default;
void trim_pool() { refuse(); }

void ordered_use::add(const std::shared_ptr<storage>&, bool) { refuse(); }
CUstream_st* wait_for_writes(const storage&) { refuse(); }
void check_can_wait(CUstream_st*) { refuse(); }
void synchronize(CUstream_st*) { refuse(); }
void wait(CUstream_st*) { refuse(); }
void copy_and_wait(void*, const void*, std::size_t, CUstream_st*) { refuse(); }
void copy(const erased_rows&, const erased_rows&, std::int64_t, std::int64_t, gpu_job&) { refuse(); }

bad_data_reporter reporter_for(const char*, CUstream_st*) { refuse(); }
std::optional<reported_fault> take_reported_fault(CUstream_st*) { refuse(); }
std::optional<reported_fault> take_reported_fault(const storage&) { refuse(); }

}  // namespace axiswise::detail::runtime
