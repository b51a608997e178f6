// A scan's tile in shared memory: each thread has consecutive accumulators, read as whole packets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/words.hpp"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/device/tile.cuh"
#include "axiswise/detail/scan/problem.hpp"
#include "axiswise/detail/scan/tuning.hpp"

namespace axiswise::detail {

template <class T, int ThreadBytes = scan_thread_bytes>
struct scan_tile_shape {
  static constexpr int items = lesser(ThreadBytes >> ceil_log2(sizeof(T)), 64);
  static constexpr bool has_vectors = sizeof(packet) % sizeof(T) == 0;
  static constexpr int vector_items = has_vectors ? sizeof(packet) >> ceil_log2(sizeof(T)) : 1;
  static constexpr int vectors = items / vector_items;

  struct alignas(has_vectors ? sizeof(packet) : alignof(T)) vector {
    T items[vector_items];
  };

  /// A vector of padding after each thread's items keeps threads off each other's banks. More after every 8 and
  /// 32 threads do the same for a walk across rows.
  template <int PerThread, int PerVector>
  struct padding_of {
    AXISWISE_HOST_DEVICE static constexpr int padded(int slot) {
      const auto threads = static_cast<unsigned>(slot) / PerThread;
      return items < 4 ? slot : slot + PerVector * static_cast<int>(threads + threads / 8 + threads / 32);
    }
  };
  using item_padding = padding_of<items, vector_items>;
  using vector_padding = padding_of<vectors, 1>;

  /// Of a block's tile, in whole packets.
  AXISWISE_HOST_DEVICE static constexpr int bytes(int threads) {
    return static_cast<int>(ceil_div(item_padding::padded(threads * items) * sizeof(T), sizeof(packet)) *
                            sizeof(packet));
  }
};

/// One thread asks for a tile's worth of the input to be brought into L2. Where a few tiles lie side by side in one
/// contiguous range, each asks for its share of the range.
AXISWISE_DEVICE void prefetch_tile(const row_tile& tile, const erased_rows& x, std::int64_t rows) {
  const row_layout& layout = x.layout;
  const std::int64_t interleave = greater(layout.step, -layout.step);
  if (interleave == 0 || interleave > most_prefetched_interleave) return;
  const int row = interleave == 1 ? 0 : static_cast<int>(tile.first_row % interleave);
  const bool is_dense = layout.stride[0] == 1 && (layout.levels > 1 ? layout.extent[0] : rows) == interleave;
  if (row + tile.rows > interleave || (interleave > 1 && !is_dense)) return;
  const std::byte* const span = x.item(tile.first_row - row, tile.begin + (layout.step < 0 ? tile.length - 1 : 0));
  const int row_bytes = tile.length * static_cast<int>(x.item_bytes);
  prefetch_span(span + row * row_bytes, tile.rows * row_bytes);
}

/// One row of a tensor, in a form that lets the compiler drop the paths for several.
AXISWISE_DEVICE erased_rows single_row(const erased_rows& tensor, std::int64_t row) {
  return {tensor.item(row, 0), tensor.item_bytes, {tensor.layout.step}};
}

/// For scans whose tensors hold the accumulator's own type.
struct no_conversion {};

template <class T, class Converter>
AXISWISE_DEVICE void store_total(const erased_rows& totals, std::int64_t offset, const T& total,
                                 const Converter& converter) {
  if constexpr (std::is_same_v<Converter, no_conversion>) {
    totals.as<T>()[offset] = total;
  } else {
    store_bits(totals.data, totals.item_bytes, offset, converter.write(total));
  }
}

/// Moves a scan's tile between global memory and shared memory, converting items if need be. Each way has three paths:
/// vectors along the rows, square blocks across interleaved rows, and single items.
template <class T, class Shape = scan_tile_shape<T>>
class scan_tile {
 public:
  using shape = Shape;
  using vector = typename shape::vector;

  AXISWISE_DEVICE scan_tile(const row_tile& tile, void* memory) : tile_(tile), memory_(memory) {}

  [[nodiscard]] AXISWISE_DEVICE vector* thread_vectors() const {
    return vectors().data + vector_padding::padded(thread_id() * shape::vectors);
  }

  [[nodiscard]] AXISWISE_DEVICE slot_array<T, typename shape::item_padding> items() const {
    return {static_cast<T*>(memory_)};
  }

  /// `finish_copies` and a barrier must follow.
  AXISWISE_DEVICE void start_loading(const erased_rows& x, no_conversion /*unused*/) const {
    if constexpr (shape::has_vectors) {
      if (const vector_view along = along_rows(x); along.holds && along.layout.step > 0) {
        return start_loading_tile<shape::vectors>(along.tile, x.as<const vector>(along.origin), along.layout,
                                                  vectors());
      }
      if (const vector_view across = across_rows(x); across.holds) return load_blocks(x, across);
    }
    start_loading_tile(tile_, x.as<const T>(), x.layout, items());
  }

  AXISWISE_DEVICE void store(const erased_rows& y, no_conversion /*unused*/) const {
    if constexpr (shape::has_vectors) {
      if (const vector_view along = along_rows(y); along.holds) {
        if (along.layout.step < 0) return store_vectors<T>(y, along, [](const T& item) { return item; });
        return store_tile<shape::vectors>(along.tile, vectors(), y.as<vector>(along.origin), along.layout);
      }
      if (const vector_view across = across_rows(y); across.holds) return store_blocks(y, across);
    }
    store_tile(tile_, items(), y.as<T>(), y.layout);
  }

  template <class Converter>
  AXISWISE_DEVICE void start_loading(const erased_rows& x, const Converter& converter) const {
    if (converter.reads_verbatim()) return start_loading(x, no_conversion{});
    const vector_view along = along_rows(x);
    with_bits_of_size(x.item_bytes, [&](auto zero) {
      using bits = decltype(zero);
      const auto convert = [&](bits item) { return converter.read_item(item); };
      if constexpr (sizeof(bits) < sizeof(T)) {
        if (along.holds)
          return converter.template with_reader<bits>([&](auto read) { load_vectors<bits>(x, along, read); });
      }
      transfer_tile<item_padding>(
          tile_, x.layout, [&](tile_item item) { return x.as<const bits>()[item.offset]; },
          [&](tile_item item, bits value) { items().data[item.in_shared] = convert(value); });
    });
  }

  template <class Converter>
  AXISWISE_DEVICE void store(const erased_rows& y, const Converter& converter) const {
    if (converter.writes_verbatim()) return store(y, no_conversion{});
    // Only 4-byte accumulators have narrower outputs, and floats none of one byte.
    if constexpr (sizeof(T) == 4) {
      const auto store_as = [&](auto zero) {
        using bits = decltype(zero);
        const auto convert = [&](T value) { return converter.template write_item<bits>(value); };
        if (const vector_view along = along_rows(y); along.holds) return store_vectors<bits>(y, along, convert);
        transfer_tile<item_padding>(
            tile_, y.layout, [&](tile_item item) { return items().data[item.in_shared]; },
            [&](tile_item item, T value) { y.as<bits>()[item.offset] = convert(value); });
      };
      if constexpr (std::is_integral_v<T>) {
        if (y.item_bytes == 1) return store_as(std::uint8_t{});
      }
      store_as(std::uint16_t{});
    }
  }

 private:
  using item_padding = typename shape::item_padding;
  using vector_padding = typename shape::vector_padding;
  static constexpr int width = shape::vector_items;

  /// A vector's worth of items as they lie in a tensor.
  template <class Item>
  struct alignas(width * sizeof(Item)) stored_vector {
    Item items[width];
  };

  /// `width` vectors: a few positions of a few interleaved rows.
  struct block {
    vector vectors[width];
  };

  /// The tile measured in aligned vectors or blocks, if it is made of them. `origin` counts items.
  struct vector_view {
    bool holds = false;
    row_tile tile = {};
    even_layout layout = {};
    std::int64_t origin = 0;
  };

  [[nodiscard]] AXISWISE_DEVICE slot_array<vector, vector_padding> vectors() const {
    return {static_cast<vector*>(memory_)};
  }

  AXISWISE_DEVICE static bool is_aligned(const erased_rows& rows, std::int64_t offset) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(rows.data) + offset * rows.item_bytes;
    return (address & (width * rows.item_bytes - 1)) == 0;
  }

  [[nodiscard]] AXISWISE_DEVICE vector_view along_rows(const erased_rows& rows) const {
    const std::int64_t step = rows.layout.step;
    if (greater(step, -step) != 1 || (tile_.rows > 1 && rows.layout.levels > 1)) return {};
    const std::int64_t origin = rows.layout.offset(tile_.first_row) + tile_.begin * step - (step < 0 ? width - 1 : 0);
    row_tile tile = tile_;
    const std::int64_t row_stride = rows.layout.stride[0];
    if (tile.length == tile.pitch && row_stride == tile.length * step) {  // no gaps on either side: one long row
      tile.length = tile.pitch = tile.rows * tile.length;
      tile.rows = 1;
    }
    const bool holds =
        is_aligned(rows, origin) && tile.length % width == 0 && (tile.rows == 1 || row_stride % width == 0);
    return {holds,
            {0, 0, tile.rows, tile.length / width, tile.pitch / width, tile.threads},
            {0, row_stride / width, step, false},
            origin};
  }

  /// A block's slot is that of its first vector, before padding.
  [[nodiscard]] AXISWISE_DEVICE vector_view across_rows(const erased_rows& rows) const {
    if (width > 4 || rows.layout.stride[0] != 1 || (tile_.rows | tile_.length | rows.layout.step) % width != 0 ||
        !even_layout::holds(tile_, rows.layout))
      return {};
    const std::int64_t origin = even_layout::of(tile_, rows.layout).origin;
    return {is_aligned(rows, origin),
            {0, 0, tile_.rows / width, tile_.length / width, tile_.pitch, tile_.threads},
            {0, 1, rows.layout.step, true},
            origin};
  }

  AXISWISE_DEVICE static vector flipped_if(bool flip, vector values) {
#pragma unroll
    for (int j = 0; j < width / 2; ++j) swap_if(flip, values.items[j], values.items[width - 1 - j]);
    return values;
  }

  template <class Item, class Convert>
  AXISWISE_DEVICE void load_vectors(const erased_rows& x, const vector_view& along, Convert convert) const {
    using word = bits_of_size<width * sizeof(Item)>;
    const word* const stored = x.as<const word>(along.origin);
    const bool backwards = along.layout.step < 0;
    transfer_tile<vector_padding, shape::vectors>(
        along.tile, along.layout, [&](tile_item item) { return stored[item.offset]; },
        [&](tile_item item, word words) {
          const auto loaded = bit_cast<stored_vector<Item>>(words);
          vector values;
#pragma unroll
          for (int j = 0; j < width; ++j) values.items[j] = convert(loaded.items[j]);
          vectors().data[item.in_shared] = flipped_if(backwards, values);
        });
  }

  template <class Item, class Convert>
  AXISWISE_DEVICE void store_vectors(const erased_rows& y, const vector_view& along, Convert convert) const {
    auto* const stored = y.as<stored_vector<Item>>(along.origin);
    const bool backwards = along.layout.step < 0;
    transfer_tile<vector_padding, shape::vectors>(
        along.tile, along.layout, [&](tile_item item) { return flipped_if(backwards, vectors().data[item.in_shared]); },
        [&](tile_item item, const vector& values) {
          stored_vector<Item> result;
#pragma unroll
          for (int j = 0; j < width; ++j) result.items[j] = convert(values.items[j]);
          stored[item.offset] = result;
        });
  }

  AXISWISE_DEVICE static block transposed(const block& from) {
    block to;
#pragma unroll
    for (int i = 0; i < width; ++i) {
#pragma unroll
      for (int j = 0; j < width; ++j) to.vectors[i].items[j] = from.vectors[j].items[i];
    }
    return to;
  }

  /// `from(item, i)` and `to(item, i)` refer to vector i of a block on either side.
  template <class From, class To>
  AXISWISE_DEVICE void move_blocks(const vector_view& across, From from, To to) const {
    if constexpr (width <= 4) {
      transfer_tile<no_padding>(
          across.tile, across.layout,
          [&](tile_item item) {
            block loaded;
#pragma unroll
            for (int i = 0; i < width; ++i) loaded.vectors[i] = from(item, i);
            return loaded;
          },
          [&](tile_item item, const block& loaded) {
            const block turned = transposed(loaded);
#pragma unroll
            for (int i = 0; i < width; ++i) to(item, i) = turned.vectors[i];
          });
    }
  }

  AXISWISE_DEVICE auto rows_of_block() const {
    return
        [this](tile_item item, int row) -> vector& { return vectors()[item.in_shared + row * (tile_.pitch / width)]; };
  }

  AXISWISE_DEVICE static auto positions_of_block(const erased_rows& rows, const vector_view& across) {
    return [first = rows.as<vector>(across.origin), step = across.layout.step / width](
               tile_item item, int position) -> vector& { return first[item.offset + position * step]; };
  }

  AXISWISE_DEVICE void load_blocks(const erased_rows& x, const vector_view& across) const {
    move_blocks(across, positions_of_block(x, across), rows_of_block());
  }

  AXISWISE_DEVICE void store_blocks(const erased_rows& y, const vector_view& across) const {
    move_blocks(across, rows_of_block(), positions_of_block(y, across));
  }

  row_tile tile_;
  void* memory_;
};

}  // namespace axiswise::detail
