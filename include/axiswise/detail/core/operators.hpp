// The operators of scans. Each folds items into a running `state`, which for most is an item too:
//
//   state lift(item);  state operator()(earlier, later);  item lower(state);
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/portable.hpp"

namespace axiswise::detail {

/// How much freedom a parallel scan has in grouping an operator.
enum class grouping {
  /// Every grouping gives the same bits, or for a caller's operator, need not.
  any,
  /// Each step rounds, so the end of a part and the start of the next must be worked out the same way. Then an
  /// exclusive scan is the inclusive one shifted.
  seamless,
  /// So must every item: its carries are added one by one, from the innermost out. Rounding is monotone, so a zero then
  /// leaves a sum as it is, and no step goes against its item's sign.
  nested,
};

/// The base of an operator whose state is an item.
template <class T, grouping Grouping = grouping::any>
struct item_op {
  using item = T;
  using state = T;
  static constexpr grouping groups = Grouping;

  // NOLINTBEGIN(bugprone-return-const-ref-from-parameter): a user's item may be large, and callers copy it at once.
  AXISWISE_HOST_DEVICE static const T& lift(const T& value) { return value; }
  AXISWISE_HOST_DEVICE static const T& lower(const T& value) { return value; }
  // NOLINTEND(bugprone-return-const-ref-from-parameter)
};

template <class T>
struct sum_op : item_op<T, std::is_integral_v<T> ? grouping::any : grouping::nested> {
  AXISWISE_HOST_DEVICE T operator()(T a, T b) const { return a + b; }
};

template <class T>
struct integer_product_op : item_op<T> {
  AXISWISE_HOST_DEVICE T operator()(T a, T b) const { return a * b; }
};

/// mantissa × 2^exponent, which neither overflows nor underflows.
struct scaled_float {
  double mantissa;
  std::int64_t exponent;

  /// With a mantissa from 1 to 2 in size, unless it is 0, infinite or NaN. It must not be subnormal. Scaling is exact,
  /// so when it is done makes no difference to a result.
  [[nodiscard]] AXISWISE_HOST_DEVICE scaled_float normalized() const {
    const auto bits = bit_cast<std::uint64_t>(mantissa);
    const auto biased = static_cast<std::uint32_t>(bits >> 52) & 0x7ff;
    const int shift = biased - 1 < 0x7fe ? static_cast<int>(biased) - 1023 : 0;
    return {bit_cast<double>(bits - (std::uint64_t{static_cast<std::uint32_t>(shift) << 20} << 32)), exponent + shift};
  }
};

/// A part of a row may be out of range where every running product is in range, as with 0 and then a thousand 2s.
template <class T>
struct float_product_op {
  using item = T;
  using state = scaled_float;
  static constexpr grouping groups = grouping::seamless;

  AXISWISE_HOST_DEVICE static state lift(T value) {
    if (sizeof(T) < sizeof(double)) return {value, 0};
    const bool is_tiny = std::fabs(value) < 0x1p-1000;
    return state{value * (is_tiny ? 0x1p100 : 1), is_tiny ? -100 : 0}.normalized();
  }

  AXISWISE_HOST_DEVICE static state multiply(const state& a, const state& b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
  }

  AXISWISE_HOST_DEVICE state operator()(const state& a, const state& b) const { return multiply(a, b).normalized(); }

  /// A double takes its scale in two halves, since a result in range may have a scale that is not.
  AXISWISE_HOST_DEVICE static T lower(const state& value) {
    constexpr std::int64_t limit = sizeof(T) < sizeof(double) ? 1000 : 2000;
    const auto exponent = static_cast<int>(greater(lesser(value.exponent, limit), -limit));
    const auto power = [](int n) {
      return bit_cast<double>(std::uint64_t{static_cast<std::uint32_t>(n + 1023) << 20} << 32);
    };
    if (sizeof(T) < sizeof(double)) return static_cast<T>(value.mantissa * power(exponent));
    return static_cast<T>(value.mantissa * power(exponent >> 1) * power(exponent - (exponent >> 1)));
  }
};

// A product need not normalize at every step. Between two calls of `settle`, `combine_loosely` may add 4 items or 32
// settled states. For other operators they are the plain step, and nothing.

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Op, class State>
AXISWISE_HOST_DEVICE State combine_loosely(Op& combine, const State& a, const State& b) {
  if constexpr (std::is_same_v<State, scaled_float>) {
    return Op::multiply(a, b);
  } else {
    return combine(a, b);
  }
}

template <class State>
AXISWISE_HOST_DEVICE void settle(State& value) {
  if constexpr (std::is_same_v<State, scaled_float>) value = value.normalized();
}

template <class T>
using product_op = std::conditional_t<std::is_integral_v<T>, integer_product_op<T>, float_product_op<T>>;

/// min or max. Among equals, and among NaNs, the earlier operand wins, so any grouping gives the same bits.
template <class T>
struct extremum_op : item_op<T> {
  /// Turns the wanted order into "greater wins": a mask to xor for integers, +1 or -1 to multiply for floats.
  T flip;

  AXISWISE_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return (a ^ flip) >= (b ^ flip) ? a : b;
    } else {
      return a != a || a * flip >= b * flip ? a : b;
    }
  }
};

template <class T>
struct logsumexp_op {
  using item = T;
  /// greatest + log(1 + others). A step then needs no logarithm, and small items are not lost in a large result.
  struct state {
    T greatest;
    T others;
  };
  static constexpr grouping groups = grouping::seamless;

  AXISWISE_HOST_DEVICE static state lift(T value) { return {value, 0}; }

  AXISWISE_HOST_DEVICE state operator()(state a, state b) const {
    swap_if(a.greatest < b.greatest, a, b);
    const T gap = a.greatest == b.greatest ? T{0} : b.greatest - a.greatest;  // equal infinities have no difference
    return {a.greatest, std::fma(1 + b.others, std::exp(gap), a.others)};
  }

  AXISWISE_HOST_DEVICE static T lower(const state& value) { return value.greatest + std::log1p(value.others); }
};

/// What comes before a row's first item.
template <class T>
struct scan_start {
  T value;
  /// For an exclusive scan's first item and an empty row's total. It differs only for a float sum without an init,
  /// which shows +0 but starts from -0, since +0 would turn a -0 into +0.
  T shown;
};

}  // namespace axiswise::detail
