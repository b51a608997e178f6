// The last step of a split: blocks sort slices of whole buckets on chip.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/block_sort.cuh"
#include "axiswise/detail/sort/split_state.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct split_finish_parameters {
  block_sort_parameters<Bits> sort;
  const radix_row* rows;
  const bucket_extent* boundaries;
  int slices;
  int slices_per_block;  ///< several, so that a row that was not split has few blocks to start and end
};

/// A slice starts with the bucket on its boundary. The rest is shorter than `slice_items`, so if the whole is too much
/// for the block, those two parts are not.
template <class Bits>
__global__ void __launch_bounds__(block_sort_max_threads)
    split_finish_kernel(row_grid grid, const __grid_constant__ split_finish_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (!grid.has_row() || p.rows[grid.row()].split == split_kind::none) return;
  int slice = static_cast<int>(grid.tile()) * p.slices_per_block;
  const auto boundary = [&](int number) {
    return p.boundaries[grid.row() * (p.slices + 1) + lesser(number, p.slices)];
  };
#pragma unroll 1
  for (std::uint32_t begin = boundary(slice).begin; slice < (static_cast<int>(grid.tile()) + 1) * p.slices_per_block;) {
    std::uint32_t end = boundary(slice + 1).begin;
    if (end - begin > static_cast<std::uint32_t>(p.sort.block.slots)) {
      end = boundary(slice).end;
    } else {
      ++slice;
    }
    if (end == begin) continue;
    sort_in_block<split_tuning::finish_items(sizeof(Bits))>(
        p.sort, row_range{grid.row(), begin, static_cast<int>(end - begin)});
    sync_block();
    begin = end;
  }
}

template <class Bits>
void finish_buckets(const split_parameters<Bits>& split, const sort_problem& problem, gpu_job& job) {
  const split_plan& plan = split.sort.split;
  const sort_problem from_buckets = continued_from(split.sort.after_split_pass(plan.passes - 1, plan.passes), problem);
  const block_geometry block(plan.capacity, split_tuning::finish_items(sizeof(Bits)), carried_slot_bytes(problem));
  const std::int64_t blocks = std::int64_t{split_tuning::finishers_per_multiprocessor} * job.gpu().multiprocessors;
  const auto slices_per_block = static_cast<int>(
      lesser<std::int64_t>(ceil_div(problem.rows * plan.slices, blocks), split_tuning::most_slices_per_block));
  launch_overlapped(job, split_finish_kernel<Bits>, row_grid(problem.rows, ceil_div(plan.slices, slices_per_block)),
                    {block.threads, block.shared_bytes()},
                    split_finish_parameters<Bits>{{from_buckets, split.sort.by, block, /*is_slice=*/true},
                                                  split.sort.rows,
                                                  split.arrays.boundaries,
                                                  plan.slices,
                                                  slices_per_block});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
