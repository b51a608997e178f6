// How the single-pass kernels cut rows into tiles, and pass carries from thread to thread and from tile to tile.
//
// In a tile each row gets a power-of-two number of threads. Rows longer than a tile are chained by look-back. How a row
// is cut depends on its length and on whether rows interleave, never on the other rows or on alignment, and that is why
// float results repeat.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/scan/carries.cuh"
#include "axiswise/detail/scan/scan_tile.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// Which tile a block has. Tickets make a tile wait only for blocks that are already running. They cover all rows'
/// first tiles before any second, so with many rows there is no wait at all.
struct tile_place {
  std::int64_t group;  ///< of rows
  std::int64_t number;

  /// Blocks mostly start in order, so some block is about to draw this ticket. If its data is asked for now, it is on
  /// the way before any later tile can be waiting for it, which makes a long row an eighth faster.
  AXISWISE_DEVICE static tile_place in_grid(const row_grid& grid) {
    return of(grid, grid.row() * grid.tiles() + grid.tile());
  }

  /// It has a barrier.
  AXISWISE_DEVICE static tile_place by_ticket(const row_grid& grid, std::uint64_t* counter, std::uint64_t& in_shared) {
    if (thread_id() == 0) in_shared = atomic_add(counter, 1);
    sync_block();
    return of(grid, static_cast<std::int64_t>(in_shared));
  }

 private:
  AXISWISE_DEVICE static tile_place of(const row_grid& grid, std::int64_t ticket) {
    const std::int64_t number = grid.rows() == 1 ? ticket : ticket / grid.rows();
    return {ticket - number * grid.rows(), number};
  }
};

/// Shared memory that comes before the tile. The rows' carries follow it.
template <class State>
struct alignas(greater(alignof(State), alignof(packet))) scan_header {
  State warp_totals[scan_tuning::max_threads / warp_size];
  std::uint64_t ticket;
};

/// The rows that a chain covers.
struct chained_rows {
  std::int64_t rows;
  std::int64_t length;
  const row_layout& layout;  ///< of a tensor whose rows interleave, if there is one
  std::int64_t least_span;   ///< of several rows side by side, for their statuses to take little scratch
};

/// A tile has `Planes` arrays of `Shape`, one for each input.
template <class Op, class Shape, int Planes = 1>
class tile_chain {
 public:
  using state = typename Op::state;
  static constexpr int items = Shape::items;

  tiling tiles;

  tile_chain(const chained_rows& all, const gpu_description& gpu) {
    constexpr std::size_t other_shared_bytes = 8 << 10;
    const bool has_room =
        Planes * Shape::bytes(scan_tuning::max_threads) + other_shared_bytes <= gpu.shared_bytes_per_block;
    const int rows_across = interleaved_rows(all, has_room ? scan_tuning::max_threads : scan_tuning::threads);
    const int row_shares = 1 << ceil_log2(rows_across);

    // Small blocks overlap better. A large one is for rows that it saves a look-back, and for interleaved rows, which
    // need its lanes to look back with.
    const std::int64_t small_span = scan_tuning::threads * items / row_shares;
    const bool large =
        has_room && all.length > small_span && (all.length <= 2 * small_span || all.layout.is_interleaved());
    threads_ = large ? scan_tuning::max_threads : scan_tuning::threads;
    const int slots = threads_ * items;
    const int span = 1 << ceil_log2(lesser<std::int64_t>(all.length, slots / row_shares));
    tiles = {all.rows, all.length, span * row_shares == slots ? rows_across : slots / span, span};
    tree_ = {static_cast<unsigned>(tiles.tiles_per_row() - 1), ceil_log2(lesser(greater(span / items, 2), warp_size))};
    statuses_per_row_ = tree_.size();
    carries_per_row_ = tile_carries<Op>::room_for(tree_);
    tile_bytes_ = Planes * Shape::bytes(threads_);
  }

  /// `parameters` holds this chain.
  template <class Parameters>
  void launch(kernel_of<Parameters> kernel, const Parameters& parameters, gpu_job& job) {
    const row_grid grid(tiles.row_groups(), tiles.tiles_per_row());
    const block_shape block{
        threads_, sizeof(scan_header<state>) + tile_bytes_ + sizeof(state) * carries_per_row_ * tiles.rows_per_tile};
    if (tiles.tiles_per_row() == 1) return detail::launch(job, kernel, grid, block, parameters);
    ticket_ = take_zeroed<std::uint64_t>(job, 1 + statuses_per_row_ * tiles.rows * tile_status<state>::parts);
    launch_overlapped(job, kernel, grid, block, parameters);
  }

  [[nodiscard]] AXISWISE_DEVICE static void* tile_memory() { return header() + 1; }

  /// The block's first step. One thread calls `prefetch` with a tile that is about to be read.
  template <class Prefetch>
  [[nodiscard]] AXISWISE_DEVICE tile_place take_place(const row_grid& grid, Prefetch prefetch) const {
    if (grid.tiles() == 1) return {grid.row(), 0};
    if (thread_id() == 0) prefetch(tile_at(tile_place::in_grid(grid)));
    wait_for_previous_kernel();
    return tile_place::by_ticket(grid, ticket_, header()->ticket);
  }

  [[nodiscard]] AXISWISE_DEVICE row_tile tile_at(const tile_place& place) const {
    return tiles.tile(place.group, place.number, block_threads());
  }

  /// For a tile whose rows have several threads each. `own` is the fold of the thread's items, which counts only if it
  /// `is_full`: a thread with fewer items is the last of its row.
  AXISWISE_DEVICE thread_carries<Op> find_carries(const row_tile& tile, unsigned tile_number, const state& own,
                                                  bool is_full, Op& combine) const {
    const int row = thread_id() * items >> highest_bit(static_cast<std::uint32_t>(tile.pitch));
    const int row_threads = tile.pitch / items;
    const int lanes = lesser(row_threads, warp_size);
    const int member = thread_id() & (row_threads - 1);
    thread_carries<Op> carries;

    const state through_thread = scan_lanes(own, lanes, is_full, combine);
    carries.within_tile[0] = shuffle_up(through_thread, 1);
    carries.has[0] = (member & (lanes - 1)) != 0;
    state tile_total = shuffle(through_thread, lane_id() | (lanes - 1));
    if (row_threads > warp_size) {
      if (lane_id() == 0) header()->warp_totals[warp_id()] = tile_total;
      sync_block();
      const int row_warps = row_threads / warp_size;
      const int first_warp = (thread_id() - member) / warp_size;
      const bool is_full_warp = row < tile.rows && lane_id() < tile.length / (warp_size * items);
      const state through_warp = scan_lanes(header()->warp_totals[first_warp + (lane_id() & (row_warps - 1))],
                                            row_warps, is_full_warp, combine);
      tile_total = shuffle(through_warp, row_warps - 1);
      carries.within_tile[1] = shuffle(through_warp, greater(warp_id() - first_warp - 1, 0));
      carries.has[1] = member >= warp_size;
    }

    if (tiles.length > tiles.span) {
      auto* const of_row =
          reinterpret_cast<state*>(static_cast<std::byte*>(tile_memory()) + tile_bytes_) + row * carries_per_row_;
      if (member < warp_size) {
        auto* const statuses =
            reinterpret_cast<tile_status<state>*>(ticket_ + 1) + (tile.first_row + row) * statuses_per_row_;
        tile_carries<Op>::find(of_row, row < tile.rows ? statuses : nullptr, tree_, tile_number, tile_total, combine);
      }
      row_threads > warp_size ? sync_block() : sync_warp();
      carries.of_tiles = of_row;
      carries.tile_count = tile_carries<Op>::count_for(tree_, tile_number);
    }
    return carries;
  }

 private:
  AXISWISE_DEVICE static scan_header<state>* header() { return shared_memory<scan_header<state>>(); }

  /// How many rows to take side by side.
  static int interleaved_rows(const chained_rows& all, int threads) {
    if (!all.layout.is_interleaved()) return 1;
    int rows = lesser(scan_tuning::rows_across, threads / 8);
    while (rows > 1 && threads * items / rows < lesser(all.length, all.least_span)) rows /= 2;
    return static_cast<int>(lesser<std::int64_t>(rows, all.layout.levels > 1 ? all.layout.extent[0] : all.rows));
  }

  int threads_ = 0;
  status_tree tree_ = {};
  std::int64_t statuses_per_row_ = 0;
  int carries_per_row_ = 0;
  int tile_bytes_ = 0;
  std::uint64_t* ticket_ = nullptr;  ///< the counter, which the statuses follow
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
