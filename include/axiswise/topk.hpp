// The first k items of the stable sort along one axis, in that order: among equal items the lower index comes first.
#pragma once

#include <cstdint>

#include "axiswise/context.hpp"
#include "axiswise/sort.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

struct topk_options {
  std::int64_t axis = -1;
  bool largest = true;
  nan_order nans = nan_order::greatest;
  // Ragged rows, as for a sort. Any k >= 0 is then allowed: a row shorter than k is padded with index -1 and the last
  // number in the order asked for, which is -inf, +inf or an integer type's limit.
  input offsets = {};  ///< the outputs are then [rows, k]
  input lengths = {};
};

/// For 0 <= k <= the length of the axis. The outputs have x's shape with k along the axis, and one of them may be
/// absent. `indices` is i32 or i64. When k is the whole length, `values` may be exactly x.
AXISWISE_API void topk(input x, std::int64_t k, output values, output indices, const topk_options& options = {},
                       const context& ctx = {});

namespace detail {

/// The shape of the returning form's results. Throws as `topk` does for bad options or k.
AXISWISE_API dims topk_result_shape(const dims& shape, std::int64_t k, const topk_options& options);

}  // namespace detail

/// Takes a view or a tensor, and allocates the results beside it.
template <class X, class T = detail::item_of<X>>
[[nodiscard]] values_and_indices<T> topk(const X& x, std::int64_t k, const topk_options& options = {},
                                         const context& ctx = {}) {
  detail::check_not_explaining("topk");
  const dims shape = detail::topk_result_shape(x.shape(), k, options);
  values_and_indices<T> result{tensor<T>(shape, x.location(), ctx), tensor<std::int64_t>(shape, x.location(), ctx)};
  axiswise::topk(input(x), k, output(result.values), output(result.indices), options, ctx);
  return result;
}

}  // namespace axiswise
