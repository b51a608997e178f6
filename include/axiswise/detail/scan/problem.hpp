// A checked scan, as the backends receive it.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/core/ragged.hpp"

namespace axiswise::detail {

/// The memory of a scan. A reverse scan arrives as a forward one over rows that start at their last item and step
/// backwards. y may be x.
struct scan_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  erased_rows x;
  erased_rows y;
  erased_rows totals;  ///< rows of one item, or absent
  bool exclusive = false;

  /// Ragged rows may have totals, or items outside them to convert, whatever the sizes.
  [[nodiscard]] bool has_work(const ragged_rows& ragged) const {
    return ragged.present() || (rows != 0 && (length != 0 || totals.present()));
  }
};

/// A scan of built-in types.
struct scan_call : scan_problem {
  scan_arithmetic arithmetic;
  ragged_rows ragged = {};  ///< absent for dense rows

  [[nodiscard]] bool has_work() const { return scan_problem::has_work(ragged); }
};

}  // namespace axiswise::detail
