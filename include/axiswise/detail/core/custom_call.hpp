// How custom.cuh borrows the library's checks, dispatch and scratch: it hands over its tensors, and gets called back
// with the checked problem.
#pragma once

#include <functional>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/core/ragged.hpp"

namespace axiswise::detail {

template <class Problem>
struct custom_implementation {
  std::function<void(const Problem&, const ragged_rows&, gpu_job&)> on_gpu;
  std::function<void(const Problem&)> on_host;  ///< for dense rows; empty if the function exists only on the GPU
};

/// Calls a caller's function from host code. nvcc would otherwise refuse a `__device__` function here even in a
/// program that only ever passes device views.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Result, class F, class T>
AXISWISE_HOST_DEVICE Result call_on_host(F& f, const T& a, const T& b) {
  return static_cast<Result>(f(a, b));
}

}  // namespace axiswise::detail
