// Odd-even transposition sort in registers. Only neighbours that are strictly out of order swap, so it is stable, and
// it needs no sentinel: padding never swaps.
#pragma once

#include "axiswise/detail/sort/sorted_tile.cuh"

namespace axiswise::detail {

/// Fills slots with copies of a real key. Then a comparator never sees garbage, and needs no branch around it.
template <class Key, class Padding>
AXISWISE_DEVICE void pad_with(const Key& key, slot_array<Key, Padding> slots, slot_range range) {
  for (int slot = range.begin + thread_id(); slot < range.end; slot += block_threads()) slots[slot] = key;
}

/// Loads a tile into `slots` slots, padding the rest of them. A barrier must follow.
template <int Items, class Key>
AXISWISE_DEVICE void load_padded_tile(const row_tile& tile, const erased_rows& from, slot_array<Key, bank_padding> keys,
                                      int slots) {
  const Key& first = *reinterpret_cast<const Key*>(from.item(tile.first_row, tile.begin));
  if (tile.length == tile.pitch) {
    pad_with(first, keys, {tile.rows * tile.pitch, slots});
  } else {
    pad_with(first, keys, {0, slots});
    sync_block();
  }
  load_tile<Items>(tile, from.as<const Key>(), from.layout, keys);
}

/// A thread's `Items` consecutive keys of a tile and, if `Tracked`, the slots they were loaded into.
template <class Key, int Items, bool Tracked>
struct thread_run {
  Key keys[Items];
  int origins[Items];

  AXISWISE_DEVICE void load(slot_array<Key, bank_padding> slots) {
    const int first = thread_id() * Items;
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      keys[j] = slots.data[bank_padding::padded(first) + j];
      origins[j] = first + j;
    }
  }

  template <class Padding>
  AXISWISE_DEVICE void store(const tile_sort_storage<Key, Padding>& shared) const {
    const int first = Padding::padded(thread_id() * Items);
#pragma unroll
    for (int j = 0; j < Items; ++j) {
      shared.keys.data[first + j] = keys[j];
      if constexpr (Tracked) shared.order.data[first + j] = static_cast<std::uint16_t>(origins[j]);
    }
  }

  /// One even and one odd round within the thread. Bit j of `pairs` says that items j and j + 1 are in one row.
  template <class Less>
  AXISWISE_DEVICE void transpose_neighbours(unsigned pairs, Less& less) {
#pragma unroll
    for (int parity = 0; parity < 2; ++parity) {
#pragma unroll
      for (int j = parity; j + 1 < Items; j += 2) {
        const bool inverted = less(keys[j + 1], keys[j]);
        const bool swap = inverted && (pairs >> j & 1) != 0;
        swap_if(swap, keys[j], keys[j + 1]);
        if constexpr (Tracked) swap_if(swap, origins[j], origins[j + 1]);
      }
    }
  }

  /// The rest of the odd round: the pair that spans two lanes. One lane decides for both.
  template <class Less>
  AXISWISE_DEVICE void transpose_across_lanes(unsigned pairs, Less& less) {
    const Key from_above = shuffle_down(keys[0], 1);
    const Key from_below = shuffle_up(keys[Items - 1], 1);
    const bool swap_above = less(from_above, keys[Items - 1]) && (pairs >> (Items - 1) & 1) != 0;
    const bool swap_below = (ballot(swap_above) << 1 >> lane_id() & 1) != 0;
    if (swap_above) keys[Items - 1] = from_above;
    if (swap_below) keys[0] = from_below;
    if constexpr (Tracked) {
      const int origin_above = shuffle_down(origins[0], 1);
      const int origin_below = shuffle_up(origins[Items - 1], 1);
      if (swap_above) origins[Items - 1] = origin_above;
      if (swap_below) origins[0] = origin_below;
    }
  }
};

/// Writes a tile whose keys lie sorted in shared memory.
template <int Items, bool Tracked, class Key>
AXISWISE_DEVICE void store_sorted_tile(const row_tile& tile, const tile_sort_storage<Key, bank_padding>& shared,
                                       const tile_sort& sort) {
  const erased_rows& sorted_keys = sort.problem.sorted_keys;
  if (sorted_keys.present()) store_tile<Items>(tile, shared.keys, sorted_keys.as<Key>(), sorted_keys.layout);
  if constexpr (Tracked) store_payload_in_order<0>(tile, shared.order, shared.value_buffer(), sort);
}

}  // namespace axiswise::detail
