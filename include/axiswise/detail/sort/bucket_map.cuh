// The map from a long row's keys to its buckets. It never falls as the rank rises, whatever sample it was made from,
// and a fair sample makes the buckets about even.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/block_sum.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {

/// A cell, and how far into it a key lies, as a fraction of 2^32.
struct cell_position {
  std::uint32_t cell;
  std::uint32_t fraction;
};

/// Cuts a range of ranks into equal cells. Ranks outside it count as its ends.
template <class Rank>
struct cell_ruler {
  Rank low;
  Rank span;
  int dropped_bits;            ///< of a 64-bit distance, so that 32 are left
  std::uint32_t cells_in_all;  ///< that 2^32 such distances would fill

  /// A sample misses the tails, so its range is widened. For floats, twelve octaves are enough.
  AXISWISE_DEVICE static cell_ruler around(const rank_range<Rank>& sampled, bool is_integer) {
    constexpr Rank cells = split_tuning::cells;
    constexpr Rank octave = Rank{1} << (sizeof(Rank) == 8 ? 52 : 23);
    const Rank sampled_span = sampled.high - sampled.low;
    const Rank margin =
        greater<Rank>(is_integer ? sampled_span / 8 : lesser<Rank>(sampled_span, 12 * octave), 2 * cells);
    const Rank low = sampled.low - lesser(margin, sampled.low);
    const Rank span = sampled.high + lesser<Rank>(margin, ~sampled.high) - low;
    const int dropped_bits = greater(highest_bit(span) - 31, 0);
    const std::uint64_t distances = std::uint64_t{span >> dropped_bits} + 1;
    return {low, span, dropped_bits, static_cast<std::uint32_t>((std::uint64_t{cells} << 32) / distances)};
  }

  [[nodiscard]] AXISWISE_DEVICE cell_position locate(Rank rank) const {
    const Rank distance = lesser<Rank>(greater(rank, low) - low, span);
    const auto leading = static_cast<std::uint32_t>(sizeof(Rank) == 8 ? distance >> dropped_bits : distance);
    const std::uint64_t product = std::uint64_t{leading} * cells_in_all;
    return {static_cast<std::uint32_t>(product >> 32), static_cast<std::uint32_t>(product)};
  }
};

/// Each cell maps linearly onto a range of 2^16 levels: its word has the first of them, and below that their number.
template <class Rank>
struct alignas(packet) bucket_map {
  cell_ruler<Rank> ruler;
  alignas(packet) std::uint32_t cells[split_tuning::cells];

  /// A function from a rank to a word whose leading bits, up to 16 of them, number its bucket.
  AXISWISE_DEVICE auto reader() const {
    return [ruler = ruler, cells = cells + 0](Rank rank) {
      const cell_position at = ruler.locate(rank);
      const std::uint32_t levels = cells[at.cell];
      return levels + (at.fraction >> 16) * (levels & 0xffff);
    };
  }

  /// To shared memory. `finish_copies` and a barrier must follow.
  AXISWISE_DEVICE void start_copying_to(bucket_map* shared) const {
    for (int i = thread_id(); i < static_cast<int>(sizeof(bucket_map) / sizeof(packet)); i += block_threads()) {
      start_copy(reinterpret_cast<packet*>(shared) + i, reinterpret_cast<const packet*>(this) + i);
    }
  }
};

}  // namespace axiswise::detail
