#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

#include "axiswise/detail/core/export.hpp"

namespace axiswise {

inline constexpr int max_rank = 8;

/// A shape or its strides: up to `max_rank` values, held inline. More are an error.
class dims {
 public:
  /// Lets one pair of braces mix integer types, as in {v.size(), 3}.
  struct integer {
    template <class I, std::enable_if_t<std::is_integral_v<I>, int> = 0>
    constexpr integer(I number) : value(static_cast<std::int64_t>(number)) {}
    std::int64_t value;
  };

  dims() = default;

  dims(std::initializer_list<integer> values) {
    for (const integer number : values) push_back(number.value);
  }

  template <
      class Range,
      std::enable_if_t<std::is_integral_v<std::decay_t<decltype(*std::begin(std::declval<const Range&>()))>>, int> = 0>
  dims(const Range& values) {
    for (const auto number : values) push_back(static_cast<std::int64_t>(number));
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  std::int64_t operator[](std::size_t i) const noexcept { return values_[i]; }
  std::int64_t& operator[](std::size_t i) noexcept { return values_[i]; }
  [[nodiscard]] const std::int64_t* begin() const noexcept { return values_.data(); }
  [[nodiscard]] const std::int64_t* end() const noexcept { return values_.data() + size_; }
  AXISWISE_API void push_back(std::int64_t value);

  friend bool operator==(const dims& a, const dims& b) noexcept { return a.size_ == b.size_ && a.values_ == b.values_; }
  friend bool operator!=(const dims& a, const dims& b) noexcept { return !(a == b); }

 private:
  std::array<std::int64_t, max_rank> values_{};
  std::size_t size_ = 0;
};

/// "[32, 50]".
AXISWISE_API std::string to_string(const dims& values);

}  // namespace axiswise
