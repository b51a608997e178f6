#pragma once

#include "axiswise/detail/core/operators.hpp"
#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

/// Inclusive scan within each group of `lanes`, a power of two, of which only the first `wanted` need a result. Lanes
/// that are not `active` must come last in their group; their values reach no operator.
///
/// Exact operators take a Kogge-Stone scan. For one that rounds, every lane folds from the left, so that its result is
/// exactly that of the lane before, combined with its own value. The shuffles do not wait for each other, so for a sum
/// that takes no longer.
template <class T, class Combine>
AXISWISE_DEVICE T scan_lanes(T value, int lanes, bool active, Combine& combine, int wanted = warp_size) {
  const int member = lane_id() & (lanes - 1);
  if constexpr (Combine::groups == grouping::any) {
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      if (distance >= lanes) break;
      const T earlier = shuffle_up(value, distance);
      if (active && member >= distance) value = combine(earlier, value);
    }
    return value;
  } else {
    constexpr int batch = sizeof(T) == 4 ? 16 : 2;  // more would spill
    const int first = lane_id() - member;
    const int last = active ? member : 0;
    T fold = shuffle(value, first);
#pragma unroll 1
    for (int done = 1; done < lesser(lanes, wanted); done += batch) {
      T later[batch];
#pragma unroll
      for (int j = 0; j < batch; ++j) later[j] = shuffle(value, (first + done + j) & (warp_size - 1));
#pragma unroll
      for (int j = 0; j < batch; ++j) {
        if (done + j <= last) fold = combine_loosely(combine, fold, later[j]);
      }
    }
    settle(fold);
    return fold;
  }
}

template <class T>
AXISWISE_DEVICE T warp_inclusive_sum(T value) {
  struct : item_op<T> {
    AXISWISE_DEVICE T operator()(T a, T b) const { return a + b; }
  } add;
  return scan_lanes(value, warp_size, true, add);
}

/// For a warp that walks an array 32 items at a time, gives each lane the item before its own.
template <class T>
class predecessors {
 public:
  AXISWISE_DEVICE explicit predecessors(T before_first) : last_(before_first) {}

  AXISWISE_DEVICE T operator()(T mine) {
    const T before = shuffle(lane_id() == warp_size - 1 ? last_ : mine, (lane_id() - 1) & (warp_size - 1));
    last_ = mine;
    return before;
  }

 private:
  T last_;
};

}  // namespace axiswise::detail
