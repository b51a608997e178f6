// Scanning a caller's type with a caller's operator.
#pragma once

#include <cstdint>

#include "axiswise/core/opaque.hpp"
#include "axiswise/core/ragged.hpp"
#include "axiswise/kernels/scan.cuh"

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

inline constexpr int serial_scan_threads = 64;

template <class T, class Combine>
struct serial_scan_parameters {
  scan_problem problem;
  T init;
  Combine combine;
};

template <class T, class Combine>
AXISWISE_DEVICE void scan_serially(const serial_scan_parameters<T, Combine>& p, std::int64_t row,
                                   const row_extent& items) {
  Combine combine = p.combine;
  const T* const x = p.problem.x.template row<const T>(items.dense_row);
  T* const y = p.problem.y.template row<T>(items.dense_row);
  T running = p.init;
  for (std::int64_t i = items.begin; i < items.end(); ++i) {
    const T next = combine(running, x[i * p.problem.x.layout.step]);
    y[i * p.problem.y.layout.step] = p.problem.exclusive ? running : next;
    running = next;
  }
  if (p.problem.totals.present()) *p.problem.totals.template row<T>(row) = running;
}

/// One thread a row, for items too large to tile.
template <class T, class Combine>
__global__ void __launch_bounds__(serial_scan_threads)
    serial_scan_kernel(row_grid grid, const __grid_constant__ serial_scan_parameters<T, Combine> p) {
  const std::int64_t row = grid.row() * serial_scan_threads + thread_id();
  if (row < p.problem.rows) scan_serially(p, row, {row, 0, p.problem.length});
}

template <class T, class Combine>
void custom_scan(const scan_problem& problem, const Combine& combine, const T& identity, gpu_job& job) {
  using item = opaque<T>;
  using combine_items = opaque_combine<T, Combine>;
  const auto start = bit_cast<item>(identity);
  if constexpr (sizeof(T) <= max_tiled_scan_bytes) {
    single_pass_scan(problem, {start, start}, combine_items{{}, combine}, no_conversion{}, job);
  } else {
    launch(job, serial_scan_kernel<item, combine_items>, row_grid(ceil_div(problem.rows, serial_scan_threads), 1),
           {serial_scan_threads, 0}, serial_scan_parameters<item, combine_items>{problem, start, {{}, combine}});
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
