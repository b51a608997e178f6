// First-order linear recurrences along one axis: state-space models, moving averages and discounted returns.
#pragma once

#include <cstdint>

#include "axiswise/context.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

struct linear_scan_options {
  std::int64_t axis = -1;
  bool reverse = false;  ///< from the last item to the first
  input initial = {};    ///< the state before each row, shaped as a scan's totals; absent, 0
  input offsets = {};    ///< ragged rows, as for a scan; outside every row, h is b
};

/// h[i] = a[i] * h[i - 1] + b[i], for any floats, computed in f32 or, if h is f64, in f64. A zero in `a` resets the
/// state, whatever it was. `a` and `initial` are broadcast by NumPy's rule. h has b's shape, and may be b.
AXISWISE_API void linear_scan(input a, input b, output h, const linear_scan_options& options = {},
                              const context& ctx = {});

/// Allocates h beside b, with b's type.
template <class B, class T = detail::item_of<B>>
[[nodiscard]] tensor<T> linear_scan(input a, const B& b, const linear_scan_options& options = {},
                                    const context& ctx = {}) {
  auto h = detail::result_like<T>("linear_scan", b, ctx);
  axiswise::linear_scan(a, input(b), output(h), options, ctx);
  return h;
}

}  // namespace axiswise
