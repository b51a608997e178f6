// Onesweep, over a list of tiles instead of a grid of them. There may be none, so few blocks are
// launched, and each takes tile after tile.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/onesweep.cuh"
#include "axiswise/detail/sort/size_classes.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// What a tile knows of its row. It stays in shared memory, for want of registers.
template <class Bits>
struct ragged_radix_row {
  struct header : radix_pass_header {
    long_tile tile;
    pass_role role;
  };
  /// The loop over tiles leaves 8-byte keys registers for fewer than a dense pass has.
  static constexpr int batches = sizeof(Bits) == 8 ? 4 : radix_pass_batches(sizeof(Bits));

  [[nodiscard]] AXISWISE_DEVICE std::int64_t in_buffers() const { return tile().row_first; }
  [[nodiscard]] AXISWISE_DEVICE std::int64_t in_histograms() const { return tile().row; }
  [[nodiscard]] AXISWISE_DEVICE std::int64_t length() const { return tile().row_length; }
  [[nodiscard]] AXISWISE_DEVICE std::int64_t tiles() const { return tile().row_tiles; }
  [[nodiscard]] AXISWISE_DEVICE std::int64_t first_status() const { return tile().first_tile; }

  AXISWISE_DEVICE static const long_tile& tile() { return shared_memory<header>()->tile; }
};

template <class Bits>
struct ragged_radix_parameters {
  radix_pass_parameters<Bits> pass;
  const long_tile* tiles;
  class_counters* counters;
};

template <class Bits>
__global__ void __launch_bounds__(ragged_histogram_threads, sizeof(Bits) == 1 ? 1 : 2)
    ragged_histogram_kernel(row_grid grid, const __grid_constant__ ragged_radix_parameters<Bits> p) {
  wait_for_previous_kernel();
  const radix_parameters<Bits>& sort = p.pass.sort;
  for (std::int64_t number = grid.tile(); number < p.counters->long_tiles; number += grid.tiles()) {
    const long_tile tile = p.tiles[number];
    const std::int64_t begin = (number - tile.first_tile) * p.pass.tile_items;
    count_digits_in_block(sort, tile.row, sort.buffers.source.keys.template row<const Bits>(tile.row_first), begin,
                          static_cast<int>(lesser<std::int64_t>(p.pass.tile_items, tile.row_length - begin)),
                          /*columns=*/1);
    sync_block();
  }
}

/// Tickets follow the list, so a tile waits only for tiles that some block already has.
template <class Bits>
__global__ void __launch_bounds__(radix_pass_threads, 2)
    ragged_pass_kernel(row_grid /*grid*/, const __grid_constant__ ragged_radix_parameters<Bits> p) {
  wait_for_previous_kernel();
  using row = ragged_radix_row<Bits>;
  auto& shared = *shared_memory<typename row::header>();
  for (;; sync_block()) {
    bool has_tile = false;
    if (thread_id() == 0) {
      shared.ticket = atomic_add(p.counters->pass_tickets + p.pass.pass, 1);
      has_tile = shared.ticket < p.counters->long_tiles;
    }
    if (has_tile) {
      shared.tile = p.tiles[shared.ticket];
      shared.role = role_of_pass(p.pass.sort, p.pass.sort.rows[shared.tile.row], radix_stage::full, p.pass.pass);
    }
    if (!sync_block_any(has_tile)) return;
    if (shared.role.has_work)
      tile_pass<Bits, row>(p.pass, shared.role, {}, shared.ticket - shared.tile.first_tile).run();
  }
}

/// The tiles that one dense row of all the items would get.
template <class Bits>
radix_tiling ragged_radix_tiling(sort_problem problem, const gpu_description& gpu) {
  using row = ragged_radix_row<Bits>;
  problem.length *= problem.rows;
  problem.rows = 1;
  radix_tiling tiles(problem, gpu, sizeof(typename row::header));
  tiles.tile_items = lesser(tiles.tile_items, radix_pass_threads / warp_size * row::batches * radix_batch_items);
  tiles.most_status_tiles = greater(tiles.most_status_tiles, problem.length / tiles.tile_items);
  return tiles;
}

/// Makes a row start at every item of packed buffers, so that a ragged row's number in them is its first item.
inline void start_rows_at_every_item(pass_buffers& buffers, std::int64_t length) {
  for (sort_buffer* buffer : {&buffers.source, &buffers.result, &buffers.work, &buffers.spare}) {
    buffer->keys.row_bytes /= length;
    buffer->payload.row_bytes /= length;
  }
}

template <class Bits>
void sort_long_rows(const sort_problem& problem, const size_classes& classes, const radix_tiling& tiles,
                    const key_order<Bits>& by, gpu_job& job) {
  constexpr int key_digits = radix_parameters<Bits>::key_digits;
  const bool in_place = problem.keys_in_place || problem.values_in_place;
  const int passes = in_place ? key_digits : static_cast<int>(sizeof(Bits));
  pass_buffers buffers(problem, passes > 1, job);
  start_rows_at_every_item(buffers, problem.length);
  const radix_scratch state(classes.most_long_rows, key_digits, classes.most_long_tiles, problem.length, job);

  const radix_parameters<Bits> sort{buffers,  by,         problem.length,  problem.payload,
                                    in_place, state.rows, state.histograms};
  ragged_radix_parameters<Bits> parameters{
      {sort, radix_stage::full, 0, tiles.tile_items, 0, state.statuses, tiles.tiles_ahead},
      classes.long_tiles,
      classes.counters};
  const auto grid_of = [&](int resident_blocks) {
    return row_grid(1, lesser<std::int64_t>(classes.most_long_tiles, resident_blocks * job.gpu().multiprocessors));
  };
  launch_overlapped(job, ragged_histogram_kernel<Bits>, grid_of(4),
                    {ragged_histogram_threads, sizeof(std::uint32_t[sizeof(Bits)][radix_digits])}, parameters);
  for (; parameters.pass.pass < passes; ++parameters.pass.pass) {
    launch_overlapped(job, ragged_pass_kernel<Bits>, grid_of(2), tiles.block, parameters);
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
