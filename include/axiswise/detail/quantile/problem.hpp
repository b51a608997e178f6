// A checked kth_value or quantile, and the arithmetic of quantiles, which gives the same bits on every backend.
#pragma once

#include <cmath>
#include <cstdint>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/core/rows.hpp"
#include "axiswise/quantile.hpp"

namespace axiswise::detail {

/// Where a quantile lies among the sorted items. The one after `lower` counts only if the fraction is not 0.
struct quantile_place {
  std::int64_t lower;
  double fraction;
};

class quantile_rule {
 public:
  quantile_rule(dtype input, dtype output, const quantile_options& options)
      : widen_(input, dtype::f64),
        narrow_(dtype::f32, output == dtype::f64 ? dtype::f32 : output),
        method_(options.method),
        skips_nans_(options.skip_nans),
        has_wide_integers_(!is_float(input) && size_of(input) == 8),
        output_bytes_(static_cast<int>(size_of(output))) {}

  /// How many of a row's items take part. With none, every quantile is NaN.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t count(std::int64_t length, std::int64_t nans) const {
    return nans == 0 || skips_nans_ ? length - nans : 0;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE quantile_place place(double q, std::int64_t count) const {
    const double exact = rounded_product(q, static_cast<double>(count - 1));
    const double fraction = exact - std::floor(exact);
    const auto lower = static_cast<std::int64_t>(exact);
    if (fraction == 0 || method_ == interpolation::lower) return {lower, 0};
    if (method_ == interpolation::higher) return {lower + 1, 0};
    if (method_ == interpolation::nearest) return {static_cast<std::int64_t>(std::rint(exact)), 0};
    return {lower, method_ == interpolation::midpoint ? 0.5 : fraction};
  }

  /// The bits of a result, from those of two neighbouring items.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t between(std::uint64_t lower, std::uint64_t upper,
                                                           double fraction) const {
    const double a = widen_.read(lower) + 0.0;  // a zero's sign would depend on the algorithm
    const double b = widen_.read(upper) + 0.0;
    if (fraction == 0 || lower == upper) return bits_of(a);
    if (a == -HUGE_VAL || b == HUGE_VAL) return a == -b ? nan() : bits_of(a + b);
    const double gap = has_wide_integers_ ? static_cast<double>(upper - lower) : b - a;
    if (gap == HUGE_VAL) return bits_of(rounded_product(a, 1 - fraction) + rounded_product(b, fraction));
    return bits_of(fraction < 0.5 ? a + rounded_product(gap, fraction) : b - rounded_product(gap, 1 - fraction));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t nan() const {
    return output_bytes_ == 8 ? 0x7ff8000000000000 : narrow_.write(bit_cast<float>(0x7fc00000U));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_nan(std::uint64_t item) const {
    return widen_.read(item) != widen_.read(item);
  }

 private:
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t bits_of(double value) const {
    const std::uint64_t bits = output_bytes_ == 8 ? bit_cast<std::uint64_t>(value) : narrow_.write(as_float(value));
    return bits == std::uint64_t{1} << (8 * output_bytes_ - 1) ? 0 : bits;
  }

  /// On the way to 16 bits, an inexact value is rounded to odd, so that it cannot become a tie.
  [[nodiscard]] AXISWISE_HOST_DEVICE float as_float(double value) const {
    const auto nearest = static_cast<float>(value);
    if (output_bytes_ != 2 || nearest == value) return nearest;
    const bool overshoots = value < 0 ? nearest < value : nearest > value;
    return bit_cast<float>((bit_cast<std::uint32_t>(nearest) - (overshoots ? 1U : 0U)) | 1U);
  }

  scan_converter<double> widen_;
  scan_converter<float> narrow_;
  interpolation method_;
  bool skips_nans_;
  bool has_wide_integers_;
  int output_bytes_;
};

/// What kernels need of the call. A quantile's rows may be empty.
struct statistic_problem {
  std::int64_t rows;
  std::int64_t length;
  erased_rows x;
  erased_rows values;   ///< rows of one item, or of one for each quantile. It may be absent for a kth_value
  erased_rows indices;  ///< or absent
  std::int64_t k;       ///< -1 for a quantile
  quantile_rule rule;

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_quantile() const { return k < 0; }

  /// For a kth_value, which gives the item's own bits.
  AXISWISE_HOST_DEVICE void write_item(std::int64_t row, std::int64_t position) const {
    if (values.present()) values.store(row, 0, x.load(row, position));
    if (indices.present()) indices.store(row, 0, position);
  }
};

struct statistic_call : statistic_problem {
  key_ordering ordering;
  const double* q;       ///< in host memory
  std::int64_t results;  ///< of a row

  [[nodiscard]] bool has_work() const { return rows != 0 && results != 0; }
};

/// Some of the quantiles, as a kernel's argument: a copy from host memory would leave a graph pointing at the caller's.
template <int Capacity>
struct quantile_batch {
  std::int64_t first;
  int count;
  double q[Capacity] = {};

  quantile_batch(const statistic_call& call, std::int64_t from)
      : first(from), count(static_cast<int>(lesser<std::int64_t>(call.results - from, Capacity))) {
    for (int i = 0; call.is_quantile() && i < count; ++i) q[i] = call.q[from + i];
  }
};

}  // namespace axiswise::detail
