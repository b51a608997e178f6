// A row is cut into chunks at fixed positions. Each chunk is scanned from the identity, and its results are combined
// with a carry: init and the totals of the earlier chunks, folded from the left. Every path below does exactly this
// arithmetic, so a float result depends on nothing but its row. It also takes at most chunk_length + n / chunk_length
// roundings, where a running sum takes n and stalls once its items fall below the last place.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "axiswise/core/scan_ops.hpp"
#include "host/host.hpp"
#include "host/line.hpp"
#include "host/panels.hpp"
#include "host/parallel.hpp"
#include "host/ragged.hpp"
#include "host/scan_lines.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t chunk_length = 1024;
constexpr std::int64_t items_per_thread = 1 << 16;

template <class Acc, class Op>
class scanner {
 public:
  scanner(const scan_problem& problem, const scan_arithmetic& arithmetic, Op combine)
      : problem_(problem),
        lines_(arithmetic),
        combine_(combine),
        init_(initial_value<Acc>(arithmetic)),
        identity_(identity_of<Acc>(arithmetic)),
        chunks_(ceil_div(problem.length, chunk_length)) {}

  void run() const {
    const int threads = threads_for(problem_.rows * problem_.length, items_per_thread);
    const panel_grid panels(problem_.rows, {&problem_.x, &problem_.y}, threads);
    const int threads_in_panel = static_cast<int>(
        std::min<std::int64_t>(threads_for(panels.max_width() * problem_.length, items_per_thread), chunks_));
    // Sharing a panel reads it twice, so it has to bring more than twice the threads.
    if (threads_in_panel > 2 * panels.count()) {
      std::vector<Acc> carries(chunks_ * panels.max_width());
      for (std::int64_t i = 0; i < panels.count(); ++i) scan_shared(panels[i], threads_in_panel, carries.data());
    } else {
      panels.share_out([&](int /*thread*/, panel rows) noexcept { scan_alone(rows); });
    }
  }

  /// One row of a ragged problem, on this thread. It gets the bits that a dense row would.
  void run_alone(std::int64_t number, const row_extent& row) const {
    Acc carry = init_;
    for (std::int64_t begin = row.begin; begin < row.end(); begin += chunk_length) {
      carry = combine_(carry, scan_along(row.dense_row, begin, std::min(chunk_length, row.end() - begin), carry));
    }
    write_totals({number, 1}, &carry);
  }

  /// Gives y these items of x.
  void convert(const row_extent& items) const {
    line_buffer buffer;
    for (std::int64_t begin = items.begin; begin < items.end(); begin += chunk_length) {
      const std::int64_t count = std::min(chunk_length, items.end() - begin);
      const Acc* converted = lines_.read(line::along(problem_.x, items.dense_row, begin), count, buffer.data());
      lines_.store(converted, count, line::along(problem_.y, items.dense_row, begin));
    }
  }

 private:
  using row_values = std::array<Acc, max_panel_width>;  // one for each row of a panel
  using line_buffer = std::array<Acc, std::max(chunk_length, max_panel_width)>;

  void scan_alone(panel rows) const {
    row_values carry;
    row_values totals;
    std::fill_n(carry.data(), rows.width, init_);
    for (std::int64_t chunk = 0; chunk < chunks_; ++chunk) {
      scan_chunk(rows, chunk, carry.data(), totals.data());
      for (std::int64_t j = 0; j < rows.width; ++j) carry[j] = combine_(carry[j], totals[j]);
    }
    write_totals(rows, carry.data());
  }

  /// `carries` has room for a value for each chunk of each row.
  void scan_shared(panel rows, int threads, Acc* carries) const {
    for_each_share(threads, chunks_, [&](share mine) noexcept {
      for (std::int64_t chunk = mine.begin; chunk < mine.end; ++chunk) {
        reduce_chunk(rows, chunk, carries + chunk * rows.width);
      }
    });
    row_values carry;
    std::fill_n(carry.data(), rows.width, init_);
    for (Acc* totals = carries; totals != carries + chunks_ * rows.width; totals += rows.width) {
      for (std::int64_t j = 0; j < rows.width; ++j) {
        const Acc total = std::exchange(totals[j], carry[j]);
        carry[j] = combine_(carry[j], total);
      }
    }
    for_each_share(threads, chunks_, [&](share mine) noexcept {
      row_values unused_totals;
      for (std::int64_t chunk = mine.begin; chunk < mine.end; ++chunk) {
        scan_chunk(rows, chunk, carries + chunk * rows.width, unused_totals.data());
      }
    });
    write_totals(rows, carry.data());
  }

  void reduce_chunk(panel rows, std::int64_t chunk, Acc* totals) const {
    const std::int64_t begin = chunk * chunk_length;
    const std::int64_t count = std::min(chunk_length, problem_.length - begin);
    const Op combine = combine_;
    line_buffer buffer;
    if (rows.width == 1) {
      const Acc* items = lines_.read(line::along(problem_.x, rows.first_row, begin), count, buffer.data());
      *totals = std::accumulate(items, items + count, identity_, combine);
      return;
    }
    std::fill_n(totals, rows.width, identity_);
    for (std::int64_t position = begin; position < begin + count; ++position) {
      const Acc* items = lines_.read(line::across(problem_.x, rows.first_row, position), rows.width, buffer.data());
#pragma omp simd
      for (std::int64_t j = 0; j < rows.width; ++j) totals[j] = combine(totals[j], items[j]);
    }
  }

  /// Writes a chunk of y, and gives what `reduce_chunk` does.
  void scan_chunk(panel rows, std::int64_t chunk, const Acc* carry, Acc* totals) const {
    const std::int64_t begin = chunk * chunk_length;
    const std::int64_t count = std::min(chunk_length, problem_.length - begin);
    if (rows.width == 1) {
      *totals = scan_along(rows.first_row, begin, count, *carry);
      return;
    }
    std::fill_n(totals, rows.width, identity_);
    for (std::int64_t position = begin; position < begin + count; ++position) {
      scan_across(rows, position, carry, totals);
    }
  }

  /// Adds an item to its chunk's running total, and returns its result.
  static Acc step(Op combine, bool exclusive, Acc carry, Acc& total, Acc item) {
    const Acc before = total;
    total = combine(before, item);
    return combine(carry, exclusive ? before : total);
  }

  [[nodiscard]] Acc scan_along(std::int64_t row, std::int64_t begin, std::int64_t count, Acc carry) const {
    const Op combine = combine_;
    const bool exclusive = problem_.exclusive;
    Acc total = identity_;
    line_buffer buffer;
    const Acc* items = lines_.read(line::along(problem_.x, row, begin), count, buffer.data());
    lines_.write(line::along(problem_.y, row, begin), count, buffer.data(), [&](Acc* results) {
      for (std::int64_t i = 0; i < count; ++i) results[i] = step(combine, exclusive, carry, total, items[i]);
    });
    return total;
  }

  void scan_across(panel rows, std::int64_t position, const Acc* carry, Acc* totals) const {
    const Op combine = combine_;
    const bool exclusive = problem_.exclusive;
    line_buffer buffer;
    const Acc* items = lines_.read(line::across(problem_.x, rows.first_row, position), rows.width, buffer.data());
    lines_.write(line::across(problem_.y, rows.first_row, position), rows.width, buffer.data(), [&](Acc* results) {
#pragma omp simd
      for (std::int64_t j = 0; j < rows.width; ++j)
        results[j] = step(combine, exclusive, carry[j], totals[j], items[j]);
    });
  }

  void write_totals(panel rows, const Acc* totals) const {
    if (!problem_.totals.present()) return;
    for (std::int64_t j = 0; j < rows.width; ++j) {
      lines_.store(totals + j, 1, line::along(problem_.totals, rows.first_row + j));
    }
  }

  const scan_problem& problem_;
  scan_lines<Acc> lines_;
  Op combine_;
  Acc init_;
  Acc identity_;
  std::int64_t chunks_;
};

/// Threads take whole rows, except those long enough for several to share.
template <class Acc, class Op>
void scan_ragged_rows(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic,
                      Op combine) {
  const auto is_shared = [](const row_extent& row) { return row.length >= 8 * items_per_thread; };
  for (std::int64_t number = 0; number < rows.count; ++number) {
    const row_extent row = rows.extent(number);
    if (is_shared(row)) scanner<Acc, Op>(part_of(problem, number, row), arithmetic, combine).run();
  }
  const scanner<Acc, Op> whole(problem, arithmetic, combine);
  share_ragged_rows(threads_for(problem.length, items_per_thread), rows, [&](int, std::int64_t number) noexcept {
    const row_extent row = rows.extent(number);
    if (!is_shared(row)) whole.run_alone(number, row);
  });
  for (const row_extent& items : outside_rows(rows, 0)) whole.convert(items);
}

}  // namespace

void scan(const scan_problem& problem, const scan_arithmetic& arithmetic) { scan(problem, {}, arithmetic); }

void scan(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic) {
  with_accumulator(arithmetic.output, [&](auto zero) {
    using accumulator = decltype(zero);
    with_operator<accumulator>(arithmetic, [&](auto combine) {
      if (rows.present()) return scan_ragged_rows<accumulator>(problem, rows, arithmetic, combine);
      scanner<accumulator, decltype(combine)>(problem, arithmetic, combine).run();
    });
  });
}

}  // namespace axiswise::detail::host
