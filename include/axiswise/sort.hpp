// Stable sorts along one axis. Among equal items the lower index comes first, descending too. -0 equals +0, all NaNs
// are equal, and outputs keep their input's bits. An output of values may be exactly its input.
//
// Ragged rows come from `offsets` or `lengths`, of any integer type. Offsets that fall or leave the tensor, and lengths
// outside the axis, are invalid_data. On the host the call throws before it writes. On a GPU a row with a bad length
// counts as empty, as every row does after a bad offset, and a later call on the stream throws.
#pragma once

#include <cstdint>
#include <vector>

#include "axiswise/context.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

/// Whether NaN is greater than +inf or less than -inf.
enum class nan_order { greatest, least };

struct sort_options {
  std::int64_t axis = -1;
  bool descending = false;
  nan_order nans = nan_order::greatest;
  /// Ragged rows of a rank-1 tensor: rows + 1 positions in it, never falling. Indices count within a row. Items outside
  /// every row are copied through, with index -1.
  input offsets = {};
  /// Or, in x's shape without the axis, how many leading items of each row take part. The rest keep their place.
  input lengths = {};
};

AXISWISE_API void sort(input x, output values, const sort_options& options = {}, const context& ctx = {});

/// `indices` is i32, u32, i64 or u64, and counts along the axis.
AXISWISE_API void argsort(input x, output indices, const sort_options& options = {}, const context& ctx = {});

AXISWISE_API void sort_with_indices(input x, output values, output indices, const sort_options& options = {},
                                    const context& ctx = {});

/// `values` may have any dtype. With one more axis than the keys, the last, it has a record for each key.
AXISWISE_API void sort_by_key(input keys, input values, output sorted_keys, output sorted_values,
                              const sort_options& options = {}, const context& ctx = {});

struct sort_key {
  input column;
  bool descending = false;
  nan_order nans = nan_order::greatest;
};

struct argsort_by_options {
  std::int64_t axis = -1;
};

/// SQL's ORDER BY, stable. The first column counts most. Columns have one shape and any types.
AXISWISE_API void argsort_by(const std::vector<sort_key>& columns, output indices,
                             const argsort_by_options& options = {}, const context& ctx = {});

template <class T>
struct values_and_indices {
  tensor<T> values;
  tensor<std::int64_t> indices;
};

template <class Key, class Value>
struct keys_and_values {
  tensor<Key> keys;
  tensor<Value> values;
};

// The returning forms take a view or a tensor, and allocate their results beside it.

template <class X, class T = detail::item_of<X>>
[[nodiscard]] tensor<T> sort(const X& x, const sort_options& options = {}, const context& ctx = {}) {
  auto values = detail::result_like<T>("sort", x, ctx);
  axiswise::sort(input(x), output(values), options, ctx);
  return values;
}

template <class X, class = detail::item_of<X>>
[[nodiscard]] tensor<std::int64_t> argsort(const X& x, const sort_options& options = {}, const context& ctx = {}) {
  auto indices = detail::result_like<std::int64_t>("argsort", x, ctx);
  axiswise::argsort(input(x), output(indices), options, ctx);
  return indices;
}

template <class X, class T = detail::item_of<X>>
[[nodiscard]] values_and_indices<T> sort_with_indices(const X& x, const sort_options& options = {},
                                                      const context& ctx = {}) {
  values_and_indices<T> result{detail::result_like<T>("sort_with_indices", x, ctx),
                               detail::result_like<std::int64_t>("sort_with_indices", x, ctx)};
  axiswise::sort_with_indices(input(x), output(result.values), output(result.indices), options, ctx);
  return result;
}

template <class Keys, class Values, class Key = detail::item_of<Keys>, class Value = detail::item_of<Values>>
[[nodiscard]] keys_and_values<Key, Value> sort_by_key(const Keys& keys, const Values& values,
                                                      const sort_options& options = {}, const context& ctx = {}) {
  keys_and_values<Key, Value> result{detail::result_like<Key>("sort_by_key", keys, ctx),
                                     detail::result_like<Value>("sort_by_key", values, ctx)};
  axiswise::sort_by_key(input(keys), input(values), output(result.keys), output(result.values), options, ctx);
  return result;
}

[[nodiscard]] inline tensor<std::int64_t> argsort_by(const std::vector<sort_key>& columns,
                                                     const argsort_by_options& options = {}, const context& ctx = {}) {
  auto indices = detail::result_like<std::int64_t>("argsort_by", columns.empty() ? input() : columns[0].column, ctx);
  axiswise::argsort_by(columns, output(indices), options, ctx);
  return indices;
}

}  // namespace axiswise
