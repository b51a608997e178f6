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
class chunk_reducer {
 public:
  AXISWISE_DEVICE chunk_reducer(const reduce_runs_parameters<Acc>& p, std::int64_t number)
      : p_(p),
        lanes_(1 << p.lanes_log2),
        chunk_(p.chunks.place(lesser(number, p.chunks.count() - 1))),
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
    if (runs.origins.present()) load_together(runs.origins, bits, [&](int k) { return begin_ + item(k); });
    load_together(runs.values, bits, [&](int k) {
      return values_ +
             (runs.origins.present() ? static_cast<std::int64_t>(bits[k]) : begin_ + item(k)) * runs.values.layout.step;
    });

    Acc values[batch];
    unsigned finished = 0;
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      const bool ends_chunk = first + k * lanes_ + 1 == count_;
      const bool ends_run = ends_chunk || next[k] != positions[k];
      const Acc own = p_.holds_accumulators ? bit_cast<Acc>(static_cast<bits_of_size<sizeof(Acc)>>(bits[k]))
                                            : p_.math.read(bits[k]);
      values[k] = scan_step(own, ends_run);
      if (!ends_run) continue;
      const bool is_first_run = positions[k] == first_position;
      if (p_.chunks.length > 1 && (is_first_run || ends_chunk)) {
        if (is_first_run) pass_up(0, positions[k], values[k]);
        if (ends_chunk) pass_up(1, positions[k], is_first_run ? p_.math.identity() : values[k]);
      } else if (static_cast<std::int64_t>(positions[k]) < p_.y_length) {
        finished |= 1U << k;
      }
    }
    apply(finished, positions, values);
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

  AXISWISE_DEVICE void pass_up(int side, std::uint64_t position, Acc value) const {
    const std::int64_t slot = chunk_.row * p_.partials.length + 2 * chunk_.position + side;
    store_bits(p_.partials.positions.data, p_.partials.positions.item_bytes, slot, position);
    p_.partials.values.template as<Acc>()[slot] = value;
  }

  /// Combines the values with a bit in `finished` into y.
  AXISWISE_DEVICE void apply(unsigned finished, const std::uint64_t (&positions)[batch],
                             const Acc (&values)[batch]) const {
    with_bits_of_size(p_.y.item_bytes, [&](auto zero) {
      using stored = decltype(zero);
      if constexpr (sizeof(stored) <= sizeof(Acc)) {
        const auto item = [&](int k) {
          return p_.y.template as<stored>() + line_ + static_cast<std::int64_t>(positions[k]) * p_.y.layout.step;
        };
        stored old[batch] = {};
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          if ((finished >> k & 1) != 0) old[k] = *item(k);
        }
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          if ((finished >> k & 1) != 0)
            *item(k) = static_cast<stored>(p_.math.write(p_.math(p_.math.read_item(old[k]), values[k])));
        }
      }
    });
  }

  const reduce_runs_parameters<Acc>& p_;
  int lanes_;
  item_place chunk_;
  std::int64_t begin_;
  int count_;
  // Offsets in their tensors.
  std::int64_t positions_;
  std::int64_t values_;
  std::int64_t line_;
  Acc carry_ = {};
  bool run_goes_on_ = false;
};

template <class Acc>
__global__ void __launch_bounds__(reduce_runs_tuning::threads, 3)
    reduce_runs_kernel(row_grid grid, const __grid_constant__ reduce_runs_parameters<Acc> p) {
  chunk_reducer<Acc> chunk(p, (grid.tile() * reduce_runs_tuning::threads + thread_id()) >> p.lanes_log2);
  wait_for_previous_kernel();
  chunk.run();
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
