#pragma once

#include <cstdint>
#include <type_traits>
#include <variant>

namespace axiswise {

/// Any arithmetic value, held without loss. Default-constructed, it means absent.
class scalar {
 public:
  using value_type = std::variant<std::monostate, std::int64_t, std::uint64_t, long double>;

  scalar() = default;

  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  scalar(T number)
      : value_(static_cast<std::conditional_t<std::is_floating_point_v<T>, long double,
                                              std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>(
            number)) {}

  [[nodiscard]] bool has_value() const noexcept { return value_.index() != 0; }
  [[nodiscard]] const value_type& value() const noexcept { return value_; }

 private:
  value_type value_;
};

}  // namespace axiswise
