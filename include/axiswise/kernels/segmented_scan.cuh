// Single-pass scan of ragged rows. The items are cut into equal tiles whatever the rows' lengths, and a bit an item
// says where rows end. What threads and tiles pass on is a run: the fold of their last, unfinished row. The order of
// operations depends on the offsets alone, so float results repeat.
#pragma once

#include <cstdint>
#include <type_traits>

#include "axiswise/block/look_back.cuh"
#include "axiswise/block/scan_tile.cuh"
#include "axiswise/core/ragged.hpp"
#include "axiswise/core/scan_ops.hpp"
#include "axiswise/kernels/clear.cuh"
#include "axiswise/kernels/for_each.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

inline constexpr int segmented_scan_threads = 128;

template <class T>
struct open_run {
  T value;
  bits_of_size<alignof(T) < 8 ? 4 : 8> is_whole;  ///< it starts from init, so nothing earlier counts
};

template <class T, class Combine>
struct join_runs {
  Combine combine;

  AXISWISE_DEVICE open_run<T> operator()(const open_run<T>& earlier, const open_run<T>& later) {
    if (later.is_whole != 0) return later;
    return {combine(earlier.value, later.value), earlier.is_whole};
  }
};

/// The call, less its operator. As a visitor of rows, it marks their ends, and writes the totals of the empty ones.
template <class T, class Converter>
struct segmented_rows {
  scan_problem problem;
  ragged_rows rows;
  T init;
  Converter converter;
  std::uint64_t* ends;  ///< bit n: item n is the last of its row

  AXISWISE_DEVICE void operator()(std::int64_t row) const {
    const row_extent items = rows.extent(row);
    if (items.length != 0) {
      const auto last = static_cast<std::uint64_t>(items.end() - 1);
      atomic_or(reinterpret_cast<std::uint32_t*>(ends) + last / 32, 1U << last % 32);
    } else if (problem.totals.present()) {
      write_total(row, init);
    }
  }

  AXISWISE_DEVICE void write_total(std::int64_t row, const T& total) const {
    store_total(problem.totals, row * problem.totals.layout.stride[0], total, converter);
  }
};

template <class T, class Combine, class Converter>
struct segmented_scan_parameters {
  segmented_rows<T, Converter> call;
  Combine combine;
  status_tree tree;
  std::uint64_t* ticket;
  tile_status<open_run<T>>* statuses;
};

/// Shared memory that comes before the tile.
template <class T>
struct alignas(greater(alignof(T), alignof(packet))) segmented_scan_header {
  static constexpr int warps = segmented_scan_threads / warp_size;

  open_run<T> warp_runs[warps];
  T carries[warps];
  std::uint64_t ticket;
};

/// One thread's part of a tile.
template <class T, class Combine, class Converter>
class segment_scanner {
 public:
  using shape = scan_tile_shape<T>;
  using vector = typename shape::vector;
  static constexpr int items = shape::items;

  AXISWISE_DEVICE segment_scanner(const segmented_scan_parameters<T, Combine, Converter>& p, std::int64_t tile,
                                  vector* mine)
      : p_(p),
        join_{p.combine},
        mine_(mine),
        tile_(static_cast<unsigned>(tile)),
        first_((tile * segmented_scan_threads + thread_id()) * items),
        ends_(p.call.ends[first_ >> 6] >> (first_ & 63) & bits_below(items)) {
    const row_extent covered = p.call.rows.covered(0);
    const auto clamped = [&](std::int64_t position) {
      return static_cast<int>(lesser<std::int64_t>(greater<std::int64_t>(position - first_, 0), items));
    };
    covered_ = {clamped(covered.begin), clamped(covered.end())};
  }

  AXISWISE_DEVICE void scan() {
    const T prefix = prefix_of_thread(fold_items());
    if (warp_any(covered_.size() < items || (ends_ != 0 && p_.call.problem.totals.present()))) {
      scan_item_by_item(prefix);
    } else {
      scan_vectors(prefix);
    }
  }

 private:
  using run = open_run<T>;

  /// Cheap operators are worth unrolling.
  static constexpr int unroll = std::is_same_v<Combine, sum_op<T>> ? 4 : 1;

  AXISWISE_DEVICE static std::uint64_t bits_below(int count) {
    return count == 0 ? 0 : ~std::uint64_t{0} >> (64 - count);
  }

  /// An item outside every row is passed over like a row's last, so it reaches no operator.
  AXISWISE_DEVICE run fold_items() {
    const std::uint64_t restarts = ends_ | (bits_below(items) ^ bits_below(covered_.end) ^ bits_below(covered_.begin));
    T fold = (restarts & 1) != 0 ? p_.call.init : mine_[0].items[0];
    const auto add_vector = [&](int v, int from) {
      const vector values = mine_[v];
      const auto bits = static_cast<unsigned>(restarts >> (v * shape::vector_items));
#pragma unroll
      for (int j = from; j < shape::vector_items; ++j) {
        fold = (bits >> j & 1) != 0 ? p_.call.init : join_.combine(fold, values.items[j]);
      }
    };
    add_vector(0, 1);
#pragma unroll unroll
    for (int v = 1; v < shape::vectors; ++v) add_vector(v, 0);
    return {fold, restarts != 0};
  }

  /// Init and everything in its row before the thread's first item, combined.
  AXISWISE_DEVICE T prefix_of_thread(const run& own) {
    using header = segmented_scan_header<T>;
    auto& shared = *shared_memory<header>();
    const run through_thread = scan_lanes(own, warp_size, true, join_);
    const run before_thread = shuffle_up(through_thread, 1);
    if (lane_id() == warp_size - 1) shared.warp_runs[warp_id()] = through_thread;
    sync_block();
    if (warp_id() == 0) {
      const run through_warp = scan_lanes(shared.warp_runs[lane_id() % header::warps], header::warps, true, join_);
      const run before_warp = shuffle_up(through_warp, 1);
      const run carry =
          look_back(p_.statuses, p_.tree, tile_, shuffle(through_warp, header::warps - 1), run{p_.call.init, 1}, join_);
      if (lane_id() < header::warps)
        shared.carries[lane_id()] = (lane_id() == 0 ? carry : join_(carry, before_warp)).value;
    }
    sync_block();
    const run carry{shared.carries[warp_id()], 1};
    return (lane_id() == 0 ? carry : join_(carry, before_thread)).value;
  }

  /// Leaves the item's result in its place, and returns its row's fold so far.
  AXISWISE_DEVICE T step(T& running, T& item, bool ends_row) {
    const T next = join_.combine(running, item);
    item = p_.call.problem.exclusive ? running : next;
    running = ends_row ? p_.call.init : next;
    return next;
  }

  AXISWISE_DEVICE void scan_vectors(T running) {
#pragma unroll unroll
    for (int v = 0; v < shape::vectors; ++v) {
      vector values = mine_[v];
      const auto bits = static_cast<unsigned>(ends_ >> (v * shape::vector_items));
#pragma unroll
      for (int j = 0; j < shape::vector_items; ++j) step(running, values.items[j], (bits >> j & 1) != 0);
      mine_[v] = values;
    }
  }

  /// Leaves the items outside every row as they are, and writes totals.
  AXISWISE_DEVICE void scan_item_by_item(T running) {
    const ragged_rows& rows = p_.call.rows;
    const bool writes_totals = ends_ != 0 && p_.call.problem.totals.present();
    // The lanes make their one long search together. After it, the next row is nearly always the right one.
    std::int64_t row = writes_totals ? rows.row_at(first_ + covered_.begin) : 0;
#pragma unroll 1
    for (int i = covered_.begin; i < covered_.end; ++i) {
      const bool ends_row = (ends_ >> i & 1) != 0;
      const T total = step(running, mine_[i / shape::vector_items].items[i % shape::vector_items], ends_row);
      if (!ends_row || !writes_totals) continue;
      row = rows.row_at(first_ + i, row);
      p_.call.write_total(row++, total);
    }
  }

  const segmented_scan_parameters<T, Combine, Converter>& p_;
  join_runs<T, Combine> join_;
  vector* mine_;
  unsigned tile_;
  std::int64_t first_;
  std::uint64_t ends_;
  slot_range covered_ = {};  // those of the thread's items that some row has
};

/// A tensor of one row, in a form that lets the compiler drop the paths for any other.
AXISWISE_DEVICE erased_rows as_single_row(const erased_rows& tensor) {
  return {tensor.data, tensor.item_bytes, {tensor.layout.step}};
}

template <class T, class Combine, class Converter>
__global__ void __launch_bounds__(segmented_scan_threads, sizeof(T) <= 4   ? 6
                                                          : sizeof(T) <= 8 ? 5
                                                                           : 1)
    segmented_scan_kernel(row_grid grid, const __grid_constant__ segmented_scan_parameters<T, Combine, Converter> p) {
  constexpr int span = segmented_scan_threads * scan_tile_shape<T>::items;
  const scan_problem& problem = p.call.problem;
  const auto tile_of = [&](std::int64_t number) {
    const auto length = static_cast<int>(lesser<std::int64_t>(span, problem.length - number * span));
    return row_tile{0, number * span, 1, length, span, segmented_scan_threads};
  };
  auto* const header = shared_memory<segmented_scan_header<T>>();

  // Blocks mostly start in order, so some block is about to draw this one's number.
  if (thread_id() == 0) prefetch_tile(tile_of(grid.tile()), as_single_row(problem.x), /*rows=*/1);
  wait_for_previous_kernel();
  if (thread_id() == 0) header->ticket = atomic_add(p.ticket, 1);
  sync_block();
  const auto number = static_cast<std::int64_t>(header->ticket);

  const scan_tile<T> items(tile_of(number), header + 1);
  segment_scanner<T, Combine, Converter> scanner(p, number, items.thread_vectors());
  items.load(as_single_row(problem.x), p.call.converter);
  sync_block();
  scanner.scan();
  sync_block();
  items.store(as_single_row(problem.y), p.call.converter);
}

/// `rows` has offsets. `converter` is a scan_converter<T>, or no_conversion.
template <class T, class Combine, class Converter>
void segmented_scan(const scan_problem& problem, const ragged_rows& rows, const T& init, const Combine& combine,
                    const Converter& converter, gpu_job& job) {
  using shape = scan_tile_shape<T>;
  using status = tile_status<open_run<T>>;
  constexpr int span = segmented_scan_threads * shape::items;
  const std::int64_t tiles = ceil_div(problem.length, span);
  const status_tree tree{static_cast<unsigned>(greater<std::int64_t>(tiles - 1, 0)), ceil_log2(warp_size)};

  // One allocation, so that one launch clears it.
  const std::int64_t end_words = tiles * span / 64;
  auto* const ends = take_zeroed<std::uint64_t>(job, end_words + 1 + tree.size() * status::parts);
  if (job.sizing()) return;
  std::uint64_t* const ticket = ends + end_words;

  const segmented_rows<T, Converter> call{problem, rows, init, converter, ends};
  for_each_number(job, rows.count, call);
  if (tiles == 0) return;
  launch_overlapped(
      job, segmented_scan_kernel<T, Combine, Converter>, row_grid(1, tiles),
      {segmented_scan_threads, sizeof(segmented_scan_header<T>) + shape::item_padding::place(span) * sizeof(T)},
      {call, combine, tree, ticket, reinterpret_cast<status*>(ticket + 1)});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
