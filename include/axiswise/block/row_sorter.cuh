#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/block/radix_rank.cuh"

namespace axiswise::detail {

/// Finds the stable order of a row that lies in shared memory.
template <class Bits>
class row_sorter {
 public:
  AXISWISE_DEVICE row_sorter(const Bits* keys, int length, const key_order<Bits>& by, std::uint16_t* order,
                             std::byte* counters)
      : keys_(keys),
        length_(length),
        by_(by),
        order_(order),
        share_(length, block_threads()),
        sorter_(counters, block_threads()) {}

  /// Ends with a barrier.
  AXISWISE_DEVICE void sort(std::uint32_t* varying_places) {
    find_varying_places(varying_places);
#pragma unroll 1
    for (bool exact = false;; exact = true) {
      share_.for_each_batch([&](int batch) {
#pragma unroll
        for (int j = 0; j < radix_batch_per_lane; ++j) {
          order_[share_.slot(batch, j)] = static_cast<std::uint16_t>(share_.slot(batch, j));
        }
      });
      sync_block();
#pragma unroll 1
      for (unsigned places = *varying_places; places != 0; places &= places - 1) sort_by(lowest_bit(places), exact);
      if (exact || !sync_block_any(has_inversion())) return;
    }
  }

 private:
  using rank_type = typename key_order<Bits>::rank_type;

  /// For the slots that pad the row to whole batches. Being last already, they stay last.
  static constexpr unsigned padding_digit = radix_digits - 1;

  /// A digit that all keys share needs no pass.
  AXISWISE_DEVICE void find_varying_places(std::uint32_t* places) const {
    const rank_type first = by_.rank(keys_[0]);
    rank_type varying = 0;
#pragma unroll 4
    for (int i = thread_id(); i < length_; i += block_threads()) varying |= by_.rank(keys_[i]) ^ first;
    unsigned mine = 0;
#pragma unroll
    for (int place = 0; place < static_cast<int>(sizeof(Bits)); ++place) {
      if (warp_any(digit_of(varying, place) != 0)) mine |= 1U << place;
    }
    if (lane_id() == 0) atomic_or(places, mine);
  }

  AXISWISE_DEVICE void sort_by(int place, bool exact) {
    std::uint32_t origins[radix_max_batches][radix_batch_per_lane / 2] = {};  // two to a register
    sorter_.count(share_, [&](int batch, int j) {
      const std::uint32_t origin = order_[share_.slot(batch, j)];
      std::uint32_t& pair = origins[batch][j / 2];
      pair = j % 2 == 0 ? origin : pair + (origin << 16);
      if (j % 2 == 1) hide_from_optimizer(pair);
      const unsigned digit = digit_of(by_.rank(keys_[origin]), place);
      return static_cast<int>(origin) < length_ ? digit : padding_digit;
    });
    sorter_.sum_counts([](int, std::uint32_t) {});
    sorter_.scatter(share_, exact, order_, [&](int batch, int j) { return origins[batch][j / 2] >> (j % 2 * 16); });
    sync_block();
  }

  /// The order is a permutation whatever the atomics did, so it is right if (rank, origin) rises throughout.
  [[nodiscard]] AXISWISE_DEVICE bool has_inversion() const {
    struct entry {
      rank_type rank;
      int origin;
    };
    const auto entry_at = [&](int slot) {
      const int origin = order_[slot];
      const rank_type rank = by_.rank(keys_[origin]);
      return entry{origin < length_ ? rank : ~rank_type{0}, origin};
    };
    const entry before_first = entry_at(greater(share_.first_slot() - 1, 0));
    predecessors<rank_type> rank_before(before_first.rank);
    predecessors<int> origin_before(before_first.origin);
    bool inverted = false;
    share_.for_each_batch([&](int batch) {
#pragma unroll
      for (int j = 0; j < radix_batch_per_lane; ++j) {
        const entry mine = entry_at(share_.slot(batch, j));
        const entry before{rank_before(mine.rank), origin_before(mine.origin)};
        inverted |= (before.rank > mine.rank) | ((before.rank == mine.rank) & (before.origin > mine.origin));
      }
    });
    return inverted;
  }

  const Bits* keys_;
  int length_;
  const key_order<Bits>& by_;
  std::uint16_t* order_;
  warp_share<radix_max_batches> share_;
  digit_sorter sorter_;
};

}  // namespace axiswise::detail
