// The arithmetic of built-in scans and scatters, shared by every backend. There are four accumulators (u32, u64, f32,
// f64); items are converted on their way in and out.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>
#include <variant>

#include "axiswise/detail/core/half.hpp"
#include "axiswise/detail/core/operators.hpp"
#include "axiswise/detail/core/portable.hpp"
#include "axiswise/detail/core/words.hpp"
#include "axiswise/scan.hpp"

namespace axiswise::detail {

/// The arithmetic of a scan of built-in types.
struct scan_arithmetic {
  dtype input = dtype::f32;
  dtype output = dtype::f32;
  axiswise::op op = axiswise::op::sum;
  scalar init;  ///< absent, or for an integer output a value that the output's type holds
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

  /// Converts an input item whose width is known at compile time. It has no branches, so a batch of them overlaps.
  template <class Bits>
  [[nodiscard]] AXISWISE_HOST_DEVICE Acc read_item(Bits bits) const {
    const std::uint64_t integer = input_ == dtype::boolean ? bits != 0 : from_.extend(bits);
    if constexpr (std::is_integral_v<Acc>) {
      return static_cast<Acc>(output_ == dtype::boolean ? bits != 0 : to_.extend(integer));
    } else if constexpr (sizeof(Bits) == 8) {
      if (input_ == dtype::f64) return converted(bit_cast<double>(bits));
      return input_ == dtype::u64 ? static_cast<Acc>(bits) : static_cast<Acc>(static_cast<std::int64_t>(bits));
    } else if constexpr (sizeof(Bits) == 4) {
      return input_ == dtype::f32 ? converted(bit_cast<float>(bits))
                                  : static_cast<Acc>(static_cast<std::int64_t>(integer));
    } else {
      const auto small = static_cast<float>(static_cast<std::int32_t>(integer));
      if constexpr (sizeof(Bits) == 1) return small;
      const float half = input_ == dtype::f16 ? widen_f16(bits) : widen_bf16(bits);
      return from_.is_float ? converted(half) : small;
    }
  }

  /// Calls f with a function like `read_item`. The 16-bit floats get one each that is a fifth of the work.
  template <class Bits, class F>
  AXISWISE_HOST_DEVICE void with_reader(F f) const {
    if constexpr (std::is_same_v<Acc, float> && sizeof(Bits) == 2) {
      if (input_ == dtype::f16) return f([](Bits bits) { return with_one_nan(widen_f16(bits)); });
      if (input_ == dtype::bf16) return f([](Bits bits) { return with_one_nan(widen_bf16(bits)); });
    }
    f([this](Bits bits) { return read_item(bits); });
  }

  /// `bits` is an input item, zero-extended.
  [[nodiscard]] AXISWISE_HOST_DEVICE Acc read(std::uint64_t bits) const {
    Acc value{};
    with_bits_of_size(from_.bytes, [&](auto zero) { value = read_item(static_cast<decltype(zero)>(bits)); });
    return value;
  }

  template <class Bits>
  [[nodiscard]] AXISWISE_HOST_DEVICE Bits write_item(Acc value) const {
    if constexpr (std::is_same_v<Acc, float> && sizeof(Bits) == 2) {
      return output_ == dtype::f16 ? narrow_to_f16(value) : narrow_to_bf16(value);
    } else {
      return static_cast<Bits>(bit_cast<bits_of_size<sizeof(Acc)>>(value));
    }
  }

  /// Calls f with a function like `write_item`, which for a 16-bit float is half the work.
  template <class F>
  AXISWISE_HOST_DEVICE void with_writer(std::size_t output_bytes, F f) const {
    with_bits_of_size(output_bytes, [&](auto zero) {
      using bits = decltype(zero);
      if constexpr (std::is_same_v<Acc, float> && sizeof(bits) == 2) {
        output_ == dtype::f16 ? f([](Acc value) { return narrow_to_f16(value); })
                              : f([](Acc value) { return narrow_to_bf16(value); });
      } else if constexpr (sizeof(bits) == sizeof(Acc) || (std::is_same_v<Acc, std::uint32_t> && sizeof(bits) < 4)) {
        f([this](Acc value) { return write_item<bits>(value); });
      }
    });
  }

  /// The output item is the low bytes of the result.
  [[nodiscard]] AXISWISE_HOST_DEVICE bits_of_size<sizeof(Acc)> write(Acc value) const {
    if constexpr (std::is_same_v<Acc, float>) {
      if (output_ != dtype::f32) return write_item<std::uint16_t>(value);
    }
    return bit_cast<bits_of_size<sizeof(Acc)>>(value);
  }

 private:
  static constexpr dtype own_float = sizeof(Acc) == 4 ? dtype::f32 : dtype::f64;

  struct width {
    explicit width(dtype type)
        : mask(all_bits_of(type)),
          sign(sign_bit_of(type)),
          bytes(static_cast<int>(size_of(type))),
          is_float(axiswise::is_float(type)) {}

    /// Wraps to this width, then extends by the sign if there is one.
    [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t extend(std::uint64_t bits) const {
      return ((bits & mask) ^ sign) - sign;
    }

    [[nodiscard]] AXISWISE_HOST_DEVICE bool fills_accumulator() const {
      return mask == ~std::uint64_t{0} >> (64 - 8 * sizeof(Acc));
    }

    std::uint64_t mask;
    std::uint64_t sign;
    int bytes;
    bool is_float;
  };

  // Processors disagree on what a conversion keeps of a NaN, and min and max must agree on every bit.
  AXISWISE_HOST_DEVICE static Acc with_one_nan(Acc value) {
    constexpr auto quiet_nan =
        static_cast<bits_of_size<sizeof(Acc)>>(sizeof(Acc) == 4 ? 0x7fc00000 : 0x7ff8000000000000);
    return value == value ? value : bit_cast<Acc>(+quiet_nan);
  }

  template <class From>
  [[nodiscard]] AXISWISE_HOST_DEVICE Acc converted(From value) const {
    if constexpr (std::is_same_v<From, Acc>) {
      if (input_ == own_float) return value;
    }
    return with_one_nan(static_cast<Acc>(value));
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

/// The value that leaves the other operand as it is. For a float sum that is -0, since +0 would turn -0 into +0.
template <class Acc>
Acc identity_of(const scan_arithmetic& arithmetic) {
  if (arithmetic.op == op::sum) return -Acc{0};
  return initial_value<Acc>({arithmetic.input, arithmetic.output, arithmetic.op, scalar{}});
}

template <class Acc>
scan_start<Acc> start_of(const scan_arithmetic& arithmetic) {
  const Acc init = initial_value<Acc>(arithmetic);
  return {arithmetic.init.has_value() ? init : identity_of<Acc>(arithmetic), init};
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

/// min if the arithmetic asks for it, and otherwise max.
template <class Acc>
extremum_op<Acc> extremum_of(const scan_arithmetic& arithmetic) {
  const bool is_min = arithmetic.op == op::min;
  if constexpr (std::is_integral_v<Acc>) {
    const Acc sign = is_signed_integer(arithmetic.output) ? Acc{1} << (8 * sizeof(Acc) - 1) : 0;
    return {{}, is_min ? ~sign : sign};
  } else {
    return {{}, is_min ? Acc{-1} : Acc{1}};
  }
}

/// Calls f with the operator.
template <class Acc, class F>
void with_operator(const scan_arithmetic& arithmetic, F&& f) {
  if (arithmetic.op == op::sum) {
    f(sum_op<Acc>{});
  } else if (arithmetic.op == op::product) {
    f(product_op<Acc>{});
  } else if (arithmetic.op != op::logsumexp) {
    f(extremum_of<Acc>(arithmetic));
  } else if constexpr (std::is_floating_point_v<Acc>) {
    f(logsumexp_op<Acc>{});
  }
}

/// Calls `f(start, operator, converter)`, each for the arithmetic's accumulator.
template <class F>
void with_arithmetic(const scan_arithmetic& arithmetic, F&& f) {
  with_accumulator(arithmetic.output, [&](auto zero) {
    using Acc = decltype(zero);
    with_operator<Acc>(arithmetic, [&](auto combine) {
      f(start_of<Acc>(arithmetic), combine, scan_converter<Acc>(arithmetic.input, arithmetic.output));
    });
  });
}

/// The item that a scan into this type would make of the number as its `init`.
inline std::uint64_t bits_of(const scalar& number, dtype type) {
  std::uint64_t bits = 0;
  with_accumulator(type, [&](auto zero) {
    using Acc = decltype(zero);
    bits = scan_converter<Acc>(type, type).write(initial_value<Acc>({type, type, op::sum, number}));
  });
  return bits & all_bits_of(type);
}

}  // namespace axiswise::detail
