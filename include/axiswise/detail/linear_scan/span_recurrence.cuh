// A linear recurrence of contiguous rows that fit a block, where a, b and h have one type.
//
// As in short_row_sum.cuh, a tile is a few whole rows with no padding, so it moves as packets however odd the length.
// How many threads a row has depends on its length alone.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/device/tile.cuh"
#include "axiswise/detail/linear_scan/linear_map.cuh"
#include "axiswise/detail/linear_scan/tuning.hpp"
#include "axiswise/detail/scan/sum_segments.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct span_tiling : span_tuning {
  bool is_gapless = true;
  int team_log2;  ///< the threads of a row
  int thread_items;
  tiling tiles;
  int tile_packets;  ///< of each input

  static bool applies(const recurrence_call& call, const gpu_description& gpu) {
    const std::int64_t step = call.b.rows.layout.step;
    const std::size_t item_bytes = call.b.rows.item_bytes;
    const bool are_alike = call.a.type == call.b.type && call.h.type == call.b.type &&
                           call.a.rows.layout.step == step && call.h.rows.layout.step == step;
    const bool fits = call.length <= static_cast<std::int64_t>(
                                         lesser(most_row_bytes, gpu.shared_bytes_per_block / 2 - 512) / item_bytes);
    if (!are_alike || !fits || call.ragged.present() || greater(step, -step) != 1) return false;
    // Rows of whole packets that fill most of a padded tile are better there: here they would meet in the same banks.
    const bool fills_tile =
        call.length * item_bytes % sizeof(packet) == 0 && 8 * call.length > 5 << ceil_log2(call.length);
    return !fills_tile;
  }

  explicit span_tiling(const recurrence_call& call) {
    const auto length = static_cast<int>(call.length);
    const auto item_bytes = static_cast<int>(call.b.rows.item_bytes);
    const int wanted_items = thread_bytes / greater(item_bytes, 4);
    for (const float_rows* tensor : {&call.a, &call.b, &call.h})
      is_gapless = is_gapless && tensor->rows.layout.levels == 1 && tensor->rows.layout.stride[0] == length;
    team_log2 = ceil_log2(lesser<std::int64_t>(ceil_div(length, wanted_items), threads));
    // An odd number keeps a row's threads off each other's banks.
    thread_items = static_cast<int>(ceil_div(length, 1 << team_log2) | 1);
    const int rows = (threads >> team_log2) * (team_log2 == 0 ? wanted_items / length : 1);
    tiles = {call.rows, length, rows, length};
    tile_packets = static_cast<int>(ceil_div(rows * length * item_bytes, sizeof(packet))) + 1;
  }
};

template <class T>
struct span_parameters {
  converted_recurrence<T> call;
  span_tiling cut;
};

template <class T>
struct alignas(packet) warp_maps {
  linear_map<T> of[span_tuning::threads / warp_size];
};

/// The state before this thread's items. With teams of several warps it has a barrier.
template <class T>
AXISWISE_DEVICE T state_in_team(const linear_map<T>& own, T initial, int team) {
  compose_maps<T> compose;
  const linear_map<T> through = scan_lanes(own, lesser(team, warp_size), true, compose);
  T state = initial;
  if (team > warp_size) {
    warp_maps<T>& maps = *shared_memory<warp_maps<T>>();
    if (lane_id() == warp_size - 1) maps.of[warp_id()] = through;
    sync_block();
    for (int warp = warp_id() & -(team / warp_size); warp < warp_id(); ++warp) state = maps.of[warp](state);
  }
  const T after_earlier = shuffle_up(through(state), 1);
  return (lane_id() & (team - 1)) == 0 ? state : after_earlier;
}

/// `step` leads from an item in the tile to the next in its row.
template <class Items>
AXISWISE_DEVICE void scan_spans(const span_parameters<typename Items::sum>& p, const row_tile& tile,
                                const typename Items::stored* a, typename Items::stored* b, int step) {
  using T = typename Items::sum;
  const int team = 1 << p.cut.team_log2;
  const int first = (thread_id() & (team - 1)) * p.cut.thread_items;
#pragma unroll 1
  for (int row = thread_id() >> p.cut.team_log2; row < p.cut.tiles.rows_per_tile;
       row += span_tuning::threads >> p.cut.team_log2) {
    const int count = row < tile.rows ? lesser(tile.length - first, p.cut.thread_items) : 0;
    const int start = row * tile.length + (step < 0 ? tile.length - 1 - first : first);
    T state = row < tile.rows ? p.call.initial_state(tile.first_row + row, 0) : T{0};
    if (team > 1) {
      linear_map<T> own;
#pragma unroll 4
      for (int i = 0, slot = start; i < count; ++i, slot += step)
        own.template take<1>({Items::widen(a[slot])}, {Items::widen(b[slot])});
      state = state_in_team(own, state, team);
    }
#pragma unroll 4
    for (int i = 0, slot = start; i < count; ++i, slot += step) {
      state = next_state(Items::widen(a[slot]), state, Items::widen(b[slot]));
      b[slot] = Items::narrow(state);
    }
  }
}

template <class Items>
__global__ void __launch_bounds__(span_tuning::threads)
    span_recurrence_kernel(row_grid grid, const __grid_constant__ span_parameters<typename Items::sum> p) {
  using stored = typename Items::stored;
  if (!grid.has_row()) return;
  const row_tile tile = p.cut.tiles.tile(grid.row(), 0, span_tuning::threads);
  const int count = tile.rows * tile.length;
  const auto step = static_cast<int>(p.call.b.rows.layout.step);
  const std::int64_t lowest = tile.first_row * tile.length + (step < 0 ? 1 - tile.length : 0);
  const auto start_loading = [&](const erased_rows& from, int number) {
    packet* const buffer =
        reinterpret_cast<packet*>(shared_memory<warp_maps<typename Items::sum>>() + 1) + number * p.cut.tile_packets;
    slot_array<stored, no_padding> items{reinterpret_cast<stored*>(buffer)};
    if (p.cut.is_gapless) {
      items.data = reinterpret_cast<stored*>(
          start_loading_span(buffer, from.as<const std::byte>(lowest), count * static_cast<int>(sizeof(stored))));
    } else {
      start_loading_tile(tile, from.as<const stored>(), from.layout, items);
    }
    return items;
  };
  const auto a = start_loading(p.call.a.rows, 0);
  const auto b = start_loading(p.call.b.rows, 1);
  finish_copies();
  sync_block();
  scan_spans<Items>(p, tile, a.data, b.data, p.cut.is_gapless ? step : 1);
  sync_block();
  const erased_rows& h = p.call.h.rows;
  p.cut.is_gapless ? store_span(h.as<stored>(lowest), b.data, count) : store_tile(tile, b, h.as<stored>(), h.layout);
}

/// It takes no scratch.
template <class Items>
void span_recurrence(const recurrence_call& call, const gpu_job& job) {
  using T = typename Items::sum;
  const span_tiling cut(call);
  launch(job, span_recurrence_kernel<Items>, row_grid(cut.tiles.row_groups(), 1),
         {cut.threads, sizeof(warp_maps<T>) + sizeof(packet) * 2 * cut.tile_packets},
         {converted_recurrence<T>(call), cut});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
