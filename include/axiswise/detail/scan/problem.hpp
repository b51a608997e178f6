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
  erased_rows y;       ///< absent for a reduction
  erased_rows totals;  ///< each dense row has one, or one for each ragged row in it; or absent
  bool exclusive = false;

  /// Ragged rows may have totals, or items outside them to convert, whatever the sizes.
  [[nodiscard]] bool has_work(const ragged_rows& ragged) const {
    return rows != 0 && (ragged.present() || length != 0 || totals.present());
  }
};

/// x's layout, unless only y's rows interleave.
inline const row_layout& interleaved_one_of(const erased_rows& x, const erased_rows& y) {
  return x.layout.is_interleaved() || !y.layout.is_interleaved() ? x.layout : y.layout;
}

/// A scan of built-in types.
struct scan_call : scan_problem {
  scan_arithmetic arithmetic;
  ragged_rows ragged = {};  ///< absent for dense rows

  [[nodiscard]] bool has_work() const { return scan_problem::has_work(ragged); }
};

}  // namespace axiswise::detail
