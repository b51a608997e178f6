// A thread's few items of a step that handles each item alone. Their loads are issued together, since one at a time
// would leave the step waiting on memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/item_numbering.hpp"
#include "axiswise/detail/core/words.hpp"
#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

/// Reads item `offset_of(k)` of a tensor of any width for each k, zero-extended. The branch on the width comes first,
/// so no load waits for another.
template <int Size, class OffsetOf>
AXISWISE_DEVICE void load_together(const erased_rows& from, std::uint64_t (&bits)[Size], OffsetOf offset_of) {
  std::int64_t offsets[Size];
#pragma unroll
  for (int k = 0; k < Size; ++k) offsets[k] = offset_of(k);
  with_bits_of_size(from.item_bytes, [&](auto zero) {
#pragma unroll
    for (int k = 0; k < Size; ++k) bits[k] = from.as<const decltype(zero)>()[offsets[k]];
  });
}

/// Reads `count` items that are `step` apart, zero-extended.
template <class Bits, int Size>
AXISWISE_DEVICE void load_spaced(const erased_rows& from, std::int64_t offset, std::int64_t step, int count,
                                 Bits (&bits)[Size]) {
  with_bits_of_size(from.item_bytes, [&](auto zero) {
    const auto* item = from.as<const decltype(zero)>() + offset;
#pragma unroll
    for (int k = 0; k < Size; ++k, item += step) bits[k] = k < count ? static_cast<Bits>(*item) : 0;
  });
}

/// Thread t of a tile has items t, t + threads, ... Beyond the last item it has that one again, which is safe to read.
template <int Size>
class item_batch {
 public:
  static constexpr int size = Size;

  AXISWISE_DEVICE item_batch(const item_numbering& items, std::int64_t tile)
      : first_(tile * Size * block_threads() + thread_id()), last_(items.count() - 1) {
#pragma unroll
    for (int k = 0; k < Size; ++k) at_[k] = items.locate(number(k));
  }

  [[nodiscard]] AXISWISE_DEVICE bool has(int k) const { return first_ + k * block_threads() <= last_; }
  [[nodiscard]] AXISWISE_DEVICE std::int64_t number(int k) const { return lesser(first_ + k * block_threads(), last_); }
  [[nodiscard]] AXISWISE_DEVICE const item_coordinates& at(int k) const { return at_[k]; }

  template <class Visit>
  AXISWISE_DEVICE void for_each(Visit visit) const {
#pragma unroll
    for (int k = 0; k < Size; ++k) {
      if (has(k)) visit(k);
    }
  }

  AXISWISE_DEVICE void load(const erased_rows& from, std::uint64_t (&bits)[Size]) const {
    load_together(from, bits, [&](int k) { return from.layout.offset(at_[k].row, at_[k].position); });
  }

 private:
  std::int64_t first_;
  std::int64_t last_;
  item_coordinates at_[Size];
};

}  // namespace axiswise::detail
