// Prefix sums of long rows whose input and output have one type: the common scan, made as lean as it can be.
//
// The tile stays in shared memory as it lay in the tensor, at any alignment, so 16-bit items take half the room and
// rows that interleave need no transposition. A thread sums its segment of one row, a few lanes a row turn those sums
// into carries with the look-back, and the thread scans its segment in place. The code is short on purpose: a small
// scan spends most of its time fetching instructions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/scan/sum_segments.cuh"
#include "axiswise/detail/scan/sum_tiling.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Sum>
struct streamed_sum_parameters {
  scan_problem problem;
  sum_tiling tiles;
  unsigned column_groups;
  bool prefetches;
  status_tree tree;
  std::int64_t statuses_per_row;
  int carries_per_row;
  int carries_offset;          ///< in shared memory
  tile_status<Sum>* statuses;  ///< the ticket counter is the word before
  scan_start<Sum> start;
};

template <class Sum>
struct alignas(packet) streamed_sum_header {
  /// [row][segment]: first each segment's sum, then its carry within its lane's share. A share's first segment has
  /// none, and holds the lane's. Rows are one apart from a multiple of the banks.
  Sum segments[sum_tiling::max_threads + sum_tiling::max_columns];
  unsigned ticket;
};

template <class Items>
class sum_tile {
 public:
  using stored = typename Items::stored;
  using sum = typename Items::sum;
  using segments = sum_segments<Items>;

  /// Tiles are numbered across all rows first, so that with many rows none has to wait.
  AXISWISE_DEVICE sum_tile(const streamed_sum_parameters<sum>& p, unsigned groups, unsigned number) : p_(p) {
    const sum_tiling& tiles = p.tiles;
    tile_ = groups == 1 ? number : number / groups;
    const unsigned group = number - tile_ * groups;
    const unsigned outer = p.column_groups == 1 ? group : group / p.column_groups;
    first_column_ = std::int64_t{group - outer * p.column_groups} * tiles.columns;
    first_row_ = outer * tiles.interleave + first_column_;
    rows_ = static_cast<int>(lesser<std::int64_t>(tiles.columns, tiles.interleave - first_column_));
    const std::int64_t begin = std::int64_t{tile_} * tiles.span();
    length_ = static_cast<int>(lesser<std::int64_t>(tiles.span(), p.problem.length - begin));
    lowest_position_ = is_reversed() ? begin + length_ - 1 : begin;
  }

  /// Where a few tiles lie side by side in one range of memory, each asks for its share of the range.
  AXISWISE_DEVICE void prefetch() const {
    prefetch_span(reinterpret_cast<const std::byte*>(start_in(p_.problem.x) + first_column_ * (length_ - 1)), bytes());
  }

  AXISWISE_DEVICE void run() const {
    stored* const tile = load();
    // All of this is worked out while the tile is on its way.
    stored* const y = start_in(p_.problem.y);
    const int row = thread_id() & ((block_threads() >> p_.tiles.segments_log2) - 1);
    const int segment =
        thread_id() >> (highest_bit(static_cast<std::uint32_t>(block_threads())) - p_.tiles.segments_log2);
    const int first = segment * p_.tiles.items;
    const int count = row < rows_ ? lesser(length_ - first, p_.tiles.items) : 0;
    const int step = is_reversed() ? -p_.tiles.columns : p_.tiles.columns;
    stored* const mine = tile + row + (is_reversed() ? first + 1 - length_ : first) * step;
    sum* const mine_in_header = segments_of(row) + segment;
    const bool starts_row = tile_ == 0 && segment == 0;
    const sum start = starts_row ? p_.start.value : nothing;
    const int tile_carry_count = tile_carries<sum_op<sum>>::count_for(p_.tree, tile_);
    const bool writes_total =
        p_.problem.totals.present() && count > 0 && first + count == length_ && tile_ + 1 == p_.tiles.tiles_per_row;
    finish_copies();
    sync_block();

    *mine_in_header = step == 1 ? segments::total(mine, 1, count, start) : segments::total(mine, step, count, start);
    sync_block();
    find_carries();
    sync_block();
    if (count > 0) {
      const int index_in_share = segment & (share() - 1);
      const thread_carries<sum_op<sum>> carries{{*mine_in_header, mine_in_header[-index_in_share]},
                                                {index_in_share != 0, true},
                                                tile_carries_of(row),
                                                tile_carry_count};
      nested_sum<sum> running(carries, starts_row ? p_.start.value : nothing, p_.problem.exclusive);
      step == 1 ? segments::scan(mine, 1, count, running) : segments::scan(mine, step, count, running);
      if (starts_row && p_.problem.exclusive) *mine = Items::narrow(p_.start.shown);
      if (writes_total) *p_.problem.totals.template row<stored>(first_row_ + row) = Items::narrow(running.last());
    }
    sync_block();
    store(tile, y);
  }

 private:
  /// Adding it changes nothing, not even the sign of a zero.
  static constexpr sum nothing = static_cast<sum>(-0.0);

  [[nodiscard]] AXISWISE_DEVICE bool is_reversed() const { return p_.problem.x.layout.step < 0; }
  [[nodiscard]] AXISWISE_DEVICE int bytes() const { return length_ * rows_ * static_cast<int>(sizeof(stored)); }
  [[nodiscard]] AXISWISE_DEVICE static streamed_sum_header<sum>* header() {
    return shared_memory<streamed_sum_header<sum>>();
  }

  [[nodiscard]] AXISWISE_DEVICE sum* segments_of(int row) const {
    return header()->segments + (row << p_.tiles.segments_log2) + row % sum_tiling::max_columns;
  }

  [[nodiscard]] AXISWISE_DEVICE sum* tile_carries_of(int row) const {
    return reinterpret_cast<sum*>(shared_memory<std::byte>() + p_.carries_offset) + row * p_.carries_per_row;
  }

  /// How many segments a lane takes in `find_carries`.
  [[nodiscard]] AXISWISE_DEVICE int share() const { return 1 << (p_.tiles.segments_log2 - p_.tree.lanes_log2); }

  [[nodiscard]] AXISWISE_DEVICE stored* start_in(const erased_rows& tensor) const {
    return tensor.as<stored>() + tensor.layout.offset(first_row_, lowest_position_);
  }

  /// Calls `move(a word in the tile, the same in the tensor, count, step in the tensor)` with this thread's words of a
  /// tile of separate lines. In the tile they are as far apart as the block has threads. Words are packets if they can
  /// be.
  template <class Move>
  AXISWISE_DEVICE void with_own_words(stored* tile, stored* start, const erased_rows& tensor, Move move) const {
    const std::int64_t pitch = greater(tensor.layout.step, -tensor.layout.step);
    const auto move_as = [&](auto zero) {
      using word = decltype(zero);
      constexpr int word_items = sizeof(word) >> ceil_log2(sizeof(stored));
      const int columns = p_.tiles.columns;  // a power of two
      const int words_log2 = highest_bit(static_cast<std::uint32_t>(columns / word_items));
      const int column = thread_id() * word_items & (columns - 1);
      const int line = thread_id() >> words_log2;
      if (column >= rows_ || line >= length_) return;
      const int lines_log2 = highest_bit(static_cast<std::uint32_t>(block_threads())) - words_log2;
      move(reinterpret_cast<word*>(tile + line * columns + column),
           reinterpret_cast<word*>(start + line * pitch + column), ((length_ - 1 - line) >> lines_log2) + 1,
           (pitch / word_items) << lines_log2);
    };
    const std::uintptr_t low_bits = reinterpret_cast<std::uintptr_t>(start) | (pitch | rows_) * sizeof(stored);
    low_bits % sizeof(packet) == 0 ? move_as(packet{}) : move_as(stored{});
  }

  /// Reads come first in each batch, since the compiler cannot know that they miss the writes.
  template <int Batch, class Word>
  AXISWISE_DEVICE static void copy_words(Word* to, std::int64_t to_step, const Word* from, std::int64_t from_step,
                                         int count) {
#pragma unroll 1
    for (; count > 0; count -= Batch) {
      Word words[Batch];
#pragma unroll
      for (int j = 0; j < Batch; ++j, from += from_step) {
        if (j < count) words[j] = *from;
      }
#pragma unroll
      for (int j = 0; j < Batch; ++j, to += to_step) {
        if (j < count) *to = words[j];
      }
    }
  }

  AXISWISE_DEVICE stored* load() const {
    auto* const buffer = reinterpret_cast<packet*>(header() + 1);
    if (p_.tiles.is_contiguous) {
      return reinterpret_cast<stored*>(
          start_loading_span(buffer, reinterpret_cast<const std::byte*>(start_in(p_.problem.x)), bytes()));
    }
    auto* const tile = reinterpret_cast<stored*>(buffer);
    with_own_words(tile, start_in(p_.problem.x), p_.problem.x,
                   [](auto* in_tile, auto* in_x, int count, std::int64_t step) {
                     if constexpr (copies_asynchronously<std::remove_pointer_t<decltype(in_tile)>>) {
#pragma unroll 4
                       for (int i = 0; i < count; ++i) start_copy(in_tile + i * block_threads(), in_x + i * step);
                     } else {
                       copy_words<24>(in_tile, block_threads(), in_x, step, count);
                     }
                   });
    return tile;
  }

  AXISWISE_DEVICE void store(stored* tile, stored* y) const {
    if (p_.tiles.is_contiguous) return store_span(y, tile, length_ * rows_);
    with_own_words(tile, y, p_.problem.y, [](auto* in_tile, auto* in_y, int count, std::int64_t step) {
      if constexpr (sizeof(*in_y) == sizeof(packet)) {
#pragma unroll 4
        for (int i = 0; i < count; ++i) in_y[i * step] = in_tile[i * block_threads()];
      } else {
        copy_words<4>(in_y, step, in_tile, block_threads(), count);
      }
    });
  }

  /// Up to a warp takes each row, and each lane a few neighbouring segments.
  AXISWISE_DEVICE void find_carries() const {
    const int lanes_log2 = p_.tree.lanes_log2;
    if (warp_id() * warp_size >> lanes_log2 >= rows_) return;
    const int lanes = 1 << lanes_log2;
    const int row = thread_id() >> lanes_log2;
    const int member = thread_id() & (lanes - 1);
    sum* const of_lane = segments_of(row) + member * share();
    sum_op<sum> add;

    sum own = of_lane[0];
#pragma unroll 1
    for (int i = 1; i < share(); ++i) {
      const sum of_segment = of_lane[i];
      of_lane[i] = own;
      own += of_segment;
    }
    const sum through = scan_lanes(own, lanes, true, add);
    const sum before = shuffle_up(through, 1);
    of_lane[0] = member > 0 ? before : nothing;
    if (p_.tiles.tiles_per_row == 1) return;
    tile_status<sum>* const statuses = row < rows_ ? p_.statuses + (first_row_ + row) * p_.statuses_per_row : nullptr;
    tile_carries<sum_op<sum>>::find(tile_carries_of(row), statuses, p_.tree, tile_,
                                    shuffle(through, lane_id() | (lanes - 1)), add);
  }

  const streamed_sum_parameters<sum>& p_;
  unsigned tile_;
  std::int64_t first_column_;
  std::int64_t first_row_;
  std::int64_t lowest_position_;  // the one at the lowest address
  int rows_;
  int length_;
};

template <class Items>
__global__ void __launch_bounds__(sum_tiling::max_threads, 4)
    streamed_sum_kernel(row_grid grid, const __grid_constant__ streamed_sum_parameters<typename Items::sum> p) {
  if (!grid.has_row()) return;
  const auto groups = static_cast<unsigned>(grid.rows());
  auto number = static_cast<unsigned>(grid.row() * grid.tiles() + grid.tile());
  if (grid.tiles() > 1) {
    // Tickets make a tile wait only for blocks that are already running. Blocks mostly start in order, so some block
    // is about to draw this one's number, and its data is then on the way before a later tile can be waiting for it.
    if (thread_id() == warp_size && p.prefetches) sum_tile<Items>(p, groups, number).prefetch();
    wait_for_previous_kernel();
    unsigned& ticket = shared_memory<streamed_sum_header<typename Items::sum>>()->ticket;
    if (thread_id() == 0) ticket = atomic_add(reinterpret_cast<std::uint32_t*>(p.statuses) - 1, 1);
    sync_block();
    number = ticket;
  }
  sum_tile<Items>(p, groups, number).run();
}

template <class Items>
void streamed_sum(const scan_problem& problem, const scan_start<typename Items::sum>& start, gpu_job& job) {
  using sum = typename Items::sum;
  const sum_tiling tiles(problem, job.gpu());
  const std::int64_t column_groups = ceil_div(tiles.interleave, tiles.columns);
  const status_tree tree{static_cast<unsigned>(tiles.tiles_per_row - 1),
                         lesser(tiles.segments_log2, ceil_log2(warp_size))};
  const bool prefetches = tiles.interleave <= most_prefetched_interleave &&
                          greater(problem.x.layout.step, -problem.x.layout.step) == tiles.interleave;
  const int carries_per_row = tile_carries<sum_op<sum>>::room_for(tree);
  const auto carries_offset = static_cast<int>(sizeof(streamed_sum_header<sum>) + sizeof(packet) +
                                               problem.x.item_bytes * tiles.span() * tiles.columns);
  streamed_sum_parameters<sum> parameters{problem,
                                          tiles,
                                          static_cast<unsigned>(column_groups),
                                          prefetches,
                                          tree,
                                          tree.size(),
                                          carries_per_row,
                                          carries_offset,
                                          nullptr,
                                          start};
  const row_grid grid(problem.rows / tiles.interleave * column_groups, tiles.tiles_per_row);
  const block_shape block{tiles.threads, carries_offset + sizeof(sum) * carries_per_row * tiles.columns};
  if (tiles.tiles_per_row == 1) return launch(job, streamed_sum_kernel<Items>, grid, block, parameters);

  auto* const ticket = take_zeroed<std::uint64_t>(job, 1 + tree.size() * problem.rows * tile_status<sum>::parts);
  if (job.sizing()) return;
  parameters.statuses = reinterpret_cast<tile_status<sum>*>(ticket + 1);
  launch_overlapped(job, streamed_sum_kernel<Items>, grid, block, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
