// Order statistics along one axis, found without sorting long rows.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "axiswise/context.hpp"
#include "axiswise/sort.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

struct kth_options {
  std::int64_t axis = -1;
  bool descending = false;
  nan_order nans = nan_order::greatest;
};

/// Item k, from 0, of the stable sort. The outputs have x's shape without the axis, and one of them may be absent.
AXISWISE_API void kth_value(input x, std::int64_t k, output values, output indices, const kth_options& options = {},
                            const context& ctx = {});

/// What a quantile is when it falls between two items, as in NumPy.
enum class interpolation { linear, lower, higher, nearest, midpoint };

struct quantile_options {
  std::int64_t axis = -1;
  interpolation method = interpolation::linear;
  bool skip_nans = false;  ///< or else a row with a NaN gives NaN
};

/// NumPy's quantile or nanquantile, for each q in [0, 1]. y is a float tensor of x's shape with q.size() along the
/// axis. A row with no items gives NaN.
AXISWISE_API void quantile(input x, const std::vector<double>& q, output y, const quantile_options& options = {},
                           const context& ctx = {});

namespace detail {

/// Throws as the call does for a bad axis.
AXISWISE_API dims quantile_result_shape(const dims& shape, std::int64_t axis, std::size_t quantiles);

}  // namespace detail

// The returning forms take a view or a tensor, and allocate their results beside it.

template <class X, class T = detail::item_of<X>>
[[nodiscard]] values_and_indices<T> kth_value(const X& x, std::int64_t k, const kth_options& options = {},
                                              const context& ctx = {}) {
  values_and_indices<T> result{detail::result_per_row<T>("kth_value", x, options.axis, ctx),
                               detail::result_per_row<std::int64_t>("kth_value", x, options.axis, ctx)};
  axiswise::kth_value(input(x), k, output(result.values), output(result.indices), options, ctx);
  return result;
}

/// The result has x's type, or f64 for integers and bool.
template <class X, class T = detail::item_of<X>, class Y = std::conditional_t<std::is_integral_v<T>, double, T>>
[[nodiscard]] tensor<Y> quantile(const X& x, const std::vector<double>& q, const quantile_options& options = {},
                                 const context& ctx = {}) {
  auto y =
      detail::result_beside<Y>("quantile", x, detail::quantile_result_shape(x.shape(), options.axis, q.size()), ctx);
  axiswise::quantile(input(x), q, output(y), options, ctx);
  return y;
}

}  // namespace axiswise
