// A thread's walk along a chunk of one dense row. Neighbouring threads take neighbouring rows, so where rows lie side
// by side their accesses are coalesced with no transposition, at any alignment. Offsets cut all rows alike, so a warp
// meets the ends of ragged rows together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/running_total.hpp"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/scan/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// How every dense row is cut.
struct row_chunks {
  std::int64_t length;  ///< of a chunk
  std::int64_t count;

  /// Enough to fill the card, if the rows are long enough.
  static row_chunks for_card(const scan_problem& problem, const gpu_description& gpu) {
    using tuning = walk_tuning;
    const std::int64_t wanted =
        greater<std::int64_t>(tuning::threads_per_multiprocessor * gpu.multiprocessors / problem.rows, 1);
    const std::int64_t length =
        greater(greater(lesser(ceil_div(problem.length, wanted), tuning::most_chunk), tuning::least_chunk),
                ceil_div(problem.length, tuning::most_chunks));
    return {length, greater<std::int64_t>(ceil_div(problem.length, length), 1)};
  }

  /// At least the chunks of all rows together, for this problem or any smaller one.
  static std::int64_t most_in_all(const scan_problem& problem, const gpu_description& gpu) {
    const std::int64_t items = problem.rows * problem.length;
    return 2 * lesser(items / walk_tuning::least_chunk,
                      walk_tuning::threads_per_multiprocessor * gpu.multiprocessors + items / walk_tuning::most_chunk);
  }
};

/// The part of a ragged row that lies in a chunk.
struct row_part {
  std::int64_t ragged_row;
  std::int64_t begin;
  std::int64_t end;
  bool starts_row;
  bool ends_row;
};

/// Calls `visit(part)` in order for each row that has items in positions [begin, end). A dense row is ragged row 0. No
/// row before `first_row` has any.
template <class Visit>
AXISWISE_DEVICE void for_each_part(const ragged_rows& rows, std::int64_t dense_length, std::int64_t begin,
                                   std::int64_t end, std::int64_t first_row, Visit visit) {
  const row_extent covered = rows.present() ? rows.covered(0) : row_extent{0, 0, dense_length};
  begin = greater(begin, covered.begin);
  end = lesser(end, covered.end());
  if (begin >= end) return;
  std::int64_t row = rows.present() ? rows.row_at(begin, first_row) : 0;
  bool starts_row = begin == (rows.present() ? rows.offset(row) : 0);
  for (;; starts_row = true) {
    const std::int64_t row_end = rows.present() ? rows.offset(row + 1) : dense_length;
    visit(row_part{row, begin, lesser(row_end, end), starts_row, row_end <= end});
    if (row_end >= end) return;
    begin = row_end;
    row = rows.row_near(begin, row + 1);
  }
}

/// One row of a tensor, whose items are converted as they move. Only the first `count` of a batch move.
template <class T>
class converted_row {
 public:
  AXISWISE_DEVICE converted_row(const erased_rows& tensor, std::int64_t row, const scan_converter<T>& converter)
      : tensor_(tensor), converter_(converter), origin_(tensor.layout.offset(row)) {}

  [[nodiscard]] AXISWISE_DEVICE std::int64_t offset(std::int64_t position) const {
    return origin_ + position * tensor_.layout.step;
  }

  /// The rest of the batch gets `filler`.
  template <int Batch>
  AXISWISE_DEVICE void load(std::int64_t position, int count, T filler, T (&items)[Batch]) const {
    const auto load_as = [&](auto zero, auto read) {
      // Narrow items wait in whole registers, or each load would wait for the one before to be packed beside it.
      std::conditional_t<sizeof(zero) < 4, std::uint32_t, decltype(zero)> stored[Batch] = {};
      const auto* from = at<const decltype(zero)>(position);
#pragma unroll
      for (int j = 0; j < Batch; ++j, from += tensor_.layout.step) {
        if (j < count) stored[j] = *from;
      }
#pragma unroll
      for (int j = 0; j < Batch; ++j) {
        const T item = read(static_cast<decltype(zero)>(stored[j]));
        items[j] = j < count ? item : filler;
      }
    };
    if (converter_.reads_verbatim()) return load_as(T{}, [](T item) { return item; });
    with_bits_of_size(tensor_.item_bytes, [&](auto zero) {
      converter_.template with_reader<decltype(zero)>([&](auto read) { load_as(zero, read); });
    });
  }

  /// Asks for a batch to be brought into L2, as far as `end`. Eight neighbouring rows share it out, as they do a
  /// sector.
  template <int Batch>
  AXISWISE_DEVICE void prefetch(std::int64_t position, std::int64_t end) const {
    position += lane_id() % 8;
#pragma unroll
    for (int j = 0; j < Batch; j += 8) {
      if (position + j < end) prefetch_word(tensor_.as<std::byte>(offset(position + j)));
    }
  }

  template <int Batch>
  AXISWISE_DEVICE void store(std::int64_t position, int count, const T (&items)[Batch]) const {
    converter_.with_writer(tensor_.item_bytes, [&](auto write) {
      auto* to = at<decltype(write(T{}))>(position);
#pragma unroll
      for (int j = 0; j < Batch; ++j, to += tensor_.layout.step) store_global_if(j < count, to, write(items[j]));
    });
  }

 private:
  template <class Stored>
  [[nodiscard]] AXISWISE_DEVICE Stored* at(std::int64_t position) const {
    return tensor_.as<Stored>() + offset(position);
  }

  const erased_rows& tensor_;
  const scan_converter<T>& converter_;
  std::int64_t origin_;
};

/// A walk meets only the rows that have items. This writes the totals of the others.
struct empty_totals {
  std::int64_t dense_rows;
  erased_rows totals;
  ragged_rows rows;
  std::uint64_t bits;

  static empty_totals of(const scan_call& call) {
    std::uint64_t bits = 0;
    with_arithmetic(call.arithmetic, [&](const auto& start, const auto& /*combine*/, const auto& converter) {
      bits = converter.write(start.shown);
    });
    return {call.rows, call.totals, call.ragged, bits};
  }

  /// A warp's lanes look at consecutive ragged rows, and together write the empty ones' totals in dense rows [begin,
  /// end).
  AXISWISE_DEVICE void write(std::int64_t row, std::int64_t begin, std::int64_t end) const {
    const bool is_empty = rows.present() ? row < rows.count && rows.extent(row).length == 0 : row == 0;
    end = lesser(end, dense_rows);
    if (rows.present() && !totals.layout.is_interleaved()) {
      for (std::int64_t dense = begin; is_empty && dense < end; ++dense) totals.store(dense, row, bits);
      return;
    }
    for (unsigned lanes = ballot(is_empty); lanes != 0; lanes &= lanes - 1) {
      for (std::int64_t dense = begin + lane_id(); dense < end; dense += warp_size)
        totals.store(dense, row - lane_id() + lowest_bit(lanes), bits);
    }
  }
};

template <int Threads, int DenseRows>
__global__ void __launch_bounds__(Threads) empty_totals_kernel(row_grid grid, const __grid_constant__ empty_totals p) {
  wait_for_previous_kernel();
  if (grid.has_row())
    p.write(grid.tile() * Threads + thread_id(), grid.row() * DenseRows, (grid.row() + 1) * DenseRows);
}

inline void write_empty_totals(const scan_call& call, const gpu_job& job) {
  const std::int64_t may_be_empty = call.ragged.present() ? call.ragged.count : call.length == 0 ? 1 : 0;
  if (!call.totals.present() || may_be_empty == 0) return;
  constexpr int threads = walk_tuning::threads;
  launch_overlapped(job, empty_totals_kernel<threads, threads>,
                    row_grid(ceil_div(call.rows, threads), ceil_div(may_be_empty, threads)), {threads, 0},
                    empty_totals::of(call));
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
