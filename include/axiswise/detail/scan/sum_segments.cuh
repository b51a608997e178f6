// Sums of items that lie in shared memory just as they did in the tensor.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/scan/carries.cuh"

namespace axiswise::detail {

// How items are stored, and what they are summed in.

template <class T>
struct plain_items {
  using stored = T;
  using sum = T;
  AXISWISE_DEVICE static T widen(T item) { return item; }
  AXISWISE_DEVICE static T narrow(T value) { return value; }
};

template <dtype Type>
struct half_items {
  using stored = std::uint16_t;
  using sum = float;
  AXISWISE_DEVICE static float widen(stored item) { return Type == dtype::f16 ? widen_f16(item) : widen_bf16(item); }
  AXISWISE_DEVICE static stored narrow(float value) {
    return Type == dtype::f16 ? narrow_to_f16(value) : narrow_to_bf16(value);
  }
};

/// Whether items can be summed where they lie, with no conversion but that of a 16-bit float.
inline bool is_plain_sum(const scan_arithmetic& arithmetic) {
  return arithmetic.op == op::sum && arithmetic.input == arithmetic.output &&
         (size_of(arithmetic.input) >= 4 || is_float(arithmetic.input));
}

/// Calls f with the kind of a plain sum's items, and with its start.
template <class F>
void with_plain_sum(const scan_arithmetic& arithmetic, const F& f) {
  const auto sum_as = [&](auto items) { f(items, start_of<typename decltype(items)::sum>(arithmetic)); };
  if (arithmetic.output == dtype::f16) return sum_as(half_items<dtype::f16>{});
  if (arithmetic.output == dtype::bf16) return sum_as(half_items<dtype::bf16>{});
  with_accumulator(arithmetic.output, [&](auto zero) { sum_as(plain_items<decltype(zero)>{}); });
}

/// A segment is one thread's `count` items, `step` apart.
template <class Items>
struct sum_segments {
  using stored = typename Items::stored;
  using sum = typename Items::sum;

  /// Calls `visit(first item, their values)` along a segment, in batches. Reads come first in each, since the compiler
  /// cannot know that they miss the writes. A literal step of 1 saves a third of the instructions.
  template <class Visit>
  AXISWISE_DEVICE static void walk(stored* items, int step, int count, Visit visit) {
    constexpr int batch = 8;
#pragma unroll 1
    for (; count >= batch; count -= batch, items += batch * step) {
      sum values[batch];
#pragma unroll
      for (int j = 0; j < batch; ++j) values[j] = Items::widen(items[j * step]);
      visit(items, values);
    }
#pragma unroll 1
    for (; count > 0; --count, items += step) {
      sum alone[] = {Items::widen(*items)};
      visit(items, alone);
    }
  }

  AXISWISE_DEVICE static sum total(stored* items, int step, int count, sum running) {
    walk(items, step, count, [&](stored* /*first*/, const auto& values) {
#pragma unroll
      for (const sum value : values) running += value;
    });
    return running;
  }

  AXISWISE_DEVICE static void scan(stored* items, int step, int count, nested_sum<sum>& running) {
    walk(items, step, count, [&](stored* first, auto& values) {
      running.scan(values);
#pragma unroll
      for (int j = 0; j < static_cast<int>(sizeof(values) / sizeof(sum)); ++j)
        first[j * step] = Items::narrow(values[j]);
    });
  }
};

}  // namespace axiswise::detail
