// The table of scans with a caller's operator.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/algorithm.hpp"
#include "axiswise/detail/core/opaque.hpp"
#include "axiswise/detail/scan/segmented_scan.cuh"
#include "axiswise/detail/scan/serial_scan.cuh"
#include "axiswise/detail/scan/single_pass_scan.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class T, class Combine>
struct opaque_combine : item_op<opaque<T>> {
  Combine combine;

  AXISWISE_DEVICE opaque<T> operator()(const opaque<T>& a, const opaque<T>& b) {
    const revealed<T> first(a);
    const revealed<T> second(b);
    const T result = combine(first.value, second.value);
    return bit_cast<opaque<T>>(result);
  }
};

template <class T, class Combine>
struct custom_scan_call : scan_problem {
  const ragged_rows& ragged;
  opaque_combine<T, Combine> combine;
  opaque<T> identity;

  [[nodiscard]] bool has_work() const { return scan_problem::has_work(ragged); }

  void run(gpu_job& job) const {
    using self = custom_scan_call;
    // The tiled kernels do not compile for larger items, so those have a table of their own.
    if constexpr (sizeof(T) > max_tiled_scan_bytes) {
      static constexpr algorithm<self> table[] = {
          {"serial_scan", family::native, always,
           [](const self& call, gpu_job& on) { serial_scan(call, call.ragged, call.identity, call.combine, on); },
           "the items are too large for a tile, so a thread scans each row"},
      };
      dispatch(table, *this, job);
    } else {
      static constexpr algorithm<self> table[] = {
          {"serial_scan", family::native,
           [](const self& call, const gpu_description&) {
             return call.ragged.present() && call.rows > 1 && call.length < least_segmented_length;
           },
           [](const self& call, gpu_job& on) {
             if (!on.covers_smaller()) return ragged_serial_scan(call, call.ragged, call.identity, call.combine, on);
             self one_row = call;
             one_row.rows = 1;
             one_row.run(on);
           },
           "the axis is too short to fill a tile, so a thread scans each ragged row"},
          {"segmented_scan", family::native,
           [](const self& call, const gpu_description&) { return call.ragged.present(); },
           [](const self& call, gpu_job& on) {
             segmented_scan(call, call.ragged, {call.identity, call.identity}, call.combine, no_conversion{}, on);
           },
           "the hand-written scan divides items evenly whatever the rows' lengths"},
          {"single_pass_scan", family::native, always,
           [](const self& call, gpu_job& on) {
             single_pass_scan(call, {call.identity, call.identity}, call.combine, no_conversion{}, on);
           },
           "the hand-written scan takes every layout and operator"},
      };
      dispatch(table, *this, job);
    }
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
