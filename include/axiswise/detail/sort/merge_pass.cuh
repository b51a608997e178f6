// One pass of the bottom-up mergesort: every four sorted runs become one. Merging four at a time halves the trips
// through global memory; on chip it is still two levels of two-way merges.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/sort/merge_path.cuh"
#include "axiswise/detail/sort/staging.cuh"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A position in each run of a group, counted from the start of the row.
struct run_positions {
  std::int64_t at[merge_ways];
};

/// How a pass cuts a row: into groups of four runs, and each group's output into tiles.
struct merge_cuts {
  std::int64_t length;
  std::int64_t run_length;
  int tile_items;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t group_length() const { return merge_ways * run_length; }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t tiles_per_group() const {
    return ceil_div(group_length(), tile_items);
  }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t tiles_per_row() const {
    return length / group_length() * tiles_per_group() + ceil_div(length % group_length(), tile_items);
  }

  /// Where run `run` of the group at `group_begin` starts, or the row ends.
  [[nodiscard]] AXISWISE_DEVICE std::int64_t run_begin(std::int64_t group_begin, int run) const {
    return lesser(length, group_begin + run * run_length);
  }
};

/// The items of each run that make one tile of the output.
struct merge_tile {
  run_positions begin;
  std::int64_t output_begin;
  int count;
  /// If the tile is the last of its group, the items left in each run; otherwise -1, and the next tile tells.
  int rest[merge_ways];
};

template <class Less>
struct merge_parameters {
  sort_buffer from;
  sort_buffer to;
  merge_cuts cuts;
  merge_tile* tiles;
  std::int64_t tiles_per_row;
  std::int64_t rows;
  int word_bytes;  ///< of the payload
  Less less;
};

/// Finds where each tile starts in the four runs. With k items still to pass and a stride s <= k / 4, the run whose
/// s-th next key is least has all s among those k, because fewer than 4s keys can precede that one. That
/// holds up to four times for one stride, so those keys are all read together.
template <class Key, class Less>
__global__ void __launch_bounds__(merge_partition_threads)
    merge_partition_kernel(row_grid grid, const __grid_constant__ merge_parameters<Less> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  const std::int64_t number = grid.row() * merge_partition_threads + thread_id();
  if (number >= p.rows * p.tiles_per_row) return;
  const Key* const keys = p.from.keys.template row<const Key>(number / p.tiles_per_row);
  const std::int64_t tile = number % p.tiles_per_row;
  const std::int64_t group_begin = tile / p.cuts.tiles_per_group() * p.cuts.group_length();
  const std::int64_t diagonal = tile % p.cuts.tiles_per_group() * p.cuts.tile_items;
  Less less = p.less;

  run_positions next;
  run_positions ends;
#pragma unroll
  for (int run = 0; run < merge_ways; ++run) {
    next.at[run] = p.cuts.run_begin(group_begin, run);
    ends.at[run] = p.cuts.run_begin(group_begin, run + 1);
  }
  for (std::int64_t remaining = diagonal; remaining > 0;) {
    // Powers of two, so that neighbouring tiles probe the same keys.
    const int stride_log2 = highest_bit(static_cast<std::uint64_t>(remaining / merge_ways | 1));
    const std::int64_t stride = std::int64_t{1} << stride_log2;
    constexpr int depth = 4;
    Key probes[merge_ways][depth];
    int available[merge_ways];
    int taken[merge_ways] = {};
#pragma unroll
    for (int run = 0; run < merge_ways; ++run) {
      available[run] = static_cast<int>(lesser<std::int64_t>((ends.at[run] - next.at[run]) >> stride_log2, depth));
#pragma unroll
      for (int j = 0; j < depth; ++j)
        probes[run][j] = keys[j < available[run] ? next.at[run] + (j + 1) * stride - 1 : group_begin];
    }
    const auto steps = static_cast<int>(stride == 1 ? lesser<std::int64_t>(remaining, depth)
                                                    : (remaining >> stride_log2) - (merge_ways - 1));
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      int winner = -1;
      Key least = probes[0][0];
#pragma unroll
      for (int run = 0; run < merge_ways; ++run) {
        if (taken[run] < available[run] && (winner < 0 || less(probes[run][0], least))) {
          winner = run;
          least = probes[run][0];
        }
      }
#pragma unroll
      for (int run = 0; run < merge_ways; ++run) {
        if (run != winner) continue;
        ++taken[run];
#pragma unroll
        for (int j = 0; j + 1 < depth; ++j) probes[run][j] = probes[run][j + 1];
      }
    }
#pragma unroll
    for (int run = 0; run < merge_ways; ++run) next.at[run] += taken[run] * stride;
    remaining -= steps * stride;
  }
  const std::int64_t left = ends.at[merge_ways - 1] - group_begin - diagonal;
  merge_tile cut{next, group_begin + diagonal, static_cast<int>(lesser<std::int64_t>(left, p.cuts.tile_items)), {}};
#pragma unroll
  for (int run = 0; run < merge_ways; ++run)
    cut.rest[run] = left == cut.count ? static_cast<int>(ends.at[run] - next.at[run]) : -1;
  p.tiles[number] = cut;
}

/// Where one tile's share of each run lies, in the row and in shared memory. The third starts on a thread's first
/// slot, so that no thread's output spans both merges of the first level.
template <int Items>
struct merge_inputs {
  run_positions begin;
  slot_range slots[merge_ways];
  int count;

  AXISWISE_DEVICE explicit merge_inputs(const merge_tile* tile) : begin(tile->begin), count(tile->count) {
    std::int64_t sizes[merge_ways];
    bool consistent = true;
#pragma unroll
    for (int run = 0; run < merge_ways; ++run) {
      sizes[run] = tile->rest[0] >= 0 ? tile->rest[run] : tile[1].begin.at[run] - begin.at[run];
      consistent = consistent && sizes[run] >= 0;
    }
    // A comparator that is no strict weak order can make cuts cross. The tile is then copied as it is: the result is
    // unspecified, but every access stays in bounds.
    if (!consistent) begin.at[0] = tile->output_begin;
    int slot = 0;
#pragma unroll
    for (int run = 0; run < merge_ways; ++run) {
      if (run == 2) slot = (slot + Items - 1) / Items * Items;
      slots[run] = {slot, slot + (consistent ? static_cast<int>(sizes[run]) : run == 0 ? count : 0)};
      slot = slots[run].end;
    }
  }

  AXISWISE_DEVICE void prefetch(const pitched_rows& items, std::int64_t row) const {
#pragma unroll
    for (int run = 0; run < merge_ways; ++run)
      prefetch_span(items.item(row, begin.at[run]), slots[run].size() * items.item_bytes);
  }

  [[nodiscard]] AXISWISE_DEVICE std::int64_t position_of(int slot) const {
    std::int64_t origin = begin.at[0];
#pragma unroll
    for (int run = 1; run < merge_ways; ++run) {
      if (slot >= slots[run].begin) origin = begin.at[run] - slots[run].begin;
    }
    return origin + slot;
  }
};

/// The payload goes straight from global memory to global memory; its reads fall in four short ranges.
template <int Items, class Less>
AXISWISE_DEVICE void move_merged_payload(const row_tile& tile, const merge_inputs<Items>& inputs,
                                         slot_order<no_padding> order, const merge_parameters<Less>& p) {
  const std::byte* const from = p.from.payload.item(tile.first_row, 0);
  std::byte* const to = p.to.payload.item(tile.first_row, tile.begin);
  const int words = p.from.payload.item_bytes / p.word_bytes;
  const auto move_as = [&](auto read, auto written) {
    constexpr int batch = 8;
#pragma unroll 1
    for (int word = 0; word < words; ++word) {
#pragma unroll 1
      for (int first = thread_id(); first < tile.length; first += batch * tile.threads) {
        decltype(read) loaded[batch];
#pragma unroll
        for (int j = 0; j < batch; ++j) {
          const std::int64_t origin = inputs.position_of(order[lesser(first + j * tile.threads, tile.length - 1)]);
          loaded[j] = reinterpret_cast<const decltype(read)*>(from)[origin * words + word];
        }
#pragma unroll
        for (int j = 0; j < batch; ++j) {
          const int slot = first + j * tile.threads;
          if (slot < tile.length)
            reinterpret_cast<decltype(written)*>(to)[std::int64_t{slot} * words + word] = loaded[j];
        }
      }
    }
  };
  if (p.to.payload.item_bytes != p.from.payload.item_bytes) return move_as(std::uint32_t{}, std::uint64_t{});
  with_bits_of_size(p.word_bytes, [&](auto zero) { move_as(zero, zero); });
}

template <class Key, bool Tracked, class Less, class Tuning>
__global__ void __launch_bounds__(Tuning::threads)
    merge_pass_kernel(row_grid grid, const __grid_constant__ merge_parameters<Less> p) {
  wait_for_previous_kernel();
  if (!grid.has_row()) return;
  constexpr int items = Tuning::items;
  const tile_sort_storage<Key, no_padding> shared(shared_memory<std::byte>(),
                                                  Tracked ? Tuning::slots + merge_overrun_slots : 0);
  const merge_tile* const cut = p.tiles + grid.row() * p.tiles_per_row + grid.tile();
  const merge_inputs<items> inputs(cut);
  const row_tile tile{grid.row(), cut->output_begin, 1, inputs.count, Tuning::slots, Tuning::threads};
  Less less = p.less;

  const Key* const keys = p.from.keys.template row<const Key>(grid.row());
#pragma unroll
  for (int run = 0; run < merge_ways; ++run) {
    const Key* from = keys + inputs.begin.at[run] + thread_id();
    Key* to = &shared.keys[inputs.slots[run].begin + thread_id()];
#pragma unroll 1
    for (int i = thread_id(); i < inputs.slots[run].size(); i += Tuning::threads) {
      start_copy(to, from);
      from += Tuning::threads;
      to += Tuning::threads;
    }
  }
  if (Tracked && p.to.payload.present() && thread_id() == 0) inputs.prefetch(p.from.payload, grid.row());
  const int end = inputs.slots[3].end;
  pad_with(keys[tile.begin], shared.keys, {inputs.slots[1].end, inputs.slots[2].begin});
  pad_with(keys[tile.begin], shared.keys, {end, end + merge_overrun_slots});
  finish_copies();
  sync_block();

  const slot_range first_pair{0, inputs.slots[1].end};
  const slot_range second_pair{inputs.slots[2].begin, inputs.slots[3].end};
  const int first_slot = thread_id() * items;
  const bool in_second = first_slot >= second_pair.begin;
  merge_level<items, Tracked, false>(shared, in_second ? inputs.slots[2] : inputs.slots[0],
                                     in_second ? inputs.slots[3] : inputs.slots[1],
                                     first_slot - (in_second ? second_pair.begin : 0), less);
  merge_level<items, Tracked, true>(shared, first_pair, second_pair, first_slot, less);

  if (p.to.keys.present())
    store_tile(tile, shared.keys, p.to.keys.template row<Key>(grid.row()), contiguous_row{tile.begin});
  if constexpr (Tracked) {
    if (p.to.payload.present()) move_merged_payload(tile, inputs, shared.order, p);
  }
}

template <class Tuning>
merge_cuts cuts_of_pass(const sort_problem& problem, std::int64_t run_length) {
  return {problem.length, run_length, Tuning::slots - Tuning::items};
}

/// Merges the runs of `cuts` in contiguous rows. `tiles` is scratch for one merge_tile a tile.
template <class Key, bool Tracked, class Tuning, class Less>
void merge_pass(const sort_buffer& from, const sort_buffer& to, std::int64_t rows, const merge_cuts& cuts,
                merge_tile* tiles, const Less& less, gpu_job& job) {
  const int word_bytes = common_word_bytes(from.payload.erased(), to.payload.erased(), sizeof(std::uint64_t));
  const merge_parameters<Less> parameters{from, to, cuts, tiles, cuts.tiles_per_row(), rows, word_bytes, less};
  launch_overlapped(job, merge_partition_kernel<Key, Less>,
                    row_grid(ceil_div(rows * cuts.tiles_per_row(), merge_partition_threads), 1),
                    {merge_partition_threads, 0}, parameters);
  constexpr int slots = Tuning::slots + merge_overrun_slots;
  const std::size_t shared_bytes =
      Tracked ? tile_sort_storage<Key, no_padding>::bytes(slots, payload_kind::none) : slots * sizeof(Key);
  launch_overlapped(job, merge_pass_kernel<Key, Tracked, Less, Tuning>, row_grid(rows, cuts.tiles_per_row()),
                    {Tuning::threads, shared_bytes}, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
