// Sorts ragged rows of built-in keys: each goes to the network, to one block or to Onesweep, by its length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/sort/listed_block_sort.cuh"
#include "axiswise/detail/sort/ragged_items.cuh"
#include "axiswise/detail/sort/ragged_onesweep.cuh"
#include "axiswise/detail/sort/short_rows.cuh"
#include "axiswise/detail/sort/size_classes.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

inline constexpr std::size_t short_tile_list_bytes =
    size_class_tuning::short_tile_slots / size_class_tuning::least_pitch * sizeof(short_row);

/// Where a tile lies whose rows are listed at the start of shared memory. Empty rows fill up the list.
struct listed_rows {
  int pitch;

  AXISWISE_DEVICE static listed_rows of(const row_tile& tile, const row_layout& /*packed*/) { return {tile.pitch}; }

  [[nodiscard]] AXISWISE_DEVICE short_row row_of(int slot) const {
    return shared_memory<short_row>()[slot >> highest_bit(static_cast<std::uint32_t>(pitch))];
  }

  [[nodiscard]] AXISWISE_DEVICE int position_of(int slot) const { return slot & (pitch - 1); }

  /// For short_row_sorter.
  [[nodiscard]] AXISWISE_DEVICE unsigned held(int first_slot, int dropped) const {
    unsigned mask = 0;
#pragma unroll 1
    for (int j = 0; j < slots_per_lane; j += pitch) {
      const int count = row_of(first_slot + j).length() - dropped - position_of(first_slot + j);
      if (count > 0) mask |= ~0U >> (slots_per_lane - lesser(count, slots_per_lane)) << j;
    }
    return mask;
  }
};

template <class Padding, int Items = 0, class Read, class Write>
AXISWISE_DEVICE void transfer_tile(const row_tile& tile, listed_rows layout, Read read, Write write) {
  using value = decltype(read(tile_item{}));
  constexpr int batch = sizeof(value) < 4 ? 8 : 4;
#pragma unroll 1
  for (int first = thread_id(); first < tile.rows * tile.pitch; first += batch * tile.threads) {
    tile_item items[batch];
    bool is_real[batch];
    value values[batch] = {};
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      // A batch's slots are whole rounds of the banks apart.
      const int slot = first + k * tile.threads;
      const short_row row = layout.row_of(slot);
      items[k] = {Padding::padded(first) + Padding::padded(k * tile.threads), row.first() + layout.position_of(slot)};
      is_real[k] = layout.position_of(slot) < row.length();
      if (is_real[k]) values[k] = read(items[k]);
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (is_real[k]) write(items[k], values[k]);
    }
  }
}

template <class Bits>
struct short_tile_parameters {
  tile_sort sort;
  key_order<Bits> by;
  const short_tile* tiles;
  const class_counters* counters;
};

/// There is a block for every tile that there might be: a loop over tiles would cost the network its registers.
template <class Bits, class Tuning>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks_per_multiprocessor)
    short_tile_kernel(row_grid grid, const __grid_constant__ short_tile_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (grid.tile() >= p.counters->short_tiles) return;
  const short_tile listed = p.tiles[grid.tile()];
  const row_tile tile{0, 0, listed.count, listed.pitch, listed.pitch, Tuning::threads};
  const listed_rows layout{tile.pitch};
  for (int row = thread_id(); row * tile.pitch < Tuning::slots; row += Tuning::threads) {
    shared_memory<short_row>()[row] = row < tile.rows ? listed.rows[row] : short_row{};
  }
  sync_block();

  const sort_problem& problem = p.sort.problem;
  const tile_sort_storage<Bits, bank_padding> shared(shared_memory<std::byte>() + short_tile_list_bytes, Tuning::slots);
  load_tile(tile, problem.keys.template as<const Bits>(), layout, shared.keys);
  sync_block();
  short_row_sorter<Bits, slots_per_lane>(tile.pitch, layout, p.by, shared.keys, shared.order).sort();
  sync_block();
  store_keys_in_order<0, listed_rows>(tile, shared.keys, shared.order, problem.sorted_keys);
  store_payload_in_order<0, listed_rows>(tile, shared.order, shared.value_buffer(), p.sort);
}

template <class Bits>
void sort_packed_ragged_rows(const sort_problem& problem, const ragged_rows& rows, const key_order<Bits>& by,
                             gpu_job& job) {
  copy_outside_rows(problem, rows, job);
  if (rows.count == 0) return;

  const radix_tiling long_tiles = ragged_radix_tiling<Bits>(problem, job.gpu());
  const size_classes classes(problem, rows, long_tiles.tile_items, long_tiles.most_status_tiles + 1, job);
  launch_overlapped(job, size_classes_kernel<size_class_tuning>, row_grid(1, classes.chunks()),
                    {size_class_tuning::threads, sizeof(chunk_storage)}, classes);

  using tuning = short_tile_tuning<Bits>;
  const tile_sort sort(with_rows_at_every_item(problem), 1, 1);
  launch_overlapped(job, short_tile_kernel<Bits, tuning>, row_grid(1, classes.most_short_tiles),
                    {tuning::threads, short_tile_list_bytes +
                                          tile_sort_storage<Bits, bank_padding>::bytes(tuning::slots, problem.payload)},
                    short_tile_parameters<Bits>{sort, by, classes.short_tiles, classes.counters});

  for (int number = 0; number < size_class_tuning::block_classes; ++number) {
    const block_class& listed = classes.blocks[number];
    const block_geometry block(listed.longest, block_sort_items, tile_slot_bytes(problem));
    sort_listed_rows<Bits>({sort.problem, by, block}, listed.rows, listed.most_rows, classes.counters, number, job);
  }

  if (classes.most_long_rows != 0) sort_long_rows(problem, classes, long_tiles, by, job);
}

template <class Bits>
void size_class_sort(const sort_problem& problem, const ragged_rows& rows, const key_order<Bits>& by, gpu_job& job) {
  const auto is_packed = [&](const row_layout& layout) { return layout.is_packed(problem.length); };
  // Staged indices have their full width, since widening would not keep a -1.
  with_staged_rows(problem, is_packed, problem.sorted_payload.item_bytes, job,
                   [&](const sort_problem& packed) { sort_packed_ragged_rows(packed, rows, by, job); });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
