// Rows of differing lengths, which lie within the dense rows of a problem. `offsets` cut its one dense row into many;
// `lengths` give the leading part of each dense row.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/core/bad_data.hpp"
#include "axiswise/core/problem.hpp"

namespace axiswise::detail {

/// Positions [begin, begin + length) of a dense row.
struct row_extent {
  std::int64_t dense_row;
  std::int64_t begin;
  std::int64_t length;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t end() const { return begin + length; }
  [[nodiscard]] AXISWISE_HOST_DEVICE bool holds(std::int64_t position) const {
    return position >= begin && position < end();
  }
};

/// The caller's offsets or lengths. Backends get them only after every bound has had its `fault_of` asked: on the host
/// a fault throws. On a GPU a bad length makes its row empty, and a bad offset every row, since they could overlap.
struct ragged_rows {
  erased_rows bounds;          ///< rows of one integer; absent for a dense call
  std::uint64_t sign_bit = 0;  ///< of their type
  bool by_offsets = false;
  bool mirrored = false;  ///< offsets are read from the far end, for dense rows that are reversed
  std::int64_t count = 0;
  std::int64_t dense_length = 0;
  const std::uint32_t* faults = nullptr;  ///< on a GPU, where the check notes bad offsets

  [[nodiscard]] AXISWISE_HOST_DEVICE bool present() const { return bounds.present(); }
  [[nodiscard]] std::int64_t bound_count() const { return by_offsets ? count + 1 : count; }

  /// Where bound i lies in `bounds`.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t place_of(std::int64_t i) const {
    return by_offsets ? i * bounds.layout.stride[0] : bounds.layout.offset(i);
  }

  /// A u64 of 2^63 or more comes back negative.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t bound(std::int64_t i) const {
    return sign_extended(load_bits(bounds.data, bounds.item_bytes, place_of(i)), sign_bit);
  }

  /// `before` is the bound before, or for the first, itself.
  [[nodiscard]] AXISWISE_HOST_DEVICE data_fault fault_of(std::int64_t value, std::int64_t before) const {
    if (value < 0 && sign_bit != 0) return by_offsets ? data_fault::offset_negative : data_fault::length_negative;
    if (!is_within(value)) return by_offsets ? data_fault::offset_beyond : data_fault::length_beyond;
    return by_offsets && value < before ? data_fault::offset_falls : data_fault::none;
  }

  [[nodiscard]] data_fault fault_of(std::int64_t i) const {
    return fault_of(bound(i), bound(greater<std::int64_t>(i - 1, 0)));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE row_extent extent(std::int64_t row) const {
    return by_offsets ? between_offsets(row, row + 1) : covered(row);
  }

  /// The items of a dense row that belong to some ragged row.
  [[nodiscard]] AXISWISE_HOST_DEVICE row_extent covered(std::int64_t dense_row) const {
    if (by_offsets) return between_offsets(0, count);
    const std::int64_t length = bound(dense_row);
    return {dense_row, 0, is_within(length) ? length : 0};
  }

  /// For offsets: the row of a covered position, which is known not to come before row `from`.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t row_at(std::int64_t position, std::int64_t from = 0) const {
    if (offset(from + 1) > position) return from;
    for (std::int64_t beyond = count; from + 1 < beyond;) {
      const std::int64_t middle = (from + beyond) >> 1;
      (offset(middle) <= position ? from : beyond) = middle;
    }
    return from;
  }

  /// Where an item's row begins. An item outside every row stands alone, so a stable sort by this leaves it in place.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t group_of(std::int64_t dense_row, std::int64_t position) const {
    if (!covered(dense_row).holds(position)) return position;
    return by_offsets ? offset(row_at(position)) : 0;
  }

  /// The index that a sort gives an item outside every row.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t index_outside(std::int64_t position) const {
    return by_offsets ? -1 : position;
  }

 private:
  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_within(std::int64_t value) const {
    return static_cast<std::uint64_t>(value) <= static_cast<std::uint64_t>(dense_length);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t offset(std::int64_t i) const {
    const std::int64_t value = bound(mirrored ? count - i : i);
    return mirrored ? dense_length - value : value;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE row_extent between_offsets(std::int64_t first, std::int64_t last) const {
    if (faults != nullptr && *faults != 0) return {0, 0, 0};
    const std::int64_t begin = offset(first);
    return {0, begin, offset(last) - begin};
  }
};

/// Copies an item of any size, in the widest words that both addresses allow.
AXISWISE_HOST_DEVICE void copy_item_bytes(const std::byte* from, std::byte* to, std::size_t bytes) {
  if (from == to) return;
  const std::uintptr_t bits = reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to) | bytes | 8;
  const std::size_t word_bytes = bits & (0 - bits);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (std::size_t done = 0; done < bytes; done += word_bytes) {
    store_bits(to + done, word_bytes, 0, load_bits(from + done, word_bytes, 0));
  }
}

/// Writes every output of a sort at `position` of a dense row, for the item that was at `origin`.
AXISWISE_HOST_DEVICE void write_sorted_item(const sort_problem& problem, std::int64_t dense_row, std::int64_t position,
                                            std::int64_t origin, std::int64_t index) {
  const auto move = [&](const erased_rows& from, const erased_rows& to) {
    copy_item_bytes(from.item(dense_row, origin), to.item(dense_row, position), from.item_bytes);
  };
  const erased_rows& payload = problem.sorted_payload;
  if (problem.sorted_keys.present()) move(problem.keys, problem.sorted_keys);
  if (problem.payload == payload_kind::values) move(problem.values, payload);
  if (problem.payload == payload_kind::indices) payload.store(dense_row, position, index);
}

/// Writes item `place` of a ragged top-k's result.
AXISWISE_HOST_DEVICE void write_selected_item(const topk_problem& problem, std::int64_t row, std::int64_t place,
                                              std::uint64_t key, std::uint64_t index) {
  if (problem.values.present()) problem.values.store(row, place, key);
  if (problem.indices.present()) problem.indices.store(row, place, index);
}

}  // namespace axiswise::detail
