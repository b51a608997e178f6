// Finding items: those that are not zero, the distinct ones, and where a value belongs.
#pragma once

#include <cstdint>

#include "axiswise/context.hpp"
#include "axiswise/sort.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

struct nonzero_options {
  std::int64_t axis = -1;
};

/// Per row, the positions of mask's nonzero items in order, padded with -1, and how many there are. `indices` has
/// mask's shape, and `counts` that shape without the axis. -0 is zero, and NaN is not.
AXISWISE_API void nonzero(input mask, output indices, output counts, const nonzero_options& options = {},
                          const context& ctx = {});

struct unique_options {
  bool sorted = true;   ///< false: in order of first appearance
  output first = {};    ///< where each value first appears
  output inverse = {};  ///< for each item, the position of its value
  output counts = {};
};

/// The distinct values of each row along the last axis, each with the bits of its first appearance. All outputs have
/// x's shape, but `num_unique`, which lacks that axis; past that many, `values`, `first` and `counts` are left alone.
/// `values` may be x.
AXISWISE_API void unique(input x, output values, output num_unique, const unique_options& options = {},
                         const context& ctx = {});

struct search_options {
  bool right = false;  ///< the position after equal items, not before them
  bool descending = false;
  nan_order nans = nan_order::greatest;
};

/// Where each query would go in its row of `sorted`, along the last axis. A rank-1 `sorted` serves queries of any
/// shape; otherwise the outer shapes match.
AXISWISE_API void searchsorted(input sorted, input queries, output positions, const search_options& options = {},
                               const context& ctx = {});

struct indices_and_counts {
  tensor<std::int64_t> indices;
  tensor<std::int64_t> counts;
};

template <class T>
struct distinct_values {
  tensor<T> values;  ///< uninitialised past each row's count
  tensor<std::int64_t> num_unique;
};

// The returning forms take a view or a tensor, and allocate their results beside it.

template <class X, class = detail::item_of<X>>
[[nodiscard]] indices_and_counts nonzero(const X& mask, const nonzero_options& options = {}, const context& ctx = {}) {
  indices_and_counts result{detail::result_like<std::int64_t>("nonzero", mask, ctx),
                            detail::result_per_row<std::int64_t>("nonzero", mask, options.axis, ctx)};
  axiswise::nonzero(input(mask), output(result.indices), output(result.counts), options, ctx);
  return result;
}

template <class X, class T = detail::item_of<X>>
[[nodiscard]] distinct_values<T> unique(const X& x, const unique_options& options = {}, const context& ctx = {}) {
  distinct_values<T> result{detail::result_like<T>("unique", x, ctx),
                            detail::result_per_row<std::int64_t>("unique", x, -1, ctx)};
  axiswise::unique(input(x), output(result.values), output(result.num_unique), options, ctx);
  return result;
}

template <class X, class = detail::item_of<X>>
[[nodiscard]] tensor<std::int64_t> searchsorted(const X& sorted, input queries, const search_options& options = {},
                                                const context& ctx = {}) {
  auto positions = detail::result_beside<std::int64_t>("searchsorted", sorted, queries.shape(), ctx);
  axiswise::searchsorted(input(sorted), queries, output(positions), options, ctx);
  return positions;
}

}  // namespace axiswise
