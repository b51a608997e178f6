// Single-pass scan of rows of any length and layout.
//
// A block loads a tile of rows into shared memory, where each row gets a power-of-two number of threads. A thread folds
// its items, the row's threads scan those folds, and the thread then scans its items from its carries. Rows longer than
// a tile are chained by look-back. How a row is cut depends on its length and on whether rows interleave, never on
// the other rows or on alignment, and that is why float results repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/warp_scan.cuh"
#include "axiswise/detail/scan/carries.cuh"
#include "axiswise/detail/scan/scan_tile.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Op, class Converter>
struct scan_parameters {
  scan_problem problem;
  tiling tiles;
  status_tree tree;
  std::int64_t statuses_per_row;
  int carries_per_row;
  int tile_bytes;                             ///< the rows' carries follow the tile
  tile_status<typename Op::state>* statuses;  ///< the ticket counter is the word before
  scan_start<typename Op::item> start;
  Op combine;
  Converter converter;
};

/// Shared memory that comes before the tile.
template <class State>
struct alignas(greater(alignof(State), alignof(packet))) scan_header {
  State warp_totals[scan_tuning::max_threads / warp_size];
  std::uint64_t ticket;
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
    // Only the folds of full threads are ever used: a thread with fewer items is the last of its row.
    const state own = shares_row && count == items ? fold_items() : start();
    const thread_carries<Op> carries = shares_row ? find_carries(own, count) : thread_carries<Op>{};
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
    const bool ends_row = tile_.begin + first_ + count == p_.tiles.length;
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

  AXISWISE_DEVICE thread_carries<Op> find_carries(const state& own, int count) {
    auto* const header = shared_memory<scan_header<state>>();
    const int row_threads = tile_.pitch / items;
    const int lanes = lesser(row_threads, warp_size);
    const int member = thread_id() & (row_threads - 1);
    thread_carries<Op> carries;

    const state through_thread = scan_lanes(own, lanes, count == items, combine_);
    carries.within_tile[0] = shuffle_up(through_thread, 1);
    carries.has[0] = (member & (lanes - 1)) != 0;
    state tile_total = shuffle(through_thread, lane_id() | (lanes - 1));
    if (row_threads > warp_size) {
      if (lane_id() == 0) header->warp_totals[warp_id()] = tile_total;
      sync_block();
      const int row_warps = row_threads / warp_size;
      const int first_warp = (thread_id() - member) / warp_size;
      const bool is_full_warp = row_ < tile_.rows && lane_id() < tile_.length / (warp_size * items);
      const state through_warp = scan_lanes(header->warp_totals[first_warp + (lane_id() & (row_warps - 1))], row_warps,
                                            is_full_warp, combine_);
      tile_total = shuffle(through_warp, row_warps - 1);
      carries.within_tile[1] = shuffle(through_warp, greater(warp_id() - first_warp - 1, 0));
      carries.has[1] = member >= warp_size;
    }

    if (p_.tiles.length > p_.tiles.span) {
      auto* const of_row = reinterpret_cast<state*>(reinterpret_cast<std::byte*>(header + 1) + p_.tile_bytes) +
                           row_ * p_.carries_per_row;
      if (member < warp_size) {
        tile_status<state>* const statuses = p_.statuses + (tile_.first_row + row_) * p_.statuses_per_row;
        tile_carries<Op>::find(of_row, row_ < tile_.rows ? statuses : nullptr, p_.tree, tile_number_, tile_total,
                               combine_);
      }
      row_threads > warp_size ? sync_block() : sync_warp();
      carries.of_tiles = of_row;
      carries.tile_count = tile_carries<Op>::count_for(p_.tree, tile_number_);
    }
    return carries;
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
  auto* const header = shared_memory<scan_header<typename Op::state>>();
  std::int64_t group = grid.row();
  std::int64_t number = 0;
  if (grid.tiles() > 1) {
    // Tickets make a tile wait only for blocks that are already running. They cover all rows' first tiles before any
    // second, so with many rows there is no wait at all.
    const auto redeem = [&](std::int64_t ticket) {
      number = grid.rows() == 1 ? ticket : ticket / grid.rows();
      group = ticket - number * grid.rows();
    };
    // Blocks mostly start in order, so some block is about to draw this one's number. Its data is then on the way
    // before any later tile can be waiting for it, which makes a long row an eighth faster.
    if (thread_id() == 0) {
      redeem(grid.row() * grid.tiles() + grid.tile());
      prefetch_tile(p.tiles.tile(group, number, block_threads()), p.problem.x, p.problem.rows);
    }
    wait_for_previous_kernel();
    if (thread_id() == 0) header->ticket = atomic_add(reinterpret_cast<std::uint64_t*>(p.statuses) - 1, 1);
    sync_block();
    redeem(static_cast<std::int64_t>(header->ticket));
  }
  const row_tile tile = p.tiles.tile(group, number, block_threads());
  if (tile.length == 0) {
    for (int row = thread_id(); row < tile.rows; row += block_threads())
      scanner::write_total(p, tile.first_row + row, p.start.shown);
    return;
  }

  const scan_tile<typename Op::item> items(tile, header + 1);
  items.load(p.problem.x, p.converter);
  sync_block();
  scanner(p, tile, static_cast<unsigned>(number), items.thread_vectors()).scan();
  sync_block();
  items.store(p.problem.y, p.converter);
}

/// The block and the tile for a problem.
template <class Op>
struct scan_geometry {
  using state = typename Op::state;
  using shape = scan_tile_shape<typename Op::item>;

  int threads;
  tiling tiles;

  scan_geometry(const scan_problem& problem, const gpu_description& gpu) {
    constexpr std::size_t other_shared_bytes = 8 << 10;
    const bool has_room = tile_bytes(scan_tuning::max_threads) + other_shared_bytes <= gpu.shared_bytes_per_block;
    const int rows_across = interleaved_rows(problem, has_room ? scan_tuning::max_threads : scan_tuning::threads);
    const int row_shares = 1 << ceil_log2(rows_across);

    // Small blocks overlap better. A large one is for rows that it saves a look-back, and for interleaved rows, which
    // need its lanes to look back with.
    const std::int64_t small_span = scan_tuning::threads * shape::items / row_shares;
    const bool large = has_room && problem.length > small_span &&
                       (problem.length <= 2 * small_span || problem.x.layout.is_interleaved());
    threads = large ? scan_tuning::max_threads : scan_tuning::threads;
    const int slots = threads * shape::items;
    const int span = 1 << ceil_log2(lesser<std::int64_t>(problem.length, slots / row_shares));
    tiles = {problem.rows, problem.length, span * row_shares == slots ? rows_across : slots / span, span};
  }

  /// How many rows to take side by side. Each has its own statuses, which must stay under 1% of the input.
  static int interleaved_rows(const scan_problem& problem, int threads) {
    const row_layout& layout = problem.x.layout;
    if (!layout.is_interleaved()) return 1;
    constexpr auto bytes_per_status = static_cast<std::int64_t>(120 * sizeof(tile_status<state>));
    const auto item_bytes = static_cast<std::int64_t>(problem.x.item_bytes);
    int rows = lesser(scan_tuning::rows_across, threads / 8);
    const auto span = [&] { return threads * shape::items / rows; };
    while (rows > 1 && span() < problem.length && span() * item_bytes < bytes_per_status) rows /= 2;
    return static_cast<int>(lesser<std::int64_t>(rows, layout.levels > 1 ? layout.extent[0] : problem.rows));
  }

  /// In whole packets.
  static int tile_bytes(int threads) {
    const std::size_t bytes = shape::item_padding::padded(threads * shape::items) * sizeof(typename Op::item);
    return static_cast<int>(ceil_div(bytes, sizeof(packet)) * sizeof(packet));
  }
};

/// `converter` is a scan_converter of the operator's items, or no_conversion.
template <class Op, class Converter>
void single_pass_scan(const scan_problem& problem, const scan_start<typename Op::item>& start, const Op& combine,
                      const Converter& converter, gpu_job& job) {
  using state = typename Op::state;
  const scan_geometry<Op> geometry(problem, job.gpu());
  const tiling& tiles = geometry.tiles;
  const int lanes = lesser(greater(tiles.span / scan_geometry<Op>::shape::items, 2), warp_size);
  const status_tree tree{static_cast<unsigned>(tiles.tiles_per_row() - 1), ceil_log2(lanes)};
  const int carries_per_row = tile_carries<Op>::room_for(tree);
  const int tile_bytes = geometry.tile_bytes(geometry.threads);
  scan_parameters<Op, Converter> parameters{problem,    tiles,   tree,  tree.size(), carries_per_row,
                                            tile_bytes, nullptr, start, combine,     converter};
  const row_grid grid(tiles.row_groups(), tiles.tiles_per_row());
  const block_shape block{geometry.threads, sizeof(scan_header<state>) + tile_bytes +
                                                sizeof(state) * carries_per_row * tiles.rows_per_tile};
  if (tiles.tiles_per_row() == 1) return launch(job, scan_kernel<Op, Converter>, grid, block, parameters);

  auto* const ticket = take_zeroed<std::uint64_t>(job, 1 + tree.size() * tiles.rows * tile_status<state>::parts);
  if (job.sizing()) return;
  parameters.statuses = reinterpret_cast<tile_status<state>*>(ticket + 1);
  launch_overlapped(job, scan_kernel<Op, Converter>, grid, block, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
