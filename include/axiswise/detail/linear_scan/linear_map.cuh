// A range of a recurrence's items is the map h -> factor * h + term, and maps compose.
//
// A row's first item takes its initial state into b, and gets a zero for a. That resets the state, so the rest of a
// kernel needs to know nothing of where rows begin, ragged or not.
#pragma once

#include <cmath>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/device/hardware.cuh"
#include "axiswise/detail/linear_scan/problem.hpp"

namespace axiswise::detail {

/// A product of factors, which may be far out of range while the state is not. It takes up to 4 between two `settle`s.
template <class T>
struct wide_factor;

template <>
struct wide_factor<double> {
  using product = float_product_op<double>;

  scaled_float value = {1, 0};

  [[nodiscard]] AXISWISE_DEVICE bool is_nan() const { return value.mantissa != value.mantissa; }
  AXISWISE_DEVICE void take(double a) { value = product::multiply(value, product::lift(a)); }
  AXISWISE_DEVICE void take(const wide_factor& later) { value = product::multiply(value, later.value); }
  AXISWISE_DEVICE void settle() { value = value.normalized(); }
  [[nodiscard]] AXISWISE_DEVICE double times(double state) const {
    return product::lower(product::multiply(product::lift(state), value));
  }
};

/// Past the range of a double, an f32 state has long overflowed or vanished. So it does not come back.
template <>
struct wide_factor<float> {
  double value = 1;

  [[nodiscard]] AXISWISE_DEVICE bool is_nan() const { return value != value; }
  AXISWISE_DEVICE void take(float a) { value *= a; }
  AXISWISE_DEVICE void take(const wide_factor& later) {
    const double product = value * later.value;
    if (product == product || later.is_nan()) value = product;
  }
  AXISWISE_DEVICE void settle() { value = std::fabs(value) < 0x1p-300 ? 0 : value; }
  [[nodiscard]] AXISWISE_DEVICE float times(float state) const { return static_cast<float>(value * state); }
};

template <class T>
AXISWISE_DEVICE T next_state(T a, T state, T b) {
  return a == 0 ? b : std::fma(a, state, b);
}

/// A factor of NaN stands for a reset. A real NaN among the factors makes the term NaN too, so it is not lost.
template <class T>
struct linear_map {
  wide_factor<T> factor;
  T term = 0;

  template <int Count>
  AXISWISE_DEVICE void take(const T (&a)[Count], const T (&b)[Count]) {
#pragma unroll
    for (int j = 0; j < Count; ++j) {
      factor.take(a[j] == 0 ? T{NAN} : a[j]);
      term = next_state(a[j], term, b[j]);
      if (j % 4 == 3 || j + 1 == Count) factor.settle();
    }
  }

  AXISWISE_DEVICE T operator()(T state) const {
    return state == 0 || factor.is_nan() ? term : factor.times(state) + term;
  }
};

template <class T>
struct compose_maps {
  using state = linear_map<T>;
  static constexpr grouping groups = grouping::any;

  AXISWISE_DEVICE state operator()(state earlier, const state& later) const {
    earlier.factor.take(later.factor);
    earlier.factor.settle();
    return {earlier.factor, later(earlier.term)};
  }
};

/// A call, with the conversions of its tensors.
template <class T>
struct converted_recurrence : recurrence_call {
  scan_converter<T> of_a;
  scan_converter<T> of_b;  ///< and to h
  scan_converter<T> of_initial;

  explicit converted_recurrence(const recurrence_call& call)
      : recurrence_call(call), of_a(a.type, h.type), of_b(b.type, h.type), of_initial(initial.type, h.type) {}

  [[nodiscard]] AXISWISE_DEVICE T initial_state(std::int64_t row, std::int64_t ragged_row) const {
    return initial.rows.present() ? of_initial.read(initial.rows.load(row, ragged_row)) : T{0};
  }
};

}  // namespace axiswise::detail
