// A split (split_state.cuh) of the ragged rows that are too long for one block. Each row gets buckets and passes for
// its own length. The count lists the slices, and the sort of listed rows finishes them.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/listed_block_sort.cuh"
#include "axiswise/detail/sort/split_count.cuh"
#include "axiswise/detail/sort/split_sample.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A row's part of each array is found from its first tile, or from its first item.
struct ragged_split_sizes {
  static constexpr int largest_tile = radix_pass_threads / warp_size * radix_max_batches * radix_batch_items;

  /// One pass has this many for the whole row. Two have under twice as many as the wanted size of a bucket gives.
  static constexpr int buckets_per_tile = radix_digits;
  static_assert(2 * largest_tile / split_tuning::wanted_bucket(8) <= buckets_per_tile);

  /// One for each whole slice, one for a part of one, and one for the row's end.
  static constexpr int boundaries_per_tile = largest_tile / split_tuning::least_slice_items + 2;

  /// Rows that several blocks sample start further apart than `items_per_sampler`.
  AXISWISE_HOST_DEVICE static std::int64_t cells_before(std::int64_t item) {
    return item / split_tuning::items_per_sampler * split_tuning::cells;
  }
};

template <class Bits>
struct ragged_split_parameters {
  radix_parameters<Bits> sort;
  split_arrays arrays;
  const long_tile* tiles;
  const std::uint32_t* sample_blocks;
  class_counters* counters;
  int tile_items;
  std::int64_t least_tiles;  ///< of all long rows, for a split to be worth trying
  block_row* slices[split_tuning::most_passes];

  [[nodiscard]] AXISWISE_DEVICE split_row<Bits> row_of(const long_tile& tile) const {
    using sizes = ragged_split_sizes;
    const std::int64_t first_tile = tile.first_tile;
    return {arrays.from(sizes::cells_before(tile.row_first), first_tile * sizes::buckets_per_tile,
                        first_tile * sizes::boundaries_per_tile),
            tile.row, sort.buffers.source.keys.template row<const Bits>(tile.row_first), tile.row_length,
            plan_buckets(tile.row_length, sizeof(Bits))};
  }

  /// In place, one pass and two leave the items in different buffers, so each has its own list of slices.
  [[nodiscard]] AXISWISE_HOST_DEVICE int list_after(int passes) const { return sort.in_place ? passes - 1 : 0; }
};

template <class Bits>
__global__ void __launch_bounds__(split_tuning::threads)
    ragged_sample_kernel(row_grid grid, const __grid_constant__ ragged_split_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (p.counters->long_tiles < p.least_tiles) return;
  for (std::int64_t i = grid.tile(); i < p.counters->sample_blocks; i += grid.tiles()) {
    const std::uint32_t number = p.sample_blocks[i];
    const long_tile tile = p.tiles[number];
    bucket_proposer<Bits>(p.sort, p.row_of(tile), split_samples(tile.row_length), number - tile.first_tile).run();
    sync_block();
  }
}

/// A slice that is too much for a block is cut in two, as in split_finish.cuh.
template <class Bits>
AXISWISE_DEVICE void list_slices(const ragged_split_parameters<Bits>& p, const split_row<Bits>& row,
                                 std::int64_t row_first) {
  const int list = p.list_after(row.plan.passes);
  const auto add = [&](std::uint32_t begin, std::uint32_t end) {
    if (begin == end) return;
    p.slices[list][atomic_add(&p.counters->blocks[first_list_of_slices + list].rows, 1)] = {
        row_first + begin, static_cast<int>(end - begin)};
  };
  for (int slice = thread_id(); slice < row.plan.slices; slice += split_tuning::threads) {
    const bucket_extent first = row.boundaries[slice];
    const std::uint32_t end = row.boundaries[slice + 1].begin;
    const std::uint32_t cut = end - first.begin > static_cast<std::uint32_t>(row.plan.capacity) ? first.end : end;
    add(first.begin, cut);
    add(cut, end);
  }
  if (thread_id() == 0) atomic_add(p.counters->split_rows + row.plan.passes - 1, 1);
}

/// Each block takes an equal range of the list of tiles, and counts those of one row together.
template <class Bits>
__global__ void __launch_bounds__(split_tuning::threads)
    ragged_count_kernel(row_grid grid, const __grid_constant__ ragged_split_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  const std::uint32_t tiles = p.counters->long_tiles;
  if (tiles < p.least_tiles) return;
  const auto end = static_cast<std::uint32_t>((grid.tile() + 1) * tiles / grid.tiles());
  for (auto number = static_cast<std::uint32_t>(grid.tile() * tiles / grid.tiles()); number < end;) {
    const long_tile tile = p.tiles[number];
    const std::uint32_t count = lesser(end, tile.first_tile + tile.row_tiles) - number;
    const std::int64_t begin = std::int64_t{number - tile.first_tile} * p.tile_items;
    const split_row<Bits> row = p.row_of(tile);
    if (count_buckets_of(p.sort, row, {begin, begin + std::int64_t{count} * p.tile_items, count, tile.row_tiles}))
      list_slices(p, row, tile.row_first);
    sync_block();
    number += count;
  }
}

/// The scratch and the launches of the split, which come before and after Onesweep's.
template <class Bits>
class ragged_split {
 public:
  /// Takes nothing and launches nothing if no row can be split.
  ragged_split(const sort_problem& problem, const size_classes& classes, gpu_job& job)
      : problem_(problem), classes_(classes), job_(job) {
    if (!is_tried()) return;
    maps_ = job.take<map>(classes.most_long_rows);
    boundaries_ = job.take<bucket_extent>(classes.most_long_tiles * ragged_split_sizes::boundaries_per_tile);
    slices_[0] = job.take<block_row>(most_slices());
    if (problem.keys_in_place || problem.values_in_place) slices_[1] = job.take<block_row>(most_slices());
  }

  // The numbers of counts that must start as zero.
  [[nodiscard]] std::int64_t cells() const {
    return is_tried() ? ragged_split_sizes::cells_before(problem_.rows * problem_.length) : 0;
  }
  [[nodiscard]] std::int64_t buckets() const {
    return is_tried() ? classes_.most_long_tiles * ragged_split_sizes::buckets_per_tile : 0;
  }

  /// Calls `run_passes(sort)`, with the maps in it, between the count and the finish.
  template <class RunPasses>
  void run(radix_parameters<Bits> sort, std::uint32_t* cell_counts, std::uint16_t* bucket_counts,
           RunPasses run_passes) const {
    if constexpr (sizeof(Bits) >= 4) {
      if (is_tried()) {
        sort.maps = maps_;
        const int tile_items = classes_.long_tile_items;
        const ragged_split_parameters<Bits> split{sort,
                                                  {cell_counts, bucket_counts, boundaries_},
                                                  classes_.long_tiles,
                                                  classes_.sample_blocks,
                                                  classes_.counters,
                                                  tile_items,
                                                  least_split_items(problem_, job_.gpu()) / tile_items,
                                                  {slices_[0], slices_[1]}};
        const split_plan largest = plan_buckets(classes_.longest_split, sizeof(Bits));
        const row_grid grid(1, job_.gpu().multiprocessors);
        launch_overlapped(job_, ragged_sample_kernel<Bits>, grid,
                          {split_tuning::threads, sizeof(typename bucket_proposer<Bits>::storage)}, split);
        launch_overlapped(job_, ragged_count_kernel<Bits>, grid, bucket_count_block<Bits>(largest), split);
        run_passes(sort);
        return finish(split, largest);
      }
    }
    run_passes(sort);
  }

 private:
  using map = bucket_map<typename key_order<Bits>::rank_type>;

  [[nodiscard]] bool is_tried() const { return classes_.longest_split != 0; }

  /// Each may be cut in two.
  [[nodiscard]] std::int64_t most_slices() const {
    return 2 * (problem_.rows * problem_.length / split_tuning::least_slice_items + classes_.most_long_rows);
  }

  void finish(const ragged_split_parameters<Bits>& split, const split_plan& largest) const {
    const block_geometry block(largest.capacity, block_sort_items, carried_slot_bytes(problem_));
    for (int list = 0; list <= split.list_after(largest.passes); ++list) {
      const sort_problem from_buckets =
          continued_from(split.sort.after_split_pass(list, list + 1), with_rows_at_every_item(problem_));
      sort_listed_rows<Bits>({from_buckets, split.sort.by, block, /*is_slice=*/true}, slices_[list], most_slices(),
                             classes_.counters, first_list_of_slices + list, job_);
    }
  }

  const sort_problem& problem_;
  const size_classes& classes_;
  gpu_job& job_;
  map* maps_ = nullptr;
  bucket_extent* boundaries_ = nullptr;
  block_row* slices_[split_tuning::most_passes] = {};
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
