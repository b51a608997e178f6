// The little that lets one header serve the host compiler and nvcc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define AXISWISE_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define AXISWISE_HOST_DEVICE inline
#endif

namespace axiswise::detail {

inline constexpr int warp_size = 32;

/// The unsigned integer of 1, 2, 4 or 8 bytes.
template <std::size_t Bytes>
using bits_of_size = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// Calls f with a zero of the unsigned integer type of 1, 2, 4 or 8 bytes.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class F>
AXISWISE_HOST_DEVICE void with_bits_of_size(std::size_t bytes, F&& f) {
  if (bytes == 4) {
    f(std::uint32_t{});
  } else if (bytes == 8) {
    f(std::uint64_t{});
  } else if (bytes == 2) {
    f(std::uint16_t{});
  } else {
    f(std::uint8_t{});
  }
}

template <class To, class From>
AXISWISE_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T>
AXISWISE_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
AXISWISE_HOST_DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

/// Written so that both stay in registers: choosing between references would put them in local memory.
template <class T>
AXISWISE_HOST_DEVICE void swap_if(bool swap, T& a, T& b) {
  const T first = a;
  const T second = b;
  if (swap) {
    a = second;
    b = first;
  }
}

/// A product that is never fused with the sum after it. Host code is compiled with contraction off.
template <class Float>
AXISWISE_HOST_DEVICE Float rounded_product(Float a, Float b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Float) == sizeof(float)) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  return a * b;
#endif
}

AXISWISE_HOST_DEVICE constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// The least n with 2^n >= value.
AXISWISE_HOST_DEVICE constexpr int ceil_log2(std::int64_t value) {
  int n = 0;
  while ((std::int64_t{1} << n) < value) ++n;
  return n;
}

/// The same for a value that a kernel learns as it runs.
AXISWISE_HOST_DEVICE int ceil_log2_of_word(std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return value <= 1 ? 0 : 32 - __clz(static_cast<int>(value - 1));
#else
  return ceil_log2(value);
#endif
}

}  // namespace axiswise::detail
