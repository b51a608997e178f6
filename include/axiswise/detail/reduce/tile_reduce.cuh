// Reduction of rows that do not interleave, from the tiles of a scan.
//
// A dense row's grouping depends on its length alone: each thread folds a range of it from the left, and the folds meet
// in a tree. Where offsets cut it, each ragged row in the tile gets one thread, which steps over the ranges that are
// wholly within it.
#pragma once

#include <cstdint>

#include "axiswise/detail/reduce/fold_items.cuh"
#include "axiswise/detail/reduce/row_pieces.cuh"
#include "axiswise/detail/scan/rows_in_tile.cuh"
#include "axiswise/detail/scan/scan_tile.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Op>
struct tile_reduce_parameters {
  scan_problem problem;
  ragged_rows rows;
  tiling tiles;
  int members_log2;  ///< the threads of a dense row
  int member_items;
  reduction<Op> math;
  piece_array<typename Op::state> pieces;
};

/// Shared memory that comes before the tile.
template <class State>
struct alignas(packet) tile_folds {
  State of_thread[reduce_tuning::tile_threads];
};

template <class Op>
class tile_reducer {
 public:
  using T = typename Op::item;
  using state = typename Op::state;
  using shape = scan_tile_shape<T>;

  AXISWISE_DEVICE tile_reducer(const tile_reduce_parameters<Op>& p, const row_tile& tile, std::int64_t number)
      : p_(p),
        math_(p.math),
        tile_(tile),
        number_(number),
        folds_(shared_memory<tile_folds<state>>()->of_thread),
        items_(tile, shared_memory<tile_folds<state>>() + 1) {}

  AXISWISE_DEVICE void start_loading() const { items_.start_loading(p_.problem.x, math_.converter); }

  AXISWISE_DEVICE void reduce_dense_rows() const {
    const int members = 1 << p_.members_log2;
    const int member = thread_id() & (members - 1);
    const int first = member * p_.member_items;
#pragma unroll 1
    for (int done = 0; done < tile_.rows; done += tile_.threads >> p_.members_log2) {
      const int row = done + (thread_id() >> p_.members_log2);
      const int count = row < tile_.rows ? lesser(tile_.length - first, p_.member_items) : 0;
      state fold = fold_slots(row * tile_.pitch + first, count);
#pragma unroll 1
      for (int distance = 1; distance < lesser(members, warp_size); distance *= 2)
        fold = math_.combine(fold, shuffle_down(fold, distance));
      if (members > warp_size) {  // and so there is one round
        if (lane_id() == 0) folds_[warp_id()] = fold;
        sync_block();
#pragma unroll 1
        for (int later = 1; member == 0 && later < members / warp_size; ++later)
          fold = math_.combine(fold, folds_[warp_id() + later]);
      }
      if (member != 0 || row >= tile_.rows) continue;
      if (p_.pieces.per_row == 1) {
        math_.write(tile_.first_row + row, 0, fold);
      } else {
        p_.pieces.write_dense(tile_.first_row, number_, fold, math_.nothing());
      }
    }
  }

  AXISWISE_DEVICE void reduce_ragged_rows(const rows_in_tile& rows) const {
    constexpr int range = shape::items;
    const int own = thread_id() * range;
    folds_[thread_id()] = fold_slots(own, own + range <= tile_.length ? range : 0);
    if (thread_id() == 0 && p_.pieces.per_row > 1) piece() = math_.empty_piece();
    sync_block();
    rows.for_each([&](std::int64_t row, std::int64_t begin, std::int64_t end) {
      const auto last = static_cast<int>(lesser<std::int64_t>(end - tile_.begin, tile_.length));
      state fold = math_.nothing();
#pragma unroll 1
      for (auto slot = static_cast<int>(greater<std::int64_t>(begin - tile_.begin, 0)); slot < last;) {
#pragma unroll 4
        for (; slot % range == 0 && slot + range <= last; slot += range)
          fold = math_.combine(fold, folds_[slot / range]);
        const int count = lesser(last - slot, range - slot % range);
        fold = math_.combine(fold, fold_slots(slot, count));
        slot += count;
      }
      if (end > tile_.begin + tile_.length) {
        piece().tail = fold;
      } else if (begin < tile_.begin) {
        piece().head_row = row;
        piece().head = fold;
      } else {
        math_.write(tile_.first_row, row, fold);
      }
    });
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE row_piece<state>& piece() const {
    return p_.pieces.pieces[tile_.first_row * p_.pieces.per_row + number_];
  }

  /// The result does not depend on which of the slots are read as whole vectors.
  [[nodiscard]] AXISWISE_DEVICE state fold_slots(int first, int count) const {
    if (count <= 0) return math_.nothing();
    constexpr int width = shape::vector_items;
    const auto slots = items_.items();
    const int head = lesser(count, -first & (width - 1));
    const int whole_end = first + head + ((count - head) & -width);
    return fold_items(math_.combine, math_.nothing(), [&](auto visit) {
#pragma unroll 1
      for (int slot = first; slot < first + head; ++slot) visit(slots[slot]);
#pragma unroll unroll
      for (int slot = first + head; slot < whole_end; slot += width) {
        const auto values = reinterpret_cast<const typename shape::vector&>(slots[slot]);
#pragma unroll
        for (const T item : values.items) visit(item);
      }
#pragma unroll 1
      for (int slot = whole_end; slot < first + count; ++slot) visit(slots[slot]);
    });
  }

  static constexpr int unroll = sizeof(state) == 4 ? 4 : sizeof(T) == 4 ? 2 : 1;

  const tile_reduce_parameters<Op>& p_;
  const reduction<Op>& math_;
  row_tile tile_;
  std::int64_t number_;
  state* folds_;
  scan_tile<T> items_;
};

template <class Op>
__global__ void __launch_bounds__(reduce_tuning::tile_threads, 6)
    tile_reduce_kernel(row_grid grid, const __grid_constant__ tile_reduce_parameters<Op> p) {
  if (!grid.has_row()) return;
  const row_tile tile = p.tiles.tile(grid.row(), grid.tile(), reduce_tuning::tile_threads);
  const tile_reducer<Op> reducer(p, tile, grid.tile());
  // Items that are converted pass through registers, a few at a time.
  if (thread_id() == 0 && tile.rows == 1 && !p.math.converter.reads_verbatim())
    prefetch_tile(tile, p.problem.x, p.problem.rows);
  wait_for_previous_kernel();
  reducer.start_loading();
  if (p.rows.present()) {
    const rows_in_tile rows(p.rows, tile.begin, tile.begin + tile.length);
    finish_copies();
    sync_block();
    reducer.reduce_ragged_rows(rows);
  } else {
    finish_copies();
    sync_block();
    reducer.reduce_dense_rows();
  }
}

template <class T>
inline constexpr int reduced_tile_items = reduce_tuning::tile_threads * scan_tile_shape<T>::items;

/// At least the pieces of this problem, or of any smaller one.
template <class T>
std::int64_t most_tile_pieces(const scan_problem& problem) {
  return 2 * (problem.rows * problem.length / reduced_tile_items<T>);
}

/// The rows are not empty.
template <class Op>
void tile_reduce(const scan_call& call, const reduction<Op>& math, std::int64_t most_pieces, gpu_job& job) {
  using shape = scan_tile_shape<typename Op::item>;
  constexpr int slots = reduced_tile_items<typename Op::item>;
  const auto span = static_cast<int>(lesser<std::int64_t>(call.length, slots));
  const int members_log2 = ceil_log2(ceil_div(span, shape::items));
  const auto member_items = static_cast<int>(ceil_div(span, shape::vector_items << members_log2) * shape::vector_items);
  // Rows lie in the tile with no gaps, so that those of any length move as packets if the tile's first does.
  int rows_per_tile = slots / span;
  if (rows_per_tile > shape::vector_items) rows_per_tile -= rows_per_tile % shape::vector_items;
  if (1 << members_log2 > warp_size) rows_per_tile = reduce_tuning::tile_threads >> members_log2;
  const tiling tiles{call.rows, call.length, call.ragged.present() ? 1 : rows_per_tile, span};
  const auto pieces = take_pieces<typename Op::state>(call.rows, tiles.tiles_per_row(), most_pieces, job);
  launch_overlapped(
      job, tile_reduce_kernel<Op>, row_grid(tiles.row_groups(), pieces.per_row),
      {reduce_tuning::tile_threads, sizeof(tile_folds<typename Op::state>) + shape::bytes(reduce_tuning::tile_threads)},
      {call, call.ragged, tiles, members_log2, member_items, math, pieces});
  join_pieces(math, call.rows, pieces, job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
