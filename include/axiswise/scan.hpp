// Prefix scans along one axis. A scan converts each item to its output's type, or to f32 for f16 and bf16. Integers
// wrap; min and max pass NaN on. A float sum never steps against its item's sign, and a float product overflows only
// where the true one does. The output may be exactly the input.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "axiswise/context.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

enum class op { sum, product, min, max, logsumexp };

/// "sum", "product", ...
AXISWISE_API const char* name_of(op operation);

struct scan_options {
  std::int64_t axis = -1;
  axiswise::op op = axiswise::op::sum;
  bool reverse = false;  ///< scan from the last item to the first
  scalar init = {};      ///< comes before the first item; absent, the operator's identity
  input offsets = {};    ///< cut the axis into ragged rows; items outside every row are only converted to y's type
  /// Each row's reduction, init included: y's type, and x's shape without the axis, or with the ragged rows along it.
  output totals = {};
};

/// y[i] = init, x[0], ... x[i] combined.
AXISWISE_API void inclusive_scan(input x, output y, const scan_options& options = {}, const context& ctx = {});

/// y[i] = init, x[0], ... x[i - 1] combined.
AXISWISE_API void exclusive_scan(input x, output y, const scan_options& options = {}, const context& ctx = {});

namespace detail {

/// Integers under 32 bits would soon wrap. The operator is known only at run time, so min and max are widened too.
template <class T>
using scan_result = std::conditional_t<std::is_integral_v<T> && (sizeof(T) < 4), std::int64_t, T>;

/// A widened min or max still starts from the limit of x's own type.
template <class T, class Options>
Options for_scan_result(Options options) {
  if constexpr (!std::is_same_v<scan_result<T>, T>) {
    if (!options.init.has_value() && options.op == op::min) options.init = std::numeric_limits<T>::max();
    if (!options.init.has_value() && options.op == op::max) options.init = std::numeric_limits<T>::min();
  }
  return options;
}

}  // namespace detail

// The returning forms take a view or a tensor, and allocate their result beside it. It has x's type, or i64 for bool
// and integers under 32 bits.

template <class X, class T = detail::item_of<X>, class Y = detail::scan_result<T>>
[[nodiscard]] tensor<Y> inclusive_scan(const X& x, const scan_options& options = {}, const context& ctx = {}) {
  auto y = detail::result_like<Y>("inclusive_scan", x, ctx);
  axiswise::inclusive_scan(input(x), output(y), detail::for_scan_result<T>(options), ctx);
  return y;
}

template <class X, class T = detail::item_of<X>, class Y = detail::scan_result<T>>
[[nodiscard]] tensor<Y> exclusive_scan(const X& x, const scan_options& options = {}, const context& ctx = {}) {
  auto y = detail::result_like<Y>("exclusive_scan", x, ctx);
  axiswise::exclusive_scan(input(x), output(y), detail::for_scan_result<T>(options), ctx);
  return y;
}

}  // namespace axiswise
