// The last step of a scatter by sorting: each run of equal positions is reduced, in order, and applied to y once.
//
// A group of lanes walks a chunk of a row with a segmented scan. The chunk's first and last runs may go on in its
// neighbours, so it passes their partial results up, as two items of a much shorter row that is reduced the same way.
// The grouping depends on the sizes alone, and a run of any length is shared among all the chunks it covers.
// Where rows share their indices and lie side by side, a warp walks one chunk of many rows instead.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/indexing/tuning.hpp"
#include "axiswise/detail/indexing/update_math.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Math>
struct reduce_runs_parameters {
  using Acc = typename Math::state;

  sorted_updates runs;
  bool holds_accumulators;
  item_numbering chunks;  ///< of each row, or of each warp's worth of rows
  int lanes_log2;
  int steps;
  std::int64_t sharing;
  sorted_updates partials;  ///< two for each chunk, unless a row is one chunk
  erased_rows y;
  std::int64_t y_length;
  Math math;

  /// For a run that ends in a chunk. Passes it up if it may go on in another, and returns whether to apply it instead.
  AXISWISE_DEVICE bool finish_run(const item_coordinates& chunk, bool is_first, bool is_last, std::uint64_t position,
                                  Acc value) const {
    if (chunks.length == 1 || !(is_first || is_last)) return static_cast<std::int64_t>(position) < y_length;
    const auto pass_up = [&](int side, Acc partial) {
      const std::int64_t slot = chunk.row * partials.length + 2 * chunk.position + side;
      store_bits(partials.positions.data, partials.positions.item_bytes, slot, position);
      partials.values.template as<Acc>()[slot] = partial;
    };
    if (is_first) pass_up(0, value);
    if (is_last) pass_up(1, is_first ? math.identity() : value);
    return false;
  }

  /// Combines each value with a bit in `wanted` into item `offset_of(k)` of y.
  template <class Stored, int Size, class OffsetOf>
  AXISWISE_DEVICE void apply(unsigned wanted, const Acc (&values)[Size], OffsetOf offset_of) const {
    Stored old[Size] = {};
#pragma unroll
    for (int k = 0; k < Size; ++k) {
      if ((wanted >> k & 1) != 0) old[k] = y.as<Stored>()[offset_of(k)];
    }
#pragma unroll
    for (int k = 0; k < Size; ++k) {
      if ((wanted >> k & 1) != 0)
        y.as<Stored>()[offset_of(k)] = static_cast<Stored>(math.write(math(math.read_item(old[k]), values[k])));
    }
  }

  /// Calls f with a zero of the unsigned integer that holds an item of y.
  template <class F>
  AXISWISE_DEVICE void with_stored_type(F f) const {
    with_bits_of_size(y.item_bytes, [&](auto zero) {
      if constexpr ((sizeof(zero) == 8) == (sizeof(typename Math::item) == 8)) f(zero);
    });
  }
};

template <class Math>
class chunk_reducer {
 public:
  using Acc = typename Math::state;

  AXISWISE_DEVICE chunk_reducer(const reduce_runs_parameters<Math>& p, std::int64_t number)
      : p_(p),
        lanes_(1 << p.lanes_log2),
        chunk_(p.chunks.locate(lesser(number, p.chunks.count() - 1))),
        begin_(chunk_.position * p.steps * lanes_),
        count_(number < p.chunks.count()
                   ? static_cast<int>(lesser<std::int64_t>(p.runs.length - begin_, p.steps * lanes_))
                   : 0),
        positions_(p.runs.positions.layout.offset(chunk_.row, begin_)),
        values_(p.runs.values.layout.offset(chunk_.row)),
        line_(p.y.layout.offset(chunk_.row)) {}

  AXISWISE_DEVICE void run() {
    const erased_rows& positions = p_.runs.positions;
    const std::uint64_t first_position = load_bits(positions.data, positions.item_bytes, positions_);
    for (int first = member(); warp_any(first < count_); first += batch * lanes_) reduce_batch(first, first_position);
  }

 private:
  /// The reads of this many steps are in flight together.
  static constexpr int batch = 4;

  [[nodiscard]] AXISWISE_DEVICE int member() const { return lane_id() & (lanes_ - 1); }

  AXISWISE_DEVICE void reduce_batch(int first, std::uint64_t first_position) {
    const sorted_updates& runs = p_.runs;
    const auto item = [&](int k, int ahead = 0) { return greater(lesser(first + k * lanes_ + ahead, count_ - 1), 0); };
    std::uint64_t positions[batch];
    std::uint64_t next[batch];
    std::uint64_t bits[batch] = {};
    load_together(runs.positions, positions, [&](int k) { return positions_ + item(k); });
    load_together(runs.positions, next, [&](int k) { return positions_ + item(k, 1); });
    if (runs.origins.present()) load_together(runs.origins, bits, [&](int k) { return positions_ + item(k); });
    const auto value_offset = [&](int k) {
      return values_ +
             (runs.origins.present() ? static_cast<std::int64_t>(bits[k]) : begin_ + item(k)) * runs.values.layout.step;
    };
    Acc values[batch];
    if (p_.holds_accumulators) {
#pragma unroll
      for (int k = 0; k < batch; ++k) values[k] = runs.values.as<const Acc>()[value_offset(k)];
    } else {
      load_together(runs.values, bits, value_offset);
#pragma unroll
      for (int k = 0; k < batch; ++k) values[k] = p_.math.read(bits[k]);
    }

    unsigned finished = 0;
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      const bool ends_chunk = first + k * lanes_ + 1 == count_;
      const bool ends_run = ends_chunk || next[k] != positions[k];
      values[k] = scan_step(values[k], ends_run);
      if (ends_run && p_.finish_run(chunk_, positions[k] == first_position, ends_chunk, positions[k], values[k]))
        finished |= 1U << k;
    }
    p_.with_stored_type([&](auto zero) {
      p_.template apply<decltype(zero)>(
          finished, values, [&](int k) { return line_ + static_cast<std::int64_t>(positions[k]) * p_.y.layout.step; });
    });
  }

  /// The fold of this lane's run so far.
  AXISWISE_DEVICE Acc scan_step(Acc value, bool ends_run) {
    if (run_goes_on_ && member() == 0) value = p_.math(carry_, value);
    const unsigned ends = ballot(ends_run);
    const int earlier_in_run = lesser(member(), lane_id() - 1 - highest_bit(ends & lanes_below()));
#pragma unroll 1
    for (int distance = 1; distance < lanes_; distance *= 2) {
      const Acc earlier = shuffle_up(value, distance);
      if (distance <= earlier_in_run) value = p_.math(earlier, value);
    }
    const int last_lane = lane_id() | (lanes_ - 1);
    carry_ = shuffle(value, last_lane);
    run_goes_on_ = (ends >> last_lane & 1) == 0;
    return value;
  }

  const reduce_runs_parameters<Math>& p_;
  int lanes_;
  item_coordinates chunk_;
  std::int64_t begin_;
  int count_;
  // Offsets in their tensors.
  std::int64_t positions_;
  std::int64_t values_;
  std::int64_t line_;
  Acc carry_ = {};
  bool run_goes_on_ = false;
};

template <class Math>
__global__ void __launch_bounds__(reduce_runs_tuning::threads, reduce_runs_tuning::blocks<typename Math::state>)
    reduce_runs_kernel(row_grid grid, const __grid_constant__ reduce_runs_parameters<Math> p) {
  chunk_reducer<Math> chunk(p, (grid.tile() * reduce_runs_tuning::threads + thread_id()) >> p.lanes_log2);
  wait_for_previous_kernel();
  chunk.run();
}

/// The warp's lanes have a few rows each. They read a warp's worth of positions at once, and then step through them
/// together.
template <class Math, class Stored>
AXISWISE_DEVICE void reduce_interleaved_chunk(const reduce_runs_parameters<Math>& p, const item_coordinates& chunk) {
  using Acc = typename Math::state;
  constexpr int rows = reduce_runs_tuning::rows_per_lane;
  const sorted_updates& runs = p.runs;
  const std::int64_t warps_per_group = p.chunks.interleave;
  const std::int64_t group = chunk.row / warps_per_group;
  std::int64_t first_in_group = (chunk.row - group * warps_per_group) * rows * warp_size + lane_id();
  const auto row_of = [&](int k) { return group * p.sharing + lesser(first_in_group + k * warp_size, p.sharing - 1); };
  const Stored* values[rows];
  std::int64_t lines[rows];
#pragma unroll
  for (int k = 0; k < rows; ++k) {
    values[k] = runs.values.row<const Stored>(row_of(k));
    lines[k] = p.y.layout.offset(row_of(k));
  }

  const std::int64_t begin = chunk.position * p.steps;
  const auto count = static_cast<int>(lesser<std::int64_t>(runs.length - begin, p.steps));
  Acc folds[rows] = {};
  bool starts_run = true;
  bool is_first_run = true;
  for (int done = 0; done < count; done += warp_size) {
    const std::int64_t ordinal = begin + lesser(done + lane_id(), count - 1);
    const bool is_last = done + lane_id() + 1 >= count;
    const std::uint64_t own_position = runs.positions.load(row_of(0), ordinal);
    const auto own_offset = static_cast<std::int64_t>(runs.origins.load(row_of(0), ordinal)) * runs.values.layout.step;
    const unsigned ends = ballot(is_last || runs.positions.load(row_of(0), ordinal + 1) != own_position);
    Stored ahead[rows];
    const auto load = [&](int step) {
      const std::int64_t offset = shuffle(own_offset, lesser(step, warp_size - 1));
#pragma unroll
      for (int k = 0; k < rows; ++k) ahead[k] = values[k][offset];
    };
    load(0);
#pragma unroll 1
    for (int step = 0; step < lesser(count - done, warp_size); ++step) {
#pragma unroll
      for (int k = 0; k < rows; ++k) {
        const Acc update = p.math.read_item(ahead[k]);
        folds[k] = starts_run ? update : p.math(folds[k], update);
      }
      load(step + 1);
      starts_run = (ends >> step & 1) != 0;
      if (!starts_run) continue;
      const std::uint64_t position = shuffle(own_position, step);
      hide_from_optimizer(first_in_group);
      unsigned finished = 0;
#pragma unroll
      for (int k = 0; k < rows; ++k) {
        if (first_in_group + k * warp_size < p.sharing &&
            p.finish_run({row_of(k), chunk.position}, is_first_run, done + step + 1 == count, position, folds[k]))
          finished |= 1U << k;
      }
      p.template apply<Stored>(finished, folds,
                               [&](int k) { return lines[k] + static_cast<std::int64_t>(position) * p.y.layout.step; });
      is_first_run = false;
    }
  }
}

template <class Math>
__global__ void __launch_bounds__(reduce_runs_tuning::threads, reduce_runs_tuning::blocks<typename Math::state>)
    reduce_interleaved_runs_kernel(row_grid grid, const __grid_constant__ reduce_runs_parameters<Math> p) {
  wait_for_previous_kernel();
  const std::int64_t number = grid.tile() * (reduce_runs_tuning::threads / warp_size) + warp_id();
  if (number >= p.chunks.count()) return;
  p.with_stored_type([&](auto zero) { reduce_interleaved_chunk<Math, decltype(zero)>(p, p.chunks.locate(number)); });
}

template <class Math>
void reduce_runs(const scatter_problem& problem, sorted_updates runs, gpu_job& job) {
  using tuning = reduce_runs_tuning;
  const std::int64_t sharing = problem.sharing();
  for (bool holds_accumulators = false;; holds_accumulators = true) {
    const bool is_interleaved =
        !holds_accumulators && sharing >= tuning::least_interleaved_rows && runs.values.layout.is_interleaved();
    const int steps = is_interleaved ? tuning::interleaved_steps : tuning::steps;
    const int lanes_log2 =
        ceil_log2(is_interleaved ? warp_size : lesser<std::int64_t>(ceil_div(runs.length, steps), warp_size));
    const std::int64_t warps_per_group = ceil_div(sharing, std::int64_t{tuning::rows_per_lane} * warp_size);
    const item_numbering chunks =
        is_interleaved
            ? item_numbering{problem.rows / sharing * warps_per_group, ceil_div(runs.length, steps), warps_per_group}
            : item_numbering::following(runs.values.layout, problem.rows, ceil_div(runs.length, steps << lanes_log2));

    sorted_updates partials;
    partials.length = chunks.length > 1 ? 2 * chunks.length : 0;
    partials.positions = take_rows(job, problem.rows, partials.length, runs.positions.item_bytes);
    partials.values = take_rows(job, problem.rows, partials.length, sizeof(typename Math::state));
    launch_overlapped(job, is_interleaved ? reduce_interleaved_runs_kernel<Math> : reduce_runs_kernel<Math>,
                      row_grid(1, ceil_div(chunks.count() << lanes_log2, tuning::threads)), {tuning::threads, 0},
                      {runs, holds_accumulators, chunks, lanes_log2, steps, sharing, partials, problem.y,
                       problem.rule.length, Math(problem)});
    if (chunks.length == 1) return;
    runs = partials;
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
