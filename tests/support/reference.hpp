// The right answers, from std::stable_sort and plain loops.
#pragma once

#include <optional>

#include "axiswise/scan.hpp"
#include "axiswise/sort.hpp"
#include "support/items.hpp"

namespace axiswise::test {

/// Each row's stable argsort, as items of `index_bytes`.
item_rows stable_order(const item_rows& keys, dtype type, bool descending, nan_order nans, std::size_t index_bytes);

item_rows permuted(const item_rows& items, const item_rows& order);

struct scan_definition {
  dtype input = dtype::f32;
  dtype output = input;
  axiswise::op op = op::sum;
  bool exclusive = false;
  bool reverse = false;
  std::optional<int> init = {};
};

/// Throws `wrong_result` unless `y`, and `totals` if given, are that scan of `x`. Integers, min, max, and sums and
/// products that cannot round must be exact; other floats must be within the documented bound.
void check_scan(const scan_definition& scan, const item_rows& x, const item_rows& y, const item_rows* totals);

}  // namespace axiswise::test
