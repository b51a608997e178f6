// The first places of a sort by bins (bin_sorter.cuh): a linear map of the keys' range, with room for equal keys.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/sort/bin_share.cuh"

namespace axiswise::detail {

/// What the words that are sorted will be, from the least that can be said of them.
enum class word_kind { may_tie, tell_keys_apart, keys };

template <class Bits, int Items>
class bin_placer {
 public:
  using share_type = bin_share<Bits, Items>;
  using rank_type = typename key_order<Bits>::rank_type;

  AXISWISE_DEVICE bin_placer(const share_type& share, const key_order<Bits>& by, std::uint32_t (&places)[Items])
      : share_(share), by_(by), places_(places) {}

  /// Ends with a barrier.
  AXISWISE_DEVICE key_survey<rank_type> survey() {
    if (share_.has_items()) pad_with_last_key();
    if (thread_id() == 0) share_.reductions().first_key = share_.memory.keys[0];
    const auto affine = by_.affine_near(share_.memory.keys[0]);
    if (!warp_any(!affine.is_right(affine.rank(share_.memory.keys[lane_id() * share_.length / warp_size])))) {
      const key_survey<rank_type> keys = survey_by(affine);
      is_affine_ = affine.is_right(keys.range.low) && affine.is_right(keys.range.high);
      if (is_affine_) return keys;
      sync_block();
    }
    return survey_by(by_);
  }

  /// In a narrow range, different keys get words that differ in more than the slot.
  AXISWISE_DEVICE word_kind make_places(const key_survey<rank_type>& keys, bool is_slice) {
    constexpr int rank_bits = 8 * sizeof(rank_type);
    const rank_type span = keys.range.high - keys.range.low;
    const int spare_bits = rank_bits - 1 - highest_bit(span);
    const auto leading_word = [&](rank_type distance) {
      return static_cast<std::uint32_t>(distance << spare_bits >> (rank_bits - 32));
    };
    // Equal keys spread by slot over half of the way to the next possible key.
    const std::uint32_t room = leading_word(keys.varying_bits & (0 - keys.varying_bits)) / 2;
    // Under a sixteenth of a bin would take two stretches to open, and hide heavy keys. That is no loss for a slice,
    // whose ties are light, or for wide keys, whose digits cost more.
    const bool is_roomy = room >> (share_.fraction_bits() - 2) != 0;
    const std::uint32_t room_per_round = is_roomy || is_slice || is_wide ? room >> (share_.slot_bits() - 5) : 0;
    // Rounded down by more than a float's error.
    const auto scale = static_cast<std::uint32_t>(
        rough_quotient(static_cast<float>(end_of_places()), static_cast<float>(leading_word(span) + room)) *
        0x0.fffffp32F);
    const std::uint32_t widening = is_wide ? 0 : two_to(spare_bits);
    std::uint32_t offset = share_.warp * Items * room_per_round + lane_id() * room_per_round / warp_size -
                           static_cast<std::uint32_t>(keys.range.low) * widening;
    set_places([&](rank_type rank) {
      const std::uint32_t spread =
          offset + (is_wide ? leading_word(rank - keys.range.low) : static_cast<std::uint32_t>(rank) * widening);
      offset += room_per_round;
      return multiply_high(spread, scale);
    });
    return multiply_high(room, scale) >= 1U << (32 - share_type::position_shift) ? word_kind::tell_keys_apart
                                                                                 : word_kind::may_tie;
  }

  /// In a narrow range, a place can be a multiple of the key's distance from the least, which gives the key back.
  AXISWISE_DEVICE bool make_exact_places(const key_survey<rank_type>& keys) {
    if (!is_affine_ || keys.range.high - keys.range.low >= end_of_places() / bin_tuning::least_exact_factor)
      return false;
    const std::uint32_t factor = exact_factor(keys);
    const std::uint32_t offset = 0 - static_cast<std::uint32_t>(keys.range.low) * factor;
    set_places([&](rank_type rank) { return static_cast<std::uint32_t>(rank) * factor + offset; });
    return true;
  }

  /// Whether exact places give each key a bin of its own.
  [[nodiscard]] AXISWISE_DEVICE bool parts_all_keys(const key_survey<rank_type>& keys) const {
    return exact_factor(keys) >> (share_.fraction_bits() + 1) != 0;
  }

  /// After `make_exact_places`, a function from a place to its key.
  AXISWISE_DEVICE auto key_reader() const {
    const key_survey<rank_type> keys = recall_survey(share_.reductions().surveys);
    // An odd number has an inverse modulo 2^32, and each step of Newton's method doubles its right bits.
    const std::uint32_t factor = exact_factor(keys);
    std::uint32_t inverse = factor;
#pragma unroll
    for (int step = 0; step < 4; ++step) inverse *= 2 - factor * inverse;
    const auto affine = this->affine();
    const Bits least = affine.key(keys.range.low);
    return [least, inverse, direction = affine.direction](std::uint32_t place) {
      const std::uint32_t distance = place * inverse;
      return static_cast<Bits>(least + distance * direction);
    };
  }

  /// Calls f with the cheapest order that ranks these keys.
  template <class F>
  AXISWISE_DEVICE auto with_order(F f) const {
    return is_wide && is_affine_ ? f(affine()) : f(by_);
  }

  /// No stretching parts equal places. If a bin's worth are equal, some thread probably holds two of them.
  [[nodiscard]] AXISWISE_DEVICE bool has_equal_places() const {
    bool found = false;
#pragma unroll
    for (int j = 0; j < Items; ++j) found |= equals_a_later_place(j);
    return found;
  }

  /// Such as zero, NaN or a mask's infinity. Returns false if they are more than a few.
  AXISWISE_DEVICE bool make_room_for_heavy_keys() {
    int tied_slot = -1;
    if (share_.has_items()) {
#pragma unroll
      for (int j = 0; j < Items; ++j) {
        hide_from_optimizer(places_[j]);
        if (equals_a_later_place(j)) tied_slot = share_.slot(j);
      }
    }
    const auto rank_after = [&](int rounds) {
      const int slot =
          share_.slot(0) + (greater(tied_slot - share_.slot(0), 0) + rounds * warp_size) % share_type::warp_items;
      return by_.rank(share_.memory.keys[tied_slot >= 0 ? slot : 0]);
    };
    const rank_type tied = rank_after(0);
    const bool is_heavy = tied_slot >= 0 && (tied == rank_after(1) || tied == rank_after(2));
    // Different keys can share a place too. A few are left to the repair.
    if (sync_block_any(count_bits(ballot(tied_slot >= 0 && !is_heavy)) > bin_tuning::most_near_ties)) return false;

    // Each round finds the least and the greatest of those that are left.
    int rounds = 0;
    for (bool is_left = is_heavy; sync_block_any(is_left); ++rounds) {
      if (2 * rounds == bin_tuning::most_heavy_keys) return false;
      const auto ends = block_range(is_left ? rank_range<rank_type>{tied, tied} : rank_range<rank_type>{},
                                    share_.reductions().tied_keys[rounds]);
      is_left &= tied != ends.low && tied != ends.high;
    }
    if (!share_.has_items()) return true;
#pragma unroll 1
    for (int number = 0; number < 2 * rounds; ++number) {
      const auto ends = recall_range(share_.reductions().tied_keys[number / 2]);
      if (number % 2 == 0 || ends.high != ends.low) make_room_for(number % 2 == 0 ? ends.low : ends.high);
    }
    return true;
  }

 private:
  static constexpr bool is_wide = sizeof(Bits) == 8;

  [[nodiscard]] AXISWISE_DEVICE affine_order<rank_type> affine() const {
    return by_.affine_near(share_.reductions().first_key);
  }

  template <class Order>
  AXISWISE_DEVICE key_survey<rank_type> survey_by(const Order& by) {
    key_survey<rank_type> mine;
    if (share_.has_items()) {
      const rank_type first = by.rank(share_.memory.keys[0]);
#pragma unroll
      for (int j = 0; j < Items; ++j) {
        const rank_type rank = by.rank(share_.memory.keys[share_.slot(j)]);
        if constexpr (!is_wide) places_[j] = rank;
        mine.include(rank, first);
      }
    }
    return block_survey(mine, share_.reductions().surveys);
  }

  AXISWISE_DEVICE void pad_with_last_key() const {
    if (!share_.has_padding()) return;
    const Bits last = share_.memory.keys[share_.length - 1];
#pragma unroll 1
    for (int i = share_.length + lane_id(); i < (share_.warp + 1) * share_type::warp_items; i += warp_size)
      share_.memory.keys[i] = last;
    sync_warp();
  }

  /// The places of keys lie below this. Those of the padding are its slots.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t end_of_places() const {
    return static_cast<std::uint32_t>(share_.length & ~1) << share_.fraction_bits();
  }

  /// `place_of(rank)` is called for each of the thread's keys in turn.
  template <class PlaceOf>
  AXISWISE_DEVICE void set_places(PlaceOf place_of) {
    if (!share_.has_items()) return;
    const auto set_by = [&](auto rank_of) {
#pragma unroll
      for (int j = 0; j < Items; ++j) places_[j] = place_of(rank_of(j));
    };
    if constexpr (!is_wide) {
      set_by([&](int j) { return places_[j]; });
    } else {
      with_order([&](const auto& by) { set_by([&](int j) { return by.rank(share_.memory.keys[share_.slot(j)]); }); });
    }
    if (!share_.has_padding()) return;
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      if (share_.slot(j) >= share_.length)
        places_[j] = static_cast<std::uint32_t>(share_.slot(j)) << share_.fraction_bits();
    }
  }

  /// Odd, and as large as the places allow.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t exact_factor(const key_survey<rank_type>& keys) const {
    return (end_of_places() / static_cast<std::uint32_t>(keys.range.high - keys.range.low + 1) - 1) | 1;
  }

  [[nodiscard]] AXISWISE_DEVICE bool equals_a_later_place(int j) const {
    return (places_[j] == places_[(j + 1) % Items]) | (Items == 32 && places_[j] == places_[(j + 2) % Items]);
  }

  /// Gives half of all places to one key, whose items spread over them by slot.
  AXISWISE_DEVICE void make_room_for(rank_type heavy) {
    const std::uint32_t half_position = two_to(share_.fraction_bits() - 1);
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      const rank_type rank = by_.rank(share_.memory.keys[share_.slot(j)]);
      const int room_passed = rank < heavy ? 0 : rank == heavy ? share_.slot(j) : share_.length & ~1;
      if (share_.slot(j) < share_.length) places_[j] = places_[j] / 2 + room_passed * half_position;
    }
  }

  const share_type& share_;
  const key_order<Bits>& by_;
  std::uint32_t (&places_)[Items];  // the ranks of 32-bit keys wait here too
  bool is_affine_ = false;
};

}  // namespace axiswise::detail
