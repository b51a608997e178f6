// All that the API needs of the GPU side. runtime/cuda/ implements it; in a host-only build, no_cuda.cpp refuses it.
// "The GPU" is the calling thread's current one. Errors do not name the call: the API adds that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "axiswise/core/bad_data.hpp"
#include "axiswise/core/job.hpp"
#include "axiswise/core/problem.hpp"
#include "dispatch/table.hpp"

namespace axiswise::detail {

/// For tests: while it lives, this thread's calls are planned and launched as if for the given card. Scopes nest.
/// Under `explain`, with null data, the hand-written kernels can then be planned without any GPU.
class scoped_gpu_description {
 public:
  explicit scoped_gpu_description(const gpu_description& gpu);
  scoped_gpu_description(const scoped_gpu_description&) = delete;
  scoped_gpu_description& operator=(const scoped_gpu_description&) = delete;
  ~scoped_gpu_description();

 private:
  gpu_description gpu_;
  const gpu_description* outer_;
};

/// The card of this thread's innermost `scoped_gpu_description`, or else the real one.
gpu_description current_gpu_description();

namespace runtime {

// These two never throw. The rest throw errc::unsupported where there is no GPU.
bool has_gpu();
bool has_thrust();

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

/// Whether a kernel queued on `stream` may use this address. Memory that a graph allocates is unknown to CUDA until
/// the graph runs, so while `stream` is being captured every address passes.
bool can_reach(const void* address, CUstream_st* stream);

/// Memory from the library's pool, in stream order, aligned to 256 bytes. `bytes` is not 0.
void* allocate(std::size_t bytes, CUstream_st* stream);
/// `device` was current at `allocate`, and need not be now.
void deallocate(void* data, int device, CUstream_st* stream) noexcept;
/// Waits for the GPU, then hands the pool's unused memory back to the driver.
void trim_pool();

/// Both refuse a stream that is being captured, and leave its capture intact.
void wait(CUstream_st* stream);
void copy_and_wait(void* to, const void* from, std::size_t bytes, CUstream_st* stream);

/// For the kernels of a call that reads data it must check. `call` is a string literal. The first use on a GPU makes
/// its record, even during a capture.
bad_data_reporter reporter_for(const char* call);

struct reported_fault {
  const char* call;
  data_fault fault;
  std::int64_t row;
};

/// Reads and clears the GPU's record. It does not wait.
std::optional<reported_fault> take_reported_fault();

// The algorithms. Each honours a sizing job.
void sort(const choice& how, const sort_problem& problem, const key_ordering& ordering, gpu_job& job);
void scan(const choice& how, const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job);
void topk(const choice& how, const topk_problem& problem, const key_ordering& ordering, gpu_job& job);
void sample(const choice& how, const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);
void gather(const gather_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);
void scatter(const choice& how, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);
void nonzero(const choice& how, const nonzero_problem& problem, gpu_job& job);
void unique(const choice& how, const unique_problem& problem, gpu_job& job);
void searchsorted(const choice& how, const search_problem& problem, const key_ordering& ordering, gpu_job& job);
void nms(const choice& how, const nms_problem& problem, gpu_job& job);
void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length, gpu_job& job);

/// Queues the check of offsets or lengths. Every later step of the call takes the rows that it returns.
ragged_rows check_rows(const ragged_rows& rows, const bad_data_reporter& bad_data, gpu_job& job);
void ragged_sort(const choice& how, const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                 gpu_job& job);
void ragged_scan(const choice& how, const scan_problem& problem, const ragged_rows& rows,
                 const scan_arithmetic& arithmetic, gpu_job& job);
void ragged_topk(const choice& how, const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                 gpu_job& job);

}  // namespace runtime
}  // namespace axiswise::detail
