// Single-pass scan of rows of any length and layout.
//
// A block loads a tile of rows into shared memory, where each row gets a power-of-two number of threads. A thread folds
// its items, the row's threads scan those folds, and the thread then scans its items from its prefix. Rows longer than
// a tile are chained by look-back. How a row is cut depends on its length and on whether rows interleave, never on
// the other rows or on alignment, and that is why float results repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/block/look_back.cuh"
#include "axiswise/block/scan_tile.cuh"
#include "axiswise/core/grid.cuh"
#include "axiswise/core/scan_ops.hpp"
#include "axiswise/kernels/clear.cuh"
#include "axiswise/warp/scan.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct scan_tuning {
  static constexpr int threads = 128;
  static constexpr int max_threads = 256;
  /// Interleaved rows a tile: one 128-byte line of 4-byte items.
  static constexpr int rows_across = 32;
};

template <class T, class Combine, class Converter>
struct scan_parameters {
  scan_problem problem;
  tiling tiles;
  status_tree tree;
  std::int64_t statuses_per_row;
  tile_status<T>* statuses;  ///< the ticket counter is the word before
  T init;
  Combine combine;
  Converter converter;
};

/// Shared memory that comes before the tile.
template <class T>
struct alignas(greater(alignof(T), alignof(packet))) scan_header {
  T warp_totals[scan_tuning::max_threads / warp_size];
  T carries[scan_tuning::max_threads / warp_size];
  std::uint64_t ticket;
};

template <class T, class Combine, class Converter>
class tile_scanner {
 public:
  using shape = scan_tile_shape<T>;
  static constexpr int items = shape::items;

  AXISWISE_DEVICE tile_scanner(const scan_parameters<T, Combine, Converter>& p, const row_tile& tile,
                               unsigned tile_number, typename shape::vector* mine)
      : p_(p),
        combine_(p.combine),
        tile_(tile),
        tile_number_(tile_number),
        mine_(mine),
        row_(thread_id() * items >> highest_bit(static_cast<std::uint32_t>(tile.pitch))),
        first_(thread_id() * items & (tile.pitch - 1)) {}

  AXISWISE_DEVICE void scan() {
    if (tile_.pitch < items) {
      scan_whole_rows();
    } else {
      const int count = row_ < tile_.rows ? lesser(tile_.length - first_, items) : 0;
      scan_from(tile_.pitch == items ? p_.init : prefix_of_thread(count), count);
    }
  }

  AXISWISE_DEVICE static void write_total(const scan_parameters<T, Combine, Converter>& p, std::int64_t row,
                                          const T& total) {
    store_total(p.problem.totals, p.problem.totals.layout.offset(row), total, p.converter);
  }

 private:
  using vector = typename shape::vector;

  /// Combines `item` into `running`, and leaves the item's result in its place.
  AXISWISE_DEVICE void step(T& running, T& item) {
    const T next = combine_(running, item);
    item = p_.problem.exclusive ? running : next;
    running = next;
  }

  /// The thread has several short rows to itself.
  AXISWISE_DEVICE void scan_whole_rows() {
    const int rows = lesser(items / tile_.pitch, tile_.rows - row_);
    T running = p_.init;
    int position = 0;
    int row = 0;
#pragma unroll 1
    for (int v = 0; v < shape::vectors && row < rows; ++v) {
      vector values = mine_[v];
#pragma unroll
      for (T& item : values.items) {
        if (position < tile_.length && row < rows) step(running, item);
        if (++position < tile_.pitch) continue;
        if (p_.problem.totals.present() && row < rows) write_total(p_, tile_.first_row + row_ + row, running);
        running = p_.init;
        position = 0;
        ++row;
      }
      mine_[v] = values;
    }
  }

  /// Only the folds of full threads are ever used: a thread with fewer items is the last of its row.
  AXISWISE_DEVICE T fold_items() {
    const auto fold_vector = [&](int v) {
      const vector values = mine_[v];
      T fold = values.items[0];
#pragma unroll
      for (int j = 1; j < shape::vector_items; ++j) fold = combine_(fold, values.items[j]);
      return fold;
    };
    T fold = fold_vector(0);
#pragma unroll fold_unroll
    for (int v = 1; v < shape::vectors; ++v) fold = combine_(fold, fold_vector(v));
    return fold;
  }

  /// Everything in the row before the thread's first item, combined.
  AXISWISE_DEVICE T prefix_of_thread(int count) {
    auto& shared = *shared_memory<scan_header<T>>();
    const int row_threads = tile_.pitch / items;
    const int lanes = lesser(row_threads, warp_size);
    const int member = thread_id() & (row_threads - 1);
    const int first_warp = (thread_id() - member) / warp_size;
    const bool is_full = count == items;

    const T through_thread = scan_lanes(is_full ? fold_items() : p_.init, lanes, is_full, combine_);
    T within_tile = shuffle_up(through_thread, 1);
    T tile_total = shuffle(through_thread, lane_id() | (lanes - 1));
    if (row_threads > warp_size) {
      if (lane_id() == 0) shared.warp_totals[warp_id()] = tile_total;
      sync_block();
      const int row_warps = row_threads / warp_size;
      const bool is_full_warp = row_ < tile_.rows && lane_id() < tile_.length / (warp_size * items);
      const T through_warp =
          scan_lanes(shared.warp_totals[first_warp + (lane_id() & (row_warps - 1))], row_warps, is_full_warp, combine_);
      tile_total = shuffle(through_warp, row_warps - 1);
      const T before_warp = shuffle(through_warp, greater(warp_id() - first_warp - 1, 0));
      if (count > 0 && member >= warp_size)
        within_tile = lane_id() == 0 ? before_warp : combine_(before_warp, within_tile);
    }

    T carry = p_.init;
    if (p_.tiles.length > p_.tiles.span) {
      if (member < warp_size) {
        tile_status<T>* const statuses = p_.statuses + (tile_.first_row + row_) * p_.statuses_per_row;
        carry = look_back(row_ < tile_.rows ? statuses : nullptr, p_.tree, tile_number_, tile_total, p_.init, combine_);
      }
      if (row_threads > warp_size) {
        if (member == 0) shared.carries[first_warp] = carry;
        sync_block();
        carry = shared.carries[first_warp];
      }
    }
    return count > 0 && member > 0 ? combine_(carry, within_tile) : carry;
  }

  AXISWISE_DEVICE void scan_from(T running, int count) {
    const int whole_vectors = count / shape::vector_items;
#pragma unroll unroll
    for (int v = 0; v < whole_vectors; ++v) {
      vector values = mine_[v];
#pragma unroll
      for (T& item : values.items) step(running, item);
      mine_[v] = values;
    }
#pragma unroll 1
    for (int j = 0; j < count % shape::vector_items; ++j) step(running, mine_[whole_vectors].items[j]);
    const bool ends_row = count > 0 && tile_.begin + first_ + count == p_.tiles.length;
    if (ends_row && p_.problem.totals.present()) write_total(p_, tile_.first_row + row_, running);
  }

  /// Cheap operators are worth unrolling.
  static constexpr int unroll = std::is_same_v<Combine, sum_op<T>> ? 4 : 1;
  static constexpr int fold_unroll = 2 * unroll;

  const scan_parameters<T, Combine, Converter>& p_;
  Combine combine_;
  row_tile tile_;
  unsigned tile_number_;
  vector* mine_;
  int row_;    // the thread's (first) row in the tile
  int first_;  // the position of its first item in that row
};

template <class T, class Combine, class Converter>
__global__ void __launch_bounds__(scan_tuning::max_threads, sizeof(T) <= 8 ? 3 : 1)
    scan_kernel(row_grid grid, const __grid_constant__ scan_parameters<T, Combine, Converter> p) {
  if (!grid.has_row()) return;
  using scanner = tile_scanner<T, Combine, Converter>;
  auto* const header = shared_memory<scan_header<T>>();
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
      scanner::write_total(p, tile.first_row + row, p.init);
    return;
  }

  const scan_tile<T> items(tile, header + 1);
  items.load(p.problem.x, p.converter);
  sync_block();
  scanner(p, tile, static_cast<unsigned>(number), items.thread_vectors()).scan();
  sync_block();
  items.store(p.problem.y, p.converter);
}

/// The block and the tile for a problem.
template <class T>
struct scan_geometry {
  using shape = scan_tile_shape<T>;

  block_shape block;
  tiling tiles;

  scan_geometry(const scan_problem& problem, const gpu_description& gpu) {
    const bool has_room = shared_bytes(scan_tuning::max_threads) <= gpu.shared_bytes_per_block;
    const int rows_across = interleaved_rows(problem, has_room ? scan_tuning::max_threads : scan_tuning::threads);
    const int row_shares = 1 << ceil_log2(rows_across);

    // Small blocks overlap better. A large one is for rows that it saves a look-back, and for interleaved rows, which
    // need its lanes to look back with.
    const std::int64_t small_span = scan_tuning::threads * shape::items / row_shares;
    const bool large = has_room && problem.length > small_span &&
                       (problem.length <= 2 * small_span || problem.x.layout.is_interleaved());
    const int threads = large ? scan_tuning::max_threads : scan_tuning::threads;
    const int slots = threads * shape::items;
    const int span = 1 << ceil_log2(lesser<std::int64_t>(problem.length, slots / row_shares));
    block = {threads, shared_bytes(threads)};
    tiles = {problem.rows, problem.length, span * row_shares == slots ? rows_across : slots / span, span};
  }

  /// How many rows to take side by side. Each has its own statuses, which must stay under 1% of the input.
  static int interleaved_rows(const scan_problem& problem, int threads) {
    const row_layout& layout = problem.x.layout;
    if (!layout.is_interleaved()) return 1;
    constexpr auto bytes_per_status = static_cast<std::int64_t>(120 * sizeof(tile_status<T>));
    const auto item_bytes = static_cast<std::int64_t>(problem.x.item_bytes);
    int rows = lesser(scan_tuning::rows_across, threads / 8);
    const auto span = [&] { return threads * shape::items / rows; };
    while (rows > 1 && span() < problem.length && span() * item_bytes < bytes_per_status) rows /= 2;
    return static_cast<int>(lesser<std::int64_t>(rows, layout.levels > 1 ? layout.extent[0] : problem.rows));
  }

  static std::size_t shared_bytes(int threads) {
    return sizeof(scan_header<T>) + shape::item_padding::place(threads * shape::items) * sizeof(T);
  }
};

/// `converter` is a scan_converter<T>, or no_conversion.
template <class T, class Combine, class Converter>
void single_pass_scan(const scan_problem& problem, const T& init, const Combine& combine, const Converter& converter,
                      gpu_job& job) {
  const scan_geometry<T> geometry(problem, job.gpu());
  const tiling& tiles = geometry.tiles;
  const int lanes = lesser(greater(tiles.span / scan_tile_shape<T>::items, 2), warp_size);
  const status_tree tree{static_cast<unsigned>(tiles.tiles_per_row() - 1), ceil_log2(lanes)};
  scan_parameters<T, Combine, Converter> parameters{problem, tiles, tree,    tree.size(),
                                                    nullptr, init,  combine, converter};
  const row_grid grid(tiles.row_groups(), tiles.tiles_per_row());
  if (tiles.tiles_per_row() == 1)
    return launch(job, scan_kernel<T, Combine, Converter>, grid, geometry.block, parameters);

  auto* const ticket = take_zeroed<std::uint64_t>(job, 1 + tree.size() * tiles.rows * tile_status<T>::parts);
  if (job.sizing()) return;
  parameters.statuses = reinterpret_cast<tile_status<T>*>(ticket + 1);
  launch_overlapped(job, scan_kernel<T, Combine, Converter>, grid, geometry.block, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
