// The fold of a row's earlier chunks.
#pragma once

#include <cmath>
#include <type_traits>

#include "axiswise/detail/core/operators.hpp"

namespace axiswise::detail {

template <class Op, class = void>
class running_total {
 public:
  using state = typename Op::state;

  running_total() = default;
  AXISWISE_HOST_DEVICE explicit running_total(const state& start) : value_(start) {}

  [[nodiscard]] AXISWISE_HOST_DEVICE state with(const Op& combine, const state& later) const {
    return combine(value_, later);
  }
  [[nodiscard]] AXISWISE_HOST_DEVICE const state& value() const { return value_; }
  AXISWISE_HOST_DEVICE void add(const Op& combine, const state& later) { value_ = with(combine, later); }

 private:
  state value_;
};

/// A compensated sum: what an addition rounds away goes into the next, so the error does not grow with their number.
/// `with` is monotone, and gives for a zero what it gave for the last value added.
template <class Op>
class running_total<Op, std::enable_if_t<Op::groups == grouping::nested>> {
 public:
  using state = typename Op::state;

  running_total() = default;
  AXISWISE_HOST_DEVICE explicit running_total(state start) : sum_(start), lost_(nothing) {}

  [[nodiscard]] AXISWISE_HOST_DEVICE state with(const Op& /*combine*/, state later) const {
    return sum_ + (lost_ + later);
  }
  [[nodiscard]] AXISWISE_HOST_DEVICE state value() const { return sum_; }

  /// Knuth's two-sum.
  AXISWISE_HOST_DEVICE void add(const Op& /*combine*/, state later) {
    const state addend = lost_ + later;
    const state next = sum_ + addend;
    const state taken = next - sum_;
    const state lost = (sum_ - (next - taken)) + (addend - taken);
    sum_ = next;
    lost_ = lost != 0 && std::isfinite(lost) ? lost : +nothing;
  }

 private:
  static constexpr state nothing = -state{0};

  state sum_;
  state lost_;
};

}  // namespace axiswise::detail
