// Finds the stable order of a row of built-in keys that lies in shared memory, by a counting sort for each digit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/key_survey.cuh"
#include "axiswise/detail/device/radix_rank.cuh"

namespace axiswise::detail {

/// The block has at least `radix_least_warps` warps. `keys` and `order` have room for whole batches.
template <class Bits, int MaxBatches = radix_max_batches>
class row_sorter {
 public:
  using rank_type = typename key_order<Bits>::rank_type;

  AXISWISE_DEVICE row_sorter(const Bits* keys, int length, const key_order<Bits>& by, std::uint16_t* order,
                             std::byte* counters)
      : keys_(keys),
        length_(length),
        by_(by),
        order_(order),
        counters_(counters),
        share_(length, block_threads()),
        sorter_(counters, block_threads()) {}

  /// `varying_digits` is a zero in shared memory. Ends with a barrier.
  AXISWISE_DEVICE void sort(std::uint32_t* varying_digits) {
    if constexpr (is_wide) find_least();
    find_varying_digits(varying_digits);
    sort_by_digits(varying_digits);
  }

  /// The same, for keys that have been looked at already.
  AXISWISE_DEVICE void sort(const key_survey<rank_type>& keys, std::uint32_t* varying_digits) {
    if constexpr (is_wide) {
      least_ = keys.range.low;
      find_varying_digits(varying_digits);
    } else if (thread_id() == 0) {
      *varying_digits = keys.varying_digits();
    }
    sort_by_digits(varying_digits);
  }

 private:
  static constexpr bool is_wide = sizeof(Bits) == 8;

  /// Each is tried if the one before fails its check.
  enum class attempt {
    leading,  ///< 64-bit keys only: the leading digits, then odd-even repair of the few ties
    checked,  ///< every digit, trusting the order of colliding atomics
    exact,
  };

  AXISWISE_DEVICE void sort_by_digits(const std::uint32_t* varying_digits) {
#pragma unroll 1
    for (attempt now = is_wide ? attempt::leading : attempt::checked;;
         now = now == attempt::leading ? attempt::checked : attempt::exact) {
#pragma unroll 4
      for (int pair = share_.first_slot() / 2 + lane_id(); pair < share_.end_slot() / 2; pair += warp_size) {
        reinterpret_cast<std::uint32_t*>(order_)[pair] = static_cast<std::uint32_t>(pair) * 0x20002U + 0x10000U;
      }
      sync_block();
      unsigned digits = *varying_digits;
      if (is_wide && now == attempt::leading) {
        // A double's top byte tells keys apart poorly. Repairing costs about a pass, so it must save two.
        const int wanted = by_.is_integer() ? 3 : 4;
        if (count_bits(digits) < wanted + 2) now = attempt::checked;
        while (now == attempt::leading && count_bits(digits) > wanted) digits &= digits - 1;
      }
      const int last_sorted_bit = 8 * lowest_bit(digits);
#pragma unroll 1
      for (; digits != 0; digits &= digits - 1) sort_by(lowest_bit(digits), now == attempt::exact);
      if (now == attempt::exact) return;
      if (is_wide && now == attempt::leading ? repair_ties(last_sorted_bit) : !sync_block_any(has_inversion())) return;
    }
  }

  /// For the slots that pad the row to whole batches. Being last already, they stay last.
  static constexpr unsigned padding_digit = radix_digits - 1;

  [[nodiscard]] AXISWISE_DEVICE rank_type rank_of(int origin) const { return by_.rank(keys_[origin]) - least_; }

  /// Measured from the least, small integers of both signs vary in few digits rather than in all.
  AXISWISE_DEVICE void find_least() {
    rank_range<rank_type> mine;
#pragma unroll 4
    for (int i = thread_id(); i < length_; i += block_threads()) mine.low = lesser(mine.low, by_.rank(keys_[i]));
    least_ = block_range(mine, reinterpret_cast<rank_range<rank_type>*>(counters_ + radix_counter_bytes(0))).low;
  }

  /// A digit that all keys share needs no pass.
  AXISWISE_DEVICE void find_varying_digits(std::uint32_t* digits) const {
    const rank_type first = rank_of(0);
    rank_type varying = 0;
#pragma unroll 4
    for (int i = thread_id(); i < length_; i += block_threads()) varying |= rank_of(i) ^ first;
    unsigned mine = 0;
#pragma unroll
    for (int digit_index = 0; digit_index < static_cast<int>(sizeof(Bits)); ++digit_index) {
      if (warp_any(digit_of(varying, digit_index) != 0)) mine |= 1U << digit_index;
    }
    if (lane_id() == 0) atomic_or(digits, mine);
  }

  AXISWISE_DEVICE void sort_by(int digit_index, bool exact) {
    std::uint32_t origins[MaxBatches][radix_batch_per_lane / 2] = {};  // two to a register
    sorter_.count(share_, [&](int batch, int j) {
      const std::uint32_t origin = order_[share_.slot(batch, j)];
      std::uint32_t& pair = origins[batch][j / 2];
      pair = j % 2 == 0 ? origin : pair + (origin << 16);
      if (j % 2 == 1) hide_from_optimizer(pair);
      const unsigned digit = digit_of(rank_of(static_cast<int>(origin)), digit_index);
      return static_cast<int>(origin) < length_ ? digit : padding_digit;
    });
    const auto ignore = [](int, std::uint32_t) {};
    sorter_.sum_counts<radix_digits / (radix_least_warps * warp_size)>(ignore, ignore);
    sorter_.scatter(share_, exact, order_, [&](int batch, int j) { return origins[batch][j / 2] >> (j % 2 * 16); });
    sync_block();
  }

  struct entry {
    rank_type rank;
    int origin;

    [[nodiscard]] AXISWISE_DEVICE bool follows(const entry& other) const {
      return (rank > other.rank) | ((rank == other.rank) & (origin > other.origin));
    }
  };

  [[nodiscard]] AXISWISE_DEVICE entry entry_at(int slot) const {
    const int origin = order_[slot];
    const rank_type rank = rank_of(origin);
    return {origin < length_ ? rank : ~rank_type{0}, origin};
  }

  /// Calls `visit(n, before, mine)` for this lane's n-th slot and the one before it. Slot 0 is paired with itself.
  template <class Visit>
  AXISWISE_DEVICE void for_each_pair(Visit visit) const {
    const entry before_first = entry_at(greater(share_.first_slot() - 1, 0));
    predecessors<rank_type> rank_before(before_first.rank);
    predecessors<int> origin_before(before_first.origin);
    const int items = (share_.end_slot() - share_.first_slot()) / warp_size;
#pragma unroll 1
    for (int first = 0; first < items; first += radix_batch_per_lane) {
#pragma unroll
      for (int j = 0; j < radix_batch_per_lane; ++j) {
        const entry mine = entry_at(share_.slot(0, first + j));
        visit(first + j, entry{rank_before(mine.rank), origin_before(mine.origin)}, mine);
      }
    }
  }

  /// The order is a permutation whatever the atomics did, so it is right if (rank, origin) rises throughout.
  [[nodiscard]] AXISWISE_DEVICE bool has_inversion() const {
    bool inverted = false;
    for_each_pair([&](int, const entry& before, const entry& mine) { inverted |= before.follows(mine); });
    return inverted;
  }

  /// The row should be in order of the bits from `last_sorted_bit` up. Orders the neighbours that tie in those bits,
  /// and returns false if the row was not in that order or the ties are too many.
  AXISWISE_DEVICE bool repair_ties(int last_sorted_bit) {
    constexpr int max_swaps_per_lane = 4;
    const rank_type sorted_bits = ~rank_type{0} << last_sorted_bit;
    unsigned ties = 0;
    bool failed = false;
    for_each_pair([&](int n, const entry& before, const entry& mine) {
      const bool tie = ((before.rank ^ mine.rank) & sorted_bits) == 0;
      ties |= tie && before.origin != mine.origin ? 1U << n : 0;
      failed |= !tie && before.rank > mine.rank;
    });
    for (int swaps = 0; !sync_block_any(failed || swaps > max_swaps_per_lane);) {
      const int swaps_before = swaps;
      for (int parity = 0; parity < 2; ++parity) {
        for (unsigned pairs = lane_id() % 2 == parity ? ties : 0; pairs != 0; pairs &= pairs - 1) {
          const int slot = share_.slot(0, lowest_bit(pairs));
          const entry before = entry_at(slot - 1);
          const entry mine = entry_at(slot);
          if (!before.follows(mine)) continue;
          order_[slot - 1] = static_cast<std::uint16_t>(mine.origin);
          order_[slot] = static_cast<std::uint16_t>(before.origin);
          ++swaps;
        }
        if (parity == 0) sync_block();
      }
      if (!sync_block_any(swaps > swaps_before)) return true;
    }
    return false;
  }

  const Bits* keys_;
  int length_;
  const key_order<Bits>& by_;
  std::uint16_t* order_;
  std::byte* counters_;
  warp_share<MaxBatches> share_;
  digit_sorter sorter_;
  rank_type least_ = 0;
};

}  // namespace axiswise::detail
