// The arithmetic of the references for scan and scatter: items are added one by one, and a result is then judged.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <sstream>
#include <string>

#include "scan/reference.hpp"

namespace axiswise::test {

/// A row's running value in an integer or bool type.
class integer_fold {
 public:
  explicit integer_fold(const scan_definition& scan) : scan_(scan), mask_(all_bits(scan.output)), value_(identity()) {
    if (scan.init) value_ = static_cast<std::uint64_t>(*scan.init) & mask_;
  }

  void add(std::uint64_t bits) {
    if (is_signed_integer(scan_.input)) bits = static_cast<std::uint64_t>(decode_signed(scan_.input, bits));
    const std::uint64_t item = scan_.output == dtype::boolean ? std::min<std::uint64_t>(bits, 1) : bits & mask_;
    if (scan_.op == op::sum) {
      value_ = (value_ + item) & mask_;
    } else if (scan_.op == op::product) {
      value_ = value_ * item & mask_;
    } else if (scan_.op == op::min ? less(item, value_) : less(value_, item)) {
      value_ = item;
    }
  }

  [[nodiscard]] bool accepts(std::uint64_t bits) const { return bits == value_; }
  [[nodiscard]] std::string compare(std::uint64_t bits) const { return text(bits) + ", not " + text(value_); }

 private:
  [[nodiscard]] std::uint64_t identity() const {
    if (scan_.op == op::min) return greatest_bits(scan_.output);
    if (scan_.op == op::max) return least_bits(scan_.output);
    return scan_.op == op::product ? 1 : 0;
  }

  [[nodiscard]] bool less(std::uint64_t a, std::uint64_t b) const {
    return is_signed_integer(scan_.output) ? decode_signed(scan_.output, a) < decode_signed(scan_.output, b) : a < b;
  }

  [[nodiscard]] std::string text(std::uint64_t bits) const {
    return is_signed_integer(scan_.output) ? std::to_string(decode_signed(scan_.output, bits)) : std::to_string(bits);
  }

  scan_definition scan_;
  std::uint64_t mask_;
  std::uint64_t value_;
};

/// Which of the contract's bounds holds for a sum.
enum class sum_bound { of_scan, of_thrust_scan, of_scatter };

/// A row's running value in long double, and how far from it a result in `Accumulator` may be.
template <class Accumulator>
class float_fold {
 public:
  float_fold(const scan_definition& scan, sum_bound bound) : scan_(scan), bound_(bound), value_(identity()) {
    if (scan.init) combine(static_cast<Accumulator>(*scan.init));
  }

  void add(std::uint64_t bits) {
    if (is_float(scan_.input)) {
      combine(static_cast<Accumulator>(decode_float(scan_.input, bits)));
    } else if (is_signed_integer(scan_.input)) {
      combine(static_cast<Accumulator>(decode_signed(scan_.input, bits)));
    } else {
      combine(static_cast<Accumulator>(bits));
    }
  }

  [[nodiscard]] bool accepts(std::uint64_t bits) const {
    const double actual = decode_float(scan_.output, bits);
    const auto expected = static_cast<double>(value_);
    if (std::isnan(expected)) return std::isnan(actual);
    if (actual == expected) return true;
    if (std::isinf(expected)) return false;
    const double margin = tolerance();
    return std::fabs(actual - expected) <= margin ||
           (rounded(expected - margin) <= actual && actual <= rounded(expected + margin));
  }

  [[nodiscard]] std::string compare(std::uint64_t bits) const {
    std::ostringstream text;
    text.precision(17);
    text << decode_float(scan_.output, bits) << ", not " << value_ << " within " << tolerance();
    return text.str();
  }

 private:
  static constexpr double epsilon = std::numeric_limits<Accumulator>::epsilon();
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  [[nodiscard]] double identity() const {
    if (scan_.op == op::sum) return 0;
    if (scan_.op == op::product) return 1;
    return scan_.op == op::min ? infinity : -infinity;
  }

  // Long double arithmetic on NaN and infinity is very slow on x86, so a value that is not finite stays out of it.
  void combine(double item) {
    ++count_;
    const auto value = static_cast<double>(value_);
    if (std::isnan(value)) return;
    if (std::isnan(item)) {
      value_ = item;
    } else if (scan_.op == op::min || scan_.op == op::max) {
      value_ = scan_.op == op::min ? std::min(value, item) : std::max(value, item);
    } else if (scan_.op == op::sum) {
      value_ = std::isinf(value) ? value + item : value_ + item;
      magnitude_ += std::fabs(item);
      exact_ = exact_ && magnitude_ < 1 / epsilon && item == static_cast<double>(static_cast<std::int64_t>(item));
    } else if (scan_.op == op::product) {
      value_ = std::isinf(value) ? value * item : value_ * item;
      exact_ = exact_ && (std::fabs(item) == 1 || std::fabs(item) == 2 || std::fabs(item) == 0.5);
    } else {
      add_in_log_space(item);
    }
  }

  void add_in_log_space(double item) {
    const auto value = static_cast<double>(value_);
    if (std::isfinite(item)) magnitude_ = std::max(magnitude_, std::fabs(item));
    if (std::isinf(value) || std::isinf(item)) {
      if (item > value) value_ = item;
    } else {
      const auto gap = static_cast<double>(std::fabs(value_ - item));
      value_ = std::max<long double>(value_, item) + std::log1p(std::exp(-gap));
    }
  }

  [[nodiscard]] double tolerance() const {
    const auto count = static_cast<double>(count_);
    const double linear = (1100 + count / 1024) * epsilon;
    const double by_depth = 4 * std::log2(std::max(count, 1.0));
    const double relative = bound_ == sum_bound::of_thrust_scan ? linear
                            : bound_ == sum_bound::of_scan      ? (132 + by_depth) * epsilon
                                                                : std::min(count, 512 + by_depth) * epsilon;
    const double size = std::fabs(static_cast<double>(value_));
    switch (scan_.op) {
      case op::sum:
        return exact_ ? 0 : relative * magnitude_;
      case op::product:  // every factor rounds once, however they are grouped: in a scan, to 64 bits
        return exact_ ? 0 : (bound_ == sum_bound::of_scatter ? count * epsilon : epsilon + count * 0x1p-52) * size;
      case op::logsumexp:
        return linear * std::max({1.0, magnitude_, size});
      default:
        return 0;
    }
  }

  [[nodiscard]] double rounded(double value) const {
    return decode_float(scan_.output, encode_float(scan_.output, value));
  }

  scan_definition scan_;
  sum_bound bound_;
  long double value_;
  std::int64_t count_ = 0;
  double magnitude_ = 0;  // for a sum, that of the items' magnitudes; for logsumexp, the greatest of them
  bool exact_ = true;
};

/// Calls `use` with an empty fold of the kind that the output's type needs.
template <class Use>
void with_fold(const scan_definition& scan, sum_bound bound, const Use& use) {
  if (!is_float(scan.output)) return use(integer_fold(scan));
  if (scan.output == dtype::f64) return use(float_fold<double>(scan, bound));
  use(float_fold<float>(scan, bound));
}

}  // namespace axiswise::test
