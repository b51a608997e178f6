// A tensor and an axis, seen as rows. All backends address memory through these types.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/portable.hpp"
#include "axiswise/detail/core/words.hpp"
#include "axiswise/dims.hpp"

namespace axiswise::detail {

/// Where the rows of one tensor lie, in items. The axes other than the one worked along are flattened into a row
/// number, which means the same row in every tensor of a call. Axes that follow each other in memory are merged, so
/// the last axis of a contiguous tensor has one level, and any other axis at most two: inner, then outer.
struct row_layout {
  static constexpr int max_levels = max_rank - 1;

  std::int64_t step = 1;                 ///< from an item to the next in its row; 1 for rows of under two items
  int levels = 1;                        ///< at least 1
  std::int64_t extent[max_levels] = {};  ///< innermost level first; the outermost is never read
  std::int64_t stride[max_levels] = {};  ///< for a single row, stride[0] is its length

  /// Rows that follow each other with no gaps.
  static row_layout packed(std::int64_t length) {
    row_layout layout;
    layout.stride[0] = length;
    return layout;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t offset(std::int64_t row) const {
    std::int64_t sum = 0;
    int level = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (; level + 1 < levels; ++level) {
      const auto above = static_cast<std::int64_t>(static_cast<std::uint64_t>(row) / extent[level]);
      sum += (row - above * extent[level]) * stride[level];
      row = above;
    }
    return sum + row * stride[level];
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t offset(std::int64_t row, std::int64_t position) const {
    return offset(row) + position * step;
  }

  /// Each row is contiguous, and rows are evenly spaced.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_pitched() const { return step == 1 && levels == 1; }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_packed(std::int64_t length) const {
    return is_pitched() && stride[0] == length;
  }

  /// The next row is nearer in memory than the next item, so neighbouring threads should take neighbouring rows.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_interleaved() const {
    return stride[0] != 0 && greater(stride[0], -stride[0]) < greater(step, -step);
  }
};

/// Rows whose item type is known only by its size.
struct erased_rows {
  std::byte* data = nullptr;   ///< item 0 of row 0; null under `explain` does not mean absent
  std::size_t item_bytes = 0;  ///< 0 when the call has no such tensor
  row_layout layout;

  [[nodiscard]] AXISWISE_HOST_DEVICE bool present() const { return item_bytes != 0; }

  template <class T>
  [[nodiscard]] AXISWISE_HOST_DEVICE T* as() const {
    return reinterpret_cast<T*>(data);
  }

  /// The memory from item `offset` on.
  template <class T>
  [[nodiscard]] AXISWISE_HOST_DEVICE T* as(std::int64_t offset) const {
    return reinterpret_cast<T*>(data + offset * static_cast<std::int64_t>(item_bytes));
  }

  template <class T>
  [[nodiscard]] AXISWISE_HOST_DEVICE T* row(std::int64_t number) const {
    return as<T>() + layout.offset(number);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::byte* item(std::int64_t row, std::int64_t position) const {
    return as<std::byte>(layout.offset(row, position));
  }

  // For items of 1, 2, 4 or 8 bytes, which are zero-extended or truncated.

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t load(std::int64_t row, std::int64_t position) const {
    return load_bits(data, item_bytes, layout.offset(row, position));
  }

  AXISWISE_HOST_DEVICE void store(std::int64_t row, std::int64_t position, std::uint64_t bits) const {
    store_bits(data, item_bytes, layout.offset(row, position), bits);
  }
};

/// The same rows from their last item to their first. Null data stays null.
inline erased_rows reversed(erased_rows rows, std::int64_t length) {
  if (length < 2) return rows;
  if (rows.data != nullptr) rows.data = rows.item(0, length - 1);
  rows.layout.step = -rows.layout.step;
  return rows;
}

/// The bits of the index -1, which pads results.
inline constexpr std::uint64_t no_index = ~std::uint64_t{0};

/// The widest word, up to `limit` bytes, that divides the items of `from` and is aligned in both tensors.
inline int common_word_bytes(const erased_rows& from, const erased_rows& to, std::size_t limit) {
  const std::uintptr_t bits =
      from.item_bytes | reinterpret_cast<std::uintptr_t>(from.data) | reinterpret_cast<std::uintptr_t>(to.data) | limit;
  return static_cast<int>(bits & (0 - bits));
}

/// The width of a signed index that holds every position of a row.
inline std::size_t index_bytes_for(std::int64_t length) {
  return length <= (std::int64_t{1} << 31) ? sizeof(std::int32_t) : sizeof(std::int64_t);
}

}  // namespace axiswise::detail
