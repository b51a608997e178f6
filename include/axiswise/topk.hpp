// The first k items of the stable sort along one axis, in that order unless `sorted` is false. Among equal items the
// lower index comes first.
#pragma once

#include <cstdint>

#include "axiswise/context.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/sort.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

struct topk_options {
  std::int64_t axis = -1;
  bool largest = true;
  nan_order nans = nan_order::greatest;
  // Ragged rows, as for a sort. Any k >= 0 is then allowed: a row shorter than k is padded with index -1 and `fill`.
  input offsets = {};  ///< the outputs are then [rows, k]
  input lengths = {};
  /// With `lengths`, and in their shape: where each row's window begins. Indices count from there. A window that leaves
  /// the axis is invalid_data, as a bad length is.
  input starts = {};
  bool sorted = true;  ///< false: the same items, in the order of their indices, then the padding
  /// A value of the keys' type; a float is rounded to it. Absent, the last number in the order asked for, which is
  /// -inf, +inf or an integer type's limit.
  scalar fill = {};
};

/// For 0 <= k <= the length of the axis. The outputs have x's shape with k along the axis, and one of them may be
/// absent. `indices` is i32, u32, i64 or u64. When k is the whole length, `values` may be exactly x.
AXISWISE_API void topk(input x, std::int64_t k, output values, output indices, const topk_options& options = {},
                       const context& ctx = {});

/// A top-k that gives the caller's ids in place of positions. Ties still go to the lower position. `ids` is i32 or i64,
/// in the shape of `keys`. `picked` has their type and is padded with -1. When k is the whole length, it may be exactly
/// `ids`.
AXISWISE_API void topk_by_key(input keys, input ids, std::int64_t k, output values, output picked,
                              const topk_options& options = {}, const context& ctx = {});

template <class T, class Id>
struct values_and_ids {
  tensor<T> values;
  tensor<Id> ids;
};

namespace detail {

/// The shape of a returning form's results. Throws as the call does for bad options or k.
AXISWISE_API dims topk_result_shape(const char* call, const dims& shape, std::int64_t k, const topk_options& options);

}  // namespace detail

// The returning forms take views or tensors, and allocate their results beside them.

template <class X, class T = detail::item_of<X>>
[[nodiscard]] values_and_indices<T> topk(const X& x, std::int64_t k, const topk_options& options = {},
                                         const context& ctx = {}) {
  detail::check_not_explaining("topk");
  const dims shape = detail::topk_result_shape("topk", x.shape(), k, options);
  values_and_indices<T> result{tensor<T>(shape, x.location(), ctx), tensor<std::int64_t>(shape, x.location(), ctx)};
  axiswise::topk(input(x), k, output(result.values), output(result.indices), options, ctx);
  return result;
}

template <class Keys, class Ids, class T = detail::item_of<Keys>, class Id = detail::item_of<Ids>>
[[nodiscard]] values_and_ids<T, Id> topk_by_key(const Keys& keys, const Ids& ids, std::int64_t k,
                                                const topk_options& options = {}, const context& ctx = {}) {
  detail::check_not_explaining("topk_by_key");
  const dims shape = detail::topk_result_shape("topk_by_key", keys.shape(), k, options);
  values_and_ids<T, Id> result{tensor<T>(shape, keys.location(), ctx), tensor<Id>(shape, keys.location(), ctx)};
  axiswise::topk_by_key(input(keys), input(ids), k, output(result.values), output(result.ids), options, ctx);
  return result;
}

}  // namespace axiswise
