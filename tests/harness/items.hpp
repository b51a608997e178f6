// Items as bits, and the tests' own reading of them. Nothing here comes from the library's core.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "axiswise/dtype.hpp"

namespace axiswise::test {

inline constexpr dtype all_types[] = {dtype::boolean, dtype::i8,  dtype::u8,  dtype::i16, dtype::u16,
                                      dtype::i32,     dtype::u32, dtype::i64, dtype::u64, dtype::f16,
                                      dtype::bf16,    dtype::f32, dtype::f64};
inline constexpr dtype float_types[] = {dtype::f16, dtype::bf16, dtype::f32, dtype::f64};
inline constexpr std::size_t all_widths[] = {1, 2, 4, 8};

std::vector<dtype> types_of_width(std::size_t bytes);

/// What a check throws.
struct wrong_result : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool condition, const std::string& failure) {
  if (!condition) throw wrong_result(failure);
}

/// Copies one item. Fixed sizes let the compiler do it without a call.
inline void copy_item(void* to, const void* from, std::size_t bytes) {
  switch (bytes) {
    case 1:
      return void(std::memcpy(to, from, 1));
    case 2:
      return void(std::memcpy(to, from, 2));
    case 4:
      return void(std::memcpy(to, from, 4));
    case 8:
      return void(std::memcpy(to, from, 8));
    default:
      return void(std::memcpy(to, from, bytes));
  }
}

/// The rows of a tensor, one after another, whatever its axis and strides.
class item_rows {
 public:
  item_rows() = default;
  item_rows(std::size_t item_bytes, std::int64_t rows, std::int64_t length)
      : item_bytes_(item_bytes),
        rows_(rows),
        length_(length),
        bytes_(item_bytes * static_cast<std::size_t>(rows * length) + sizeof(std::uint64_t)) {}

  [[nodiscard]] std::size_t item_bytes() const { return item_bytes_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t length() const { return length_; }

  [[nodiscard]] std::byte* at(std::int64_t row, std::int64_t i) { return bytes_.data() + offset(row, i); }
  [[nodiscard]] const std::byte* at(std::int64_t row, std::int64_t i) const { return bytes_.data() + offset(row, i); }

  /// The item, zero-extended; of a wider one, the first 8 bytes.
  [[nodiscard]] std::uint64_t bits(std::int64_t row, std::int64_t i) const {
    std::uint64_t word = 0;
    std::memcpy(&word, at(row, i), sizeof(word));  // the array has a word to spare
    return item_bytes_ >= 8 ? word : word & ~(~std::uint64_t{0} << 8 * item_bytes_);
  }

  /// For items of up to 8 bytes.
  void set_bits(std::int64_t row, std::int64_t i, std::uint64_t word) { copy_item(at(row, i), &word, item_bytes_); }

  void fill_bytes(std::byte value) { std::fill(bytes_.begin(), bytes_.end(), value); }

 private:
  [[nodiscard]] std::size_t offset(std::int64_t row, std::int64_t i) const {
    return static_cast<std::size_t>(row * length_ + i) * item_bytes_;
  }

  std::size_t item_bytes_ = 1;
  std::int64_t rows_ = 0;
  std::int64_t length_ = 0;
  std::vector<std::byte> bytes_;
};

/// Throws `wrong_result` at the first item whose bits differ.
void check_same_bits(const std::string& name, const item_rows& actual, const item_rows& expected);

/// "indices[2][17]".
std::string item_name(const std::string& name, std::int64_t row, std::int64_t i);

/// Ones in all of the type's bits; for bool, in one.
inline std::uint64_t all_bits(dtype type) {
  return type == dtype::boolean ? 1 : ~std::uint64_t{0} >> (64 - 8 * size_of(type));
}

inline std::uint64_t top_bit(dtype type) { return all_bits(type) / 2 + 1; }

/// For a float, infinity.
std::uint64_t greatest_bits(dtype type);
std::uint64_t least_bits(dtype type);

inline std::int64_t decode_signed(dtype type, std::uint64_t bits) {
  return static_cast<std::int64_t>((bits ^ top_bit(type)) - top_bit(type));
}

double decode_float(dtype type, std::uint64_t bits);

/// Rounds to the nearest, and ties to even.
std::uint64_t encode_float(dtype type, double value);

}  // namespace axiswise::test
