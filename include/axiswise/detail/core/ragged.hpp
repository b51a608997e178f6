// Rows of differing lengths, which lie within the dense rows of a problem. `offsets` cut a dense row into many;
// `lengths` give the leading part of each dense row. Only scans and their relatives have offsets for several dense
// rows, and cut them all alike.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/bad_data.hpp"
#include "axiswise/detail/core/rows.hpp"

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
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t offset_of_bound(std::int64_t i) const {
    return by_offsets ? i * bounds.layout.stride[0] : bounds.layout.offset(i);
  }

  /// A u64 of 2^63 or more comes back negative.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t bound(std::int64_t i) const {
    return sign_extended(load_bits(bounds.data, bounds.item_bytes, offset_of_bound(i)), sign_bit);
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

  /// `row_at` for a row that is probably not far from `from`.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t row_near(std::int64_t position, std::int64_t from) const {
    for (std::int64_t stride = 1; offset(from + 1) <= position;) {
      const bool is_too_far = from + stride >= count || offset(from + stride) > position;
      from += is_too_far ? 1 : stride;
      stride = is_too_far ? 1 : 2 * stride;
    }
    return from;
  }

  /// Where ragged row i begins. The offsets must be good.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t offset(std::int64_t i) const {
    const std::int64_t value = bound(mirrored ? count - i : i);
    return mirrored ? dense_length - value : value;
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

  [[nodiscard]] AXISWISE_HOST_DEVICE row_extent between_offsets(std::int64_t first, std::int64_t last) const {
    if (faults != nullptr && *faults != 0) return {0, 0, 0};
    const std::int64_t begin = offset(first);
    return {0, begin, offset(last) - begin};
  }
};

}  // namespace axiswise::detail
