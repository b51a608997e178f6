// The one way this backend calls CUB.
#pragma once

#include "thrust/callers_error.cuh"
// The rest must come after it.
#include <cstddef>
#include <cstdint>
#include <cub/config.cuh>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/device/cuda_check.cuh"
#include "runtime/runtime.hpp"

namespace axiswise::detail::thrust_backend {

// The build wraps CCCL's namespaces, so that our kernels never stand in for a user's at link time.
namespace cub = CUB_NS_QUALIFIER;

/// Runs a device algorithm, `call(scratch, scratch_bytes)`, on the job's scratch. A sizing job only asks how much.
template <class Call>
void call_cub(gpu_job& job, const char* what, Call call) {
  if (!runtime::has_gpu()) return;  // a made-up card is being planned for, which CUB cannot be asked about
  THRUST_CUB_WRAPPED_NAMESPACE::callers_error = cudaPeekAtLastError();
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), what);
  std::byte* scratch = job.take<std::byte>(static_cast<std::int64_t>(bytes));
  if (!job.sizing()) check_cuda(call(scratch, bytes), what);
}

}  // namespace axiswise::detail::thrust_backend
