// Scatter by walking each line's updates in order. Where lines lie side by side, a thread walks each. Otherwise a group
// of lanes does, a few updates at a step, so that its reads are coalesced.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/indexing/index_reader.cuh"
#include "axiswise/detail/indexing/tuning.hpp"
#include "axiswise/detail/indexing/update_math.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Acc>
struct line_walk_parameters {
  scatter_problem problem;
  bad_data_reporter bad_data;
  int lanes_log2;
  bool reduces;
  update_math<Acc> math;
};

template <class Acc>
__global__ void __launch_bounds__(line_walk_threads)
    line_walk_kernel(row_grid grid, const __grid_constant__ line_walk_parameters<Acc> p) {
  const scatter_problem& problem = p.problem;
  const int lanes = 1 << p.lanes_log2;
  const int member = lane_id() & (lanes - 1);
  const std::int64_t number = (grid.tile() * line_walk_threads + thread_id()) >> p.lanes_log2;
  const std::int64_t row = lesser(number, problem.rows - 1);
  const std::byte* const indices = problem.indices.item(row, 0);
  const std::byte* const updates = problem.updates.item(row, 0);
  std::byte* const line = problem.y.item(row, 0);
  const std::size_t item_bytes = problem.y.item_bytes;

  wait_for_previous_kernel();
  std::int64_t bad = -1;
  for (std::int64_t first = 0; first < problem.length; first += lanes) {
    const std::int64_t i = lesser(first + member, problem.length - 1);
    const std::uint64_t update = load_bits(updates, item_bytes, i * problem.updates.layout.step);
    const std::uint64_t index = load_bits(indices, problem.indices.item_bytes, i * problem.indices.layout.step);
    const bool is_real = number == row && i == first + member;
    const std::int64_t position = is_real ? problem.rule.position_of(index) : index_rule::skipped;
    if (position == index_rule::out_of_range) bad = i;

    // Of the lanes with one position, the last writes it.
    const std::int64_t offset = position * problem.y.layout.step;
    const Acc own = p.math.read(update);
    Acc value = p.math.read(p.reduces && position >= 0 ? load_bits(line, item_bytes, offset) : 0);
    bool writes = position >= 0;
    for (int other = 0; other < lanes; ++other) {
      const Acc theirs = shuffle(own, lane_id() - member + other);
      if (shuffle(position, lane_id() - member + other) != position) continue;
      value = p.math(value, theirs);
      writes = writes && other <= member;
    }
    sync_warp();
    if (writes) store_bits(line, item_bytes, offset, p.reduces ? p.math.write(value) : update);
    sync_warp();
  }
  report_bad_index(p.bad_data, bad);
}

/// It takes no scratch.
inline void line_walk(const scatter_problem& problem, const bad_data_reporter& bad_data, const gpu_job& job) {
  const int lanes_log2 =
      problem.updates.layout.is_interleaved() ? 0 : ceil_log2(lesser<std::int64_t>(problem.length, warp_size));
  with_accumulator(problem.type, [&](auto zero) {
    using accumulator = decltype(zero);
    launch_overlapped(job, line_walk_kernel<accumulator>,
                      row_grid(1, ceil_div(problem.rows << lanes_log2, line_walk_threads)), {line_walk_threads, 0},
                      {problem, bad_data, lanes_log2, problem.reduce.has_value(), update_math<accumulator>(problem)});
  });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
