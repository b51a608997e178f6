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
AXISWISE_DEVICE void scan_serially(const serial_scan_parameters<T, Combine>& p, std::int64_t ragged_row,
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
  if (p.problem.totals.present()) *reinterpret_cast<T*>(p.problem.totals.item(items.dense_row, ragged_row)) = running;
}

template <class T, class Combine>
__global__ void __launch_bounds__(serial_scan_threads)
    serial_scan_kernel(row_grid grid, const __grid_constant__ serial_scan_parameters<T, Combine> p) {
  const std::int64_t row = grid.row() * serial_scan_threads + thread_id();
  if (row < p.problem.rows) scan_serially(p, 0, {row, 0, p.problem.length});
}

/// Each dense row has a number for each ragged row, and then one for each item, which it copies if no row has it.
template <class T, class Combine>
struct scan_ragged_row_serially {
  serial_scan_parameters<T, Combine> scan;
  ragged_rows rows;
  item_numbering numbers;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [dense_row, ordinal] = numbers.locate(number);
    if (ordinal < rows.count) {
      const row_extent items = rows.extent(ordinal);
      return scan_serially(scan, ordinal, {dense_row, items.begin, items.length});
    }
    const std::int64_t position = ordinal - rows.count;
    if (rows.covered(0).holds(position)) return;
    copy_item_bytes(scan.problem.x.item(dense_row, position), scan.problem.y.item(dense_row, position), sizeof(T));
  }
};

template <class T, class Combine>
void ragged_serial_scan(const scan_problem& problem, const ragged_rows& rows, const T& init, const Combine& combine,
                        const gpu_job& job) {
  const auto numbers = item_numbering::following(problem.x.layout, problem.rows, rows.count + problem.length);
  for_each_number(job, numbers.count(), scan_ragged_row_serially<T, Combine>{{problem, init, combine}, rows, numbers});
}

template <class T, class Combine>
void serial_scan(const scan_problem& problem, const ragged_rows& rows, const T& init, const Combine& combine,
                 const gpu_job& job) {
  if (rows.present()) return ragged_serial_scan(problem, rows, init, combine, job);
  const serial_scan_parameters<T, Combine> scan{problem, init, combine};
  launch(job, serial_scan_kernel<T, Combine>, row_grid(ceil_div(problem.rows, serial_scan_threads), 1),
         {serial_scan_threads, 0}, scan);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
