#pragma once

#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

/// The position of item `index` in the stable order of `count` ranks. All lanes read the same ranks, which shared
/// memory broadcasts.
template <class Rank>
AXISWISE_DEVICE int count_predecessors(const Rank* ranks, int count, int index) {
  const Rank mine = ranks[index];
  const int warp_begin = lesser(index & -warp_size, count);
  const int warp_end = lesser(warp_begin + warp_size, count);
  int position = 0;
  // Only among the warp's own items does a tie go different ways for different lanes.
#pragma unroll 4
  for (int other = 0; other < warp_begin; ++other) position += ranks[other] <= mine ? 1 : 0;
#pragma unroll 4
  for (int other = warp_begin; other < warp_end; ++other)
    position += (other < index ? ranks[other] <= mine : ranks[other] < mine) ? 1 : 0;
#pragma unroll 4
  for (int other = warp_end; other < count; ++other) position += ranks[other] < mine ? 1 : 0;
  return position;
}

}  // namespace axiswise::detail
