// Single-pass scan of ragged rows. The items are cut into equal tiles whatever the rows' lengths, and a bit an item
// says where rows end. What threads and tiles pass on is a run: the fold of their last, unfinished row. The order of
// operations depends on the offsets alone, so float results repeat.
#pragma once

#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/core/ragged.hpp"
#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/scan/carries.cuh"
#include "axiswise/detail/scan/scan_tile.cuh"
#include "axiswise/detail/scan/tile_chain.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The call, less its operator. As a visitor of ragged rows, it marks their ends, and writes the totals of the empty
/// ones.
template <class T, class Converter>
struct segmented_rows {
  scan_problem problem;
  ragged_rows rows;
  scan_start<T> start;
  Converter converter;
  std::uint64_t* ends;  ///< bit n: position n is the last of its row

  /// Only totals need a visit for each dense row.
  [[nodiscard]] AXISWISE_HOST_DEVICE item_numbering visits() const {
    return {problem.totals.present() ? problem.rows : 1, rows.count};
  }

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const item_coordinates row = visits().locate(number);
    const row_extent items = rows.extent(row.position);
    if (items.length != 0 && row.row == 0) {
      const auto last = static_cast<std::uint64_t>(items.end() - 1);
      atomic_or(reinterpret_cast<std::uint32_t*>(ends) + last / 32, 1U << last % 32);
    } else if (items.length == 0 && problem.totals.present()) {
      store_total(problem.totals, problem.totals.layout.offset(row.row, row.position), start.shown, converter);
    }
  }
};

template <class Op, class Converter>
struct segmented_scan_parameters {
  segmented_rows<typename Op::item, Converter> call;
  Op combine;
  status_tree tree;
  std::int64_t statuses_per_row;
  std::uint64_t* ticket;
  tile_status<open_run<typename Op::state>>* statuses;
};

/// Shared memory that comes before the tile.
template <class Op>
struct alignas(greater(alignof(typename Op::state), alignof(packet))) segmented_scan_header {
  static constexpr int warps = segmented_scan_threads / warp_size;
  static constexpr int most_levels = 7;  // of 32 tiles a node, for 2^32 tiles

  open_run<typename Op::state> warp_runs[warps];  ///< then, each warp's carry
  /// Those of the tile's carries that belong to its first row. An exact operator's are folded into one.
  typename Op::state tile_carries[Op::groups == grouping::any ? 1 : most_levels];
  int tile_carry_count;
  std::uint64_t ticket;
};

/// One thread's part of a tile.
template <class Op, class Converter>
class segment_scanner {
 public:
  using T = typename Op::item;
  using state = typename Op::state;
  using shape = scan_tile_shape<T>;
  using vector = typename shape::vector;
  static constexpr int items = shape::items;

  AXISWISE_DEVICE segment_scanner(const segmented_scan_parameters<Op, Converter>& p, unsigned dense_row,
                                  std::int64_t tile, vector* mine)
      : p_(p),
        join_{p.combine},
        mine_(mine),
        dense_row_(dense_row),
        tile_(static_cast<unsigned>(tile)),
        first_((tile * segmented_scan_threads + thread_id()) * items),
        ends_(p.call.ends[first_ >> 6] >> (first_ & 63) & bits_below(items)) {
    const row_extent covered = p.call.rows.covered(0);
    const auto clamped = [&](std::int64_t position) {
      return static_cast<int>(lesser<std::int64_t>(greater<std::int64_t>(position - first_, 0), items));
    };
    covered_ = {clamped(covered.begin), clamped(covered.end())};
    starts_row_ = first_ <= covered.begin || (p.call.ends[(first_ - 1) >> 6] >> ((first_ - 1) & 63) & 1) != 0;
  }

  AXISWISE_DEVICE void scan() {
    const bool is_irregular = warp_any(covered_.size() < items || (ends_ != 0 && p_.call.problem.totals.present()));
    const run own = is_nested && !is_irregular ? scan_own_items() : fold_items();
    const thread_carries<Op> carries = find_carries(own);
    if (covered_.size() <= 0) return;

    if (is_irregular) {
      scan_item_by_item(carries);
    } else if constexpr (is_nested) {
      add_carries(sum_carries<T>(carries));
    } else {
      const state before = carries.before(start(), join_.combine);
      scan_vectors({before, starts_row_ ? p_.call.start.shown : Op::lower(before)});
    }
    // The next thread starts from this, so it must be the result of this one's last item.
    const bool goes_on = covered_.end == items && ends_ >> (items - 1) == 0;
    if (Op::groups == grouping::seamless && goes_on && !p_.call.problem.exclusive) {
      item(items - 1) = Op::lower(own.is_whole != 0 ? own.value : carries.after(own.value, join_.combine));
    }
  }

 private:
  using run = open_run<state>;
  static constexpr bool is_nested = Op::groups == grouping::nested;

  /// Cheap operators are worth unrolling.
  static constexpr int unroll = std::is_same_v<Op, sum_op<T>> ? 4 : 1;

  /// Where the thread is in its current row.
  struct running_row {
    state value;
    T shown;  ///< what an exclusive scan gives the next item
  };

  AXISWISE_DEVICE static std::uint64_t bits_below(int count) {
    return count == 0 ? 0 : ~std::uint64_t{0} >> (64 - count);
  }

  [[nodiscard]] AXISWISE_DEVICE state start() const { return Op::lift(p_.call.start.value); }
  [[nodiscard]] AXISWISE_DEVICE T& item(int i) const {
    return mine_[i / shape::vector_items].items[i % shape::vector_items];
  }

  /// An item outside every row is passed over like a row's last, so it reaches no operator. A row that starts at a
  /// thread's first item takes its start from that thread.
  AXISWISE_DEVICE run fold_items() {
    const std::uint64_t restarts = ends_ | (bits_below(items) ^ bits_below(covered_.end) ^ bits_below(covered_.begin));
    state fold = start();
    if ((restarts & 1) == 0) fold = starts_row_ ? join_.combine(fold, Op::lift(item(0))) : Op::lift(item(0));
    const auto add_vector = [&](int v, int from) {
      const vector values = mine_[v];
      const auto bits = static_cast<unsigned>(restarts >> (v * shape::vector_items));
#pragma unroll
      for (int j = from; j < shape::vector_items; ++j) {
        fold = (bits >> j & 1) != 0 ? start() : join_.combine(fold, Op::lift(values.items[j]));
      }
    };
    add_vector(0, 1);
#pragma unroll unroll
    for (int v = 1; v < shape::vectors; ++v) add_vector(v, 0);
    return {fold, restarts != 0 || starts_row_};
  }

  /// The carries of the thread's first row. None lies beyond one that is whole.
  AXISWISE_DEVICE thread_carries<Op> find_carries(const run& own) {
    using header = segmented_scan_header<Op>;
    auto& shared = *shared_memory<header>();
    const run through_thread = scan_runs(own);
    const run before_thread = shuffle_up(through_thread, 1);
    if (lane_id() == warp_size - 1) shared.warp_runs[warp_id()] = through_thread;
    sync_block();
    if (warp_id() == 0) {
      const run through_warp = scan_lanes(shared.warp_runs[lane_id() % header::warps], header::warps, true, join_);
      const run tile_total = shuffle(through_warp, header::warps - 1);
      sync_warp();
      if (lane_id() < header::warps - 1) shared.warp_runs[lane_id() + 1] = through_warp;
      int count = 0;
      bool is_whole = lane_id() != 0;
      look_back(p_.statuses + dense_row_ * p_.statuses_per_row, p_.tree, tile_, tile_total, join_,
                [&](const run& carry) {
                  if (is_whole) return;
                  is_whole = carry.is_whole != 0;
                  if (Op::groups == grouping::any && count != 0) {
                    shared.tile_carries[0] = join_.combine(carry.value, shared.tile_carries[0]);
                  } else {
                    shared.tile_carries[count++] = carry.value;
                  }
                });
      if (lane_id() == 0) shared.tile_carry_count = count;
    }
    sync_block();
    const run before_warp = shared.warp_runs[warp_id()];
    const bool has_lanes = !starts_row_ && lane_id() != 0;
    const bool reaches_warps = !starts_row_ && !(has_lanes && before_thread.is_whole != 0);
    const bool has_warps = reaches_warps && warp_id() != 0;
    const bool reaches_tiles = reaches_warps && !(has_warps && before_warp.is_whole != 0);
    return {{before_thread.value, before_warp.value},
            {has_lanes, has_warps},
            shared.tile_carries,
            reaches_tiles ? shared.tile_carry_count : 0};
  }

  /// `scan_lanes` over a warp's runs. For an operator that rounds, a lane folds from the nearest whole run on, which
  /// among short rows takes only a step or two.
  AXISWISE_DEVICE run scan_runs(const run& own) {
    if constexpr (Op::groups == grouping::any) {
      return scan_lanes(own, warp_size, true, join_);
    } else {
      constexpr int batch = is_nested ? 4 : 1;
      const unsigned whole = ballot(own.is_whole != 0) & (2 * lanes_below() + 1);
      const int from = greater(highest_bit(whole), 0);
      const auto steps = static_cast<int>(warp_max(static_cast<unsigned>(lane_id() - from)));
      state fold = shuffle(own.value, from);
#pragma unroll 1
      for (int done = 0; done < steps; done += batch) {
        state later[batch];
#pragma unroll
        for (int j = 0; j < batch; ++j) later[j] = shuffle(own.value, (from + done + j + 1) & (warp_size - 1));
#pragma unroll
        for (int j = 0; j < batch; ++j) {
          if (from + done + j < lane_id()) fold = join_.combine(fold, later[j]);
        }
      }
      return {fold, whole != 0};
    }
  }

  /// Leaves the item's result in its place, and returns its row's fold so far.
  AXISWISE_DEVICE T step(running_row& running, T& item, bool ends_row, bool exclusive) {
    const state next = join_.combine(running.value, Op::lift(item));
    const T inclusive = Op::lower(next);
    item = exclusive ? running.shown : inclusive;
    running = ends_row ? running_row{start(), p_.call.start.shown} : running_row{next, inclusive};
    return inclusive;
  }

  /// Returns the fold of the last row.
  AXISWISE_DEVICE state scan_vectors(running_row running) {
    const auto scan_as = [&](bool exclusive) {
#pragma unroll unroll
      for (int v = 0; v < shape::vectors; ++v) {
        vector values = mine_[v];
        const auto bits = static_cast<unsigned>(ends_ >> (v * shape::vector_items));
#pragma unroll
        for (int j = 0; j < shape::vector_items; ++j) step(running, values.items[j], (bits >> j & 1) != 0, exclusive);
        mine_[v] = values;
      }
    };
    // A literal saves a sum a third of its instructions.
    unroll > 1 && !p_.call.problem.exclusive ? scan_as(false) : scan_as(p_.call.problem.exclusive);
    return running.value;
  }

  // A nested sum scans the thread's items by themselves, and then adds the carries to those of its first row.

  [[nodiscard]] AXISWISE_DEVICE running_row without_carries() const {
    if constexpr (is_nested) {
      if (!starts_row_) return {-T{0}, -T{0}};
    }
    return {start(), p_.call.start.shown};
  }

  AXISWISE_DEVICE run scan_own_items() { return {scan_vectors(without_carries()), ends_ != 0 || starts_row_}; }

  AXISWISE_DEVICE void add_carries(const sum_carries<T>& carries) {
    const int count = starts_row_ ? 0 : ends_ != 0 ? lowest_bit(ends_) + 1 : items;
    const int whole_vectors = count / shape::vector_items;
#pragma unroll 2
    for (int v = 0; v < whole_vectors; ++v) {
      vector values = mine_[v];
      carries.add_to(values.items);
      mine_[v] = values;
    }
    if (count % shape::vector_items == 0) return;
    vector carried = mine_[whole_vectors];
    carries.add_to(carried.items);
#pragma unroll
    for (int j = 0; j < shape::vector_items; ++j) {
      if (j < count % shape::vector_items) mine_[whole_vectors].items[j] = carried.items[j];
    }
  }

  /// Leaves the items outside every row as they are, and writes totals.
  AXISWISE_DEVICE void scan_item_by_item(const thread_carries<Op>& carries) {
    const ragged_rows& rows = p_.call.rows;
    const bool writes_totals = ends_ != 0 && p_.call.problem.totals.present();
    // The lanes make their one long search together. After it, the next row is nearly always the right one.
    std::int64_t row = writes_totals ? rows.row_at(first_ + covered_.begin) : 0;
    running_row running = without_carries();
    if (!is_nested && !starts_row_) {
      running.value = carries.before(start(), join_.combine);
      running.shown = Op::lower(running.value);
    }
    bool takes_carries = !starts_row_;
#pragma unroll 1
    for (int i = covered_.begin; i < covered_.end; ++i) {
      const bool ends_row = (ends_ >> i & 1) != 0;
      T total = step(running, item(i), ends_row, p_.call.problem.exclusive);
      if constexpr (is_nested) {
        if (takes_carries) item(i) = carries.after(item(i), join_.combine);
        if (takes_carries && ends_row) total = carries.after(total, join_.combine);
      }
      takes_carries = takes_carries && !ends_row;
      if (!ends_row || !writes_totals) continue;
      row = rows.row_at(first_ + i, row);
      const erased_rows& totals = p_.call.problem.totals;
      store_total(totals, totals.layout.offset(dense_row_, row++), total, p_.call.converter);
    }
  }

  const segmented_scan_parameters<Op, Converter>& p_;
  join_runs<Op> join_;
  vector* mine_;
  unsigned dense_row_;
  unsigned tile_;
  std::int64_t first_;
  std::uint64_t ends_;
  slot_range covered_ = {};  // those of the thread's items that some row has
  bool starts_row_ = false;  // the first of them is the first of its row
};

template <class Op, class Converter>
__global__ void __launch_bounds__(segmented_scan_threads, segmented_scan_blocks<typename Op::state>)
    segmented_scan_kernel(row_grid grid, const __grid_constant__ segmented_scan_parameters<Op, Converter> p) {
  using T = typename Op::item;
  constexpr int span = segmented_scan_threads * scan_tile_shape<T>::items;
  const scan_problem& problem = p.call.problem;
  const auto tile_of = [&](std::int64_t number) {
    const auto length = static_cast<int>(lesser<std::int64_t>(span, problem.length - number * span));
    return row_tile{0, number * span, 1, length, span, segmented_scan_threads};
  };
  auto* const header = shared_memory<segmented_scan_header<Op>>();

  // Blocks mostly start in order, so some block is about to draw this one's number.
  if (!grid.has_row()) return;
  if (thread_id() == 0) {
    const tile_place likely = tile_place::in_grid(grid);
    prefetch_tile(tile_of(likely.number), single_row(problem.x, likely.group), /*rows=*/1);
  }
  wait_for_previous_kernel();
  const auto [row, number] = tile_place::by_ticket(grid, p.ticket, header->ticket);

  const scan_tile<T> items(tile_of(number), header + 1);
  segment_scanner<Op, Converter> scanner(p, static_cast<unsigned>(row), number, items.thread_vectors());
  items.start_loading(single_row(problem.x, row), p.call.converter);
  finish_copies();
  sync_block();
  scanner.scan();
  sync_block();
  items.store(single_row(problem.y, row), p.call.converter);
}

/// `rows` has offsets. `converter` is a scan_converter of the operator's items, or no_conversion.
template <class Op, class Converter>
void segmented_scan(const scan_problem& problem, const ragged_rows& rows, const scan_start<typename Op::item>& start,
                    const Op& combine, const Converter& converter, gpu_job& job) {
  using T = typename Op::item;
  using shape = scan_tile_shape<T>;
  using status = tile_status<open_run<typename Op::state>>;
  constexpr int span = segmented_scan_threads * shape::items;
  const std::int64_t tiles = ceil_div(problem.length, span);
  const status_tree tree{static_cast<unsigned>(greater<std::int64_t>(tiles - 1, 0)), ceil_log2(warp_size)};

  // One allocation, so that one launch clears it.
  const std::int64_t end_words = tiles * span / 64;
  auto* const ends = take_zeroed<std::uint64_t>(job, end_words + 1 + problem.rows * tree.size() * status::parts);
  if (job.sizing()) return;
  std::uint64_t* const ticket = ends + end_words;

  const segmented_rows<T, Converter> call{problem, rows, start, converter, ends};
  for_each_number(job, call.visits().count(), call);
  if (tiles == 0) return;
  launch_overlapped(
      job, segmented_scan_kernel<Op, Converter>, row_grid(problem.rows, tiles),
      {segmented_scan_threads, sizeof(segmented_scan_header<Op>) + shape::item_padding::padded(span) * sizeof(T)},
      {call, combine, tree, tree.size(), ticket, reinterpret_cast<status*>(ticket + 1)});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
