#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "axiswise/detail/core/rows.hpp"

namespace axiswise::detail::host {

/// Evenly spaced items of a tensor. They are moved as bytes, so a float may be read as its bits.
class line {
 public:
  /// A row, from `position` on.
  static line along(const erased_rows& tensor, std::int64_t row, std::int64_t position = 0) {
    return {tensor.item(row, position), tensor.layout.step * static_cast<std::int64_t>(tensor.item_bytes)};
  }

  /// One position of the rows from `row` on, as far as the innermost level of the layout goes.
  static line across(const erased_rows& tensor, std::int64_t row, std::int64_t position) {
    return {tensor.item(row, position), tensor.layout.stride[0] * static_cast<std::int64_t>(tensor.item_bytes)};
  }

  line(std::byte* first, std::int64_t step_bytes) : first_(first), step_bytes_(step_bytes) {}

  [[nodiscard]] std::byte* item(std::int64_t i) const { return first_ + i * step_bytes_; }

  template <class T>
  [[nodiscard]] bool is_array_of() const {
    return step_bytes_ == sizeof(T);
  }

  /// Whether all its items are one, as in a broadcast tensor.
  [[nodiscard]] bool repeats() const { return step_bytes_ == 0; }

  template <class T>
  [[nodiscard]] T load(std::int64_t i) const {
    T value;
    std::memcpy(&value, item(i), sizeof(T));
    return value;
  }

  template <class T>
  void store(std::int64_t i, T value) const {
    std::memcpy(item(i), &value, sizeof(T));
  }

 private:
  std::byte* first_;
  std::int64_t step_bytes_;
};

}  // namespace axiswise::detail::host
