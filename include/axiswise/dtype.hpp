#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "axiswise/detail/core/export.hpp"

// CUDA's 16-bit floats, named here so that views of them need no CUDA header.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace axiswise {

enum class dtype { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };

/// Storage for an IEEE binary16 value, for code without CUDA's headers.
struct float16 {
  std::uint16_t bits;
};

/// Storage for a bfloat16 value: the high half of an f32.
struct bfloat16 {
  std::uint16_t bits;
};

/// The dtype of T, or nothing for a type that only the calls of custom.cuh take.
template <class T>
constexpr std::optional<dtype> dtype_of() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, bool>) {
    return dtype::boolean;
  } else if constexpr (std::is_integral_v<U> && sizeof(U) == 1) {
    return std::is_signed_v<U> ? dtype::i8 : dtype::u8;
  } else if constexpr (std::is_integral_v<U> && sizeof(U) == 2) {
    return std::is_signed_v<U> ? dtype::i16 : dtype::u16;
  } else if constexpr (std::is_integral_v<U> && sizeof(U) == 4) {
    return std::is_signed_v<U> ? dtype::i32 : dtype::u32;
  } else if constexpr (std::is_integral_v<U> && sizeof(U) == 8) {
    return std::is_signed_v<U> ? dtype::i64 : dtype::u64;
  } else if constexpr (std::is_same_v<U, float16> || std::is_same_v<U, __half>) {
    return dtype::f16;
  } else if constexpr (std::is_same_v<U, bfloat16> || std::is_same_v<U, __nv_bfloat16>) {
    return dtype::bf16;
  } else if constexpr (std::is_same_v<U, float>) {
    return dtype::f32;
  } else if constexpr (std::is_same_v<U, double>) {
    return dtype::f64;
  } else {
    return std::nullopt;
  }
}

/// Bytes an item.
constexpr std::size_t size_of(dtype type) {
  switch (type) {
    case dtype::boolean:
    case dtype::i8:
    case dtype::u8:
      return 1;
    case dtype::i16:
    case dtype::u16:
    case dtype::f16:
    case dtype::bf16:
      return 2;
    case dtype::i32:
    case dtype::u32:
    case dtype::f32:
      return 4;
    default:
      return 8;
  }
}

constexpr bool is_float(dtype type) {
  return type == dtype::f16 || type == dtype::bf16 || type == dtype::f32 || type == dtype::f64;
}

constexpr bool is_signed_integer(dtype type) {
  return type == dtype::i8 || type == dtype::i16 || type == dtype::i32 || type == dtype::i64;
}

/// "bool", "i8", ... "f64".
AXISWISE_API const char* name_of(dtype type);

}  // namespace axiswise
