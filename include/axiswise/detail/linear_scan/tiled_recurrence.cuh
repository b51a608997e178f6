// A linear recurrence as a single-pass scan of maps, with a tile for each input.
#pragma once

#include <cstdint>

#include "axiswise/detail/linear_scan/linear_map.cuh"
#include "axiswise/detail/linear_scan/tuning.hpp"
#include "axiswise/detail/scan/rows_in_tile.cuh"
#include "axiswise/detail/scan/tile_chain.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class T>
using recurrence_shape = scan_tile_shape<T, recurrence_tuning::thread_bytes>;

template <class T>
struct recurrence_parameters {
  converted_recurrence<T> call;
  tile_chain<compose_maps<T>, recurrence_shape<T>, 2> chain;
};

template <class T>
class recurrence_tile {
 public:
  using shape = recurrence_shape<T>;
  using vector = typename shape::vector;

  AXISWISE_DEVICE recurrence_tile(const recurrence_parameters<T>& p, const tile_place& place)
      : p_(p),
        tile_(p.chain.tile_at(place)),
        number_(static_cast<unsigned>(place.number)),
        a_(tile_, p.chain.tile_memory()),
        b_(tile_, static_cast<std::byte*>(p.chain.tile_memory()) + shape::bytes(block_threads())) {}

  AXISWISE_DEVICE void run() const {
    const converted_recurrence<T>& call = p_.call;
    b_.start_loading(call.b.rows, call.of_b);
    call.a.rows.layout.step == 0 && tile_.pitch >= shape::items ? repeat_factor()
                                                                : a_.start_loading(call.a.rows, call.of_a);
    if (call.ragged.present()) {
      const rows_in_tile rows(call.ragged, tile_.begin, tile_.begin + tile_.length);
      finish_copies();
      sync_block();
      start_ragged_rows(rows);
    } else {
      finish_copies();
      sync_block();
      for (int row = thread_id(); number_ == 0 && row < tile_.rows; row += tile_.threads) start_row(row, 0, 0);
    }
    sync_block();
    scan_items(tile_.pitch > shape::items ? state_before() : T{0});
    sync_block();
    b_.store(call.h.rows, call.of_b);
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE int row_of(int slot) const {
    return slot >> highest_bit(static_cast<std::uint32_t>(tile_.pitch));
  }

  /// For a factor that is the same along a row.
  AXISWISE_DEVICE void repeat_factor() const {
    const int row = lesser(row_of(thread_id() * shape::items), tile_.rows - 1);
    const T factor = p_.call.of_a.read(p_.call.a.rows.load(tile_.first_row + row, 0));
    vector factors;
#pragma unroll
    for (T& item : factors.items) item = factor;
#pragma unroll
    for (int v = 0; v < shape::vectors; ++v) a_.thread_vectors()[v] = factors;
  }

  AXISWISE_DEVICE void start_row(int row, std::int64_t ragged_row, int position) const {
    T& a = a_.items()[row * tile_.pitch + position];
    T& b = b_.items()[row * tile_.pitch + position];
    b = next_state(a, p_.call.initial_state(tile_.first_row + row, ragged_row), b);
    a = 0;
  }

  /// An item outside every row is a reset too.
  AXISWISE_DEVICE void start_ragged_rows(const rows_in_tile& rows) const {
    const row_extent covered = p_.call.ragged.covered(0);
    if (!covered.holds(tile_.begin) || !covered.holds(tile_.begin + tile_.length - 1)) {
      for (int slot = thread_id(); slot < tile_.rows * tile_.pitch; slot += tile_.threads) {
        if (!covered.holds(tile_.begin + (slot & (tile_.pitch - 1)))) a_.items()[slot] = 0;
      }
    }
    rows.for_each([&](std::int64_t ragged_row, std::int64_t begin, std::int64_t /*end*/) {
      for (int row = 0; begin >= tile_.begin && row < tile_.rows; ++row)
        start_row(row, ragged_row, static_cast<int>(begin - tile_.begin));
    });
  }

  /// Slots past a row's end hold anything, but reach no result.
  [[nodiscard]] AXISWISE_DEVICE T state_before() const {
    linear_map<T> own;
#pragma unroll 4
    for (int v = 0; v < shape::vectors; ++v) {
      const vector a = a_.thread_vectors()[v];
      const vector b = b_.thread_vectors()[v];
      own.take(a.items, b.items);
    }
    compose_maps<T> compose;
    const auto carries = p_.chain.find_carries(tile_, number_, own, /*is_full=*/true, compose);
    return row_of(thread_id() * shape::items) < tile_.rows ? carries.before(own, compose).term : 0;
  }

  AXISWISE_DEVICE void scan_items(T state) const {
#pragma unroll 4
    for (int v = 0; v < shape::vectors; ++v) {
      const vector a = a_.thread_vectors()[v];
      vector b = b_.thread_vectors()[v];
#pragma unroll
      for (int j = 0; j < shape::vector_items; ++j) b.items[j] = state = next_state(a.items[j], state, b.items[j]);
      b_.thread_vectors()[v] = b;
    }
  }

  const recurrence_parameters<T>& p_;
  row_tile tile_;
  unsigned number_;
  scan_tile<T, shape> a_;
  scan_tile<T, shape> b_;
};

template <class T>
__global__ void __launch_bounds__(scan_tuning::max_threads, recurrence_tuning::blocks)
    recurrence_kernel(row_grid grid, const __grid_constant__ recurrence_parameters<T> p) {
  if (!grid.has_row()) return;
  const tile_place place = p.chain.take_place(grid, [&](const row_tile& next) {
    prefetch_tile(next, p.call.a.rows, p.call.rows);
    prefetch_tile(next, p.call.b.rows, p.call.rows);
  });
  recurrence_tile<T>(p, place).run();
}

template <class T>
void tiled_recurrence(const recurrence_call& call, gpu_job& job) {
  const chained_rows rows{call.rows, call.length, interleaved_one_of(call.b.rows, call.h.rows),
                          recurrence_tuning::least_span};
  recurrence_parameters<T> parameters{converted_recurrence<T>(call), {rows, job.gpu()}};
  parameters.chain.launch(recurrence_kernel<T>, parameters, job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
