// The boxes that take part, best first.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/block_sum.cuh"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/item_batch.cuh"
#include "axiswise/detail/nms/problem.hpp"
#include "axiswise/detail/nms/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// Packed rows: an argsort of all scores, or sorted `candidate_lists`.
struct ranked_boxes {
  const std::int32_t* indices;
  const std::uint32_t* counts;  ///< of those lists; null for an argsort

  /// For an ordinal that is known to take part.
  [[nodiscard]] AXISWISE_DEVICE std::int32_t index(const nms_problem& problem, std::int64_t row,
                                                   std::int64_t ordinal) const {
    return indices[row * problem.length + ordinal];
  }

  /// -1 past the last box that takes part.
  [[nodiscard]] AXISWISE_DEVICE std::int32_t find(const nms_problem& problem, std::int64_t row,
                                                  std::int64_t ordinal) const {
    if (ordinal >= (counts != nullptr ? counts[row] : problem.length)) return -1;
    const std::int32_t found = index(problem, row, ordinal);
    return counts != nullptr || problem.takes_part(row, found) ? found : -1;
  }
};

/// The greedy choice among a warp's boxes, as a bit a lane. `rivals` are the earlier lanes that overlap this one. Each
/// round settles at least one more box, and that choice is the only fixed point.
AXISWISE_DEVICE std::uint32_t choose_greedily(bool survives, std::uint32_t rivals) {
  std::uint32_t kept = ballot(survives);
  for (std::uint32_t guess = 0; guess != kept; kept = ballot(survives && (rivals & guess) == 0)) guess = kept;
  return kept;
}

/// Each list's scores above the threshold, in order, at the front of packed rows.
struct candidate_lists {
  float* scores;
  std::int32_t* indices;
  std::uint32_t* counts;
};

struct list_candidates_parameters {
  nms_problem problem;
  candidate_lists lists;
};

/// A block takes each list, and a warp consecutive scores of each step.
template <class Tuning>
__global__ void __launch_bounds__(Tuning::max_threads)
    list_candidates_kernel(row_grid grid, const __grid_constant__ list_candidates_parameters p) {
  wait_for_previous_kernel();
  if (!grid.has_row()) return;
  const nms_problem& problem = p.problem;
  const std::int64_t origin = problem.scores.layout.offset(grid.row());
  std::int64_t listed = grid.row() * problem.length;
  for (std::int64_t step = 0, turn = 0; step < problem.length; step += block_threads() * Tuning::batch, turn ^= 1) {
    const std::int64_t first = step + warp_id() * warp_size * Tuning::batch + lane_id();
    const auto count = static_cast<int>(
        lesser<std::int64_t>(ceil_div(greater<std::int64_t>(problem.length - first, 0), warp_size), Tuning::batch));
    std::uint32_t bits[Tuning::batch];
    load_spaced(problem.scores, origin + first * problem.scores.layout.step, warp_size * problem.scores.layout.step,
                count, bits);
    unsigned passed = 0;
#pragma unroll
    for (int k = 0; k < Tuning::batch; ++k)
      passed |= k < count && widen_float(bits[k], problem.score_type) > problem.score_threshold ? 1U << k : 0;
    const auto place =
        block_prefix_sum<std::uint32_t>(count_bits(passed), shared_memory<std::uint32_t>() + turn * warp_size);
    std::int64_t next = listed + shuffle(place.before, 0);
#pragma unroll
    for (int k = 0; k < Tuning::batch; ++k) {
      const unsigned lanes = ballot((passed >> k & 1) != 0);
      if ((passed >> k & 1) != 0) {
        p.lists.scores[next + count_bits(lanes & lanes_below())] = widen_float(bits[k], problem.score_type);
        p.lists.indices[next + count_bits(lanes & lanes_below())] = static_cast<std::int32_t>(first + k * warp_size);
      }
      next += count_bits(lanes);
    }
    listed += place.total;
  }
  if (thread_id() == 0) p.lists.counts[grid.row()] = static_cast<std::uint32_t>(listed - grid.row() * problem.length);
}

inline candidate_lists list_candidates(const nms_problem& problem, gpu_job& job) {
  using tuning = candidate_tuning;
  const std::int64_t scores = problem.rows * problem.length;
  const candidate_lists lists{job.take<float>(scores), job.take<std::int32_t>(scores),
                              job.take<std::uint32_t>(problem.rows)};
  launch_overlapped(job, list_candidates_kernel<tuning>, row_grid(problem.rows, 1),
                    {threads_for_lists(problem.rows, job.gpu()), sizeof(std::uint32_t) * 2 * warp_size},
                    {problem, lists});
  return lists;
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
