// A row is cut into chunks at fixed positions. Each chunk is scanned from the identity, and its results are combined
// with a carry: init and the totals of the earlier chunks, folded from the left. Every path below does exactly this
// arithmetic, so a float result depends on nothing but its row. The carry of a sum is compensated, so its error is
// about that of one chunk however long the row is.
#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/core/running_total.hpp"
#include "host/line.hpp"
#include "host/panels.hpp"
#include "host/parallel.hpp"
#include "host/ragged.hpp"
#include "scan/backends.hpp"
#include "scan/host_lines.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t items_per_thread = 1 << 16;

/// One ragged row of every dense row, as a dense problem.
scan_problem part_of(const scan_problem& problem, std::int64_t number, const row_extent& row) {
  scan_problem part = problem;
  part.length = row.length;
  if (row.length != 0) {
    for (erased_rows* tensor : {&part.x, &part.y}) tensor->data = tensor->item(0, row.begin);
  }
  if (part.totals.present()) part.totals.data = part.totals.item(0, number);
  return part;
}

template <class Acc, class Op>
class scanner {
 public:
  scanner(const scan_problem& problem, const scan_arithmetic& arithmetic, Op combine)
      : problem_(problem),
        lines_(arithmetic),
        combine_(combine),
        start_(start_of<Acc>(arithmetic)),
        identity_(Op::lift(identity_of<Acc>(arithmetic))),
        chunks_(ceil_div(problem.length, chunk_length)) {}

  void run() const {
    const int threads = threads_for(problem_.rows * problem_.length, items_per_thread);
    const panel_grid panels(problem_.rows, {&problem_.x, &problem_.y}, threads);
    const int threads_in_panel = static_cast<int>(
        std::min<std::int64_t>(threads_for(panels.max_width() * problem_.length, items_per_thread), chunks_));
    // Sharing a panel reads it twice, so it has to bring more than twice the threads.
    if (threads_in_panel > 2 * panels.count()) {
      std::vector<state> totals(chunks_ * panels.max_width());
      std::vector<carry_type> carries(totals.size());
      for (std::int64_t i = 0; i < panels.count(); ++i)
        scan_shared(panels[i], threads_in_panel, totals.data(), carries.data());
    } else {
      panels.share_out([&](int /*thread*/, panel rows) noexcept { scan_alone(rows); });
    }
  }

  /// One ragged row of each dense row, on this thread. It gets the bits that a dense row would.
  void run_alone(const panel_grid& panels, std::int64_t number, const row_extent& row) const {
    scanner part = *this;
    part.problem_ = part_of(problem_, number, row);
    part.chunks_ = ceil_div(row.length, chunk_length);
    for (std::int64_t i = 0; i < panels.count(); ++i) part.scan_alone(panels[i]);
  }

  /// Gives y these items of x.
  void convert(const row_extent& items) const { lines_.convert(problem_.x, problem_.y, items); }

 private:
  using state = typename Op::state;
  using carry_type = running_total<Op>;

  /// A running sum rounds at each item, so it is kept short. Other operators have carries that round too.
  static constexpr std::int64_t chunk_length = Op::groups == grouping::nested ? 256 : 1024;

  template <class T>
  using for_each_row = std::array<T, max_panel_width>;
  using line_buffer = std::array<Acc, std::max(chunk_length, max_panel_width)>;

  [[nodiscard]] carry_type first_carry() const { return carry_type(Op::lift(start_.value)); }

  void scan_alone(panel rows) const {
    for_each_row<carry_type> carry;
    for_each_row<state> totals;
    std::fill_n(carry.data(), rows.width, first_carry());
    for (std::int64_t chunk = 0; chunk < chunks_; ++chunk) {
      scan_chunk(rows, chunk, carry.data(), totals.data());
      for (std::int64_t j = 0; j < rows.width; ++j) carry[j].add(combine_, totals[j]);
    }
    finish_rows(rows, carry.data());
  }

  /// `totals` and `carries` have room for each chunk of each row.
  void scan_shared(panel rows, int threads, state* totals, carry_type* carries) const {
    for_each_share(threads, chunks_, [&](share mine) noexcept {
      for (std::int64_t chunk = mine.begin; chunk < mine.end; ++chunk) {
        reduce_chunk(rows, chunk, totals + chunk * rows.width);
      }
    });
    for_each_row<carry_type> carry;
    std::fill_n(carry.data(), rows.width, first_carry());
    for (std::int64_t first = 0; first < chunks_ * rows.width; first += rows.width) {
      for (std::int64_t j = 0; j < rows.width; ++j) {
        carries[first + j] = carry[j];
        carry[j].add(combine_, totals[first + j]);
      }
    }
    if (!problem_.y.present()) return finish_rows(rows, carry.data());
    for_each_share(threads, chunks_, [&](share mine) noexcept {
      for_each_row<state> unused_totals;
      for (std::int64_t chunk = mine.begin; chunk < mine.end; ++chunk) {
        scan_chunk(rows, chunk, carries + chunk * rows.width, unused_totals.data());
      }
    });
    finish_rows(rows, carry.data());
  }

  void reduce_chunk(panel rows, std::int64_t chunk, state* totals) const {
    const std::int64_t begin = chunk * chunk_length;
    const std::int64_t count = std::min(chunk_length, problem_.length - begin);
    const Op combine = combine_;
    line_buffer buffer;
    if (rows.width == 1) {
      const Acc* items = lines_.read(line::along(problem_.x, rows.first_row, begin), count, buffer.data());
      state total = identity_;
      for (std::int64_t i = 0; i < count; ++i) total = combine(total, Op::lift(items[i]));
      *totals = total;
      return;
    }
    std::fill_n(totals, rows.width, identity_);
    for (std::int64_t position = begin; position < begin + count; ++position) {
      const Acc* items = lines_.read(line::across(problem_.x, rows.first_row, position), rows.width, buffer.data());
#pragma omp simd
      for (std::int64_t j = 0; j < rows.width; ++j) totals[j] = combine(totals[j], Op::lift(items[j]));
    }
  }

  /// Writes a chunk of y, if there is one, and gives what `reduce_chunk` does.
  void scan_chunk(panel rows, std::int64_t chunk, const carry_type* carry, state* totals) const {
    if (!problem_.y.present()) return reduce_chunk(rows, chunk, totals);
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
  static Acc step(Op combine, bool exclusive, const carry_type& carry, state& total, Acc item) {
    const state before = total;
    total = combine(before, Op::lift(item));
    return Op::lower(carry.with(combine, exclusive ? before : total));
  }

  [[nodiscard]] state scan_along(std::int64_t row, std::int64_t begin, std::int64_t count, carry_type carry) const {
    const Op combine = combine_;
    const bool exclusive = problem_.exclusive;
    state total = identity_;
    line_buffer buffer;
    const Acc* items = lines_.read(line::along(problem_.x, row, begin), count, buffer.data());
    lines_.write(line::along(problem_.y, row, begin), count, buffer.data(), [&](Acc* results) {
      for (std::int64_t i = 0; i < count; ++i) results[i] = step(combine, exclusive, carry, total, items[i]);
    });
    return total;
  }

  void scan_across(panel rows, std::int64_t position, const carry_type* carry, state* totals) const {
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

  void finish_rows(panel rows, const carry_type* carry) const {
    if (!problem_.exclusive && !problem_.totals.present()) return;
    for (std::int64_t j = 0; j < rows.width; ++j) finish_row(rows.first_row + j, carry[j]);
  }

  void finish_row(std::int64_t row, const carry_type& carry) const {
    if (problem_.exclusive && problem_.length != 0) lines_.store(&start_.shown, 1, line::along(problem_.y, row));
    if (!problem_.totals.present()) return;
    const Acc total = problem_.length == 0 ? start_.shown : Op::lower(carry.value());
    lines_.store(&total, 1, line::along(problem_.totals, row));
  }

  scan_problem problem_;
  scan_lines<Acc> lines_;
  Op combine_;
  scan_start<Acc> start_;
  state identity_;
  std::int64_t chunks_;
};

/// Threads take whole rows, except those long enough for several to share.
template <class Acc, class Op>
void scan_ragged_rows(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic,
                      Op combine) {
  const auto is_shared = [&](const row_extent& row) { return problem.rows * row.length >= 8 * items_per_thread; };
  for (std::int64_t number = 0; number < rows.count; ++number) {
    const row_extent row = rows.extent(number);
    if (is_shared(row)) scanner<Acc, Op>(part_of(problem, number, row), arithmetic, combine).run();
  }
  const scanner<Acc, Op> whole(problem, arithmetic, combine);
  const panel_grid panels(problem.rows, {&problem.x, &problem.y}, /*threads=*/1);
  const int threads = threads_for(problem.rows * problem.length, items_per_thread);
  share_ragged_rows(threads, rows, [&](int, std::int64_t number) noexcept {
    const row_extent row = rows.extent(number);
    if (!is_shared(row)) whole.run_alone(panels, number, row);
  });
  if (problem.y.present()) for_each_outside(rows, problem.rows, [&](const row_extent& items) { whole.convert(items); });
}

}  // namespace

void scan(const scan_call& call) {
  with_accumulator(call.arithmetic.output, [&](auto zero) {
    using accumulator = decltype(zero);
    with_operator<accumulator>(call.arithmetic, [&](auto combine) {
      if (call.ragged.present()) return scan_ragged_rows<accumulator>(call, call.ragged, call.arithmetic, combine);
      scanner<accumulator, decltype(combine)>(call, call.arithmetic, combine).run();
    });
  });
}

void row_by_row(const scan_problem& problem, const ragged_rows& rows,
                const std::function<void(const scan_problem&)>& dense) {
  for (std::int64_t number = 0; number < rows.count; ++number) dense(part_of(problem, number, rows.extent(number)));
  for_each_outside(rows, problem.rows, [&](const row_extent& items) {
    for (std::int64_t i = items.begin; i < items.end(); ++i) {
      copy_item_bytes(problem.x.item(items.dense_row, i), problem.y.item(items.dense_row, i), problem.x.item_bytes);
    }
  });
}

}  // namespace axiswise::detail::host
