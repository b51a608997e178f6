#pragma once

#include "axiswise/detail/device/block_sum.cuh"

namespace axiswise::detail {

/// What one look at some keys tells a sort.
template <class Rank>
struct key_survey {
  rank_range<Rank> range;
  Rank varying_bits = 0;

  /// `first` is the same rank in every call, and in every thread.
  AXISWISE_DEVICE void include(Rank rank, Rank first) {
    range.include(rank);
    varying_bits |= rank ^ first;
  }

  /// A bit for each byte, from the least significant.
  [[nodiscard]] AXISWISE_DEVICE unsigned varying_digits() const {
    unsigned digits = 0;
#pragma unroll
    for (int i = 0; i < static_cast<int>(sizeof(Rank)); ++i)
      digits |= (varying_bits >> 8 * i & 0xff) != 0 ? 1U << i : 0;
    return digits;
  }
};

template <class Rank>
AXISWISE_DEVICE key_survey<Rank> warp_survey(const key_survey<Rank>& mine) {
  return {{warp_min(mine.range.low), warp_max(mine.range.high)}, warp_or(mine.varying_bits)};
}

/// What the last `block_survey` found. It need not be kept in registers.
template <class Rank>
AXISWISE_DEVICE key_survey<Rank> recall_survey(const key_survey<Rank>* shared) {
  return warp_survey(shared[lane_id() < block_threads() / warp_size ? lane_id() : 0]);
}

/// Of all threads' keys. `shared` is as for `block_prefix_sum`.
template <class Rank>
AXISWISE_DEVICE key_survey<Rank> block_survey(key_survey<Rank> mine, key_survey<Rank>* shared) {
  mine = warp_survey(mine);
  if (lane_id() == 0) shared[warp_id()] = mine;
  sync_block();
  return recall_survey(shared);
}

}  // namespace axiswise::detail
