// Where and how a call runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "axiswise/detail/core/export.hpp"

struct CUstream_st;  // cudaStream_t is a pointer to this, so no CUDA header is needed

namespace axiswise {

/// `cuda` is the calling thread's current GPU.
enum class location { host, cuda };

/// `cuda` where there is a GPU, else `host`. Throws errc::unsupported if the GPU's driver cannot run this build.
AXISWISE_API location default_location();

enum class backend {
  automatic,      ///< the dispatch table decides
  prefer_thrust,  ///< Thrust wherever it is built in and can do the job, else the hand-written kernels
  thrust,         ///< Thrust/CUB or an error
  native,         ///< the hand-written kernels
  mergesort,      ///< the hand-written kernels, sorting by odd-even blocks and bottom-up merges only
  host,           ///< the CPU; the only backend for host tensors
};

/// "automatic", "prefer_thrust", ...: the spelling of AXISWISE_BACKEND, which takes all but "host".
AXISWISE_API const char* name_of(backend which);

/// A source of GPU scratch and tensors, which it must outlive. `deallocate` comes while the work is still queued, so it
/// must free in order on the stream that it is given. For a tensor that may be another than `allocate` got.
class allocator {
 public:
  virtual ~allocator() = default;
  virtual void* allocate(std::size_t bytes, CUstream_st* stream) = 0;
  virtual void deallocate(void* data, std::size_t bytes, CUstream_st* stream) noexcept = 0;
};

struct workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

struct context {
  CUstream_st* stream = nullptr;
  axiswise::backend backend = axiswise::backend::automatic;
  axiswise::workspace workspace = {};        ///< if given, at any alignment, the call allocates no scratch
  axiswise::allocator* allocator = nullptr;  ///< tensors and other scratch come from here, else from the library's pool
  /// A word that the GPU can write. If given, bad data sets it to nonzero, and no later call throws for it.
  std::int32_t* status = nullptr;
  /// What stream 0 means. It follows the `--default-stream` option of the code that makes the context. Where a
  /// program's files differ in that, make contexts with braces: the linker keeps only one default constructor.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  bool per_thread_default_stream = true;
#else
  bool per_thread_default_stream = false;
#endif
};

struct plan {
  axiswise::backend backend;  ///< thrust, native, mergesort or host
  std::string algorithm;      ///< "warp_network", "radix", ...
  std::string reason;         ///< why the table chose it
  std::size_t workspace_bytes;
};

/// Runs `calls` with this thread's operations checked and dispatched but not launched. Null data pointers skip the
/// pointer checks and get the worst case (in place, unaligned). `workspace_bytes` is enough for each operation in turn,
/// and for the same with fewer or shorter rows; the rest describes the last. Returning forms throw here.
AXISWISE_API plan explain(const std::function<void()>& calls);

/// Waits for the context's stream, then throws any bad data that its calls have met, as errc::invalid_data, and forgets
/// it. Without a GPU there is nothing to wait for.
AXISWISE_API void synchronize(const context& ctx = {});

/// Empties the library's pool on the current GPU.
AXISWISE_API void release_cached_memory();

}  // namespace axiswise
