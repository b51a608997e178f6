// A linear recurrence of rows that lie side by side. A block takes a strip of up to 32, and steps along it with the
// state in registers. At each step a thread has a segment of one row, and the segments' maps meet in shared memory.
//
// If the strips are too few to fill the card, they are cut into chunks, and a first launch finds each chunk's map.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/linear_scan/linear_map.cuh"
#include "axiswise/detail/linear_scan/tuning.hpp"
#include "axiswise/detail/scan/row_walk.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct mark_row_starts {
  ragged_rows rows;
  std::uint32_t* bits;

  AXISWISE_DEVICE void operator()(std::int64_t row) const {
    const row_extent items = rows.extent(row);
    if (items.length != 0) atomic_or(bits + items.begin / 32, 1U << items.begin % 32);
  }
};

template <class T>
struct strip_parameters {
  converted_recurrence<T> call;
  int rows_log2;  ///< of a strip
  std::int64_t chunk_length;
  const std::uint32_t* starts;  ///< with offsets, a bit for each position
  linear_map<T>* chunk_maps;    ///< [chunk][row]
  bool only_composes;
};

template <class T>
class strip_walker {
 public:
  static constexpr int batch = walk_tuning::batch<T>;

  AXISWISE_DEVICE strip_walker(const strip_parameters<T>& p, const row_grid& grid)
      : p_(p),
        call_(p.call),
        segment_(thread_id() >> p.rows_log2),
        segments_(block_threads() >> p.rows_log2),
        chunk_(grid.row()),
        row_(lesser((grid.tile() << p.rows_log2) + member(), call_.rows - 1)),
        has_row_((grid.tile() << p.rows_log2) + member() == row_) {}

  AXISWISE_DEVICE void run() {
    const converted_row<T> a_row(call_.a.rows, row_, call_.of_a);
    const converted_row<T> b_row(call_.b.rows, row_, call_.of_b);
    const converted_row<T> h_row(call_.h.rows, row_, call_.of_b);
    const std::int64_t begin = chunk_ * p_.chunk_length;
    const std::int64_t end = lesser(begin + p_.chunk_length, call_.length);
    if (!p_.only_composes && chunk_ != 0) pass_on(earlier_chunks());
#pragma unroll 1
    for (std::int64_t step = begin; step < end; step += segments_ * batch) {
      const std::int64_t first = step + segment_ * batch;
      const auto count = static_cast<int>(has_row_ ? lesser<std::int64_t>(end - first, batch) : 0);
      T a[batch];
      T b[batch];
      a_row.template prefetch<batch>(first + segments_ * batch, end);
      b_row.template prefetch<batch>(first + segments_ * batch, end);
      a_row.load(first, count, 1, a);
      b_row.load(first, count, 0, b);
      if (count > 0 && (first == 0 || p_.starts != nullptr)) start_rows(first, a, b);
      linear_map<T> own;
      own.take(a, b);
      T state = pass_on(own);
      if (p_.only_composes) continue;
#pragma unroll
      for (int j = 0; j < batch; ++j) b[j] = state = next_state(a[j], state, b[j]);
      h_row.store(first, count, b);
    }
    if (p_.only_composes && segment_ == 0 && has_row_) p_.chunk_maps[chunk_ * call_.rows + row_] = so_far_;
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE int member() const { return thread_id() & ((1 << p_.rows_log2) - 1); }

  /// This segment's share of them.
  [[nodiscard]] AXISWISE_DEVICE linear_map<T> earlier_chunks() const {
    const std::int64_t share = ceil_div(chunk_, segments_);
    linear_map<T> map;
#pragma unroll 4
    for (std::int64_t chunk = segment_ * share; chunk < lesser((segment_ + 1) * share, chunk_); ++chunk)
      map = compose_maps<T>{}(map, p_.chunk_maps[chunk * call_.rows + row_]);
    return map;
  }

  /// An item outside every ragged row is a reset too.
  AXISWISE_DEVICE void start_rows(std::int64_t first, T (&a)[batch], T (&b)[batch]) const {
    unsigned starts = 1;
    unsigned outside = 0;
    if (p_.starts != nullptr) {
      const row_extent covered = call_.ragged.covered(0);
      const auto before = [&](std::int64_t position) {
        return (1U << lesser<std::int64_t>(greater<std::int64_t>(position - first, 0), batch)) - 1;
      };
      starts = p_.starts[first / 32] >> first % 32 & ((1U << batch) - 1);
      outside = before(covered.begin) | (before(call_.length) & ~before(covered.end()));
    }
    std::int64_t ragged_row = -1;
    for (unsigned left = starts; left != 0; left &= left - 1) {
      const int start = lowest_bit(left);
      if (p_.starts == nullptr || !call_.initial.rows.present()) {
        ragged_row = 0;
      } else {
        ragged_row =
            ragged_row < 0 ? call_.ragged.row_at(first + start) : call_.ragged.row_near(first + start, ragged_row);
      }
      const T state = call_.initial_state(row_, ragged_row);
#pragma unroll
      for (int j = 0; j < batch; ++j) b[j] = j == start ? next_state(a[j], state, b[j]) : b[j];
    }
#pragma unroll
    for (int j = 0; j < batch; ++j) a[j] = ((starts | outside) >> j & 1) != 0 ? 0 : a[j];
  }

  /// Moves on by all segments' maps, and returns the state before this one's. It has a barrier.
  AXISWISE_DEVICE T pass_on(const linear_map<T>& own) {
    is_odd_step_ = !is_odd_step_;
    linear_map<T>* const maps = shared_memory<linear_map<T>>() + (is_odd_step_ ? block_threads() : 0);
    maps[thread_id()] = own;
    sync_block();
    T before = 0;
    if (!p_.only_composes) {
#pragma unroll 4
      for (int segment = 0; segment < segments_; ++segment) {
        if (segment == segment_) before = so_far_.term;
        so_far_.term = maps[(segment << p_.rows_log2) + member()](so_far_.term);
      }
    } else if (segment_ == 0) {
#pragma unroll 4
      for (int segment = 0; segment < segments_; ++segment)
        so_far_ = compose_maps<T>{}(so_far_, maps[(segment << p_.rows_log2) + member()]);
    }
    return before;
  }

  const strip_parameters<T>& p_;
  const converted_recurrence<T>& call_;
  int segment_;
  int segments_;
  std::int64_t chunk_;
  std::int64_t row_;
  bool has_row_;
  bool is_odd_step_ = false;
  linear_map<T> so_far_;  // the chunk's map, or in the last launch only its term, the state
};

template <class T>
__global__ void __launch_bounds__(strip_tuning::max_threads)
    strip_recurrence_kernel(row_grid grid, const __grid_constant__ strip_parameters<T> p) {
  wait_for_previous_kernel();
  if (grid.has_row()) strip_walker<T>(p, grid).run();
}

template <class T>
void strip_recurrence(const recurrence_call& call, gpu_job& job) {
  using tuning = strip_tuning;
  constexpr int batch = strip_walker<T>::batch;
  const std::int64_t wanted_threads = tuning::threads_per_multiprocessor * job.gpu().multiprocessors;
  const std::int64_t shares = ceil_div(wanted_threads * 3 / 4, call.rows);  // of each row
  const int segments_log2 = ceil_log2(
      lesser(lesser<std::int64_t>(greater<std::int64_t>(shares, tuning::least_segments), tuning::most_segments),
             ceil_div(call.length, batch)));
  const int rows_log2 =
      greater(ceil_log2(lesser<std::int64_t>(call.rows, warp_size)), ceil_log2(tuning::least_threads) - segments_log2);
  const std::int64_t span = batch << segments_log2;
  // Chunks read the inputs twice, so they must at least treble the blocks.
  const std::int64_t wanted_chunks = wanted_threads / (call.rows << segments_log2);
  const std::int64_t chunk_length =
      span * greater(ceil_div(call.length, span * (wanted_chunks >= 3 ? wanted_chunks : 1)), tuning::least_steps);
  const std::int64_t chunks = ceil_div(call.length, chunk_length);
  const std::int64_t most_maps = lesser(wanted_threads, call.rows * call.length / batch);

  std::uint32_t* const starts =
      call.ragged.present() ? take_zeroed<std::uint32_t>(job, ceil_div(call.length, 32)) : nullptr;
  for_each_number(job, call.ragged.count, mark_row_starts{call.ragged, starts});
  strip_parameters<T> p{converted_recurrence<T>(call),
                        rows_log2,
                        chunk_length,
                        starts,
                        job.take<linear_map<T>>(job.count_or_most((chunks - 1) * call.rows, most_maps)),
                        true};
  const auto walk = [&](std::int64_t count) {
    const int threads = 1 << (rows_log2 + segments_log2);
    launch_overlapped(job, strip_recurrence_kernel<T>, row_grid(count, ceil_div(call.rows, 1 << rows_log2)),
                      {threads, 2 * threads * sizeof(linear_map<T>)}, p);
  };
  if (chunks > 1) walk(chunks - 1);
  p.only_composes = false;
  walk(chunks);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
