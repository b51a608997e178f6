// The fold of a thread's items, for a reduction, which needs none of the results along the way.
#pragma once

#include <cmath>
#include <type_traits>

#include "axiswise/detail/core/operators.hpp"
#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

/// `for_each(visit)` calls `visit(item)` on each of at least one item, in order.
template <class Op, class ForEach>
AXISWISE_DEVICE typename Op::state fold_items(const Op& combine, typename Op::state fold, ForEach for_each) {
  for_each([&](typename Op::item item) { fold = combine(fold, Op::lift(item)); });
  return fold;
}

/// Finding the greatest item first halves the work, and no step waits for the one before.
template <class T, class ForEach>
AXISWISE_DEVICE typename logsumexp_op<T>::state fold_items(const logsumexp_op<T>& /*combine*/,
                                                           typename logsumexp_op<T>::state fold, ForEach for_each) {
  T greatest = fold.greatest;
  for_each([&](T item) { greatest = std::fmax(greatest, item); });
  // The greatest items are counted apart, so that small ones are not lost beside a 1.
  int ties = -1;
  T others = 0;
  for_each([&](T item) {
    const T share = rough_exp(item - greatest);
    if (item == greatest) {
      ++ties;
    } else {
      others += share;
    }
  });
  return {greatest, others + static_cast<T>(ties)};
}

}  // namespace axiswise::detail
