// A thread scans each row, for items too large to tile.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/scan/problem.hpp"
#include "axiswise/detail/scan/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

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

template <class T, class Combine>
__global__ void __launch_bounds__(serial_scan_threads)
    serial_scan_kernel(row_grid grid, const __grid_constant__ serial_scan_parameters<T, Combine> p) {
  const std::int64_t row = grid.row() * serial_scan_threads + thread_id();
  if (row < p.problem.rows) scan_serially(p, row, {row, 0, p.problem.length});
}

/// A number for each row, and then one for each item, which it copies if no row has it.
template <class T, class Combine>
struct scan_ragged_row_serially {
  serial_scan_parameters<T, Combine> scan;
  ragged_rows rows;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    if (number < rows.count) return scan_serially(scan, number, rows.extent(number));
    const std::int64_t position = number - rows.count;
    if (rows.covered(0).holds(position)) return;
    copy_item_bytes(scan.problem.x.item(0, position), scan.problem.y.item(0, position), sizeof(T));
  }
};

template <class T, class Combine>
void serial_scan(const scan_problem& problem, const ragged_rows& rows, const T& init, const Combine& combine,
                 const gpu_job& job) {
  const serial_scan_parameters<T, Combine> scan{problem, init, combine};
  if (rows.present()) {
    return for_each_number(job, rows.count + problem.length, scan_ragged_row_serially<T, Combine>{scan, rows});
  }
  launch(job, serial_scan_kernel<T, Combine>, row_grid(ceil_div(problem.rows, serial_scan_threads), 1),
         {serial_scan_threads, 0}, scan);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
