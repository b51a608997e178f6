// Which prefix sums are streamed, and how their rows are cut into tiles. The dispatch table and the launcher both
// read it here. Float results repeat because the cut of a contiguous row depends on nothing but its type and length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/item_numbering.hpp"
#include "axiswise/detail/scan/problem.hpp"
#include "axiswise/detail/scan/tuning.hpp"

namespace axiswise::detail {

/// A tile is `span` positions of up to `columns` rows that lie side by side. Each row has `1 << segments_log2` threads,
/// with `items` consecutive positions each.
struct sum_tiling : sum_tuning {
  std::int64_t interleave;  ///< rows side by side in memory
  bool is_contiguous;       ///< a tile is one range of memory, and not a line at each position
  int columns;
  int threads;
  int segments_log2;
  int items;
  std::int64_t tiles_per_row;

  static bool applies(const scan_problem& problem) {
    const row_layout& x = problem.x.layout;
    const row_layout& y = problem.y.layout;
    if (x.step == y.step && greater(x.step, -x.step) == 1) return problem.length >= least_items;
    const std::int64_t interleave = interleave_of(x, problem);
    return interleave > 1 && interleave == interleave_of(y, problem) && x.stride[0] == 1 && y.stride[0] == 1 &&
           (x.step < 0) == (y.step < 0) &&
           problem.length * lesser<std::int64_t>(interleave, max_columns) >= least_interleaved_items &&
           (interleave >= widest_tile(problem) || is_gapless(problem));
  }

  sum_tiling(const scan_problem& problem, const gpu_description& gpu)
      : interleave(interleave_of(problem.x.layout, problem)),
        is_contiguous(interleave <= widest_tile(problem) && is_gapless(problem)),
        columns(static_cast<int>(lesser<std::int64_t>(interleave, widest_tile(problem)))),
        threads(threads_for(problem)),
        segments_log2(ceil_log2(threads) - ceil_log2(columns)) {
    constexpr std::size_t other_shared_bytes = 6 << 10;
    const auto item_bytes = static_cast<int>(problem.x.item_bytes);
    const int thread_bytes = lesser(wanted_thread_bytes(problem),
                                    static_cast<int>((gpu.shared_bytes_per_block - other_shared_bytes) / threads));
    // An odd number of words a thread keeps threads off each other's banks.
    const int word_items = item_bytes == 2 && columns == 1 ? 2 : 1;
    const int most_words = (thread_bytes / (item_bytes * word_items) - 1) | 1;
    const std::int64_t word_span = std::int64_t{word_items} << segments_log2;
    const std::int64_t tiles = ceil_div(problem.length, most_words * word_span);
    items = word_items * static_cast<int>(ceil_div(problem.length, tiles * word_span) | 1);
    tiles_per_row = ceil_div(problem.length, span());
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE int span() const { return items << segments_log2; }

 private:
  static std::int64_t row_bytes(const scan_problem& problem) {
    return problem.length * static_cast<std::int64_t>(problem.x.item_bytes);
  }

  static bool fits_one_block(const scan_problem& problem) { return row_bytes(problem) <= one_block_row_bytes; }

  /// Rows of a few MiB overlap better in small blocks. Longer ones gain more from having half as many tiles to look
  /// back over, and interleaved ones need the lanes to look back with.
  [[nodiscard]] int threads_for(const scan_problem& problem) const {
    if (columns > 2 || row_bytes(problem) > small_row_bytes) return max_threads;
    if (columns > 1 || !fits_one_block(problem)) return max_threads / 2;
    return 1 << ceil_log2(lesser<std::int64_t>(
               greater<std::int64_t>(ceil_div(row_bytes(problem), small_thread_bytes), 32), max_threads));
  }

  /// Bytes in flight hide the look-back: three blocks of interleaved rows fill a multiprocessor's shared memory. But a
  /// row of a few MiB is over too soon for that to count, and shorter segments finish sooner.
  [[nodiscard]] int wanted_thread_bytes(const scan_problem& problem) const {
    if (columns > 2 || (columns == 1 && fits_one_block(problem))) return most_thread_bytes;
    return columns == 1 && row_bytes(problem) <= small_row_bytes ? small_thread_bytes : large_thread_bytes;
  }

  static std::int64_t interleave_of(const row_layout& layout, const scan_problem& problem) {
    return item_numbering::following(layout, problem.rows, problem.length).interleave;
  }

  /// A line of 128 bytes is the cheapest to move. But with few rows, tiles wait for each other, and half as many rows a
  /// tile have twice the lanes to look back with.
  static int widest_tile(const scan_problem& problem) {
    return lesser(max_columns,
                  (problem.rows <= few_rows ? line_bytes / 2 : line_bytes) / static_cast<int>(problem.x.item_bytes));
  }

  static bool is_gapless(const scan_problem& problem) {
    const std::int64_t step = problem.x.layout.step;
    return step == problem.y.layout.step && greater(step, -step) == interleave_of(problem.x.layout, problem);
  }
};

}  // namespace axiswise::detail
