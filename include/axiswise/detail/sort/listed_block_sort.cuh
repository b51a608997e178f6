// The sort in one block, over a list of rows that the GPU made. Blocks take row after row.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/block_sort.cuh"
#include "axiswise/detail/sort/size_classes.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct listed_block_parameters {
  block_sort_parameters<Bits> sort;
  const block_row* rows;
  class_counters* counters;
  int list;
};

template <class Bits>
__global__ void __launch_bounds__(block_sort_max_threads)
    listed_block_kernel(row_grid /*grid*/, const __grid_constant__ listed_block_parameters<Bits> p) {
  wait_for_previous_kernel();
  block_counters& counters = p.counters->blocks[p.list];
  std::uint32_t& ticket = block_sort_notes::shared().ticket;
  for (;;) {
    if (thread_id() == 0) ticket = atomic_add(&counters.tickets, 1);
    sync_block();
    if (ticket >= counters.rows) return;
    const block_row row = p.rows[ticket];
    sort_in_block<block_sort_items>(p.sort, row_range{row.first, 0, row.length});
  }
}

/// The same packed tensors with a row that starts at every item, so that a ragged row's number is its first item.
inline sort_problem with_rows_at_every_item(sort_problem problem) {
  for (erased_rows* tensor : {&problem.keys, &problem.sorted_keys, &problem.values, &problem.sorted_payload}) {
    tensor->layout = row_layout::packed(1);
  }
  return problem;
}

template <class Bits>
void sort_listed_rows(const block_sort_parameters<Bits>& sort, const block_row* rows, std::int64_t most_rows,
                      class_counters* counters, int list, gpu_job& job) {
  if (most_rows == 0) return;
  const std::int64_t resident = job.gpu().multiprocessors * (block_sort_max_threads / sort.block.threads);
  launch_overlapped(job, listed_block_kernel<Bits>, row_grid(1, lesser(most_rows, resident)),
                    {sort.block.threads, sort.block.shared_bytes()},
                    listed_block_parameters<Bits>{sort, rows, counters, list});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
