// How the items of a sort in one block come on chip, and how they leave in the order found.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/radix_rank.cuh"
#include "axiswise/detail/sort/problem.hpp"

namespace axiswise::detail {

/// Evenly spaced items of one row.
struct alignas(packet) item_line {
  std::byte* first;
  int step;  ///< in items
  int item_bytes;

  AXISWISE_DEVICE static item_line of(const erased_rows& rows, std::int64_t row, std::int64_t position) {
    return {rows.item(row, position), static_cast<int>(rows.layout.step), static_cast<int>(rows.item_bytes)};
  }

  template <class T>
  [[nodiscard]] AXISWISE_DEVICE T* at(int position) const {
    return reinterpret_cast<T*>(in_global_memory(first)) + position * step;
  }

  /// The low or the high words of 8-byte items.
  [[nodiscard]] AXISWISE_DEVICE item_line words(int which) const { return {first + 4 * which, 2 * step, 4}; }
};

/// The items of a block, when they are one range of a row and go back to it.
struct row_range {
  static constexpr bool is_of_sorted_runs = false;  ///< if so, the items' indices travel as values

  std::int64_t row;
  std::int64_t begin;
  int length;

  [[nodiscard]] AXISWISE_DEVICE item_line source(const erased_rows& rows) const {
    return item_line::of(rows, row, begin);
  }
  [[nodiscard]] AXISWISE_DEVICE item_line destination(const erased_rows& rows) const { return source(rows); }

  /// A function from a slot to the position in the row that its item came from. It may use the buffer, and barriers.
  AXISWISE_DEVICE auto origins(packet* /*buffer*/) const {
    return [first = begin](int slot) { return first + slot; };
  }

  /// Returns where the items will be. `finish_copies` and a barrier must follow.
  template <class T>
  AXISWISE_DEVICE T* start_loading(packet* buffer, const item_line from) const {
    if (from.step == 1) {
      return reinterpret_cast<T*>(start_loading_span<cache_line_bytes>(buffer, in_global_memory(from.first),
                                                                       length * static_cast<int>(sizeof(T))));
    }
    T* const items = reinterpret_cast<T*>(buffer);
#pragma unroll 4
    for (int i = thread_id(); i < length; i += block_threads()) start_copy(items + i, from.at<T>(i));
    return items;
  }

  AXISWISE_DEVICE void prefetch(const item_line& from) const {
    if (from.step == 1) prefetch_span(from.first, length * from.item_bytes);
  }
};

/// Writes `value_of(i)` to each position i.
template <class ValueOf>
AXISWISE_DEVICE void store_line(const item_line to, int length, ValueOf value_of) {
  using stored = decltype(value_of(0));
  constexpr int batch = 8;
  constexpr int warp_items = batch * warp_size;
  // Whole batches start at a cache line.
  const int head = lesser(
      length, static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(to.first)) % cache_line_bytes / sizeof(stored)));
  const int in_batches = to.step == 1 ? (length - head) & -warp_items : 0;
#pragma unroll 1
  for (int first = head + warp_id() * warp_items + lane_id(); first < head + in_batches;
       first += batch * block_threads()) {
    stored values[batch];
#pragma unroll
    for (int j = 0; j < batch; ++j) values[j] = value_of(first + j * warp_size);
    stored* const mine = to.at<stored>(0) + first;
#pragma unroll
    for (int j = 0; j < batch; ++j) mine[j * warp_size] = values[j];
  }
  // The last warps have had the least to do.
  const int rest = length - in_batches;
  const auto position = [&](int number) { return number < head ? number : number + in_batches; };
#pragma unroll 1
  for (int number = (block_threads() - warp_size - warp_id() * warp_size) * 2 + lane_id(); number < rest;
       number += 2 * block_threads()) {
    const int positions[] = {position(number), position(lesser(number + warp_size, rest - 1))};
    const stored values[] = {value_of(positions[0]), value_of(positions[1])};
    *to.at<stored>(positions[0]) = values[0];
    store_global_if(number + warp_size < rest, to.at<stored>(positions[1]), values[1]);
  }
}

template <class ValueOf>
AXISWISE_DEVICE void store_in_order(const item_line to, const std::uint16_t* order, int length, ValueOf value_of_slot) {
  store_line(to, length, [&](int position) { return value_of_slot(order[position]); });
}

/// Where a block's items come from and go to. One thread works that out for all.
struct tile_lines {
  item_line keys;
  item_line values;
  item_line sorted_keys;
  item_line sorted_payload;
};

/// Values pass through `buffer`, whose slots have `slot_bytes`. All of them are read before any is written, so they can
/// be sorted in place. Values of 4 bytes may be indices on their way to 8.
template <class Tile>
AXISWISE_DEVICE void move_values(const Tile& tile, const item_line& values, const item_line& sorted_values,
                                 const std::uint16_t* order, packet* buffer, int slot_bytes) {
  const bool by_words = values.item_bytes > slot_bytes;
#pragma unroll 1
  for (int part = 0; part < (by_words ? 2 : 1); ++part) {
    const item_line from = by_words ? values.words(part) : values;
    const item_line to = by_words ? sorted_values.words(part) : sorted_values;
    sync_block();
    with_bits_of_size(from.item_bytes, [&](auto zero) {
      const auto* const items = tile.template start_loading<decltype(zero)>(buffer, from);
      finish_copies();
      sync_block();
      if (sizeof(zero) == 4 && to.item_bytes == 8) {
        store_in_order(to, order, tile.length, [&](int slot) { return std::uint64_t{items[slot]}; });
      } else {
        store_in_order(to, order, tile.length, [&](int slot) { return items[slot]; });
      }
    });
  }
}

template <class Tile, class Bits>
AXISWISE_DEVICE void store_sorted(const Tile& tile, const tile_lines& lines, payload_kind payload,
                                  const std::uint16_t* order, const Bits* keys, packet* buffer, int slot_bytes) {
  if (lines.sorted_keys.item_bytes != 0)
    store_in_order(lines.sorted_keys, order, tile.length, [&](int slot) { return keys[slot]; });
  if (payload == payload_kind::values) move_values(tile, lines.values, lines.sorted_payload, order, buffer, slot_bytes);
  if constexpr (!Tile::is_of_sorted_runs) {
    if (payload != payload_kind::indices) return;
    const item_line to = lines.sorted_payload;
    const auto origin_of = tile.origins(buffer);
    if (to.item_bytes == 4) {
      store_in_order(to, order, tile.length, [&](int slot) { return static_cast<std::uint32_t>(origin_of(slot)); });
    } else {
      store_in_order(to, order, tile.length, [&](int slot) { return static_cast<std::uint64_t>(origin_of(slot)); });
    }
  }
}

}  // namespace axiswise::detail
