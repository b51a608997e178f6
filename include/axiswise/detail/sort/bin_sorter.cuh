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

#include "axiswise/detail/sort/bin_network.cuh"
#include "axiswise/detail/sort/bin_places.cuh"

namespace axiswise::detail {

struct bin_policy {
  bool keys_alone;  ///< nothing travels with the keys, so the order is not needed
  bool is_slice;    ///< as in `block_sort_parameters`
};

enum class bin_result {
  none,  ///< the keys crowd together
  order,
  keys,  ///< the words are the keys themselves
};

template <class Bits, int Items>
class bin_sorter {
 public:
  using share_type = bin_share<Bits, Items>;

  AXISWISE_DEVICE bin_sorter(const block_sort_memory<Bits>& memory, int length, const key_order<Bits>& by)
      : share_(memory, length), by_(by) {}

  /// The words take the keys' memory for a while, so `start_reloading` must load the keys again. Unless the result is
  /// `keys`, they are back and a barrier has passed. If it is `none`, the reductions hold a survey of the keys.
  template <class Reload>
  AXISWISE_DEVICE bin_result sort(const bin_policy& policy, const Reload& start_reloading) {
    if (share_.has_items()) clear_bins();
    bin_placer<Bits, Items> placer(share_, by_, words_);
    const key_survey<Bits> keys = placer.survey();
    if (count_bits(keys.varying_digits()) < bin_tuning::least_digits(sizeof(Bits), policy.is_slice))
      return bin_result::none;

    const bool is_exact = policy.keys_alone && placer.make_exact_places(keys);
    word_kind kind = warp_uniform(is_exact ? word_kind::keys : placer.make_places(keys, policy.is_slice));
    // Among keys alone, a slice's few ties do no harm.
    if (!(is_exact && policy.is_slice) && sync_block_any(share_.has_items() && placer.has_equal_places())) {
      if (!placer.make_room_for_heavy_keys()) return bin_result::none;
      kind = word_kind::may_tie;
    }

    // A stretch does nothing for equal keys that have no room, and a bin of equal keys alone needs no sorting.
    const bool bins_are_sorted = kind == word_kind::keys && placer.parts_all_keys(keys);
    int fullest = 0;
#pragma unroll 1
    for (int stretches = 0;; ++stretches) {
      const bool would_stretch = stretches < bin_tuning::most_stretches && kind != word_kind::keys;
      const int accepted = bins_are_sorted ? share_.length
                           : would_stretch ? bin_tuning::wanted_bin
                                           : share_type::max_bin;
      fullest = count_bins(accepted);
      if (fullest <= accepted) break;
      if (stretches == bin_tuning::most_stretches) return bin_result::none;
      stretch_places();
      kind = word_kind::may_tie;
    }

    const bool words_are_keys = kind == word_kind::keys;
    if (words_are_keys) {
      scatter_words([&](int j, std::uint32_t /*claim*/) { return words_[j]; });
    } else {
      scatter_places_and_slots();
    }
    bin_network<Bits, Items> network(share_, !words_are_keys, words_);
    if (!words_are_keys) start_reloading();
    if (!bins_are_sorted) network.sort(fullest);
    if (words_are_keys) {
      network.put_back();
      return bin_result::keys;
    }

    const bool may_tie = kind == word_kind::may_tie;
    const std::uint32_t suspects = may_tie ? network.find_suspects() : 0;
    network.write_order();
    finish_copies();
    sync_block();
    const bool is_sorted = !may_tie || placer.with_order([&](const auto& by) { return network.repair(suspects, by); });
    return is_sorted ? bin_result::order : bin_result::none;
  }

  /// After the result `keys`, a function from a sorted position to its key. Ends with a barrier.
  AXISWISE_DEVICE auto sorted_keys() {
    const auto key_of = bin_placer<Bits, Items>(share_, by_, words_).key_reader();
    sync_block();
    return [this, key_of](int position) { return key_of(share_.word_at(position * sizeof(std::uint32_t))); };
  }

 private:
  static constexpr int packets = share_type::packets;
  static constexpr int position_shift = share_type::position_shift;
  static constexpr std::uint32_t position_field = ~0U << position_shift;

  [[nodiscard]] AXISWISE_DEVICE std::uint32_t* bin_of(std::uint32_t place) const {
    return reinterpret_cast<std::uint32_t*>(share_.bin_packets()) + (place >> (share_.fraction_bits() + 1));
  }

  AXISWISE_DEVICE void clear_bins() const {
#pragma unroll
    for (int k = 0; k < packets; ++k) share_.bin_packets()[(share_.warp * packets + k) * warp_size + lane_id()] = {};
  }

  /// Returns the count of the fullest bin. If that is `accepted`, each bin then holds the start of its words and their
  /// offset in bytes. Otherwise it holds its first place and its count.
  AXISWISE_DEVICE int count_bins(int accepted) {
    if (share_.has_items()) {
#pragma unroll
      for (const std::uint32_t place : words_) atomic_add(bin_of(place), 1);
    }
    sync_block();

    const int twist = share_.packet_twist();
    packet* const mine = share_.bin_packets() + thread_id() * packets;
    std::uint64_t before_packets = 0;  // 16 bits each
    std::uint32_t sum = 0;
    std::uint32_t fullest = 0;
    if (share_.has_items()) {
#pragma unroll
      for (int k = 0; k < packets; ++k) {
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
    if (lane_id() == 0) share_.reductions().fullest[share_.warp] = static_cast<std::uint16_t>(fullest);
    const std::uint32_t before_thread = block_prefix_sum(sum, share_.reductions().sums).before;
    fullest =
        warp_max(lane_id() < block_threads() / warp_size ? std::uint32_t{share_.reductions().fullest[lane_id()]} : 0);

    const bool is_final = static_cast<int>(fullest) <= accepted;
    const std::uint32_t per_position =
        is_final ? (1U << position_shift) + sizeof(std::uint32_t) : 1U << share_.fraction_bits();
    const std::uint32_t per_count = is_final ? 0 : 1;
    if (share_.has_items()) {
#pragma unroll 2
      for (int k = 0; k < packets; ++k) {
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
    if (share_.has_items()) {
      const std::uint32_t to_within_bin = two_to(share_.slot_bits());
      const std::uint32_t one_position = two_to(share_.fraction_bits());
#pragma unroll
      for (std::uint32_t& place : words_) {
        hide_from_optimizer(place);
        const std::uint32_t bin = *bin_of(place);
        place = (bin & 0xffff0000U) + multiply_high(place * to_within_bin, bin * one_position);
      }
    }
    sync_block();
    if (share_.has_items()) clear_bins();
    sync_block();
  }

  /// Puts `word_of(j, claim)` into the bin of each place j. A claim starts as its words do.
  template <class WordOf>
  AXISWISE_DEVICE void scatter_words(WordOf word_of) {
    constexpr int batch = 8;
    if (!share_.has_items()) return;
#pragma unroll
    for (int first = 0; first < Items; first += batch) {
      std::uint32_t claims[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        hide_from_optimizer(words_[first + k]);
        claims[k] = atomic_add(bin_of(words_[first + k]), sizeof(std::uint32_t));
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) share_.word_at(claims[k] & ~position_field) = word_of(first + k, claims[k]);
    }
  }

  AXISWISE_DEVICE void scatter_places_and_slots() {
    const std::uint32_t to_within_bin = two_to(share_.slot_bits() - (32 - position_shift));
    std::uint32_t within_field = ~position_field & ~share_.slot_field();
    hide_from_optimizer(within_field);
    scatter_words([&](int j, std::uint32_t claim) {
      return ((claim & position_field) | (words_[j] * to_within_bin & within_field) | share_.slot(0)) + j * warp_size;
    });
  }

  share_type share_;
  const key_order<Bits>& by_;
  std::uint32_t words_[Items] = {};  // places, until they are scattered
};

}  // namespace axiswise::detail
