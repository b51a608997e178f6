// Arrays whose type is a run-time value, for making and checking data on the host or the GPU. The checks must not
// share a mistake with the library, so order and layout are worked out here again.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/half.hpp"
#include "axiswise/detail/core/portable.hpp"
#include "workload.hpp"

namespace axiswise::bench {

/// A row-major tensor seen along one axis. Offsets may cut the axis into ragged rows, which cover it; the members that
/// know of them are for a single row.
struct row_layout {
  explicit row_layout(const workload& work) : length(work.length()), rows(work.items() / length) {
    for (std::size_t i = work.axis_from_front() + 1; i < work.shape.size(); ++i) stride *= work.shape[i];
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t items() const { return rows * length; }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t position_of(std::int64_t i) const {
    return is_ragged() ? i - offsets[ragged_row_of(i)] : i / stride % length;
  }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t start_of(std::int64_t row) const {
    return row / stride * stride * length + row % stride;
  }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t row_of(std::int64_t i) const {
    return i / stride / length * stride + i % stride;
  }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t index_of(std::int64_t row, std::int64_t position) const {
    return start_of(row) + position * stride;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_ragged() const { return offsets != nullptr; }

  [[nodiscard]] AXISWISE_HOST_DEVICE int ragged_row_of(std::int64_t i) const {
    int row = 0;
    for (int step = 1 << 30; step > 0; step /= 2) {
      if (step < ragged_rows - row && offsets[row + step] <= i) row += step;
    }
    return row;
  }

  /// Of the row that has item i.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t length_at(std::int64_t i) const {
    if (!is_ragged()) return length;
    const int row = ragged_row_of(i);
    return offsets[row + 1] - offsets[row];
  }

  std::int64_t length;
  std::int64_t rows;
  std::int64_t stride = 1;  ///< between neighbours in a row
  const int* offsets = nullptr;
  int ragged_rows = 0;
};

/// How to read an item's bits, which travel zero-extended in a 64-bit word.
struct item_format {
  explicit item_format(dtype of)
      : type(of), width(8 * static_cast<int>(size_of(of))), floating(is_float(of)), has_sign(is_signed_integer(of)) {}

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t truncate(std::uint64_t bits) const {
    return bits & (~std::uint64_t{0} >> (64 - width));
  }

  /// An integer's value, modulo 2^64.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t extend(std::uint64_t bits) const {
    return (bits ^ sign_bit()) - sign_bit();
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t sign_bit() const {
    return has_sign ? std::uint64_t{1} << (width - 1) : 0;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE double to_real(std::uint64_t bits) const {
    if (type == dtype::f32) return detail::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type == dtype::f64) return detail::bit_cast<double>(bits);
    if (type == dtype::f16) return detail::widen_f16(static_cast<std::uint16_t>(bits));
    if (type == dtype::bf16) return detail::widen_bf16(static_cast<std::uint16_t>(bits));
    return has_sign ? static_cast<double>(static_cast<std::int64_t>(extend(bits))) : static_cast<double>(bits);
  }

  /// For float formats.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t from_real(double value) const {
    if (type == dtype::f64) return detail::bit_cast<std::uint64_t>(value);
    if (type == dtype::f16) return detail::narrow_to_f16(static_cast<float>(value));
    if (type == dtype::bf16) return detail::narrow_to_bf16(static_cast<float>(value));
    return detail::bit_cast<std::uint32_t>(static_cast<float>(value));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t least() const {
    return floating ? from_real(-HUGE_VAL) : sign_bit();
  }

  /// -0 equals +0, and NaNs are equal and greatest.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool less(std::uint64_t a, std::uint64_t b) const {
    if (!floating) return (a ^ sign_bit()) < (b ^ sign_bit());
    const double x = to_real(a);
    const double y = to_real(b);
    return x < y || (std::isnan(y) && !std::isnan(x));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool equivalent(std::uint64_t a, std::uint64_t b) const {
    return !less(a, b) && !less(b, a);
  }

  /// Whether a float sum is what some value within `roundings` errors of `expected` rounds to. An error is that of
  /// one addition, in f32 or f64, whose result is 1.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_near(std::uint64_t bits, double expected, double roundings) const {
    const double actual = to_real(bits);
    if (std::isnan(expected)) return std::isnan(actual);
    if (std::isinf(expected)) return actual == expected;
    const double allowed = roundings * (type == dtype::f64 ? 0x1p-52 : 0x1p-24);
    return to_real(from_real(expected - allowed)) <= actual && actual <= to_real(from_real(expected + allowed));
  }

  dtype type;
  int width;  ///< in bits
  bool floating;
  bool has_sign;  ///< a signed integer
};

/// Default-constructed, it means absent.
struct item_array {
  void* data = nullptr;
  item_format format{dtype::u8};

  [[nodiscard]] AXISWISE_HOST_DEVICE bool present() const { return data != nullptr; }

  template <class T>
  [[nodiscard]] AXISWISE_HOST_DEVICE T* as() const {
    return static_cast<T*>(data);
  }

  [[nodiscard]] std::size_t bytes_for(std::int64_t count) const {
    return present() ? static_cast<std::size_t>(count) * size_of(format.type) : 0;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t load(std::int64_t i) const {
    std::uint64_t bits = 0;
    detail::with_bits_of_size(format.width / 8, [&](auto word) { bits = as<decltype(word)>()[i]; });
    return bits;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t integer(std::int64_t i) const {
    return static_cast<std::int64_t>(format.extend(load(i)));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE double real(std::int64_t i) const { return format.to_real(load(i)); }

  AXISWISE_HOST_DEVICE void store(std::int64_t i, std::uint64_t bits) const {
    detail::with_bits_of_size(format.width / 8,
                              [&](auto word) { as<decltype(word)>()[i] = static_cast<decltype(word)>(bits); });
  }
};

/// SplitMix64: a random-looking bijection, which serves as both generator and hash.
AXISWISE_HOST_DEVICE std::uint64_t mix(std::uint64_t z) {
  z += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

}  // namespace axiswise::bench
