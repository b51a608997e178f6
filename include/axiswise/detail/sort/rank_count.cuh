// Sorts a few short rows, where only latency counts. A thread an item counts the items that come before its own: far
// more work than a network, but little code to fetch and one barrier.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/core/words.hpp"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/warp_rank.cuh"
#include "axiswise/detail/sort/problem.hpp"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct rank_count_parameters {
  sort_problem problem;
  key_order<Bits> by;
};

template <class Bits>
__global__ void __launch_bounds__(rank_count_max_length)
    rank_count_kernel(row_grid grid, const __grid_constant__ rank_count_parameters<Bits> p) {
  if (!grid.has_row()) return;
  const sort_problem& problem = p.problem;
  auto* const ranks = shared_memory<typename key_order<Bits>::rank_type>();
  const auto length = static_cast<int>(problem.length);
  const int index = lesser(thread_id(), length - 1);
  const Bits key = *reinterpret_cast<const Bits*>(problem.keys.item(grid.row(), index));
  const erased_rows& values = problem.values;
  const std::uint64_t payload =
      values.present() ? load_bits(values.item(grid.row(), index), values.item_bytes, 0) : index;
  ranks[thread_id()] = p.by.rank(key);
  sync_block();
  if (thread_id() >= length) return;

  const int position = count_predecessors(ranks, length, index);
  if (problem.sorted_keys.present()) *reinterpret_cast<Bits*>(problem.sorted_keys.item(grid.row(), position)) = key;
  const erased_rows& sorted = problem.sorted_payload;
  if (sorted.present()) store_bits(sorted.item(grid.row(), position), sorted.item_bytes, 0, payload);
}

/// For rows of up to `rank_count_max_length`.
template <class Bits>
void rank_count_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  const auto threads = static_cast<int>(ceil_div(problem.length, warp_size) * warp_size);
  launch(job, rank_count_kernel<Bits>, row_grid(problem.rows, 1), {threads, threads * sizeof(std::uint64_t)},
         {problem, by});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
