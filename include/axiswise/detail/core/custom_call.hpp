// How custom.cuh borrows the library's checks, dispatch and scratch: it hands over its tensors, and gets called back
// with the checked problem.
#pragma once

#include <functional>

#include "axiswise/core/job.hpp"
#include "axiswise/core/problem.hpp"
#include "axiswise/core/ragged.hpp"

namespace axiswise::detail {

/// The tensors of any of the four sorts. Those a call does not have are absent.
struct sort_arguments {
  const char* call = "";
  input keys;
  output sorted_keys;
  payload_kind payload = payload_kind::none;
  input values;
  output sorted_payload;
};

struct scan_arguments {
  const char* call = "";
  input x;
  output y;
  bool exclusive = false;
};

template <class Problem>
struct custom_implementation {
  std::function<void(const Problem&, gpu_job&)> on_gpu;
  std::function<void(const Problem&)> on_host;  ///< empty when the caller's function exists only on the GPU
  std::function<void(const Problem&, const ragged_rows&, gpu_job&)> ragged_on_gpu = {};
};

void run_custom_sort(const sort_arguments& arguments, const custom_implementation<sort_problem>& implementation,
                     const sort_options& options, const context& ctx);

void run_custom_scan(const scan_arguments& arguments, const custom_implementation<scan_problem>& implementation,
                     const scan_options& options, const context& ctx);

}  // namespace axiswise::detail
