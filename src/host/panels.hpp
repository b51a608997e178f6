// Walks the rows of a call in the order in which they lie in memory, whichever the axis.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>

#include "axiswise/detail/core/rows.hpp"
#include "host/line.hpp"
#include "host/parallel.hpp"

namespace axiswise::detail::host {

/// Items that are evenly spaced in every tensor: some positions of one row, or one position of some rows.
struct strip {
  std::int64_t row;
  std::int64_t position;
  std::int64_t count;
  bool is_across;

  [[nodiscard]] line in(const erased_rows& tensor) const {
    return is_across ? line::across(tensor, row, position) : line::along(tensor, row, position);
  }

  [[nodiscard]] std::int64_t position_of(std::int64_t i) const { return is_across ? position : position + i; }
};

/// For each item of a strip, the whole of its row in a tensor that is read or written out of order.
class strip_rows {
 public:
  strip_rows(const strip& items, const erased_rows& tensor)
      : starts_(items.is_across ? line::across(tensor, items.row, 0) : line(tensor.item(items.row, 0), 0)),
        step_bytes_(tensor.layout.step * static_cast<std::int64_t>(tensor.item_bytes)) {}

  [[nodiscard]] line row(std::int64_t i) const { return {starts_.item(i), step_bytes_}; }

  /// Whether one position of all these rows is an array.
  template <class T>
  [[nodiscard]] bool are_adjacent() const {
    return starts_.is_array_of<T>();
  }

 private:
  line starts_;
  std::int64_t step_bytes_;
};

/// Neighbouring rows that are walked together, a position at a time, because their items are neighbours in memory.
/// Where they are not, a panel is one row.
struct panel {
  std::int64_t first_row;
  std::int64_t width;

  /// Covers positions [begin, end) of each row in order.
  template <class Visit>
  void for_each_strip(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    const bool is_across = width > 1;
    const std::int64_t positions = is_across ? 1 : end - begin;
    for (std::int64_t position = begin; position < end; position += positions) {
      visit(strip{first_row, position, positions * width, is_across});
    }
  }
};

inline constexpr std::int64_t max_panel_width = 1024;

using tensor_list = std::initializer_list<const erased_rows*>;

/// Cuts the rows into panels, enough for `threads` if it can. `streamed` are the tensors that are walked in order,
/// and `indexed` any others.
class panel_grid {
 public:
  panel_grid(std::int64_t rows, tensor_list streamed, int threads, tensor_list indexed = {}) : threads_(threads) {
    constexpr std::int64_t fewest_rows_worth_joining = 8;
    constexpr std::int64_t width_multiple = 64;  // whole cache lines, for any item size
    const std::int64_t even_rows = evenly_spaced_rows(indexed, evenly_spaced_rows(streamed, rows));
    for (const erased_rows* tensor : streamed) is_interleaved_ |= tensor->layout.is_interleaved();
    if (is_interleaved_ && even_rows >= fewest_rows_worth_joining) {
      run_ = even_rows;
      width_ = std::min({run_, max_panel_width, ceil_div(rows, threads * width_multiple) * width_multiple});
      panels_per_run_ = ceil_div(run_, width_);
    }
    count_ = rows / run_ * panels_per_run_;
  }

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t max_width() const { return width_; }
  [[nodiscard]] int busy_threads() const { return static_cast<int>(std::min<std::int64_t>(threads_, count_)); }

  /// Whether rows share cache lines although each is a panel.
  [[nodiscard]] bool splits_neighbours() const { return is_interleaved_ && width_ == 1; }

  panel operator[](std::int64_t number) const {
    if (width_ == 1) return {number, 1};
    const std::int64_t first_in_run = number % panels_per_run_ * width_;
    return {number / panels_per_run_ * run_ + first_in_run, std::min(width_, run_ - first_in_run)};
  }

  /// Calls `work(thread, panel)` for each panel, in parallel.
  template <class Work>
  void share_out(const Work& work) const {
    for_each_share(busy_threads(), count_, [&](share mine) noexcept(noexcept(work(0, panel{}))) {
      for (std::int64_t i = mine.begin; i < mine.end; ++i) work(mine.number, (*this)[i]);
    });
  }

 private:
  static std::int64_t evenly_spaced_rows(tensor_list tensors, std::int64_t at_most) {
    for (const erased_rows* tensor : tensors) {
      if (tensor->layout.levels > 1) at_most = std::gcd(at_most, tensor->layout.extent[0]);
    }
    return at_most;
  }

  int threads_;
  bool is_interleaved_ = false;
  std::int64_t run_ = 1;  // rows that are evenly spaced in every tensor; no panel spans two runs
  std::int64_t width_ = 1;
  std::int64_t panels_per_run_ = 1;
  std::int64_t count_ = 0;
};

/// For items that do not depend on each other: calls `work(thread, strip)` in parallel until all are covered.
template <class Work>
void share_strips(int threads, std::int64_t rows, std::int64_t length, tensor_list streamed, tensor_list indexed,
                  const Work& work) {
  constexpr std::int64_t tile_items = 4096;
  const panel_grid panels(rows, streamed, /*threads=*/1, indexed);
  const std::int64_t span = tile_items / panels.max_width();
  const std::int64_t spans = ceil_div(length, span);
  // Rows that share cache lines take turns, so that each line is fetched once.
  const bool takes_turns = panels.splits_neighbours();
  for_each_share(threads, panels.count() * spans, [&](share mine) noexcept(noexcept(work(0, strip{}))) {
    for (std::int64_t tile = mine.begin; tile < mine.end; ++tile) {
      const std::int64_t begin = (takes_turns ? tile / panels.count() : tile % spans) * span;
      panels[takes_turns ? tile % panels.count() : tile / spans].for_each_strip(
          begin, std::min(begin + span, length), [&](const strip& items) { work(mine.number, items); });
    }
  });
}

}  // namespace axiswise::detail::host
