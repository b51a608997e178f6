// One kernel for every step that handles each item, or each row, alone.
#pragma once

#include <cstdint>

#include "axiswise/core/grid.cuh"

namespace axiswise::detail {

struct item_place {
  std::int64_t row;
  std::int64_t position;
};

/// Numbers the items of all rows from 0. Within a row, numbers rise with the position.
struct item_numbering {
  std::int64_t rows;
  std::int64_t length;
  bool across_rows = false;  ///< the next number is in the next row, not at the next position

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t count() const { return rows * length; }

  [[nodiscard]] AXISWISE_HOST_DEVICE item_place place(std::int64_t number) const {
    if (rows == 1) return {0, number};
    const std::int64_t period = across_rows ? rows : length;
    const auto slow = static_cast<std::int64_t>(static_cast<std::uint64_t>(number) / period);
    const std::int64_t fast = number - slow * period;
    return across_rows ? item_place{fast, slow} : item_place{slow, fast};
  }
};

inline namespace AXISWISE_ARCH {

inline constexpr int visit_threads = 256;
inline constexpr int visit_tile_items = 4 * visit_threads;

template <class Visit>
struct visit_parameters {
  std::int64_t count;
  Visit visit;
};

template <class Visit>
__global__ void __launch_bounds__(visit_threads)
    visit_kernel(row_grid grid, const __grid_constant__ visit_parameters<Visit> parameters) {
  const std::int64_t begin = grid.tile() * visit_tile_items;
  const std::int64_t end = lesser(begin + visit_tile_items, parameters.count);
  for (std::int64_t number = begin + thread_id(); number < end; number += visit_threads) parameters.visit(number);
}

/// Queues `visit(number)` for each number below `count`, if there are any.
template <class Visit>
void for_each_number(const gpu_job& job, std::int64_t count, const Visit& visit) {
  if (count == 0) return;
  launch(job, visit_kernel<Visit>, row_grid(1, ceil_div(count, visit_tile_items)), {visit_threads, 0},
         visit_parameters<Visit>{count, visit});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
