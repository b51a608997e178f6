// What the steps of a sort by bins (bin_sorter.cuh) have in common: the block's memory, and a thread's share of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/key_survey.cuh"
#include "axiswise/detail/device/span.cuh"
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

/// For a shift done as a multiplication, which leaves the busier integer unit free.
AXISWISE_DEVICE std::uint32_t two_to(int power) {
  std::uint32_t factor = 1U << power;
  hide_from_optimizer(factor);
  return factor;
}

/// Each thread takes `Items` keys, a warp's slots apart. Warps that get none only meet the barriers.
template <class Bits, int Items>
struct bin_share {
  static constexpr int warp_items = Items * warp_size;
  static constexpr int packets = Items / 8;  ///< a thread's, of bins or of the order

  /// A word starts with its bin's first position, modulo 256. That is enough to order the words that a thread sees, if
  /// no bin is larger than this.
  static constexpr int position_shift = 24;
  static constexpr int max_bin = 256 - 3 * Items / 2;

  AXISWISE_DEVICE bin_share(const block_sort_memory<Bits>& of_block, int keys)
      : memory(of_block), length(warp_uniform(keys)), warp(warp_uniform(warp_id())) {}

  [[nodiscard]] AXISWISE_DEVICE bin_reductions<Bits>& reductions() const { return memory.reductions(); }
  /// The bins lie where the order will.
  [[nodiscard]] AXISWISE_DEVICE packet* bin_packets() const { return reinterpret_cast<packet*>(memory.order); }

  [[nodiscard]] AXISWISE_DEVICE bool has_items() const { return warp * warp_items < length; }
  [[nodiscard]] AXISWISE_DEVICE bool has_padding() const { return (warp + 1) * warp_items > length; }
  [[nodiscard]] AXISWISE_DEVICE int slot(int j) const { return warp * warp_items + lane_id() + j * warp_size; }
  [[nodiscard]] AXISWISE_DEVICE int threads_with_items() const {
    return (length + warp_items - 1) / warp_items * warp_size;
  }

  [[nodiscard]] AXISWISE_DEVICE int slot_bits() const {
    return highest_bit(static_cast<std::uint32_t>((length - 1) | (warp_items - 1))) + 1;
  }
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t slot_field() const { return (1U << slot_bits()) - 1; }

  /// Of a place. There are at least 16.
  [[nodiscard]] AXISWISE_DEVICE int fraction_bits() const { return 31 - slot_bits(); }

  /// Neighbouring threads take their packets of bins or of the order in different turns, for the banks' sake.
  AXISWISE_DEVICE static int packet_twist() {
    int twist = lane_id() * packets / 8 % packets;
    hide_from_optimizer(twist);
    return twist;
  }

  /// Where a word is kept, so that threads read their consecutive words without bank conflicts. Both are in bytes.
  AXISWISE_DEVICE static std::uint32_t swizzled(std::uint32_t offset) { return offset ^ (offset >> 3 & 0x70); }

  [[nodiscard]] AXISWISE_DEVICE std::uint32_t& word_at(std::uint32_t offset) const {
    return *reinterpret_cast<std::uint32_t*>(reinterpret_cast<std::byte*>(memory.buffer) + swizzled(offset));
  }

  [[nodiscard]] AXISWISE_DEVICE packet& own_packet(int k) const {
    const std::uint32_t first = swizzled(thread_id() * Items * sizeof(std::uint32_t));
    return *reinterpret_cast<packet*>(reinterpret_cast<std::byte*>(memory.buffer) + (first ^ k * sizeof(packet)));
  }

  block_sort_memory<Bits> memory;
  int length;
  int warp;
};

}  // namespace axiswise::detail
