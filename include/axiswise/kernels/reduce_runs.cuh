// The last step of a scatter by sorting: each run of equal positions is reduced, in order, and applied to y once.
//
// A group of lanes walks a chunk of a row with a segmented scan. The chunk's first and last runs may go on in its
// neighbours, so it passes their partial results up, as two items of a much shorter row that is reduced the same way.
// The grouping depends on the sizes alone, and a run of any length is shared among all the chunks it covers.
#pragma once

#include <cstdint>

#include "axiswise/core/update_math.hpp"
#include "axiswise/kernels/for_each.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct reduce_runs_tuning {
  static constexpr int threads = 256;
  static constexpr int steps = 8;  ///< of a whole warp along a row
  /// Where rows lie side by side, a thread walks a chunk alone and the warp reads across rows.
  static constexpr int steps_abreast = 64;
  static constexpr int least_abreast = 8;
};

template <class Acc>
struct reduce_runs_parameters {
  sorted_updates runs;
  bool holds_accumulators;
  item_numbering chunks;
  int lanes_log2;
  int steps;
  sorted_updates partials;  ///< two for each chunk, unless a row is one chunk
  erased_rows y;
  std::int64_t y_length;
  update_math<Acc> math;
};

template <class Acc>
__global__ void __launch_bounds__(reduce_runs_tuning::threads)
    reduce_runs_kernel(row_grid grid, const __grid_constant__ reduce_runs_parameters<Acc> p) {
  const int lanes = 1 << p.lanes_log2;
  const int member = lane_id() & (lanes - 1);
  const std::int64_t number = (grid.tile() * reduce_runs_tuning::threads + thread_id()) >> p.lanes_log2;
  const item_place chunk = p.chunks.place(lesser(number, p.chunks.count() - 1));
  const std::int64_t begin = chunk.position * p.steps * lanes;
  const int count =
      number < p.chunks.count() ? static_cast<int>(lesser<std::int64_t>(p.runs.length - begin, p.steps * lanes)) : 0;
  const std::byte* const positions = p.runs.positions.item(chunk.row, begin);
  const std::int64_t values = p.runs.values.layout.offset(chunk.row);
  const std::int64_t line = p.y.layout.offset(chunk.row);

  struct loaded {
    std::uint64_t position;
    std::uint64_t next_position;
    std::uint64_t bits;
  };
  const auto position_at = [&](int i) { return load_bits(positions, p.runs.positions.item_bytes, i); };
  const auto load = [&](int wanted) {
    const int i = greater(lesser(wanted, count - 1), 0);
    return loaded{position_at(i), position_at(i + 1 < count ? i + 1 : i), p.runs.value(values, begin + i)};
  };
  const auto pass_up = [&](int side, std::uint64_t position, Acc value) {
    p.partials.positions.store(chunk.row, 2 * chunk.position + side, position);
    p.partials.values.template row<Acc>(chunk.row)[2 * chunk.position + side] = value;
  };

  wait_for_previous_kernel();
  const std::uint64_t first_position = position_at(0);
  loaded ahead = load(member);
  Acc carry = {};
  bool run_goes_on = false;
  for (int i = member; warp_any(i < count); i += lanes) {
    const loaded item = ahead;
    ahead = load(i + lanes);
    Acc value = p.holds_accumulators ? bit_cast<Acc>(static_cast<bits_of_size<sizeof(Acc)>>(item.bits))
                                     : p.math.read(item.bits);
    if (run_goes_on && member == 0) value = p.math(carry, value);
    const bool ends_chunk = i + 1 == count;
    const bool ends_run = ends_chunk || item.next_position != item.position;
    const unsigned ends = ballot(ends_run);
    const int earlier_in_run = lesser(member, lane_id() - 1 - highest_bit(ends & lanes_below()));
    for (int distance = 1; distance < lanes; distance *= 2) {
      const Acc earlier = shuffle_up(value, distance);
      if (distance <= earlier_in_run) value = p.math(earlier, value);
    }
    const int last_lane = lane_id() | (lanes - 1);
    carry = shuffle(value, last_lane);
    run_goes_on = (ends >> last_lane & 1) == 0;

    if (!ends_run) continue;
    const bool is_first_run = item.position == first_position;
    if (p.chunks.length > 1 && (is_first_run || ends_chunk)) {
      if (is_first_run) pass_up(0, item.position, value);
      if (ends_chunk) pass_up(1, item.position, is_first_run ? p.math.identity() : value);
    } else if (const auto position = static_cast<std::int64_t>(item.position); position < p.y_length) {
      p.math.apply(p.y.template as<std::byte>(line + position * p.y.layout.step), value);
    }
  }
}

template <class Acc>
void reduce_runs(const scatter_problem& problem, sorted_updates runs, gpu_job& job) {
  using tuning = reduce_runs_tuning;
  for (bool holds_accumulators = false;; holds_accumulators = true) {
    item_numbering chunks = item_numbering::following(runs.values.layout, problem.rows, 1);
    if (chunks.abreast < tuning::least_abreast) chunks.abreast = 1;
    const int steps = chunks.abreast > 1 ? tuning::steps_abreast : tuning::steps;
    const int lanes_log2 =
        chunks.abreast > 1 ? 0 : ceil_log2(lesser<std::int64_t>(ceil_div(runs.length, steps), warp_size));
    chunks.length = ceil_div(runs.length, steps << lanes_log2);

    sorted_updates partials;
    partials.length = chunks.length > 1 ? 2 * chunks.length : 0;
    partials.positions = take_rows(job, problem.rows, partials.length, runs.positions.item_bytes);
    partials.values = take_rows(job, problem.rows, partials.length, sizeof(Acc));
    launch_overlapped(job, reduce_runs_kernel<Acc>,
                      row_grid(1, ceil_div(chunks.count() << lanes_log2, tuning::threads)), {tuning::threads, 0},
                      {runs, holds_accumulators, chunks, lanes_log2, steps, partials, problem.y, problem.rule.length,
                       update_math<Acc>(problem)});
    if (chunks.length == 1) return;
    runs = partials;
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
