// The right scan, from a plain loop.
#pragma once

#include <optional>

#include "axiswise/scan.hpp"
#include "harness/items.hpp"

namespace axiswise::test {

struct scan_definition {
  dtype input = dtype::f32;
  dtype output = input;
  axiswise::op op = op::sum;
  bool exclusive = false;
  bool reverse = false;
  std::optional<int> init = {};
};

/// Throws `wrong_result` unless `y` and `totals`, if given, are that scan of `x`. Integers, min, max, and sums and
/// products that cannot round must be exact; other floats must be within the documented bound, and unless they
/// are `by_thrust`, no sum may step against its item.
void check_scan(const scan_definition& scan, const item_rows& x, const item_rows* y, const item_rows* totals,
                bool by_thrust);

}  // namespace axiswise::test
