// Setting and reading marks. Items go by their numbers in `marks::padded_items`.
#pragma once

#include <cstdint>

#include "axiswise/block/item_batch.cuh"
#include "axiswise/core/marks.hpp"

namespace axiswise::detail {

/// The whole warp calls it. Padding must not be marked.
template <int Size>
AXISWISE_DEVICE void set_mark(const marks& all, const item_batch<Size>& batch, int k, bool marked) {
  const int group_size = 1 << all.group_size_log2;
  const unsigned bits = ballot(marked) >> lane_id() & all_lanes >> (warp_size - group_size);
  if (!batch.has(k) || (lane_id() & (group_size - 1)) != 0) return;
  const std::int64_t group = batch.number(k) >> all.group_size_log2;
  store_bits(all.bits.data, all.bits.item_bytes, group, bits);
  all.counts.as<std::uint8_t>()[group] = static_cast<std::uint8_t>(count_bits(bits));
}

struct ranked_mark {
  bool marked;
  std::int64_t before;  ///< in its row
};

/// After the scan. `number_of(k)` gives each item wanted.
template <int Size, class NumberOf>
AXISWISE_DEVICE void read_marks(const marks& all, ranked_mark (&found)[Size], NumberOf number_of) {
  std::int64_t groups[Size];
  std::uint64_t bits[Size];
  std::uint64_t ranks[Size];
#pragma unroll
  for (int k = 0; k < Size; ++k) groups[k] = number_of(k) >> all.group_size_log2;
  load_together(all.bits, groups, bits);
  load_together(all.ranks, groups, ranks);
#pragma unroll
  for (int k = 0; k < Size; ++k) {
    const unsigned own_bit = 1U << (number_of(k) & ((1 << all.group_size_log2) - 1));
    const auto group_bits = static_cast<unsigned>(bits[k]);
    found[k] = {(group_bits & own_bit) != 0,
                static_cast<std::int64_t>(ranks[k]) + count_bits(group_bits & (own_bit - 1))};
  }
}

}  // namespace axiswise::detail
