// A checked linear recurrence, as the backends receive it.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/ragged.hpp"

namespace axiswise::detail {

struct float_rows {
  erased_rows rows;
  dtype type = dtype::f32;
};

/// A reverse recurrence arrives as a forward one, as a scan does. h may be b.
struct recurrence_call {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  float_rows a;
  float_rows b;
  float_rows h;
  float_rows initial;  ///< laid out as a scan's totals, or absent
  ragged_rows ragged;

  [[nodiscard]] bool has_work() const { return rows != 0 && length != 0; }
};

}  // namespace axiswise::detail
