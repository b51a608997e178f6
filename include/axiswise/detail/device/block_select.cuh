// Radix select by a block: finds the rank at which the running weight of some items reaches a target. Each round
// spreads the ranks still in question evenly over the bins and keeps one bin, so crowded keys take no more rounds.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/block_sum.cuh"

namespace axiswise::detail {

/// Items ranked below `boundary` are inside the cut. Of the `weight` within it, `needed` is.
template <class Rank, class Weight>
struct rank_cut {
  rank_range<Rank> boundary;
  Weight needed;
  Weight weight;

  [[nodiscard]] AXISWISE_DEVICE Weight excess() const { return weight - needed; }
};

/// `Weight` is std::uint32_t or std::uint64_t. The block's size is a power of two.
template <class Rank, class Weight>
class radix_selector {
 public:
  using cut = rank_cut<Rank, Weight>;

  struct alignas(16) header {
    Weight warp_sums[warp_size];
    rank_range<Rank> warp_ranges[warp_size];
    cut found;
  };

  static constexpr int bins_per_thread = 4;

  struct alignas(16) thread_bins {
    Weight weights[bins_per_thread];
  };

  AXISWISE_HOST_DEVICE static constexpr std::size_t shared_bytes(int threads) {
    return sizeof(header) + sizeof(Weight) * bins_per_thread * threads;
  }

  AXISWISE_DEVICE explicit radix_selector(void* memory)
      : header_(static_cast<header*>(memory)), bins_(reinterpret_cast<Weight*>(header_ + 1)) {}

  /// The union of the threads' ranges. It has one barrier, and `find` or another must come before the next call.
  [[nodiscard]] AXISWISE_DEVICE rank_range<Rank> bounds(rank_range<Rank> mine) const {
    return block_range(mine, header_->warp_ranges);
  }

  /// Memory for `bins_per_thread` weights a thread, which is free between searches.
  [[nodiscard]] AXISWISE_DEVICE Weight* free_bins() const { return bins_; }

  /// Rank r falls in bin (r - range.low) >> bin_shift(range).
  AXISWISE_DEVICE static int bin_shift(rank_range<Rank> range) {
    const int bins_log2 = highest_bit(static_cast<std::uint32_t>(bins_per_thread * block_threads()));
    return greater(highest_bit(range.high - range.low) + 1 - bins_log2, 0);
  }

  /// A histogram. `for_each(add)` has the block call `add(bin, weight)` for every item. Thread t gets the bins from
  /// t * bins_per_thread.
  template <class ForEach>
  [[nodiscard]] AXISWISE_DEVICE thread_bins fill_numbered_bins(const ForEach& for_each) const {
    thread_bins& mine = reinterpret_cast<thread_bins*>(bins_)[thread_id()];
    mine = {};
    sync_block();
    for_each([&](std::uint32_t bin, Weight weight) { add_in_shared(bins_ + bin, weight); });
    sync_block();
    return mine;
  }

  /// That of one round of `find`. `for_each(range, add)` has the block call `add(rank, weight)` for every item whose
  /// rank the range holds.
  template <class ForEach>
  [[nodiscard]] AXISWISE_DEVICE thread_bins fill_bins(rank_range<Rank> range, ForEach& for_each) const {
    const int shift = bin_shift(range);
    return fill_numbered_bins([&](auto add_to_bin) {
      for_each(range, [&](Rank rank, Weight weight) {
        add_to_bin(static_cast<std::uint32_t>((rank - range.low) >> shift), weight);
      });
    });
  }

  /// The rest of a round. `target_of(total)` is given the weight in the histogram. If its answer is no less, all of
  /// those items are inside the cut.
  template <class TargetOf>
  [[nodiscard]] AXISWISE_DEVICE cut cut_bins(rank_range<Rank> range, const thread_bins& bins,
                                             TargetOf target_of) const {
    const int shift = bin_shift(range);
    Weight sum = 0;
#pragma unroll
    for (const Weight weight : bins.weights) sum += weight;
    const prefix_sum<Weight> prefix = block_prefix_sum(sum, header_->warp_sums);
    const Weight needed = target_of(prefix.total);
    if (needed >= prefix.total) return {range, prefix.total, prefix.total};

    if (prefix.before < needed && needed <= prefix.before + sum) {
      Weight left = needed - prefix.before;
      Weight weight = bins.weights[0];
      int bin = thread_id() * bins_per_thread;
#pragma unroll
      for (int j = 1; j < bins_per_thread; ++j) {
        if (left <= weight) break;
        left -= weight;
        weight = bins.weights[j];
        ++bin;
      }
      const Rank low = range.low + (static_cast<Rank>(bin) << shift);
      header_->found = {{low, low + lesser<Rank>((Rank{1} << shift) - 1, range.high - low)}, left, weight};
    }
    sync_block();
    return header_->found;
  }

  /// Rounds until the boundary is one rank, or its excess is within `slack`. `target_of` is asked once.
  template <class ForEach, class TargetOf>
  [[nodiscard]] AXISWISE_DEVICE cut find(rank_range<Rank> range, ForEach for_each, TargetOf target_of,
                                         Weight slack) const {
    cut found{range, 0, 0};
    do {
      found = cut_bins(found.boundary, fill_bins(found.boundary, for_each),
                       [&](Weight total) { return found.needed != 0 ? found.needed : target_of(total); });
    } while (found.excess() > slack && found.boundary.low != found.boundary.high);
    return found;
  }

 private:
  header* header_;
  Weight* bins_;
};

}  // namespace axiswise::detail
