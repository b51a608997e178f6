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

/// The distinct values of a rank-1 x, each with the bits of its first appearance. All outputs have x's size, but
/// `num_unique`, which has one item; past that many, `values`, `first` and `counts` are left alone. `values` may be x.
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

}  // namespace axiswise
