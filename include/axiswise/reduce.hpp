// Reductions along one axis, with the types, operators and repeatability of a scan.
#pragma once

#include <cstdint>

#include "axiswise/scan.hpp"

namespace axiswise {

struct reduce_options {
  std::int64_t axis = -1;
  axiswise::op op = axiswise::op::sum;
  scalar init = {};    ///< comes before the first item; absent, the operator's identity
  input offsets = {};  ///< cut the axis into ragged rows; y then keeps the axis, with an item for each
};

/// y = init and all the items of a row, combined. It has x's shape without the axis.
AXISWISE_API void reduce(input x, output y, const reduce_options& options = {}, const context& ctx = {});

namespace detail {

/// Throws as the call does for bad options.
AXISWISE_API dims reduce_result_shape(const input& x, const reduce_options& options);

}  // namespace detail

/// Allocates its result beside x. That has x's type, or i64 for bool and integers under 32 bits.
template <class X, class T = detail::item_of<X>, class Y = detail::scan_result<T>>
[[nodiscard]] tensor<Y> reduce(const X& x, const reduce_options& options = {}, const context& ctx = {}) {
  auto y = detail::result_beside<Y>("reduce", x, detail::reduce_result_shape(x, options), ctx);
  axiswise::reduce(input(x), output(y), detail::for_scan_result<T>(options), ctx);
  return y;
}

}  // namespace axiswise
