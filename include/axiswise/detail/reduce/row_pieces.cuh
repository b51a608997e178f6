// The last step of a reduction. A thread or a block that folds a range of a dense row writes the results of the ragged
// rows that lie within it. What is left over is a piece, and pieces are joined in a tree that the sizes alone decide.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/reduce/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class State>
struct row_piece {
  static constexpr std::int64_t no_row = -1;

  std::int64_t head_row;  ///< a ragged row that ends in the range, and may have begun before it. A dense row is row 0
  State head;             ///< that row's fold
  State tail;             ///< the fold of a row that goes on after the range
};

/// The call's arithmetic and results.
template <class Op>
struct reduction {
  using T = typename Op::item;
  using state = typename Op::state;
  using piece = row_piece<state>;

  erased_rows results;
  scan_start<T> start;
  T identity;
  Op combine;
  scan_converter<T> converter;

  [[nodiscard]] AXISWISE_DEVICE state nothing() const { return Op::lift(identity); }
  [[nodiscard]] AXISWISE_DEVICE piece empty_piece() const { return {piece::no_row, nothing(), nothing()}; }

  [[nodiscard]] AXISWISE_DEVICE T result(const state& fold) const {
    return Op::lower(combine(Op::lift(start.value), fold));
  }

  AXISWISE_DEVICE void write(std::int64_t dense_row, std::int64_t ragged_row, const state& fold) const {
    results.store(dense_row, ragged_row, converter.write(result(fold)));
  }

  /// Writes the row that lies between two heads.
  [[nodiscard]] AXISWISE_DEVICE piece join(std::int64_t dense_row, const piece& earlier, const piece& later) const {
    const bool ends_row = later.head_row != piece::no_row;
    const state fold = combine(earlier.tail, ends_row ? later.head : later.tail);
    if (!ends_row) return {earlier.head_row, earlier.head, fold};
    if (earlier.head_row == piece::no_row) return {later.head_row, fold, later.tail};
    write(dense_row, later.head_row, fold);
    return {earlier.head_row, earlier.head, later.tail};
  }
};

/// Where blocks leave their pieces. Each dense row has `per_row`; if that is 1, its piece is finished at once instead.
template <class State>
struct piece_array {
  row_piece<State>* pieces;
  std::int64_t per_row;

  /// For a row that no offsets cut, which ends in its last piece.
  AXISWISE_DEVICE void write_dense(std::int64_t row, std::int64_t number, const State& fold,
                                   const State& nothing) const {
    using piece = row_piece<State>;
    pieces[row * per_row + number] =
        number + 1 == per_row ? piece{0, fold, nothing} : piece{piece::no_row, nothing, fold};
  }
};

/// Joins the pieces of `count` threads, a power of two, that are `stride` apart in the block. This one is `member`
/// among them. Each has pieces of `Width` consecutive dense rows, and shared memory needs room for all. It has
/// barriers.
template <class Op, int Width>
AXISWISE_DEVICE void join_and_pass_on(const reduction<Op>& math, row_piece<typename Op::state> (&mine)[Width],
                                      int member, int count, int stride, bool has_row, std::int64_t dense_row,
                                      const piece_array<typename Op::state>& to, std::int64_t number) {
  using piece = typename reduction<Op>::piece;
  piece* const slots = shared_memory<piece>() + thread_id();
#pragma unroll 1
  for (int distance = 1; distance < count; distance *= 2) {
    const int place = member & (2 * distance - 1);
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (place == distance) slots[k * block_threads()] = mine[k];
    }
    sync_block();
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (place == 0 && has_row)
        mine[k] = math.join(dense_row + k, mine[k], slots[k * block_threads() + distance * stride]);
    }
  }
  if (member != 0 || !has_row) return;
#pragma unroll
  for (int k = 0; k < Width; ++k) {
    if (to.per_row > 1) {
      to.pieces[(dense_row + k) * to.per_row + number] = mine[k];
    } else if (mine[k].head_row != piece::no_row) {
      math.write(dense_row + k, mine[k].head_row, mine[k].head);
    }
  }
}

template <class Op>
struct join_parameters {
  reduction<Op> math;
  std::int64_t rows;
  piece_array<typename Op::state> from;
  piece_array<typename Op::state> to;
  int members_log2;  ///< the threads of a row
  int per_thread;
};

template <class Op>
__global__ void __launch_bounds__(reduce_tuning::most_join_threads)
    join_pieces_kernel(row_grid grid, const __grid_constant__ join_parameters<Op> p) {
  using piece = typename reduction<Op>::piece;
  constexpr int batch = sizeof(piece) <= 16 ? reduce_tuning::join_batch : 2;
  const int member = thread_id() & ((1 << p.members_log2) - 1);
  const std::int64_t row = (grid.row() * block_threads() + thread_id()) >> p.members_log2;
  const std::int64_t first = ((grid.tile() << p.members_log2) + member) * p.per_thread;
  const auto count = static_cast<int>(row < p.rows ? lesser<std::int64_t>(p.from.per_row - first, p.per_thread) : 0);
  wait_for_previous_kernel();
  piece mine[] = {p.math.empty_piece()};
#pragma unroll 1
  for (int done = 0; done < count; done += batch) {
    piece later[batch];
#pragma unroll
    for (int j = 0; j < batch; ++j)
      later[j] = p.from.pieces[row * p.from.per_row + first + lesser(done + j, count - 1)];
#pragma unroll
    for (int j = 0; j < batch; ++j) {
      if (done + j < count) mine[0] = p.math.join(row, mine[0], later[j]);
    }
  }
  join_and_pass_on(p.math, mine, member, 1 << p.members_log2, 1, row < p.rows, row, p.to, grid.tile());
}

/// Scratch for the pieces of `rows` dense rows, and for those of every join after them. `most` is at least the number
/// of pieces that any smaller call has.
template <class State>
piece_array<State> take_pieces(std::int64_t rows, std::int64_t per_row, std::int64_t most, gpu_job& job) {
  const std::int64_t count = job.count_or_most(per_row > 1 ? rows * per_row : 0, most);
  return {job.take<row_piece<State>>(count + count / reduce_tuning::most_join_threads), per_row};
}

template <class Op>
void join_pieces(const reduction<Op>& math, std::int64_t rows, piece_array<typename Op::state> from,
                 const gpu_job& job) {
  using tuning = reduce_tuning;
  while (from.per_row > 1 && !job.sizing()) {
    const int members_log2 =
        ceil_log2(lesser<std::int64_t>(ceil_div(from.per_row, tuning::join_batch), tuning::most_join_threads));
    const auto per_thread = static_cast<int>(
        lesser<std::int64_t>(ceil_div(from.per_row, 1 << members_log2), tuning::most_joined_per_thread));
    const piece_array<typename Op::state> to{from.pieces + rows * from.per_row,
                                             ceil_div(from.per_row, per_thread << members_log2)};
    const int threads = greater(1 << members_log2, tuning::least_join_threads);
    launch_overlapped(job, join_pieces_kernel<Op>, row_grid(ceil_div(rows << members_log2, threads), to.per_row),
                      {threads, threads * sizeof(*from.pieces)}, {math, rows, from, to, members_log2, per_thread});
    from = to;
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
