// A checked call of `sample`, and the arithmetic that every backend shares. Masses are integers, so their sums do not
// depend on the order of summation, and neither does a token.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "axiswise/detail/core/bad_data.hpp"
#include "axiswise/detail/core/half.hpp"
#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/core/rows.hpp"

namespace axiswise::detail {

/// A value for each row: one checked number for all, or the unchecked items of a tensor.
template <class T>
struct row_values {
  bool is_tensor = false;
  T number{};
  const T* items = nullptr;
  std::int64_t stride = 0;

  [[nodiscard]] AXISWISE_HOST_DEVICE T of(std::int64_t row) const { return is_tensor ? items[row * stride] : number; }
};

/// The vocabulary may be empty: such rows have no mass.
struct sample_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< the vocabulary
  dtype type = dtype::f32;  ///< of the logits: f32, f16 or bf16
  erased_rows logits;
  erased_rows tokens;  ///< rows of one item of 4 or 8 bytes
  row_values<float> uniforms;
  row_values<float> temperature;
  row_values<std::int64_t> top_k;
  row_values<float> top_p;

  [[nodiscard]] bool has_work() const { return rows != 0; }
};

/// Likeliest first. NaN comes last, so that it never takes a place in the top k from a token with mass.
inline key_ordering logit_ordering(dtype type) { return {type, /*descending=*/true, nan_order::least}; }

/// Calls f with a zero of the unsigned integer that holds a logit's bits.
template <class F>
void with_logit_bits(dtype type, F&& f) {
  type == dtype::f32 ? f(std::uint32_t{}) : f(std::uint16_t{});
}

AXISWISE_HOST_DEVICE float logit_value(std::uint32_t bits, dtype /*f32*/) { return bit_cast<float>(bits); }

AXISWISE_HOST_DEVICE float logit_value(std::uint16_t bits, dtype type) {
  return type == dtype::f16 ? widen_f16(bits) : widen_bf16(bits);
}

/// What one row is sampled with. The rest means nothing if there is a fault.
struct row_settings {
  data_fault fault;
  float temperature;   ///< positive and normal
  std::int64_t top_k;  ///< from 1 to the vocabulary, if that is not empty
  float top_p;         ///< positive and normal, so the likeliest token is always kept
  float uniform;
};

/// Temperature 0 becomes a top k of 1, so no backend has a case for it.
AXISWISE_HOST_DEVICE row_settings settings_of_row(const sample_problem& problem, std::int64_t row) {
  const float temperature = problem.temperature.of(row);
  const std::int64_t top_k = problem.top_k.of(row);
  const float top_p = problem.top_p.of(row);
  const float uniform = problem.uniforms.of(row);
  const data_fault fault = !(temperature >= 0 && temperature <= FLT_MAX) ? data_fault::temperature
                           : top_k < -1                                  ? data_fault::top_k
                           : !(top_p >= 0 && top_p <= 1)                 ? data_fault::top_p
                           : !(uniform >= 0 && uniform <= 1)             ? data_fault::uniform
                                                                         : data_fault::none;
  const std::int64_t limit = temperature == 0 ? 1 : top_k <= 0 ? problem.length : top_k;
  return {fault, greater(temperature, FLT_MIN), lesser(limit, problem.length), greater(top_p, FLT_MIN), uniform};
}

/// For a row with a fault or without mass.
inline constexpr std::int64_t no_token = -1;

AXISWISE_HOST_DEVICE void store_token(const sample_problem& problem, std::int64_t row, std::int64_t token) {
  problem.tokens.store(row, 0, token);
}

/// The likeliest token has a mass of 2^bits, so a row's total is at most 2^62.
AXISWISE_HOST_DEVICE constexpr int mass_bits(std::int64_t vocabulary) {
  return vocabulary <= (1 << 22) ? 40 : 62 - ceil_log2(vocabulary);
}

/// exp2f for a result that is a normal number.
AXISWISE_HOST_DEVICE float normal_exp2(float exponent) {
#ifdef __CUDA_ARCH__
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
#else
  return exp2f(exponent);
#endif
}

/// A token's mass: floor(exp((logit - greatest) / temperature) * 2^bits). It is 0 for NaN and -inf, and if the greatest
/// is +inf, for all but +inf. It never falls as the logit rises, as far as exp2f never does.
class token_mass {
 public:
  /// `greatest` is the row's first logit under `logit_ordering`, and `temperature` that of its `row_settings`.
  AXISWISE_HOST_DEVICE token_mass(float greatest, float temperature, std::int64_t vocabulary)
      : greatest_(greatest >= -FLT_MAX ? greatest : NAN),
        prescale_(temperature > 1 ? 0.5F : 1.0F),
        multiplier_(log2_e / prescale_ / temperature),
        unit_(static_cast<float>(std::uint64_t{1} << mass_bits(vocabulary))) {}

  /// False if every logit of the row is NaN or -inf. Otherwise the greatest has mass.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool any() const { return greatest_ == greatest_; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(float logit) const {
    return static_cast<std::uint64_t>(normal_exp2(exponent(logit)) * unit_);
  }

  /// Tokens fall into equal bands of log mass, from 0 for the likeliest. `per_halving` is at most 2^16.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint32_t band(float logit, float per_halving) const {
    // The last place of 2^23 is 1, so the addition does the rounding.
    return bit_cast<std::uint32_t>(0x1p23F - exponent(logit) * per_halving) - bit_cast<std::uint32_t>(0x1p23F);
  }

 private:
  static constexpr float lowest_exponent = -63;
  static constexpr float log2_e = 1.44269504F;

  /// fmaxf turns NaN into an exponent too low to have mass.
  [[nodiscard]] AXISWISE_HOST_DEVICE float exponent(float logit) const {
    return fmaxf(logit == greatest_ ? 0 : (logit * prescale_ - greatest_ * prescale_) * multiplier_, lowest_exponent);
  }

  float greatest_;
  float prescale_;  ///< the gap between halves cannot overflow; at low temperatures one that does has no mass anyway
  float multiplier_;
  float unit_;
};

// Both targets lie from 1 to the mass given, which is not 0. So the first token at which a running sum reaches one
// exists, and has mass.

/// What the kept prefix must reach, of the `total` of the top k. For a top_p of 1 it is the total.
AXISWISE_HOST_DEVICE std::uint64_t top_p_target(std::uint64_t total, float top_p) {
  if (top_p == 1) return total;
  return static_cast<std::uint64_t>(ceil(static_cast<double>(total) * top_p));
}

/// What the running sum in index order must reach, of the `kept` mass. A uniform of 1 needs all of it.
AXISWISE_HOST_DEVICE std::uint64_t draw_target(std::uint64_t kept, float uniform) {
  return uniform == 1 ? kept : static_cast<std::uint64_t>(static_cast<double>(kept) * uniform) + 1;
}

/// The last token of the kept prefix.
struct last_kept {
  float logit;
  std::int64_t index;

  [[nodiscard]] AXISWISE_HOST_DEVICE bool keeps(float other_logit, std::int64_t other_index) const {
    return other_logit > logit || (other_logit == logit && other_index <= index);
  }
};

}  // namespace axiswise::detail
