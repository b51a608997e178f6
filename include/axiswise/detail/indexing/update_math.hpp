// The arithmetic of a scatter that reduces, which is a scan's. These kernels wait on memory, so the operator is a
// run-time value.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/indexing/problem.hpp"

namespace axiswise::detail {

template <class Acc>
class update_math {
 public:
  using item = Acc;
  using state = Acc;

  explicit update_math(const scatter_problem& problem)
      : update_math(scan_arithmetic{problem.type, problem.type, problem.reduce.value_or(op::sum), {}}) {}

  AXISWISE_HOST_DEVICE Acc operator()(Acc earlier, Acc later) const {
    return op_ == op::sum ? earlier + later : op_ == op::product ? earlier * later : extremum_(earlier, later);
  }

  /// Leaves the value before it as it is, a zero's sign too.
  [[nodiscard]] AXISWISE_HOST_DEVICE Acc identity() const { return identity_; }

  [[nodiscard]] AXISWISE_HOST_DEVICE Acc read(std::uint64_t bits) const { return converter_.read(bits); }

  template <class Bits>
  [[nodiscard]] AXISWISE_HOST_DEVICE Acc read_item(Bits bits) const {
    return converter_.read_item(bits);
  }

  /// The item is the low bytes of the result.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t write(Acc value) const { return converter_.write(value); }

 private:
  explicit update_math(const scan_arithmetic& arithmetic)
      : converter_(arithmetic.input, arithmetic.output),
        op_(arithmetic.op),
        extremum_(extremum_of<Acc>(arithmetic)),
        identity_(identity_of<Acc>(arithmetic)) {}

  scan_converter<Acc> converter_;
  op op_;
  extremum_op<Acc> extremum_;
  Acc identity_;
};

/// The same for a float product whose factors are grouped, so that a part of them may be out of range.
template <class Acc>
class wide_product_math : public float_product_op<Acc> {
 public:
  using typename float_product_op<Acc>::state;

  explicit wide_product_math(const scatter_problem& problem) : converter_(problem.type, problem.type) {}

  [[nodiscard]] AXISWISE_HOST_DEVICE state identity() const { return this->lift(1); }
  [[nodiscard]] AXISWISE_HOST_DEVICE state read(std::uint64_t bits) const { return this->lift(converter_.read(bits)); }

  template <class Bits>
  [[nodiscard]] AXISWISE_HOST_DEVICE state read_item(Bits bits) const {
    return this->lift(converter_.read_item(bits));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t write(const state& value) const {
    return converter_.write(this->lower(value));
  }

 private:
  scan_converter<Acc> converter_;
};

}  // namespace axiswise::detail
