// The search for a few order statistics of one row. Each target has a range of ranks that holds it. A round counts the
// items in bins, and keeps one bin for each target. Once all ranges hold few items, those are listed.
//
// The first round has one histogram for all targets, spread over the range of a sample; the end bins take the rest. If
// a kth_value's range is one rank with many ties, further rounds narrow down its position in the same way.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/block_sum.cuh"
#include "axiswise/detail/quantile/problem.hpp"
#include "axiswise/detail/quantile/tuning.hpp"

namespace axiswise::detail {

using target_batch = quantile_batch<statistic_tuning::most_targets>;

/// Values from `low` to `high`, cut into bins of 2^shift.
template <class Value>
struct binned_range : rank_range<Value> {
  int shift;

  AXISWISE_DEVICE static binned_range of(rank_range<Value> range, int bins_log2) {
    return {range, greater(highest_bit(range.high - range.low) + 1 - bins_log2, 0)};
  }

  [[nodiscard]] AXISWISE_DEVICE int bin_of(Value value) const { return static_cast<int>((value - this->low) >> shift); }

  [[nodiscard]] AXISWISE_DEVICE rank_range<Value> bin(int number) const {
    const Value first = this->low + (static_cast<Value>(number) << shift);
    return {first, first + lesser<Value>((Value{1} << shift) - 1, this->high - first)};
  }
};

template <class Rank>
struct search_target {
  rank_range<Rank> ranks;
  rank_range<std::uint64_t> positions;
  std::uint64_t weight;  ///< the items within both
  std::uint64_t before;  ///< those of them that come before the target
  double fraction;       ///< of a quantile
};

enum class search_step : int { first_round, by_rank, by_position, list, done };

/// All zero before the first round.
template <class Rank>
struct search_state {
  search_step next;
  search_target<Rank> targets[statistic_tuning::most_targets];
};

/// What a read finds beside its bins or lists. It starts as zero.
template <class Rank>
struct read_tally {
  std::uint64_t greatest;  ///< items of the greatest rank, which in a quantile's floats are the NaNs
  std::uint32_t listed[statistic_tuning::most_targets];
  /// For each target, the complement of how far the next rank is beyond its range.
  Rank closeness[statistic_tuning::most_targets];
  // For each crowded target, the complement of the least rank in its range, and the greatest.
  Rank not_least[statistic_tuning::most_targets];
  Rank most[statistic_tuning::most_targets];
};

/// Key `before`, from 0, among those of a list that `key_of(i, key)` accepts. It leaves in `before` how many equal keys
/// come before that one. The whole warp calls it, and bisects the keys' range.
template <class Key, class KeyOf>
AXISWISE_DEVICE Key select_in_list(int count, std::uint64_t& before, KeyOf key_of) {
  rank_range<Key> range{0, ~Key{0}};
  Key middle = range.high;
  for (bool is_first = true; is_first || range.low != range.high; is_first = false) {
    rank_range<Key> lower;
    Key least_higher = ~Key{0};
    std::uint32_t lowers = 0;
#pragma unroll 4
    for (int i = lane_id(); i < count; i += warp_size) {
      Key key;
      if (!key_of(i, key) || !range.holds(key)) continue;
      if (key <= middle) {
        lower.include(key);
        ++lowers;
      } else {
        least_higher = lesser(least_higher, key);
      }
    }
    lowers = warp_sum(lowers);
    if (before < lowers) {
      range = {warp_min(lower.low), warp_max(lower.high)};
    } else {
      before -= lowers;
      range.low = warp_min(least_higher);
    }
    middle = range.low + (range.high - range.low) / 2;
  }
  return range.low;
}

}  // namespace axiswise::detail
