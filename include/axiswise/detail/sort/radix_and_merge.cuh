// Rows of up to four blocks' worth, such as a vocabulary: each block sorts a run on chip, and one pass merges the runs.
// That is two trips through memory, where Onesweep takes one for each digit.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/block_radix.cuh"
#include "axiswise/detail/sort/merge_pass.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A run takes most of a multiprocessor, so time goes by waves of blocks times the length of a run.
inline std::int64_t fastest_run_length(const sort_problem& problem, const gpu_description& gpu) {
  const auto cost = [&](std::int64_t runs) {
    return ceil_div(problem.rows * runs, gpu.multiprocessors) * ceil_div(problem.length, runs);
  };
  std::int64_t best = ceil_div(problem.length, block_radix_max_length(problem, gpu));
  for (std::int64_t runs = best + 1; runs <= merge_ways; ++runs) {
    if (cost(runs) < cost(best)) best = runs;
  }
  return ceil_div(problem.length, best);
}

template <class Bits>
void radix_and_merge(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  using tuning = merge_pass_tuning<Bits>;
  with_pitched_rows(problem, job, [&](const sort_problem& pitched) {
    const merge_cuts cuts = cuts_of_pass<tuning>(problem, fastest_run_length(problem, job.gpu()));
    sort_problem runs = pitched;
    runs.sorted_keys = take_rows(job, problem.rows, problem.length, problem.keys.item_bytes);
    runs.sorted_payload = take_rows(job, problem.rows, problem.length, carried_bytes(problem));
    sort_runs_in_blocks(runs, static_cast<int>(cuts.run_length), by, job);
    auto* const tiles = job.take<merge_tile>(problem.rows * cuts.tiles_per_row());
    merge_pass<Bits, true, tuning>(results_of(runs), results_of(pitched), problem.rows, cuts, tiles, by, job);
  });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
