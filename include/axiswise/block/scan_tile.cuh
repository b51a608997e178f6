// A scan's tile in shared memory: each thread has 256 consecutive bytes of accumulators, read as whole packets.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/block/span.cuh"
#include "axiswise/block/tile.cuh"
#include "axiswise/core/words.hpp"

namespace axiswise::detail {

/// Larger items are scanned by one thread a row.
inline constexpr std::size_t max_tiled_scan_bytes = 128;

template <class T>
struct scan_tile_shape {
  static constexpr int items = lesser(256 >> ceil_log2(sizeof(T)), 64);
  static constexpr bool has_vectors = sizeof(packet) % sizeof(T) == 0;
  static constexpr int vector_items = has_vectors ? sizeof(packet) / sizeof(T) : 1;
  static constexpr int vectors = items / vector_items;

  struct alignas(has_vectors ? sizeof(packet) : alignof(T)) vector {
    T items[vector_items];
  };

  /// A vector of padding after each thread's items keeps threads off each other's banks. Another after every eight
  /// threads does the same for a walk across rows.
  template <int PerThread, int PerVector>
  struct padding_of {
    AXISWISE_HOST_DEVICE static constexpr int place(int slot) {
      const auto threads = static_cast<unsigned>(slot) / PerThread;
      return items < 4 ? slot : slot + PerVector * static_cast<int>(threads + threads / 8);
    }
  };
  using item_padding = padding_of<items, vector_items>;
  using vector_padding = padding_of<vectors, 1>;
};

/// Asks for a tile to be brought into L2, if it is one contiguous stretch.
AXISWISE_DEVICE void prefetch_tile(const row_tile& tile, const erased_rows& x) {
  const row_layout& layout = x.layout;
  if (thread_id() != 0 || greater(layout.step, -layout.step) != tile.rows || (tile.rows > 1 && layout.stride[0] != 1))
    return;
  prefetch_span(x.item(tile.first_row, tile.begin + (layout.step > 0 ? 0 : tile.length - 1)),
                tile.rows * tile.length * static_cast<int>(x.item_bytes));
}

/// For scans whose tensors hold the accumulator's own type.
struct no_conversion {};

/// Moves a scan's tile between global memory and shared memory, converting items if need be.
template <class T>
class scan_tile {
 public:
  using shape = scan_tile_shape<T>;
  using vector = typename shape::vector;

  AXISWISE_DEVICE scan_tile(const row_tile& tile, void* memory) : tile_(tile), memory_(memory) {}

  [[nodiscard]] AXISWISE_DEVICE vector* thread_vectors() const {
    return vectors().places + shape::vector_padding::place(thread_id() * shape::vectors);
  }

  AXISWISE_DEVICE void load(const erased_rows& x, no_conversion /*unused*/) const {
    if (!in_vectors(x, [&](const row_tile& tile, vector* data, const even_layout& layout) {
          load_tile<shape::vectors>(tile, data, layout, vectors());
        })) {
      load_tile(tile_, x.as<const T>(), x.layout, items());
    }
  }

  AXISWISE_DEVICE void store(const erased_rows& y, no_conversion /*unused*/) const {
    if (!in_vectors(y, [&](const row_tile& tile, vector* data, const even_layout& layout) {
          store_tile<shape::vectors>(tile, vectors(), data, layout);
        })) {
      store_tile(tile_, items(), y.as<T>(), y.layout);
    }
  }

  template <class Converter>
  AXISWISE_DEVICE void load(const erased_rows& x, const Converter& converter) const {
    if (converter.reads_verbatim()) return load(x, no_conversion{});
    transfer_tile<typename shape::item_padding>(
        tile_, x.layout, [&](tile_item item) { return load_bits(x.data, x.item_bytes, item.offset); },
        [&](tile_item item, std::uint64_t bits) { items().places[item.place] = converter.read(bits); });
  }

  template <class Converter>
  AXISWISE_DEVICE void store(const erased_rows& y, const Converter& converter) const {
    if (converter.writes_verbatim()) return store(y, no_conversion{});
    transfer_tile<typename shape::item_padding>(
        tile_, y.layout, [&](tile_item item) { return items().places[item.place]; },
        [&](tile_item item, T value) { store_bits(y.data, y.item_bytes, item.offset, converter.write(value)); });
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE slot_array<T, typename shape::item_padding> items() const {
    return {static_cast<T*>(memory_)};
  }
  [[nodiscard]] AXISWISE_DEVICE slot_array<vector, typename shape::vector_padding> vectors() const {
    return {static_cast<vector*>(memory_)};
  }

  /// If the tile is made of whole, aligned vectors, calls `move` with it measured in vectors.
  template <class Move>
  AXISWISE_DEVICE bool in_vectors(const erased_rows& rows, Move move) const {
    if constexpr (shape::has_vectors) {
      constexpr int width = shape::vector_items;
      if (rows.layout.step != 1 || (tile_.rows > 1 && rows.layout.levels > 1)) return false;
      T* const first = rows.row<T>(tile_.first_row) + tile_.begin;
      if (reinterpret_cast<std::uintptr_t>(first) % sizeof(vector) != 0) return false;
      row_tile tile{0, 0, tile_.rows, tile_.length, tile_.pitch, tile_.threads};
      std::int64_t row_stride = rows.layout.stride[0];
      if (tile.length == tile.pitch && row_stride == tile.length) {  // no gaps on either side: one long row
        tile.length = tile.pitch = tile.rows * tile.length;
        tile.rows = 1;
      }
      if (tile.length % width != 0 || (tile.rows > 1 && row_stride % width != 0)) return false;
      tile.length /= width;
      tile.pitch /= width;
      move(tile, reinterpret_cast<vector*>(first), even_layout{0, row_stride / width, 1, false});
      return true;
    } else {
      return false;
    }
  }

  row_tile tile_;
  void* memory_;
};

}  // namespace axiswise::detail
