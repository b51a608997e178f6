// Sorting by regular sampling (Shi and Schaeffer, 1992), for rows of a few blocks' worth, such as a vocabulary. Blocks
// sort runs. Evenly spaced samples of the runs cut the output into slices, which on any data fit a block. A block then
// gathers its slice's piece of each run, and sorts them. That is two trips through memory.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/block_sort.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// How a row is cut. A slice has `samples_per_slice` samples. A run's piece of it is shorter than a gap for each sample
/// that it holds and one more, which bounds the slice.
struct sampled_runs {
  int length;
  int runs;
  int run_length;
  int gap;  ///< between a run's samples
  int samples_per_slice;
  int slices = 0;

  sampled_runs(int row_length, const run_plan& plan)
      : length(row_length),
        runs(static_cast<int>(ceil_div(row_length, plan.run_length))),
        run_length(plan.run_length),
        gap(plan.slack / runs),
        samples_per_slice(plan.slice_items / gap) {
    int samples = 0;
    for (int run = 0; run < runs; ++run) samples += samples_in(run);
    slices = static_cast<int>(ceil_div(samples, samples_per_slice));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE int length_of(int run) const {
    return lesser(run_length, length - run * run_length);
  }

  /// Runs of like data would otherwise offer their samples in bunches, and slices would be uneven.
  [[nodiscard]] AXISWISE_HOST_DEVICE int first_sample(int run) const { return run * gap / runs; }

  [[nodiscard]] AXISWISE_HOST_DEVICE int samples_in(int run) const {
    return (length_of(run) - first_sample(run) + gap - 1) / gap;
  }

  /// In the array of cuts, where each slice but the first says how many items of each run come before it.
  [[nodiscard]] AXISWISE_DEVICE std::int64_t cuts_of(std::int64_t row, int slice) const {
    return (row * slices + slice) * runs;
  }
};

template <class Bits>
struct cut_parameters {
  sampled_runs row;
  pitched_rows keys;
  key_order<Bits> by;
  int lanes;  ///< for each sample: one a run, up to a power of two
  int* cuts;
};

/// How many of `count` ordered items pass `is_before(i)`. Each step asks about three at once, to wait less often.
template <class IsBefore>
AXISWISE_DEVICE int count_leading(int count, const IsBefore& is_before) {
  int passed = 0;
  while (passed < count) {
    const int quarter = (count - passed + 3) / 4;
    int steps = 0;
#pragma unroll
    for (int k = 1; k < 4; ++k) {
      const int probe = passed + k * quarter - 1;
      steps += (is_before(lesser(probe, count - 1)) & (probe < count)) ? 1 : 0;
    }
    passed += steps * quarter;
    if (steps < 3) count = lesser(count, passed + quarter - 1);
  }
  return passed;
}

/// Ranks each sample among all. One that starts a slice then finds its exact place in each run.
template <class Bits>
__global__ void __launch_bounds__(cut_threads)
    cut_runs_kernel(row_grid grid, const __grid_constant__ cut_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row()) return;
  const sampled_runs& row = p.row;
  const Bits* const keys = p.keys.template row<const Bits>(grid.row());
  const int number = (static_cast<int>(grid.tile()) * cut_threads + thread_id()) / p.lanes;
  const int own_run = number % row.runs;
  const int own_position = row.first_sample(own_run) + number / row.runs * row.gap;
  const int run = thread_id() % p.lanes;
  const bool has_work = own_position < row.length_of(own_run) && run < row.runs;

  const auto own_rank = has_work ? p.by.rank(keys[own_run * row.run_length + own_position]) : 0;
  const auto is_before = [&](int position) {
    const auto rank = p.by.rank(keys[run * row.run_length + position]);
    return (rank < own_rank) | ((rank == own_rank) & (run < own_run));
  };
  const int first = row.first_sample(run);
  const int samples_before =
      !has_work        ? 0
      : run == own_run ? number / row.runs
                       : count_leading(row.samples_in(run), [&](int i) { return is_before(first + i * row.gap); });
  int in_all = samples_before;
  for (int mask = 1; mask < p.lanes; mask *= 2) in_all += shuffle_xor(in_all, mask);
  if (!has_work || in_all == 0 || in_all % row.samples_per_slice != 0) return;

  const int end = lesser(first + samples_before * row.gap, row.length_of(run));
  const int begin = run == own_run ? end : greater(first + (samples_before - 1) * row.gap + 1, 0);
  p.cuts[row.cuts_of(grid.row(), in_all / row.samples_per_slice) + run] =
      begin + count_leading(end - begin, [&](int i) { return is_before(begin + i); });
}

/// The items of a block, when they are a piece of each run. Lane r knows that of run r. They take their slots in the
/// order of the runs, which keeps the sort stable.
class run_pieces {
 public:
  static constexpr bool is_of_sorted_runs = true;

  int length;

  AXISWISE_DEVICE run_pieces(const sampled_runs& runs, const int* cuts, std::int64_t row, int slice) : row_(row) {
    const auto cut = [&](int before) {
      if (lane_id() >= runs.runs || before == 0) return 0;
      return before == runs.slices ? runs.length_of(lane_id()) : cuts[runs.cuts_of(row, before) + lane_id()];
    };
    const int begin = cut(slice);
    const int end = cut(slice + 1);
    end_slot_ = warp_inclusive_sum(end - begin);
    slot_to_position_ = lane_id() * runs.run_length + end - end_slot_;
    first_output_ = static_cast<int>(warp_sum(static_cast<std::uint32_t>(begin)));
    length = shuffle(end_slot_, warp_size - 1);
  }

  [[nodiscard]] AXISWISE_DEVICE item_line source(const erased_rows& rows) const { return item_line::of(rows, row_, 0); }
  [[nodiscard]] AXISWISE_DEVICE item_line destination(const erased_rows& rows) const {
    return item_line::of(rows, row_, first_output_);
  }

  /// Each warp fills an equal share of the slots, however uneven the pieces are.
  template <class T>
  AXISWISE_DEVICE T* start_loading(packet* buffer, const item_line from) const {
    T* const items = reinterpret_cast<T*>(buffer);
    const int share = (length + block_threads() - 1) / block_threads() * warp_size;
    const int share_end = lesser((warp_id() + 1) * share, length);
#pragma unroll 1
    for (int slot = warp_id() * share; slot < share_end;) {
      const int run = lowest_bit(ballot(end_slot_ > slot));
      const int end = lesser(shuffle(end_slot_, run), share_end);
      const int shift = shuffle(slot_to_position_, run);
#pragma unroll 4
      for (int i = slot + lane_id(); i < end; i += warp_size) start_copy(items + i, from.at<T>(i + shift));
      slot = end;
    }
    return items;
  }

  // The runs were written a moment ago, with their indices.
  AXISWISE_DEVICE void prefetch(const item_line& /*from*/) const {}

 private:
  std::int64_t row_;
  int end_slot_;
  int slot_to_position_;
  int first_output_;
};

template <class Bits>
struct slice_parameters {
  block_sort_parameters<Bits> sort;
  sampled_runs row;
  const int* cuts;
};

template <class Bits, int Items>
__global__ void __launch_bounds__(block_sort_max_threads)
    sort_pieces_kernel(row_grid grid, const __grid_constant__ slice_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (grid.has_row())
    sort_in_block<Items>(p.sort, run_pieces(p.row, p.cuts, grid.row(), static_cast<int>(grid.tile())));
}

template <class Bits>
void regular_sampling_pitched(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  const run_plan plan = plan_runs(problem, job.gpu());
  const sampled_runs row(static_cast<int>(problem.length), plan);

  sort_problem to_runs = problem;
  to_runs.sorted_keys = take_rows(job, problem.rows, problem.length, problem.keys.item_bytes);
  to_runs.sorted_payload = take_rows(job, problem.rows, problem.length, carried_bytes(problem));
  int* const cuts =
      job.take<int>(problem.rows * job.count_or_most(row.slices * row.runs, most_cuts_in(problem.length)));
  sort_runs_in_blocks(to_runs, row.run_length, by, job);

  const int lanes = 1 << ceil_log2(row.runs);
  launch_overlapped(job, cut_runs_kernel<Bits>,
                    row_grid(problem.rows, ceil_div(row.samples_in(0) * row.runs * lanes, cut_threads)),
                    {cut_threads, 0}, cut_parameters<Bits>{row, pitched_rows(to_runs.sorted_keys), by, lanes, cuts});

  const sort_problem from_runs = continued_from(results_of(to_runs), problem);
  const block_geometry block = plan.slice_block(carried_slot_bytes(problem));
  const auto kernel = plan.items == narrow_block_items ? sort_pieces_kernel<Bits, narrow_block_items>
                                                       : sort_pieces_kernel<Bits, block_shapes<Bits>::quick_items>;
  launch_overlapped(job, kernel, row_grid(problem.rows, row.slices), {block.threads, block.shared_bytes()},
                    slice_parameters<Bits>{{from_runs, by, block, /*is_slice=*/true}, row, cuts});
}

template <class Bits>
void regular_sampling_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  if constexpr (sizeof(Bits) >= 4) {
    with_pitched_rows(problem, job, [&](const sort_problem& pitched) { regular_sampling_pitched(pitched, by, job); });
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
