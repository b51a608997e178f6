// Single-pass scan of rows of any length and layout.
//
// A block loads a tile of rows into shared memory. A thread folds its items, the chain turns those folds into carries,
// and the thread then scans its items from its carries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/scan/tile_chain.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Op, class Converter>
struct scan_parameters {
  scan_problem problem;
  tile_chain<Op, scan_tile_shape<typename Op::item>> chain;
  scan_start<typename Op::item> start;
  Op combine;
  Converter converter;
};

template <class Op, class Converter>
class tile_scanner {
 public:
  using T = typename Op::item;
  using state = typename Op::state;
  using shape = scan_tile_shape<T>;
  static constexpr int items = shape::items;

  AXISWISE_DEVICE tile_scanner(const scan_parameters<Op, Converter>& p, const row_tile& tile, unsigned tile_number,
                               typename shape::vector* mine)
      : p_(p),
        combine_(p.combine),
        tile_(tile),
        tile_number_(tile_number),
        mine_(mine),
        row_(thread_id() * items >> highest_bit(static_cast<std::uint32_t>(tile.pitch))),
        first_(thread_id() * items & (tile.pitch - 1)) {}

  AXISWISE_DEVICE void scan() {
    if (tile_.pitch < items) return scan_whole_rows();
    const int count = row_ < tile_.rows ? lesser(tile_.length - first_, items) : 0;
    const bool shares_row = tile_.pitch > items;
    const state own = shares_row && count == items ? fold_items() : start();
    const thread_carries<Op> carries =
        shares_row ? p_.chain.find_carries(tile_, tile_number_, own, count == items, combine_) : thread_carries<Op>{};
    if (count <= 0) return;

    T last;
    if constexpr (Op::groups == grouping::nested) {
      last = sum_items(carries, count);
    } else {
      last = scan_items(carries.before(start(), combine_), count);
      if (Op::groups == grouping::seamless && shares_row && count == items) {
        last = Op::lower(carries.after(own, combine_));
        if (!p_.problem.exclusive) item(items - 1) = last;
      }
    }
    if (starts_row() && p_.problem.exclusive) item(0) = p_.start.shown;
    const bool ends_row = tile_.begin + first_ + count == p_.problem.length;
    if (ends_row && p_.problem.totals.present()) write_total(p_, tile_.first_row + row_, last);
  }

  AXISWISE_DEVICE static void write_total(const scan_parameters<Op, Converter>& p, std::int64_t row, const T& total) {
    store_total(p.problem.totals, p.problem.totals.layout.offset(row), total, p.converter);
  }

 private:
  using vector = typename shape::vector;

  [[nodiscard]] AXISWISE_DEVICE state start() const {
    state value = Op::lift(p_.start.value);
    settle(value);
    return value;
  }
  [[nodiscard]] AXISWISE_DEVICE bool starts_row() const { return tile_number_ == 0 && first_ == 0; }
  [[nodiscard]] AXISWISE_DEVICE T& item(int i) const {
    return mine_[i / shape::vector_items].items[i % shape::vector_items];
  }

  /// Combines `item` into `running`, and leaves its result in its place. `shown` follows `running`, as an item.
  AXISWISE_DEVICE void step(state& running, T& shown, T& item) {
    running = combine_loosely(combine_, running, Op::lift(item));
    const T next = Op::lower(running);
    item = p_.problem.exclusive ? shown : next;
    shown = next;
  }

  /// The thread has several short rows to itself.
  AXISWISE_DEVICE void scan_whole_rows() {
    const int rows = lesser(items / tile_.pitch, tile_.rows - row_);
    state running = start();
    T shown = p_.start.shown;
    int position = 0;
    int row = 0;
#pragma unroll 1
    for (int v = 0; v < shape::vectors && row < rows; ++v) {
      vector values = mine_[v];
#pragma unroll
      for (T& item : values.items) {
        if (position < tile_.length && row < rows) step(running, shown, item);
        if (++position < tile_.pitch) continue;
        if (p_.problem.totals.present() && row < rows) write_total(p_, tile_.first_row + row_ + row, shown);
        running = start();
        shown = p_.start.shown;
        position = 0;
        ++row;
      }
      settle(running);
      mine_[v] = values;
    }
  }

  /// A row's first thread begins with the start, which so reaches every carry.
  AXISWISE_DEVICE state fold_items() {
    state fold = Op::lift(item(0));
    if (starts_row()) fold = combine_(start(), fold);
    const auto add_vector = [&](int v, int from) {
      const vector values = mine_[v];
#pragma unroll
      for (int j = from; j < shape::vector_items; ++j)
        fold = combine_loosely(combine_, fold, Op::lift(values.items[j]));
      settle(fold);
    };
    add_vector(0, 1);
#pragma unroll fold_unroll
    for (int v = 1; v < shape::vectors; ++v) add_vector(v, 0);
    return fold;
  }

  /// Calls `visit` with the thread's items, a vector at a time as far as it can.
  template <class Visit>
  AXISWISE_DEVICE void for_each_batch(int count, Visit visit) {
    const int whole_vectors = count / shape::vector_items;
#pragma unroll unroll
    for (int v = 0; v < whole_vectors; ++v) {
      vector values = mine_[v];
      visit(values.items);
      mine_[v] = values;
    }
#pragma unroll 1
    for (int j = 0; j < count % shape::vector_items; ++j) {
      T alone[] = {mine_[whole_vectors].items[j]};
      visit(alone);
      mine_[whole_vectors].items[j] = alone[0];
    }
  }

  // Both return the last inclusive result.

  AXISWISE_DEVICE T scan_items(state running, int count) {
    T shown = Op::lower(running);
    for_each_batch(count, [&](auto& batch) {
#pragma unroll
      for (T& item : batch) step(running, shown, item);
      settle(running);
    });
    return shown;
  }

  AXISWISE_DEVICE T sum_items(const thread_carries<Op>& carries, int count) {
    nested_sum<T> sum(carries, starts_row() ? p_.start.value : -T{0}, p_.problem.exclusive);
    for_each_batch(count, [&](auto& batch) { sum.scan(batch); });
    return sum.last();
  }

  /// Cheap operators are worth unrolling.
  static constexpr int unroll = std::is_same_v<Op, sum_op<T>> ? 4 : 1;
  static constexpr int fold_unroll = 2 * unroll;

  const scan_parameters<Op, Converter>& p_;
  Op combine_;
  row_tile tile_;
  unsigned tile_number_;
  vector* mine_;
  int row_;    // the thread's (first) row in the tile
  int first_;  // the position of its first item in that row
};

template <class Op, class Converter>
__global__ void __launch_bounds__(scan_tuning::max_threads, scan_tuning::blocks<typename Op::item>)
    scan_kernel(row_grid grid, const __grid_constant__ scan_parameters<Op, Converter> p) {
  if (!grid.has_row()) return;
  using scanner = tile_scanner<Op, Converter>;
  const tile_place place =
      p.chain.take_place(grid, [&](const row_tile& next) { prefetch_tile(next, p.problem.x, p.problem.rows); });
  const row_tile tile = p.chain.tile_at(place);
  if (tile.length == 0) {
    for (int row = thread_id(); row < tile.rows; row += block_threads())
      scanner::write_total(p, tile.first_row + row, p.start.shown);
    return;
  }

  const scan_tile<typename Op::item> items(tile, p.chain.tile_memory());
  items.start_loading(p.problem.x, p.converter);
  finish_copies();
  sync_block();
  scanner(p, tile, static_cast<unsigned>(place.number), items.thread_vectors()).scan();
  sync_block();
  items.store(p.problem.y, p.converter);
}

/// `converter` is a scan_converter of the operator's items, or no_conversion.
template <class Op, class Converter>
void single_pass_scan(const scan_problem& problem, const scan_start<typename Op::item>& start, const Op& combine,
                      const Converter& converter, gpu_job& job) {
  // Statuses must stay under 1% of the input.
  const std::int64_t least_span = ceil_div(120 * sizeof(tile_status<typename Op::state>), problem.x.item_bytes);
  const chained_rows rows{problem.rows, problem.length, interleaved_one_of(problem.x, problem.y), least_span};
  scan_parameters<Op, Converter> parameters{problem, {rows, job.gpu()}, start, combine, converter};
  parameters.chain.launch(scan_kernel<Op, Converter>, parameters, job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
