#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/copy.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// Contiguous, evenly spaced rows: cheap to address.
struct pitched_rows {
  std::byte* data = nullptr;
  std::int64_t row_bytes = 0;
  int item_bytes = 0;  ///< 0 when absent

  pitched_rows() = default;

  /// The memory of `rows`, holding items that are as wide or narrower.
  pitched_rows(const erased_rows& rows, std::size_t bytes)
      : data(rows.data),
        row_bytes(rows.layout.stride[0] * static_cast<std::int64_t>(rows.item_bytes)),
        item_bytes(static_cast<int>(bytes)) {}

  explicit pitched_rows(const erased_rows& rows) : pitched_rows(rows, rows.item_bytes) {}

  [[nodiscard]] erased_rows erased() const {
    return {data, static_cast<std::size_t>(item_bytes), row_layout::packed(present() ? row_bytes / item_bytes : 0)};
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool present() const { return item_bytes != 0; }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::byte* item(std::int64_t row, std::int64_t position) const {
    return data + row * row_bytes + position * item_bytes;
  }

  template <class T>
  [[nodiscard]] AXISWISE_HOST_DEVICE T* row(std::int64_t number) const {
    return reinterpret_cast<T*>(data + number * row_bytes);
  }
};

/// The rows themselves if they are pitched, or else a packed copy in scratch.
template <class Job>
erased_rows pitched_or_copied(const erased_rows& from, std::int64_t rows, std::int64_t length, Job& job) {
  if (from.layout.is_pitched()) return from;
  const erased_rows packed = take_rows(job, rows, length, from.item_bytes);
  copy_rows(from, packed, rows, length, job);
  return packed;
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
