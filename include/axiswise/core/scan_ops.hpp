// The arithmetic of built-in scans, shared by every backend. There are four accumulators (u32, u64, f32, f64); items
// are converted on their way in and out.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <variant>

#include "axiswise/core/half.hpp"
#include "axiswise/core/portable.hpp"
#include "axiswise/core/problem.hpp"

namespace axiswise::detail {

template <class Acc>
struct sum_op {
  AXISWISE_HOST_DEVICE Acc operator()(Acc a, Acc b) const { return a + b; }
};

template <class Acc>
struct product_op {
  AXISWISE_HOST_DEVICE Acc operator()(Acc a, Acc b) const { return a * b; }
};

/// min or max. Among equals, and among NaNs, the earlier operand wins, so any grouping gives the same bits.
template <class Acc>
struct extremum_op {
  /// Turns the wanted order into "greater wins": a mask to xor for integers, +1 or -1 to multiply for floats.
  Acc flip;

  AXISWISE_HOST_DEVICE Acc operator()(Acc a, Acc b) const {
    if constexpr (std::is_integral_v<Acc>) {
      return (a ^ flip) >= (b ^ flip) ? a : b;
    } else {
      return a != a || a * flip >= b * flip ? a : b;
    }
  }
};

template <class Acc>
struct logsumexp_op {
  AXISWISE_HOST_DEVICE Acc operator()(Acc a, Acc b) const {
    const Acc gap = a == b ? Acc{0} : std::fabs(a - b);  // equal infinities have no difference
    return greater(a, b) + std::log1p(std::exp(-gap));
  }
};

/// Converts the bits of an input item to the accumulator, and the accumulator to the bits of an output item.
template <class Acc>
class scan_converter {
 public:
  scan_converter(dtype input, dtype output) : input_(input), output_(output), from_(input), to_(output) {}

  /// Whether items have the accumulator's own bits.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool reads_verbatim() const {
    if constexpr (std::is_integral_v<Acc>) {
      return from_.fills_accumulator() && to_.fills_accumulator();
    } else {
      return input_ == own_float;
    }
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool writes_verbatim() const { return to_.fills_accumulator(); }

  /// `bits` is an input item, zero-extended.
  [[nodiscard]] AXISWISE_HOST_DEVICE Acc read(std::uint64_t bits) const {
    if constexpr (std::is_integral_v<Acc>) {
      if (input_ == dtype::boolean || output_ == dtype::boolean) return bits != 0;
      return static_cast<Acc>(to_.extend(from_.extend(bits)));
    } else {
      switch (input_) {
        case dtype::f16:
          return converted(widen_f16(static_cast<std::uint16_t>(bits)));
        case dtype::bf16:
          return converted(widen_bf16(static_cast<std::uint16_t>(bits)));
        case dtype::f32:
          return converted(bit_cast<float>(static_cast<std::uint32_t>(bits)));
        case dtype::f64:
          return converted(bit_cast<double>(bits));
        case dtype::boolean:
          return bits != 0 ? 1 : 0;
        case dtype::u64:
          return static_cast<Acc>(bits);
        default:
          return static_cast<Acc>(static_cast<std::int64_t>(from_.extend(bits)));
      }
    }
  }

  /// The output item is the low bytes of the result.
  [[nodiscard]] AXISWISE_HOST_DEVICE bits_of_size<sizeof(Acc)> write(Acc value) const {
    if constexpr (std::is_same_v<Acc, float>) {
      if (output_ == dtype::f16) return narrow_to_f16(value);
      if (output_ == dtype::bf16) return narrow_to_bf16(value);
    }
    return bit_cast<bits_of_size<sizeof(Acc)>>(value);
  }

 private:
  static constexpr dtype own_float = sizeof(Acc) == 4 ? dtype::f32 : dtype::f64;

  struct width {
    explicit width(dtype type)
        : mask(~std::uint64_t{0} >> (64 - 8 * size_of(type))), sign(is_signed_integer(type) ? mask / 2 + 1 : 0) {}

    /// Wraps to this width, then extends by the sign if there is one.
    [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t extend(std::uint64_t bits) const {
      return ((bits & mask) ^ sign) - sign;
    }

    [[nodiscard]] AXISWISE_HOST_DEVICE bool fills_accumulator() const {
      return mask == ~std::uint64_t{0} >> (64 - 8 * sizeof(Acc));
    }

    std::uint64_t mask;
    std::uint64_t sign;
  };

  // Processors disagree on what a conversion keeps of a NaN, and min and max must agree on every bit.
  template <class From>
  [[nodiscard]] AXISWISE_HOST_DEVICE Acc converted(From value) const {
    if (input_ == own_float || value == value) return static_cast<Acc>(value);
    return bit_cast<Acc>(static_cast<bits_of_size<sizeof(Acc)>>(sizeof(Acc) == 4 ? 0x7fc00000 : 0x7ff8000000000000));
  }

  dtype input_;
  dtype output_;
  width from_;
  width to_;
};

/// The value that comes before a row's first item.
template <class Acc>
Acc initial_value(const scan_arithmetic& arithmetic) {
  const scalar::value_type& init = arithmetic.init.value();
  if (const auto* number = std::get_if<std::int64_t>(&init)) return static_cast<Acc>(*number);
  if (const auto* number = std::get_if<std::uint64_t>(&init)) return static_cast<Acc>(*number);
  if (const auto* number = std::get_if<long double>(&init)) {
    if (std::is_integral_v<Acc> && *number < 0) return static_cast<Acc>(static_cast<std::int64_t>(*number));
    return static_cast<Acc>(*number);
  }
  if (arithmetic.op == op::sum) return 0;
  if (arithmetic.op == op::product) return 1;
  if constexpr (std::is_integral_v<Acc>) {
    const bool is_signed = is_signed_integer(arithmetic.output);
    const std::size_t value_bits =
        arithmetic.output == dtype::boolean ? 1 : 8 * size_of(arithmetic.output) - (is_signed ? 1 : 0);
    const Acc highest = ~Acc{0} >> (8 * sizeof(Acc) - value_bits);
    return arithmetic.op == op::min ? highest : is_signed ? ~highest : 0;
  } else {
    return arithmetic.op == op::min ? std::numeric_limits<Acc>::infinity() : -std::numeric_limits<Acc>::infinity();
  }
}

/// Calls f with a zero of the accumulator for this output type.
template <class F>
void with_accumulator(dtype output, F&& f) {
  if (output == dtype::f64) {
    f(double{});
  } else if (is_float(output)) {
    f(float{});
  } else if (size_of(output) == 8) {
    f(std::uint64_t{});
  } else {
    f(std::uint32_t{});
  }
}

/// Calls f with the operator.
template <class Acc, class F>
void with_operator(const scan_arithmetic& arithmetic, F&& f) {
  const bool is_min = arithmetic.op == op::min;
  if (arithmetic.op == op::sum) {
    f(sum_op<Acc>{});
  } else if (arithmetic.op == op::product) {
    f(product_op<Acc>{});
  } else if constexpr (std::is_integral_v<Acc>) {
    const Acc sign = is_signed_integer(arithmetic.output) ? Acc{1} << (8 * sizeof(Acc) - 1) : 0;
    f(extremum_op<Acc>{is_min ? ~sign : sign});
  } else if (arithmetic.op == op::logsumexp) {
    f(logsumexp_op<Acc>{});
  } else {
    f(extremum_op<Acc>{is_min ? Acc{-1} : Acc{1}});
  }
}

}  // namespace axiswise::detail
