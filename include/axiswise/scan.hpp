// Prefix scans along one axis. A scan computes in its output's type, with f16 and bf16 accumulated in f32. Integers
// wrap; min and max pass NaN on. The output may be exactly the input. Backends group float operations differently, so
// they agree only while no stretch of a row overflows or underflows by itself.
#pragma once

#include <cstdint>

#include "axiswise/context.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

enum class op { sum, product, min, max, logsumexp };

/// "sum", "product", ...
const char* name_of(op operation);

struct scan_options {
  std::int64_t axis = -1;
  axiswise::op op = axiswise::op::sum;
  bool reverse = false;  ///< scan from the last item to the first
  scalar init = {};      ///< comes before the first item; absent, the operator's identity
  input offsets = {};    ///< ragged rows, as for a sort; items outside every row are only converted to y's type
  output totals = {};    ///< each row's reduction, init included: y's type, and x's shape without the axis, or [rows]
};

/// y[i] = init, x[0], ... x[i] combined.
void inclusive_scan(input x, output y, const scan_options& options = {}, const context& ctx = {});

/// y[i] = init, x[0], ... x[i - 1] combined.
void exclusive_scan(input x, output y, const scan_options& options = {}, const context& ctx = {});

// The returning forms take a view or a tensor, and allocate their result beside it.

template <class X, class T = detail::item_of<X>>
[[nodiscard]] tensor<T> inclusive_scan(const X& x, const scan_options& options = {}, const context& ctx = {}) {
  auto y = detail::result_like<T>("inclusive_scan", x, ctx);
  axiswise::inclusive_scan(input(x), output(y), options, ctx);
  return y;
}

template <class X, class T = detail::item_of<X>>
[[nodiscard]] tensor<T> exclusive_scan(const X& x, const scan_options& options = {}, const context& ctx = {}) {
  auto y = detail::result_like<T>("exclusive_scan", x, ctx);
  axiswise::exclusive_scan(input(x), output(y), options, ctx);
  return y;
}

}  // namespace axiswise
