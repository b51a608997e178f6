// Checked calls, as the dispatch table and the backends receive them.
#pragma once

#include <cstdint>

#include "axiswise/core/rows.hpp"
#include "axiswise/dtype.hpp"
#include "axiswise/scan.hpp"
#include "axiswise/sort.hpp"

namespace axiswise::detail {

/// What travels with the keys.
enum class payload_kind { none, indices, values };

/// The memory of a sort. Backends run only those with at least one row and one item.
struct sort_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  erased_rows keys;
  erased_rows sorted_keys;  ///< absent for argsort
  payload_kind payload = payload_kind::none;
  erased_rows values;          ///< for payload_kind::values
  erased_rows sorted_payload;  ///< indices of 4 or 8 bytes, or the sorted values
  bool keys_in_place = false;
  bool values_in_place = false;
};

/// The order of built-in keys.
struct key_ordering {
  dtype type = dtype::f32;
  bool descending = false;
  nan_order nans = nan_order::greatest;
};

/// The memory of a scan. A reverse scan arrives as a forward one over rows that start at their last item and step
/// backwards. Backends run only those with at least one row; rows may be empty if `totals` is present. y may be x.
struct scan_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  erased_rows x;
  erased_rows y;
  erased_rows totals;  ///< rows of one item, or absent
  bool exclusive = false;
};

/// The arithmetic of a scan of built-in types.
struct scan_arithmetic {
  dtype input = dtype::f32;
  dtype output = dtype::f32;
  axiswise::op op = axiswise::op::sum;
  scalar init;  ///< absent, or for an integer output a value that the output's type holds
};

}  // namespace axiswise::detail
