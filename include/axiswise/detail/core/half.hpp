// f16 and bf16 to and from f32, with the same results on the host and the GPU: round to nearest even, and every NaN
// narrows to 0x7fff.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/portable.hpp"
#include "axiswise/dtype.hpp"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace axiswise::detail {

inline constexpr std::uint16_t narrow_nan = 0x7fff;

AXISWISE_HOST_DEVICE float widen_bf16(std::uint16_t bits) { return bit_cast<float>(std::uint32_t{bits} << 16); }

AXISWISE_HOST_DEVICE std::uint16_t narrow_to_bf16(float value) {
#if __CUDA_ARCH__ >= 800
  const std::uint16_t rounded = __bfloat16_as_ushort(__float2bfloat16_rn(value));
  return value != value ? narrow_nan : rounded;
#else
  const auto bits = bit_cast<std::uint32_t>(value);
  if (value != value) return narrow_nan;
  return static_cast<std::uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
#endif
}

AXISWISE_HOST_DEVICE float widen_f16(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(bits));
#else
  const std::uint32_t magnitude = bits & 0x7fffU;
  const float size = magnitude < 0x0400   ? static_cast<float>(magnitude) * 0x1p-24F
                     : magnitude < 0x7c00 ? bit_cast<float>((magnitude << 13) + ((127U - 15U) << 23))
                                          : bit_cast<float>((magnitude << 13) | 0x7f800000U);
  return (bits & 0x8000) != 0 ? -size : size;
#endif
}

AXISWISE_HOST_DEVICE std::uint16_t narrow_to_f16(float value) {
#ifdef __CUDA_ARCH__
  const std::uint16_t rounded = __half_as_ushort(__float2half_rn(value));
  return value != value ? narrow_nan : rounded;
#else
  if (value != value) return narrow_nan;
  const std::uint32_t magnitude = bit_cast<std::uint32_t>(value) & 0x7fffffffU;
  const float size = bit_cast<float>(magnitude);
  std::uint32_t rounded = 0x7c00;
  if (size < 0x1p-14F) {
    // The last place of 0.5 is 2^-24, a subnormal's, so the addition does the rounding.
    rounded = bit_cast<std::uint32_t>(size + 0.5F) - bit_cast<std::uint32_t>(0.5F);
  } else if (size < 65520.0F) {
    rounded = (magnitude - ((127U - 15U) << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
  }
  return static_cast<std::uint16_t>(rounded | ((bit_cast<std::uint32_t>(value) >> 16) & 0x8000));
#endif
}

/// The bits of an f32, f16 or bf16.
AXISWISE_HOST_DEVICE float widen_float(std::uint32_t bits, dtype type) {
  if (type == dtype::f16) return widen_f16(static_cast<std::uint16_t>(bits));
  return bit_cast<float>(bits << (type == dtype::bf16 ? 16 : 0));
}

}  // namespace axiswise::detail
