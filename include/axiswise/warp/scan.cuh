#pragma once

#include "axiswise/core/hardware.cuh"

namespace axiswise::detail {

/// Inclusive scan within each group of `lanes`, a power of two. Lanes that are not `active` must come last in their
/// group; their values reach no operator.
template <class T, class Combine>
AXISWISE_DEVICE T scan_lanes(T value, int lanes, bool active, Combine& combine) {
  const int member = lane_id() & (lanes - 1);
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (distance >= lanes) break;
    const T earlier = shuffle_up(value, distance);
    if (active && member >= distance) value = combine(earlier, value);
  }
  return value;
}

template <class T>
AXISWISE_DEVICE T warp_inclusive_sum(T value) {
  auto add = [](T a, T b) { return a + b; };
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
