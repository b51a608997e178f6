// Moving a tile of rows between global and shared memory, coalesced whatever the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/rows.hpp"
#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

/// The part of a tensor that one block holds: positions [begin, begin + length) of `rows` rows. Position
/// begin + i of the tile's row r has slot r * pitch + i. A tile has fewer than 2^16 slots.
struct row_tile {
  std::int64_t first_row;
  std::int64_t begin;
  int rows;
  int length;
  int pitch;
  int threads;  ///< the block's size, here so that it is a constant where the kernel's is
};

/// How a tensor is cut into tiles of `rows_per_tile` rows by `span` positions.
struct tiling {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  int rows_per_tile = 1;
  int span = 1;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t row_groups() const { return ceil_div(rows, rows_per_tile); }
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t tiles_per_row() const {
    return greater<std::int64_t>(1, ceil_div(length, span));
  }

  [[nodiscard]] AXISWISE_DEVICE row_tile tile(std::int64_t group, std::int64_t number, int threads) const {
    const std::int64_t first_row = group * rows_per_tile;
    const std::int64_t begin = number * span;
    return {first_row,
            begin,
            static_cast<int>(lesser<std::int64_t>(rows_per_tile, rows - first_row)),
            static_cast<int>(lesser<std::int64_t>(span, length - begin)),
            span,
            threads};
  }
};

/// Division of numbers below 2^16 by one below 2^15, as a multiplication.
class small_divisor {
 public:
  AXISWISE_DEVICE explicit small_divisor(int divisor) : inverse_(0x7fffffffU / static_cast<unsigned>(divisor) + 1) {}

  [[nodiscard]] AXISWISE_DEVICE int quotient(int dividend) const {
    return static_cast<int>(multiply_high(2 * static_cast<unsigned>(dividend), inverse_));
  }

 private:
  unsigned inverse_;
};

struct slot_range {
  int begin;
  int end;

  [[nodiscard]] AXISWISE_DEVICE int size() const { return end - begin; }
};

// A padding maps slots to indices in shared memory. It must be additive over slots that share no bit.

struct no_padding {
  AXISWISE_HOST_DEVICE static constexpr int padded(int slot) { return slot; }
};

/// Lets a warp read 32 slots in a row, or every 2^n-th slot, without bank conflicts.
struct bank_padding {
  AXISWISE_HOST_DEVICE static constexpr int padded(int slot) {
    return slot + static_cast<int>(static_cast<unsigned>(slot) / 32);
  }
};

/// An array in shared memory, indexed by slot.
template <class T, class Padding>
struct slot_array {
  T* data;

  AXISWISE_DEVICE T& operator[](int slot) const { return data[Padding::padded(slot)]; }
};

/// One item of a tile: its padded index in shared memory and its offset in the tensor.
struct tile_item {
  int in_shared;
  std::int64_t offset;
};

/// Where a tile lies when its rows are evenly spaced, as they are unless it straddles two levels of its row_layout.
struct even_layout {
  std::int64_t origin;
  std::int64_t row_stride;
  std::int64_t step;
  bool across;  ///< rows interleave

  AXISWISE_DEVICE static bool holds(const row_tile& tile, const row_layout& layout) {
    return layout.levels == 1 || tile.first_row % layout.extent[0] + tile.rows <= layout.extent[0];
  }

  AXISWISE_DEVICE static even_layout of(const row_tile& tile, const row_layout& layout) {
    return {layout.offset(tile.first_row) + tile.begin * layout.step, layout.stride[0], layout.step,
            layout.is_interleaved()};
  }

  [[nodiscard]] AXISWISE_DEVICE bool is_packed(const row_tile& tile) const {
    return step == 1 && (tile.rows == 1 || row_stride == tile.length);
  }
};

/// Where a tile lies that is known to be a range of one contiguous row.
struct contiguous_row {
  std::int64_t origin;

  AXISWISE_DEVICE static contiguous_row of(const row_tile& tile, const row_layout& layout) {
    return {layout.offset(tile.first_row) + tile.begin};
  }
};

/// Assumes nothing about a tile.
struct any_layout {
  AXISWISE_DEVICE static const row_layout& of(const row_tile& /*tile*/, const row_layout& layout) {
    return layout;  // NOLINT(bugprone-return-const-ref-from-parameter): layouts are kernel parameters
  }
};

namespace tile_walk {

template <class Read>
inline constexpr std::size_t bytes_read = sizeof(std::invoke_result_t<Read, tile_item>);

/// All of a batch's reads are in flight before its first write. Thread t has items t, t + threads, ...
template <int Batch, class Locate, class Read, class Write>
AXISWISE_DEVICE void move_batch(int first, int threads, Locate locate, Read read, Write write) {
  decltype(read(tile_item{})) values[Batch];
#pragma unroll
  for (int k = 0; k < Batch; ++k) values[k] = read(locate(first + k * threads));
#pragma unroll
  for (int k = 0; k < Batch; ++k) write(locate(first + k * threads), values[k]);
}

/// A full tile whose slots and offsets both count up by one: every address is a constant away from the thread's first.
template <int Items, class Padding, class Read, class Write>
AXISWISE_DEVICE void contiguous(const row_tile& tile, std::int64_t origin, Read read, Write write) {
  constexpr int batch = lesser(Items, 64 >> ceil_log2(lesser(greater<int>(bytes_read<Read>, 4), 64)));
  const tile_item mine{Padding::padded(thread_id()), origin + thread_id()};
  const auto locate = [&](int ahead) {
    return tile_item{mine.in_shared + Padding::padded(ahead), mine.offset + ahead};
  };
#pragma unroll
  for (int k = 0; k < Items; k += batch) {
    move_batch<batch>(k * tile.threads, tile.threads, locate, read, write);
  }
}

/// Moves items 0 to count - 1, which `locate` finds.
template <class Locate, class Read, class Write>
AXISWISE_DEVICE void numbered(int count, int threads, Locate locate, Read read, Write write) {
  constexpr int batch = bytes_read<Read> < 4 ? 8 : bytes_read<Read> <= 8 ? 4 : 2;
  int n = thread_id();
#pragma unroll 1
  for (; n + (batch - 1) * threads < count; n += batch * threads) move_batch<batch>(n, threads, locate, read, write);
#pragma unroll 1
  for (; n < count; n += threads) move_batch<1>(n, threads, locate, read, write);
}

/// Offsets count up by one, and slots skip the rest of each row's pitch.
template <class Padding, class Read, class Write>
AXISWISE_DEVICE void packed(const row_tile& tile, std::int64_t origin, Read read, Write write) {
  const small_divisor by_length(tile.length);
  const auto locate = [&](int n) {
    return tile_item{Padding::padded(n + by_length.quotient(n) * (tile.pitch - tile.length)), origin + n};
  };
  numbered(tile.rows * tile.length, tile.threads, locate, read, write);
}

/// For rows that interleave. A thread keeps to one row, so its items are evenly spaced and need no division. For that,
/// the rows count as a power of two, as the block's size is.
template <class Padding, class Read, class Write>
AXISWISE_DEVICE void across(const row_tile& tile, const even_layout& layout, Read read, Write write) {
  constexpr int batch = bytes_read<Read> < 4 ? 8 : 4;
  const int rows_log2 = highest_bit(static_cast<std::uint32_t>(2 * tile.rows - 1));
  const int apart = greater(tile.threads >> rows_log2, 1);
  const std::int64_t offsets_apart = apart * layout.step;
#pragma unroll 1
  for (int row = thread_id() & ((1 << rows_log2) - 1); row < tile.rows; row += tile.threads) {
    const int end = row * tile.pitch + tile.length;
    int slot = row * tile.pitch + (thread_id() >> rows_log2);
    std::int64_t offset = layout.origin + row * layout.row_stride + (thread_id() >> rows_log2) * layout.step;
    const auto locate = [&](int k) { return tile_item{Padding::padded(slot + k * apart), offset + k * offsets_apart}; };
#pragma unroll 1
    for (; slot + (batch - 1) * apart < end; slot += batch * apart) {
      move_batch<batch>(0, 1, locate, read, write);
      offset += batch * offsets_apart;
    }
#pragma unroll 1
    for (; slot < end; slot += apart) {
      move_batch<1>(0, 1, locate, read, write);
      offset += offsets_apart;
    }
  }
}

/// Item n is n minor steps from the origin, plus a correction for each time the minor index wrapped.
template <class Padding, class Read, class Write>
AXISWISE_DEVICE void strided(const row_tile& tile, const even_layout& layout, Read read, Write write) {
  const int minor_extent = layout.across ? tile.rows : tile.length;
  const small_divisor by_minor_extent(minor_extent);
  const std::int64_t minor_step = layout.across ? layout.row_stride : layout.step;
  const std::int64_t wrap_step = (layout.across ? layout.step : layout.row_stride) - minor_extent * minor_step;
  const int minor_slots = layout.across ? tile.pitch : 1;
  const int wrap_slots = (layout.across ? 1 : tile.pitch) - minor_extent * minor_slots;
  const auto locate = [&](int n) {
    const int wraps = by_minor_extent.quotient(n);
    return tile_item{Padding::padded(n * minor_slots + wraps * wrap_slots),
                     layout.origin + static_cast<unsigned>(n) * minor_step + static_cast<unsigned>(wraps) * wrap_step};
  };
  numbered(tile.rows * tile.length, tile.threads, locate, read, write);
}

template <class Padding, class Read, class Write>
AXISWISE_DEVICE void irregular(const row_tile& tile, const row_layout& layout, Read read, Write write) {
  const bool across = layout.is_interleaved();
  const int minor_extent = across ? tile.rows : tile.length;
  const small_divisor by_minor_extent(minor_extent);
#pragma unroll 1
  for (int n = thread_id(); n < tile.rows * tile.length; n += tile.threads) {
    const int major = by_minor_extent.quotient(n);
    const int minor = n - major * minor_extent;
    const int row = across ? minor : major;
    const int i = across ? major : minor;
    const tile_item item{Padding::padded(row * tile.pitch + i),
                         layout.offset(tile.first_row + row) + (tile.begin + i) * layout.step};
    write(item, read(item));
  }
}

}  // namespace tile_walk

/// Calls `write(item, read(item))` once for every item of the tile. Neighbouring threads take whichever neighbours in
/// the tile are nearer in memory. Given the slots a thread, `Items`, it adds an unrolled path for full, contiguous
/// tiles; the block's size must then be a power of two.
template <class Padding, int Items = 0, class Read, class Write>
AXISWISE_DEVICE void transfer_tile(const row_tile& tile, const even_layout& layout, Read read, Write write) {
  if constexpr (Items > 0) {
    if (tile.rows * tile.length == Items * tile.threads && layout.is_packed(tile)) {
      tile_walk::contiguous<Items, Padding>(tile, layout.origin, read, write);
      return;
    }
  }
  tile_walk::strided<Padding>(tile, layout, read, write);
}

template <class Padding, int Items = 0, class Read, class Write>
AXISWISE_DEVICE void transfer_tile(const row_tile& tile, contiguous_row layout, Read read, Write write) {
  const auto locate = [&](int n) { return tile_item{Padding::padded(n), layout.origin + n}; };
  tile_walk::numbered(tile.length, tile.threads, locate, read, write);
}

template <class Padding, int Items = 0, class Read, class Write>
AXISWISE_DEVICE void transfer_tile(const row_tile& tile, const row_layout& layout, Read read, Write write) {
  if (even_layout::holds(tile, layout)) {
    transfer_tile<Padding, Items>(tile, even_layout::of(tile, layout), read, write);
  } else {
    tile_walk::irregular<Padding>(tile, layout, read, write);
  }
}

/// Starts copying the tile into shared memory. `finish_copies` and a barrier must follow.
template <int Items = 0, class T, class Layout, class Padding>
AXISWISE_DEVICE void start_loading_tile(const row_tile& tile, const T* data, const Layout& layout,
                                        slot_array<T, Padding> slots) {
  if constexpr (copies_asynchronously<T>) {
    transfer_tile<Padding, Items>(
        tile, layout, [](tile_item) { return 0; },
        [&](tile_item item, int) { start_copy(slots.data + item.in_shared, data + item.offset); });
  } else {
    transfer_tile<Padding, Items>(
        tile, layout, [&](tile_item item) { return data[item.offset]; },
        [&](tile_item item, const T& value) { slots.data[item.in_shared] = value; });
  }
}

/// A barrier must follow.
template <int Items = 0, class T, class Layout, class Padding>
AXISWISE_DEVICE void load_tile(const row_tile& tile, const T* data, const Layout& layout,
                               slot_array<T, Padding> slots) {
  start_loading_tile<Items>(tile, data, layout, slots);
  if constexpr (copies_asynchronously<T>) finish_copies();
}

template <int Items = 0, class T, class Layout, class Padding>
AXISWISE_DEVICE void store_tile(const row_tile& tile, slot_array<T, Padding> slots, T* data, const Layout& layout) {
  transfer_tile<Padding, Items>(
      tile, layout, [&](tile_item item) { return slots.data[item.in_shared]; },
      [&](tile_item item, const T& value) { data[item.offset] = value; });
}

}  // namespace axiswise::detail
