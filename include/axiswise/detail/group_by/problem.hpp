// A checked group_by, as the backends receive it.
#pragma once

#include <cstdint>

#include "axiswise/detail/indexing/problem.hpp"

namespace axiswise::detail {

/// Each tensor is a single row. `ids` may be empty: `offsets` is still written.
struct group_problem {
  std::int64_t length = 0;
  index_rule rule;  ///< its length is the number of groups
  erased_rows ids;
  erased_rows order;
  erased_rows offsets;
  erased_rows inverse;  ///< or absent

  [[nodiscard]] static bool has_work() { return true; }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t groups() const { return rule.length; }

  /// The items of no group are sorted as one more group, the last, so that each writes one word of the padding.
  AXISWISE_HOST_DEVICE void place(std::int64_t item, std::int64_t group, std::int64_t slot) const {
    order.store(0, slot, group < groups() ? item : no_index);
    if (inverse.present()) inverse.store(0, item, group < groups() ? slot : no_index);
  }
};

}  // namespace axiswise::detail
