// All that the API needs of the GPU side. runtime/cuda/ implements it; in a host-only build, no_cuda.cpp refuses it.
// "The GPU" is the calling thread's current one, and streams are as `stream_of` gives them. Errors do not name the
// call: the API adds that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "axiswise/detail/core/bad_data.hpp"
#include "axiswise/detail/core/job.hpp"
#include "axiswise/view.hpp"

namespace axiswise::detail {

/// For tests: while it lives, this thread's calls are planned and launched as if for the given card. Scopes nest.
/// Under `explain`, with null data, the hand-written kernels can then be planned without any GPU.
class scoped_gpu_description {
 public:
  explicit scoped_gpu_description(const gpu_description& gpu);
  scoped_gpu_description(const scoped_gpu_description&) = delete;
  scoped_gpu_description& operator=(const scoped_gpu_description&) = delete;
  ~scoped_gpu_description();

  static bool is_in_use();

 private:
  gpu_description gpu_;
  const gpu_description* outer_;
};

/// The card of this thread's innermost `scoped_gpu_description`, or else the real one.
gpu_description current_gpu_description();

/// While it lives, this thread's calls are planned and not run. Scopes nest.
class planning_scope {
 public:
  planning_scope();
  planning_scope(const planning_scope&) = delete;
  planning_scope& operator=(const planning_scope&) = delete;
  ~planning_scope();

  /// Null outside `explain`.
  static planning_scope* innermost();

  /// Describes the last call, with the most scratch of any.
  std::optional<plan> so_far;

 private:
  planning_scope* outer_;
};

inline bool explaining() { return planning_scope::innermost() != nullptr; }

/// While it lives, this thread's calls are steps of a compound call, which speaks for them: they neither put their own
/// name in an error, nor throw an earlier call's bad data.
class compound_scope {
 public:
  compound_scope();
  compound_scope(const compound_scope&) = delete;
  compound_scope& operator=(const compound_scope&) = delete;
  ~compound_scope();

  static bool is_open();
};

namespace runtime {

// These three never throw for want of a GPU. The rest then throw errc::unsupported.
bool has_gpu();
bool has_thrust();
/// Throws if there is no GPU only because its driver cannot run this build.
void check_driver();

/// Marks its lifetime on this thread as an NVTX range in the domain "axiswise". Without CUDA it does nothing.
class profiler_range {
 public:
  explicit profiler_range(const char* name) noexcept { open(name); }
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range() { close(); }

 private:
  static void open(const char* name) noexcept;
  static void close() noexcept;
};

int current_device();
gpu_description describe_gpu();

/// Whether a kernel queued on `stream` may use these two addresses. Memory that a graph allocates is unknown to CUDA
/// until the graph runs, so while `stream` is being captured every address passes.
bool can_reach(const void* first, const void* last, CUstream_st* stream);

/// Whether the host would fault on this address because it is GPU memory. It never starts CUDA.
bool is_gpu_memory(const void* address);

/// A tensor's memory, from `source` or else the library's pool. The allocation counts as a write on `stream`.
std::shared_ptr<storage> allocate_tensor(std::size_t bytes, std::size_t alignment, CUstream_st* stream,
                                         allocator* source);

/// Orders the work that is queued on `stream` while this lives after the earlier uses of some tensors, and their later
/// uses after it. Reads do not wait for reads.
class ordered_use {
 public:
  explicit ordered_use(CUstream_st* stream) : stream_(stream) {}
  ordered_use(const ordered_use&) = delete;
  ordered_use& operator=(const ordered_use&) = delete;

  /// `memory` is from `allocate_tensor`.
  void add(const std::shared_ptr<storage>& memory, bool writes);

 private:
  class pending;

  CUstream_st* stream_;
  std::shared_ptr<pending> pending_;  ///< null until a tensor is added, so that other calls pay nothing
};

/// Memory from the library's pool for the work that is queued on `stream` while this lives. `bytes` is not 0.
class pool_memory {
 public:
  pool_memory(std::size_t bytes, CUstream_st* stream);
  pool_memory(const pool_memory&) = delete;
  pool_memory& operator=(const pool_memory&) = delete;
  ~pool_memory();

  [[nodiscard]] void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  [[maybe_unused]] CUstream_st* stream_;  ///< a build without CUDA never frees
  std::optional<ordered_use> cached_;     ///< keeps the memory on a card without memory pools
};

/// Waits for the GPU, then hands the pool's unused memory back to the driver.
void trim_pool();

/// Waits until a tensor's writes are done, and returns a stream to read it on.
CUstream_st* wait_for_writes(const storage& memory);

/// These refuse a stream that is being captured, and leave its capture intact.
void check_can_wait(CUstream_st* stream);
void wait(CUstream_st* stream);
/// Also frees the tensors that were waiting for the stream.
void synchronize(CUstream_st* stream);
void copy_and_wait(void* to, const void* from, std::size_t bytes, CUstream_st* stream);

/// Between any two layouts. It takes no scratch.
void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length, gpu_job& job);

/// For the kernels of a call that reads data it must check. `call` is a string literal.
bad_data_reporter reporter_for(const char* call, CUstream_st* stream);

struct reported_fault {
  const char* call;
  data_fault fault;
  std::int64_t row;
  std::int64_t value;
};

/// Reads and clears a stream's record, unless the stream is being captured. It does not wait.
std::optional<reported_fault> take_reported_fault(CUstream_st* stream);
/// The same for the stream that last wrote a tensor, which may be gone.
std::optional<reported_fault> take_reported_fault(const storage& memory);

}  // namespace runtime
}  // namespace axiswise::detail
