// The last step of every sort that works on chip: writing keys and payload out in the order found.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/words.hpp"
#include "axiswise/detail/device/tile.cuh"
#include "axiswise/detail/sort/problem.hpp"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {

/// For each slot of the sorted tile, the slot its item was loaded into.
template <class Padding>
using slot_order = slot_array<std::uint16_t, Padding>;

/// What a kernel that sorts whole tiles needs to know of the call. `tiles.span` is a power of two, unless a tile is
/// one row.
struct tile_sort {
  tile_sort(const sort_problem& call, int rows_per_tile, int span)
      : problem(call),
        tiles{call.rows, call.length, rows_per_tile, span},
        value_word_bytes(common_word_bytes(call.values, call.sorted_payload, sizeof(std::uint32_t))) {}

  sort_problem problem;
  tiling tiles;
  int value_word_bytes;
};

/// A bit for each of a thread's slots.
template <int Items>
using slot_mask = std::conditional_t<(Items > 32), std::uint64_t, std::uint32_t>;

/// The slots of the tile's rows that hold items, as a mask over the `Items` slots from `first_slot`.
template <int Items>
AXISWISE_DEVICE slot_mask<Items> slots_below(const row_tile& tile, int first_slot, int length) {
  using mask_type = slot_mask<Items>;
  const auto low_bits = [](int count) {
    return count <= 0 ? 0 : ~mask_type{0} >> (8 * sizeof(mask_type) - lesser(count, Items));
  };
  mask_type mask = low_bits(length - (first_slot & (tile.pitch - 1)));
  for (int period = tile.pitch; period < Items; period *= 2) mask |= mask << period;
  return mask & low_bits(tile.rows * tile.pitch - first_slot);
}

/// Writes the keys, which lie in `keys` as they were loaded.
template <int Items, class Layout = any_layout, class Key, class Padding>
AXISWISE_DEVICE void store_keys_in_order(const row_tile& tile, slot_array<Key, Padding> keys, slot_order<Padding> order,
                                         const erased_rows& sorted_keys) {
  if (!sorted_keys.present()) return;
  transfer_tile<Padding, Items>(
      tile, Layout::of(tile, sorted_keys.layout), [&](tile_item item) { return keys[order.data[item.in_shared]]; },
      [&](tile_item item, const Key& key) { sorted_keys.as<Key>()[item.offset] = key; });
}

/// Writes indices or values. Values pass a word at a time through `buffer`, which may be the keys' array: the whole
/// tile is read before any of it is written, so they can be sorted in place.
template <int Items, class Layout = any_layout, class Padding>
AXISWISE_DEVICE void store_payload_in_order(const row_tile& tile, slot_order<Padding> order, std::uint32_t* buffer,
                                            const tile_sort& sort) {
  const erased_rows& from = sort.problem.values;
  const erased_rows& to = sort.problem.sorted_payload;
  if (sort.problem.payload == payload_kind::indices) {
    const int position_mask = tile.rows == 1 ? 0xffff : tile.pitch - 1;
    const auto position = [&](tile_item item) { return order.data[item.in_shared] & position_mask; };
    if (to.item_bytes == 4) {
      transfer_tile<Padding, Items>(tile, Layout::of(tile, to.layout), position, [&](tile_item item, int i) {
        to.as<std::uint32_t>()[item.offset] = static_cast<std::uint32_t>(tile.begin + i);
      });
    } else {
      transfer_tile<Padding, Items>(tile, Layout::of(tile, to.layout), position, [&](tile_item item, int i) {
        to.as<std::int64_t>()[item.offset] = tile.begin + i;
      });
    }
  } else if (sort.problem.payload == payload_kind::values) {
    const slot_array<std::uint32_t, Padding> words{buffer};
    const auto item_bytes = static_cast<std::int64_t>(from.item_bytes);
    const int word_bytes = sort.value_word_bytes;
    for (std::int64_t byte = 0; byte < item_bytes; byte += word_bytes) {
      sync_block();
      transfer_tile<Padding>(
          tile, Layout::of(tile, from.layout),
          [&](tile_item item) { return load_word(from.data + item.offset * item_bytes + byte, word_bytes); },
          [&](tile_item item, std::uint32_t word) { words.data[item.in_shared] = word; });
      sync_block();
      transfer_tile<Padding>(
          tile, Layout::of(tile, to.layout), [&](tile_item item) { return words[order.data[item.in_shared]]; },
          [&](tile_item item, std::uint32_t word) {
            store_word(to.data + item.offset * item_bytes + byte, word_bytes, word);
          });
    }
  }
}

/// Shared memory of a tile sort: the order, then the keys, whose array later carries the values.
template <class Key, class Padding>
class tile_sort_storage {
 public:
  AXISWISE_DEVICE tile_sort_storage(std::byte* memory, int slots)
      : order{reinterpret_cast<std::uint16_t*>(memory)}, keys{reinterpret_cast<Key*>(memory + order_bytes(slots))} {}

  static std::size_t bytes(int slots, payload_kind payload) {
    return order_bytes(slots) + Padding::padded(slots) * tile_slot_bytes(sizeof(Key), payload);
  }

  [[nodiscard]] AXISWISE_DEVICE std::uint32_t* value_buffer() const {
    return reinterpret_cast<std::uint32_t*>(keys.data);
  }

  slot_order<Padding> order;
  slot_array<Key, Padding> keys;

 private:
  AXISWISE_HOST_DEVICE static int order_bytes(int slots) { return (2 * Padding::padded(slots) + 31) & ~31; }
};

}  // namespace axiswise::detail
