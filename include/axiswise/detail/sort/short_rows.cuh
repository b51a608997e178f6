// Stable argsort of the rows in one warp's 1,024 or 2,048 slots.
//
// A network is fastest on 32-bit words, so it sorts words made of a key's leading bits and its position. The few
// neighbours whose leading bits tie are then put right by odd-even transposition on the full keys. Where ties are too
// many for that, the same network sorts the keys digit by digit from the least significant, which is exact.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/sort/network.cuh"
#include "axiswise/detail/sort/sorted_tile.cuh"

namespace axiswise::detail {

/// Each lane has 32 or 64 slots. It sorts `Items` items: as many, or three quarters or five eighths if rows fill no
/// more of their pitch.
template <class Bits, int Items>
class short_row_sorter {
 public:
  static constexpr int slots_per_lane = 1 << ceil_log2(Items);

  AXISWISE_DEVICE short_row_sorter(const row_tile& tile, const key_order<Bits>& by, slot_array<Bits, bank_padding> keys,
                                   slot_order<bank_padding> order)
      : short_row_sorter(tile.pitch, equal_rows{tile}, by, keys, order) {}

  /// For rows of any lengths up to the pitch. `rows.held(first_slot, dropped)` is a mask of those of the `Items` slots
  /// from `first_slot` that hold items, if each row's last `dropped` do not count.
  template <class Rows>
  AXISWISE_DEVICE short_row_sorter(int pitch, const Rows& rows, const key_order<Bits>& by,
                                   slot_array<Bits, bank_padding> keys, slot_order<bank_padding> order)
      : by_(by),
        keys_(keys),
        order_(order),
        pitch_(pitch),
        position_mask_(greater(pitch, slots_per_lane) - 1),
        origin_(thread_id() * slots_per_lane & ~position_mask_),
        first_((thread_id() & (position_mask_ / slots_per_lane)) * Items),
        real_(rows.held(origin_ + first_, 0)),
        has_successor_(rows.held(origin_ + first_, 1)) {}

  /// Fills the warp's part of the order.
  AXISWISE_DEVICE void sort() {
    if (!warp_any(real_ != 0)) return;
    make_leading_words();
    const int digit_bits = 32 - count_bits(static_cast<unsigned>(position_mask_));
#pragma unroll 1
    for (int sorted_bits = 0;; sorted_bits += digit_bits) {
      sort_in_lane(words_, pitch_);
      merge_lanes(words_, pitch_ / slots_per_lane);
      hide_from_optimizer(real_);
      hide_from_optimizer(first_);
      if (sorted_bits == 0) {
#pragma unroll
        for (int j = 0; j < Items; ++j) order_.data[padded_slot(j)] = static_cast<std::uint16_t>(slot_of(words_[j]));
        if (range_bits_ <= digit_bits || repair_ties()) return;
      } else {
        permute_order();
        if (sorted_bits >= range_bits_) return;
      }
      make_digit_words(sorted_bits, digit_bits);
    }
  }

 private:
  using rank_type = typename key_order<Bits>::rank_type;
  using mask = slot_mask<Items>;
  static constexpr int rank_bits = 8 * sizeof(rank_type);

  struct equal_rows {
    const row_tile& tile;

    [[nodiscard]] AXISWISE_DEVICE mask held(int first_slot, int dropped) const {
      return slots_below<Items>(tile, first_slot, tile.length - dropped);
    }
  };

  // Past either limit, the exact sort is the shorter way.
  static constexpr int max_swaps_per_lane = slots_per_lane * 3 / 8;
  static constexpr int max_comparisons_per_lane = slots_per_lane * 3;

  [[nodiscard]] AXISWISE_DEVICE int padded_slot(int j) const {
    return Items == slots_per_lane ? bank_padding::padded(origin_ + first_) + bank_padding::padded(j)
                                   : bank_padding::padded(origin_ + first_ + j);
  }

  [[nodiscard]] AXISWISE_DEVICE bool is_real(int j) const { return (real_ >> j & 1) != 0; }

  [[nodiscard]] AXISWISE_DEVICE int slot_of(std::uint32_t word) const {
    return origin_ | static_cast<int>(word & position_mask_);
  }

  /// Padding gets the greatest key bits, and its position then puts it after every real item.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t make_word(int j, std::uint32_t key_bits) const {
    return ((is_real(j) ? key_bits : ~0U) & ~position_mask_) + first_ + j;
  }

  /// Takes the leading bits of each key's distance from the warp's least, so that crowded keys still differ.
  AXISWISE_DEVICE void make_leading_words() {
    rank_type ranks[Items];
    rank_type least = ~rank_type{0};
    rank_type greatest = 0;
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      ranks[j] = by_.rank(keys_.data[padded_slot(j)]);
      if (is_real(j)) {
        least = lesser(least, ranks[j]);
        greatest = greater(greatest, ranks[j]);
      }
    }
    least = least_ = warp_min(least);
    greatest = warp_max(greatest);
    range_bits_ = highest_bit((greatest - least) | 1) + 1;
    if constexpr (slots_per_lane > 32) close_gap_around_zero(ranks, least, greatest);
    const rank_type scale = rank_type{1} << (rank_bits - 1 - highest_bit((greatest - least) | 1));
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      words_[j] = make_word(j, static_cast<std::uint32_t>((ranks[j] - least) * scale >> (rank_bits - 32)));
    }
  }

  /// Floats of both signs leave most of their range empty, around zero. The longest rows have the most ties and the
  /// fewest bits to tell them apart with, so they cut that range out.
  AXISWISE_DEVICE void close_gap_around_zero(std::uint32_t (&ranks)[Items], std::uint32_t& least,
                                             std::uint32_t& greatest) const {
    constexpr std::uint32_t zero = 1U << 31;
    std::uint32_t gap = zero - 1;
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      if (is_real(j)) gap = lesser(gap, ranks[j] < zero ? zero - 1 - ranks[j] : ranks[j] - zero - 1);
    }
    gap = warp_min(gap);
    const auto close = [&](std::uint32_t& rank) { rank += zero - lesser(greater(rank, zero - gap), zero + gap); };
#pragma unroll
    for (std::uint32_t& rank : ranks) close(rank);
    close(least);
    close(greatest);
  }

  AXISWISE_DEVICE void make_digit_words(int shift, int digit_bits) {
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      const rank_type distance = by_.rank(keys_[order_.data[padded_slot(j)]]) - least_;
      words_[j] = make_word(j, static_cast<std::uint32_t>(distance >> shift) << (32 - digit_bits));
    }
  }

  /// After a digit's sort, positions in the words refer to the previous order.
  AXISWISE_DEVICE void permute_order() {
    sync_warp();
#pragma unroll
    for (std::uint32_t& word : words_) word = order_[slot_of(word)];
    sync_warp();
#pragma unroll
    for (int j = 0; j < Items; ++j) order_.data[padded_slot(j)] = static_cast<std::uint16_t>(words_[j]);
  }

  /// Returns false if it gave up. Equal keys are in position order either way.
  AXISWISE_DEVICE bool repair_ties() {
    const mask ties =
        has_successor_ & neighbours_where([&](int j) { return words_[j]; },
                                          [&](auto a, auto b) { return ((a ^ b) & ~position_mask_) == 0; });
    if (!warp_any(ties != 0)) return true;

    // Many ties are mostly of equal keys, which all lanes can rule out in step.
    mask suspects = ties;
    if (warp_any(count_bits(ties) > Items / 4)) {
      suspects &= neighbours_where([&](int j) { return rank_type{keys_[order_.data[padded_slot(j)]]}; },
                                   [](auto a, auto b) { return a != b; });
    }

    sync_warp();
    int swaps = 0;
    int comparisons = 0;
#pragma unroll 1
    for (mask parity = ~mask{0} / 3; warp_any(suspects != 0); parity = ~parity) {
      const mask swapped = transpose_pairs(suspects & parity);
      comparisons += count_bits(suspects & parity);
      swaps += count_bits(swapped);
      if (warp_any(swaps > max_swaps_per_lane || comparisons > max_comparisons_per_lane)) return false;
      const mask beside_swaps = swapped << 1 | swapped >> 1 | shuffle_up(swapped, 1) >> (Items - 1) |
                                (shuffle_down(swapped, 1) & 1) << (Items - 1);
      suspects = (suspects & ~parity) | (beside_swaps & ties);
    }
    return true;
  }

  /// Bit j says whether `holds` for `value_of(j)` and the value after it, which for the last j is the next lane's
  /// first.
  template <class ValueOf, class Holds>
  AXISWISE_DEVICE static mask neighbours_where(ValueOf value_of, Holds holds) {
    auto value = value_of(0);
    const auto next_lanes_first = shuffle_down(value, 1);
    mask found = 0;
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      const auto next = j + 1 < Items ? value_of((j + 1) % Items) : next_lanes_first;
      if (holds(value, next)) found |= mask{1} << j;
      value = next;
    }
    return found;
  }

  /// Orders item j and its successor for each bit j of `pairs`, and returns the bits of those that it swapped.
  AXISWISE_DEVICE mask transpose_pairs(mask pairs) {
    mask swapped = 0;
    for (; pairs != 0; pairs &= pairs - 1) {
      const int slot = origin_ + first_ + lowest_bit(pairs);
      const std::uint16_t earlier = order_[slot];
      const std::uint16_t later = order_[slot + 1];
      if (by_(keys_[later], keys_[earlier])) {
        order_[slot] = later;
        order_[slot + 1] = earlier;
        swapped |= pairs & (0 - pairs);
      }
    }
    sync_warp();
    return swapped;
  }

  const key_order<Bits>& by_;
  slot_array<Bits, bank_padding> keys_;
  slot_order<bank_padding> order_;
  int pitch_;
  int position_mask_;   // positions count from `origin_`
  int origin_;          // the first slot of the lane's row, or of the lane if it has several rows
  int first_;           // the position of the lane's first item
  mask real_;           // bit j: item j is not padding
  mask has_successor_;  // bit j: item j is not the last of its row
  rank_type least_ = 0;
  int range_bits_ = 0;
  std::uint32_t words_[Items] = {};
};

}  // namespace axiswise::detail
