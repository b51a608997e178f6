// Finds the stable order of 32- or 64-bit keys in shared memory with one counting pass, however wide the keys are.
//
// Each key gets a place: an estimate of its final position, in fixed point, that never falls as (key, slot) rises.
// Places start as a linear map of the keys' range, as in flashsort (Neubert, 1998). A bin is two positions wide. While
// some bin is crowded, the bins' counts stretch the places into better ones. One atomic then puts each key somewhere in
// its bin, and a network sorts the bins, on words made of a place and a slot. Last, the few neighbours whose words tell
// them apart by slot alone are compared by key. Nothing depends on the order in which atomics are served.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/key_survey.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/sort/network.cuh"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {

template <class Bits>
struct bin_reductions {
  key_survey<Bits> surveys[warp_size];
  rank_range<Bits> tied_keys[bin_tuning::most_heavy_keys / 2][warp_size];
  Bits first_key;
  std::uint32_t sums[warp_size];
  std::uint16_t fullest[warp_size];
};

/// A block's shared memory for a sort. The arrays have room for whole warps of items.
template <class Bits>
struct block_sort_memory {
  std::byte* counters;   ///< `radix_counter_bytes`
  std::uint16_t* order;  ///< for each sorted position, the slot of its key
  packet* buffer;        ///< holds the keys, which start within its first cache line
  Bits* keys;

  [[nodiscard]] AXISWISE_DEVICE bin_reductions<Bits>& reductions() const {
    static_assert(radix_counter_bytes(0) + sizeof(bin_reductions<Bits>) <= radix_counter_bytes(radix_least_warps));
    return *reinterpret_cast<bin_reductions<Bits>*>(counters + radix_counter_bytes(0));
  }
};

struct bin_policy {
  bool keys_alone;  ///< nothing travels with the keys, so the order is not needed
  bool is_slice;    ///< as in `block_sort_parameters`
};

enum class bin_result {
  none,  ///< the keys crowd together
  order,
  keys,  ///< the words are the keys themselves
};

/// Each thread takes `Items` keys. Warps that get none only meet the barriers.
template <class Bits, int Items>
class bin_sorter {
 public:
  using rank_type = typename key_order<Bits>::rank_type;

  AXISWISE_DEVICE bin_sorter(const block_sort_memory<Bits>& memory, int length, const key_order<Bits>& by)
      : memory_(memory), length_(warp_uniform(length)), warp_(warp_uniform(warp_id())), by_(by) {}

  /// The first step. Ends with a barrier.
  AXISWISE_DEVICE key_survey<rank_type> survey() {
    if (has_items()) {
      pad_with_last_key();
      clear_bins();
    }
    if (thread_id() == 0) shared().first_key = memory_.keys[0];
    const auto affine = by_.affine_near(memory_.keys[0]);
    if (!warp_any(!affine.is_right(affine.rank(memory_.keys[lane_id() * length_ / warp_size])))) {
      const key_survey<rank_type> keys = survey_by(affine);
      is_affine_ = affine.is_right(keys.range.low) && affine.is_right(keys.range.high);
      if (is_affine_) return keys;
      sync_block();
    }
    return survey_by(by_);
  }

  /// The words take the keys' memory for a while, so `start_reloading` must load the keys again. Unless the result is
  /// `keys`, they are back and a barrier has passed.
  template <class Reload>
  AXISWISE_DEVICE bin_result sort(const key_survey<rank_type>& keys, const bin_policy& policy,
                                  const Reload& start_reloading) {
    const bool is_exact = policy.keys_alone && is_affine_ && make_exact_places(keys);
    kind_ = warp_uniform(is_exact ? word_kind::keys : make_places(keys, policy));
    // Among keys alone, a slice's few ties do no harm.
    const bool has_ties = !(is_exact && policy.is_slice) && sync_block_any(has_items() && has_equal_places());
    if (has_ties && !make_room_for_heavy_keys()) return bin_result::none;

    int fullest = 0;
#pragma unroll 1
    for (int stretches = 0;; ++stretches) {
      const int accepted = stretches < bin_tuning::most_stretches ? bin_tuning::wanted_bin : max_bin;
      fullest = count_bins(accepted);
      if (fullest <= accepted) break;
      if (stretches == bin_tuning::most_stretches) return bin_result::none;
      stretch_places();
      kind_ = word_kind::may_tie;
    }

    const bool words_are_keys = kind_ == word_kind::keys;
    if (words_are_keys) {
      scatter_words([&](int j, std::uint32_t /*claim*/) { return words_[j]; });
    } else {
      scatter_places_and_slots();
    }
    gather_words(words_are_keys ? 0 : static_cast<std::uint32_t>(thread_id() * Items - max_bin) << position_shift);
    if (!words_are_keys) start_reloading();
    sort_bins(fullest, words_are_keys ? 0 : std::uint32_t{Items} << position_shift);
    if (words_are_keys) return bin_result::keys;

    const bool may_tie = kind_ == word_kind::may_tie;
    const std::uint32_t suspects = may_tie ? find_suspects() : 0;
    write_order();
    finish_copies();
    sync_block();
    return !may_tie || repair(suspects) ? bin_result::order : bin_result::none;
  }

  /// After the result `keys`, a function from a sorted position to its key. Ends with a barrier.
  [[nodiscard]] AXISWISE_DEVICE auto sorted_keys() const {
    const key_survey<rank_type> keys = recall_survey(shared().surveys);
    if (has_items()) {
#pragma unroll
      for (int k = 0; k < Items / 4; ++k)
        own_packet(k) = {{words_[4 * k], words_[4 * k + 1], words_[4 * k + 2], words_[4 * k + 3]}};
    }
    // An odd number has an inverse modulo 2^32, and each step of Newton's method doubles its right bits.
    const std::uint32_t factor = exact_factor(keys);
    std::uint32_t inverse = factor;
#pragma unroll
    for (int step = 0; step < 4; ++step) inverse *= 2 - factor * inverse;
    const auto affine = this->affine();
    const Bits least = affine.key(keys.range.low);
    sync_block();
    return [this, least, inverse, direction = affine.direction](int position) {
      const std::uint32_t distance = word_at(position * sizeof(std::uint32_t)) * inverse;
      return static_cast<Bits>(least + distance * direction);
    };
  }

 private:
  static constexpr bool is_wide = sizeof(Bits) == 8;
  static constexpr int warp_items = Items * warp_size;
  static constexpr int half = Items / 2;
  static constexpr int half_packets = half / 4;  ///< also a thread's packets of bins

  /// A word starts with its bin's first position, modulo 256. That is enough to order the words that a thread sees, if
  /// no bin is larger than this.
  static constexpr int position_shift = 24;
  static constexpr std::uint32_t position_field = ~0U << position_shift;
  static constexpr int max_bin = 256 - 3 * half;

  /// What the words will be, from the least that can be said of them.
  enum class word_kind { may_tie, tell_keys_apart, keys };

  [[nodiscard]] AXISWISE_DEVICE bin_reductions<Bits>& shared() const { return memory_.reductions(); }
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t* bins() const { return reinterpret_cast<std::uint32_t*>(memory_.order); }
  [[nodiscard]] AXISWISE_DEVICE packet* bin_packets() const { return reinterpret_cast<packet*>(memory_.order); }

  [[nodiscard]] AXISWISE_DEVICE bool has_items() const { return warp_ * warp_items < length_; }
  [[nodiscard]] AXISWISE_DEVICE bool has_padding() const { return (warp_ + 1) * warp_items > length_; }
  [[nodiscard]] AXISWISE_DEVICE int slot(int j) const { return warp_ * warp_items + lane_id() + j * warp_size; }
  [[nodiscard]] AXISWISE_DEVICE int threads_with_items() const {
    return (length_ + warp_items - 1) / warp_items * warp_size;
  }

  [[nodiscard]] AXISWISE_DEVICE int slot_bits() const {
    return highest_bit(static_cast<std::uint32_t>((length_ - 1) | (warp_items - 1))) + 1;
  }
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t slot_field() const { return (1U << slot_bits()) - 1; }

  /// Of a place. There are at least 16.
  [[nodiscard]] AXISWISE_DEVICE int fraction_bits() const { return 31 - slot_bits(); }
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t* bin_of(std::uint32_t place) const {
    return bins() + (place >> (fraction_bits() + 1));
  }

  /// For a shift done as a multiplication, which leaves the busier integer unit free.
  AXISWISE_DEVICE static std::uint32_t two_to(int power) {
    std::uint32_t factor = 1U << power;
    hide_from_optimizer(factor);
    return factor;
  }

  /// Neighbouring threads take their packets of bins or of the order in different turns, for the banks' sake.
  AXISWISE_DEVICE static int packet_twist() {
    int twist = lane_id() * half_packets / 8 % half_packets;
    hide_from_optimizer(twist);
    return twist;
  }

  /// Where a word is kept, so that threads read their consecutive words without bank conflicts. Both are in bytes.
  AXISWISE_DEVICE static std::uint32_t swizzled(std::uint32_t offset) { return offset ^ (offset >> 3 & 0x70); }

  [[nodiscard]] AXISWISE_DEVICE std::uint32_t& word_at(std::uint32_t offset) const {
    return *reinterpret_cast<std::uint32_t*>(reinterpret_cast<std::byte*>(memory_.buffer) + swizzled(offset));
  }

  [[nodiscard]] AXISWISE_DEVICE packet& own_packet(int k) const {
    const std::uint32_t first = swizzled(thread_id() * Items * sizeof(std::uint32_t));
    return *reinterpret_cast<packet*>(reinterpret_cast<std::byte*>(memory_.buffer) + (first ^ k * sizeof(packet)));
  }

  [[nodiscard]] AXISWISE_DEVICE affine_order<rank_type> affine() const { return by_.affine_near(shared().first_key); }

  template <class Order>
  AXISWISE_DEVICE key_survey<rank_type> survey_by(const Order& by) {
    key_survey<rank_type> mine;
    if (has_items()) {
      const rank_type first = by.rank(memory_.keys[0]);
#pragma unroll
      for (int j = 0; j < Items; ++j) {
        const rank_type rank = by.rank(memory_.keys[slot(j)]);
        if constexpr (!is_wide) words_[j] = rank;
        mine.include(rank, first);
      }
    }
    return block_survey(mine, shared().surveys);
  }

  AXISWISE_DEVICE void pad_with_last_key() const {
    if (!has_padding()) return;
    const Bits last = memory_.keys[length_ - 1];
#pragma unroll 1
    for (int i = length_ + lane_id(); i < (warp_ + 1) * warp_items; i += warp_size) memory_.keys[i] = last;
    sync_warp();
  }

  AXISWISE_DEVICE void clear_bins() const {
#pragma unroll
    for (int k = 0; k < half_packets; ++k) bin_packets()[(warp_ * half_packets + k) * warp_size + lane_id()] = {};
  }

  /// The places of keys lie below this. Those of the padding are its slots.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t end_of_places() const {
    return static_cast<std::uint32_t>(length_ & ~1) << fraction_bits();
  }

  /// `place_of(rank)` is called for each of the thread's keys in turn.
  template <class PlaceOf>
  AXISWISE_DEVICE void set_places(PlaceOf place_of) {
    if (!has_items()) return;
    const auto set_by = [&](auto rank_of) {
#pragma unroll
      for (int j = 0; j < Items; ++j) words_[j] = place_of(rank_of(j));
    };
    if constexpr (!is_wide) {
      set_by([&](int j) { return words_[j]; });
    } else if (is_affine_) {
      set_by([&, affine = affine()](int j) { return affine.rank(memory_.keys[slot(j)]); });
    } else {
      set_by([&](int j) { return by_.rank(memory_.keys[slot(j)]); });
    }
    if (!has_padding()) return;
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      if (slot(j) >= length_) words_[j] = static_cast<std::uint32_t>(slot(j)) << fraction_bits();
    }
  }

  /// In a narrow range, different keys get words that differ in more than the slot.
  AXISWISE_DEVICE word_kind make_places(const key_survey<rank_type>& keys, const bin_policy& policy) {
    constexpr int rank_bits = 8 * sizeof(rank_type);
    const rank_type span = keys.range.high - keys.range.low;
    const int spare_bits = rank_bits - 1 - highest_bit(span);
    const auto leading_word = [&](rank_type distance) {
      return static_cast<std::uint32_t>(distance << spare_bits >> (rank_bits - 32));
    };
    // Equal keys spread by slot over half of the way to the next possible key.
    const std::uint32_t room = leading_word(keys.varying_bits & (0 - keys.varying_bits)) / 2;
    // Under a sixteenth of a bin would take two stretches to open, and hide heavy keys. A slice has light ones.
    const bool is_roomy = room >> (fraction_bits() - 2) != 0;
    const std::uint32_t room_per_round = is_roomy || policy.is_slice ? room >> (slot_bits() - 5) : 0;
    // Rounded down by more than a float's error.
    const auto scale = static_cast<std::uint32_t>(
        rough_quotient(static_cast<float>(end_of_places()), static_cast<float>(leading_word(span) + room)) *
        0x0.fffffp32F);
    const std::uint32_t widening = is_wide ? 0 : two_to(spare_bits);
    std::uint32_t offset = warp_ * Items * room_per_round + lane_id() * room_per_round / warp_size -
                           static_cast<std::uint32_t>(keys.range.low) * widening;
    set_places([&](rank_type rank) {
      const std::uint32_t spread =
          offset + (is_wide ? leading_word(rank - keys.range.low) : static_cast<std::uint32_t>(rank) * widening);
      offset += room_per_round;
      return multiply_high(spread, scale);
    });
    return multiply_high(room, scale) >= 1U << (32 - position_shift) ? word_kind::tell_keys_apart : word_kind::may_tie;
  }

  /// Odd, and as large as the places allow.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t exact_factor(const key_survey<rank_type>& keys) const {
    return (end_of_places() / static_cast<std::uint32_t>(keys.range.high - keys.range.low + 1) - 1) | 1;
  }

  /// In a narrow range, a place can be a multiple of the key's distance from the least, which gives the key back.
  AXISWISE_DEVICE bool make_exact_places(const key_survey<rank_type>& keys) {
    if (keys.range.high - keys.range.low >= end_of_places() / bin_tuning::least_exact_factor) return false;
    const std::uint32_t factor = exact_factor(keys);
    const std::uint32_t offset = 0 - static_cast<std::uint32_t>(keys.range.low) * factor;
    set_places([&](rank_type rank) { return static_cast<std::uint32_t>(rank) * factor + offset; });
    return true;
  }

  /// No stretching parts equal places. If a bin's worth are equal, some thread probably holds two of them this near.
  [[nodiscard]] AXISWISE_DEVICE bool equals_a_later_place(int j) const {
    return (words_[j] == words_[(j + 1) % Items]) | (Items == 32 && words_[j] == words_[(j + 2) % Items]);
  }

  [[nodiscard]] AXISWISE_DEVICE bool has_equal_places() const {
    bool found = false;
#pragma unroll
    for (int j = 0; j < Items; ++j) found |= equals_a_later_place(j);
    return found;
  }

  /// Such as zero, NaN or a mask's infinity. Returns false if they are more than a few.
  AXISWISE_DEVICE bool make_room_for_heavy_keys() {
    kind_ = word_kind::may_tie;
    int tied_slot = -1;
    if (has_items()) {
#pragma unroll
      for (int j = 0; j < Items; ++j) {
        hide_from_optimizer(words_[j]);
        if (equals_a_later_place(j)) tied_slot = slot(j);
      }
    }
    // Each round finds the least and the greatest of those that are left.
    const rank_type tied = by_.rank(memory_.keys[greater(tied_slot, 0)]);
    int rounds = 0;
    for (bool is_left = tied_slot >= 0; rounds == 0 || sync_block_any(is_left); ++rounds) {
      if (2 * rounds == bin_tuning::most_heavy_keys) return false;
      const auto ends = block_range(is_left ? rank_range<rank_type>{tied, tied} : rank_range<rank_type>{},
                                    shared().tied_keys[rounds]);
      is_left &= tied != ends.low && tied != ends.high;
    }
    if (!has_items()) return true;
#pragma unroll 1
    for (int number = 0; number < 2 * rounds; ++number) {
      const auto ends = recall_range(shared().tied_keys[number / 2]);
      if (number % 2 == 0 || ends.high != ends.low) make_room_for(number % 2 == 0 ? ends.low : ends.high);
    }
    return true;
  }

  /// Gives half of all places to one key, whose items spread over them by slot.
  AXISWISE_DEVICE void make_room_for(rank_type heavy) {
    const std::uint32_t half_position = two_to(fraction_bits() - 1);
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      const rank_type rank = by_.rank(memory_.keys[slot(j)]);
      const int room_passed = rank < heavy ? 0 : rank == heavy ? slot(j) : length_ & ~1;
      if (slot(j) < length_) words_[j] = words_[j] / 2 + room_passed * half_position;
    }
  }

  /// Returns the count of the fullest bin. If that is `accepted`, each bin then holds the start of its words and their
  /// offset in bytes. Otherwise it holds its first place and its count.
  AXISWISE_DEVICE int count_bins(int accepted) {
    if (has_items()) {
#pragma unroll
      for (const std::uint32_t place : words_) atomic_add(bin_of(place), 1);
    }
    sync_block();

    const int twist = packet_twist();
    packet* const mine = bin_packets() + thread_id() * half_packets;
    std::uint64_t before_packets = 0;  // 16 bits each
    std::uint32_t sum = 0;
    std::uint32_t fullest = 0;
    if (has_items()) {
#pragma unroll
      for (int k = 0; k < half_packets; ++k) {
        const packet counts = mine[k ^ twist];
        std::uint32_t in_packet = 0;
#pragma unroll
        for (const std::uint32_t count : counts.words) {
          in_packet += count;
          fullest = greater(fullest, count);
        }
        sum += in_packet;
        before_packets += in_packet * (std::uint64_t{0x0001000100010000} << 16 * (k ^ twist));
      }
    }
    fullest = warp_max(fullest);
    if (lane_id() == 0) shared().fullest[warp_] = static_cast<std::uint16_t>(fullest);
    const std::uint32_t before_thread = block_prefix_sum(sum, shared().sums).before;
    fullest = warp_max(lane_id() < block_threads() / warp_size ? std::uint32_t{shared().fullest[lane_id()]} : 0);

    const bool is_final = static_cast<int>(fullest) <= accepted;
    const std::uint32_t per_position =
        is_final ? (1U << position_shift) + sizeof(std::uint32_t) : 1U << fraction_bits();
    const std::uint32_t per_count = is_final ? 0 : 1;
    if (has_items()) {
#pragma unroll 2
      for (int k = 0; k < half_packets; ++k) {
        std::uint32_t start =
            (before_thread + static_cast<std::uint16_t>(before_packets >> 16 * (k ^ twist))) * per_position;
        packet counts = mine[k ^ twist];  // read again, for want of registers
#pragma unroll
        for (std::uint32_t& word : counts.words) {
          const std::uint32_t count = word;
          word = start + count * per_count;
          start += count * per_position;
        }
        mine[k ^ twist] = counts;
      }
    }
    sync_block();
    return static_cast<int>(fullest);
  }

  /// Maps each bin onto as many positions as it has keys.
  AXISWISE_DEVICE void stretch_places() {
    if (has_items()) {
      const std::uint32_t to_within_bin = two_to(slot_bits());
      const std::uint32_t one_position = two_to(fraction_bits());
#pragma unroll
      for (std::uint32_t& place : words_) {
        hide_from_optimizer(place);
        const std::uint32_t bin = *bin_of(place);
        place = (bin & 0xffff0000U) + multiply_high(place * to_within_bin, bin * one_position);
      }
    }
    sync_block();
    if (has_items()) clear_bins();
    sync_block();
  }

  /// Puts `word_of(j, claim)` into the bin of each place j. A claim starts as its words do.
  template <class WordOf>
  AXISWISE_DEVICE void scatter_words(WordOf word_of) {
    constexpr int batch = 8;
    if (!has_items()) return;
#pragma unroll
    for (int first = 0; first < Items; first += batch) {
      std::uint32_t claims[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        hide_from_optimizer(words_[first + k]);
        claims[k] = atomic_add(bin_of(words_[first + k]), sizeof(std::uint32_t));
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) word_at(claims[k] & ~position_field) = word_of(first + k, claims[k]);
    }
  }

  AXISWISE_DEVICE void scatter_places_and_slots() {
    const std::uint32_t to_within_bin = two_to(slot_bits() - (32 - position_shift));
    std::uint32_t within_field = ~position_field & ~slot_field();
    hide_from_optimizer(within_field);
    scatter_words([&](int j, std::uint32_t claim) {
      return ((claim & position_field) | (words_[j] * to_within_bin & within_field) | slot(0)) + j * warp_size;
    });
  }

  /// Each thread takes consecutive words, less its `origin`. Afterwards their memory is free.
  AXISWISE_DEVICE void gather_words(std::uint32_t origin) {
    sync_block();
    if (has_items()) {
#pragma unroll
      for (int k = 0; k < Items / 4; ++k) {
        const packet four = own_packet(k);
#pragma unroll
        for (int j = 0; j < 4; ++j) words_[4 * k + j] = four.words[j] - origin;
      }
    }
    sync_block();
  }

  // Threads pass each other half of their words through the bins' memory. A thread's box belongs before its own words.

  [[nodiscard]] AXISWISE_DEVICE packet& in_box(int thread, int k) const {
    return bin_packets()[k * threads_with_items() + thread];
  }

  template <int First>
  AXISWISE_DEVICE void put_half(int box, std::uint32_t offset) const {
#pragma unroll
    for (int k = 0; k < half_packets; ++k) {
      const std::uint32_t* const from = words_ + First + 4 * k;
      in_box(box, k) = {{from[0] + offset, from[1] + offset, from[2] + offset, from[3] + offset}};
    }
  }

  /// The half that stays moves over.
  template <int First>
  AXISWISE_DEVICE void take_half(bool has_box, int box, std::uint32_t offset) {
#pragma unroll
    for (int k = 0; k < half_packets; ++k) {
      packet four = {{~0U, ~0U, ~0U, ~0U}};
      if (has_box) four = in_box(box, k);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        words_[half - First + 4 * k + j] = words_[First + 4 * k + j];
        words_[First + 4 * k + j] = four.words[j] - offset;
      }
    }
  }

  /// Odd-even transposition of half threads (Baudet and Stevenson, 1978): a round for each that a bin can touch.
  /// `one_thread_on` is how far apart the origins of neighbouring threads are.
  AXISWISE_DEVICE void sort_bins(int fullest, std::uint32_t one_thread_on) {
    const bool has_next = thread_id() + 1 < threads_with_items();
    const int rounds = (fullest + 2 * half - 2) / half;
    if (has_items()) sort_in_lane(words_, half);
#pragma unroll 1
    for (int done = 0;; done += 2) {
      if (has_items()) merge_runs_in_lane<half>(words_);
      if (done + 1 >= rounds) return;
      if (has_items()) put_half<0>(thread_id(), one_thread_on);
      sync_block();
      if (has_items()) {
        take_half<half>(has_next, thread_id() + 1, 0);
        merge_runs_in_lane<half>(words_);
        if (has_next) put_half<half>(thread_id() + 1, 0);
      }
      sync_block();
      if (has_items()) take_half<0>(true, thread_id(), one_thread_on);
      if (done + 2 >= rounds) return;
    }
  }

  /// Bit j: word j and the next may be in the wrong order. The next of the last is another thread's, so it may always.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t find_suspects() const {
    if (!has_items()) return 0;
    std::uint32_t suspects = 1U << (Items - 1);
#pragma unroll
    for (int j = 0; j + 1 < Items; ++j) {
      if (((words_[j] ^ words_[j + 1]) & ~slot_field()) == 0) suspects |= 1U << j;
    }
    const int pairs = length_ - 1 - thread_id() * Items;
    return pairs >= Items ? suspects : suspects & ((1U << greater(pairs, 0)) - 1);
  }

  AXISWISE_DEVICE void write_order() const {
    sync_block();
    if (!has_items()) return;
    packet slots[half_packets];
#pragma unroll
    for (int j = 0; j < half; ++j)
      slots[j / 4].words[j % 4] = low_halves(words_[2 * j], words_[2 * j + 1]) & slot_field() * 0x10001U;
    const int twist = packet_twist();
#pragma unroll
    for (int bit = 1; bit < half_packets; bit *= 2) {
#pragma unroll
      for (int j = 0; j < half; ++j) {
        if ((j / 4 & bit) == 0) swap_if((twist & bit) != 0, slots[j / 4].words[j % 4], slots[j / 4 | bit].words[j % 4]);
      }
    }
#pragma unroll
    for (int k = 0; k < half_packets; ++k) bin_packets()[thread_id() * half_packets + (k ^ twist)] = slots[k];
  }

  /// Odd-even transposition of the suspects, by key. Equal keys are in the order of their slots already.
  AXISWISE_DEVICE bool repair(std::uint32_t suspects) const {
    std::uint16_t* const mine = memory_.order + thread_id() * Items;
#pragma unroll 1
    for (int round = 0; round < bin_tuning::most_repair_rounds; ++round) {
      bool swapped = false;
#pragma unroll 1
      for (std::uint32_t pairs = suspects & 0x55555555U << round % 2; pairs != 0; pairs &= pairs - 1) {
        std::uint16_t* const pair = mine + lowest_bit(pairs);
        const std::uint16_t earlier = pair[0];
        const std::uint16_t later = pair[1];
        if (!by_(memory_.keys[later], memory_.keys[earlier])) continue;
        pair[0] = later;
        pair[1] = earlier;
        swapped = true;
      }
      // A round leaves its own pairs in order, so after the first, one calm round ends the repair.
      if (!sync_block_any(swapped) && round > 0) return true;
    }
    return false;
  }

  block_sort_memory<Bits> memory_;
  int length_;
  int warp_;
  const key_order<Bits>& by_;
  bool is_affine_ = false;
  word_kind kind_ = word_kind::may_tie;
  std::uint32_t words_[Items] = {};  // ranks, then places, then words
};

}  // namespace axiswise::detail
