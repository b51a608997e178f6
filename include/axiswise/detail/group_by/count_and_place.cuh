// A counting sort of few ids into few groups, in two launches, or one for a single tile. Each tile counts its ids. Each
// then adds up all tiles' counts for itself, so no block waits for another.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/block_sum.cuh"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/group_by/problem.hpp"
#include "axiswise/detail/group_by/tuning.hpp"
#include "axiswise/detail/indexing/index_reader.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct counting_parameters {
  group_problem problem;
  int bins;               ///< the groups, and one for none
  std::uint16_t* counts;  ///< [tile][bin]
  bad_data_reporter bad_data;
};

/// A warp has consecutive items. Those past the end get the bin -1.
struct thread_ids {
  static constexpr int size = counting_tuning::thread_items;

  int first;
  int bins[size];
  std::int64_t bad = -1;

  AXISWISE_DEVICE thread_ids(const group_problem& problem, const row_grid& grid)
      : first((static_cast<int>(grid.tile()) * counting_tuning::warps + warp_id()) * size * warp_size + lane_id()) {
    std::uint64_t bits[size] = {};
    if (problem.length != 0) {
      load_together(problem.ids, bits,
                    [&](int k) { return lesser<std::int64_t>(item(k), problem.length - 1) * problem.ids.layout.step; });
    }
#pragma unroll
    for (int k = 0; k < size; ++k) {
      const std::int64_t group = problem.rule.position_of(bits[k]);
      bins[k] = item(k) >= problem.length ? -1 : static_cast<int>(group >= 0 ? group : problem.groups());
      if (bins[k] >= 0 && group == index_rule::out_of_range) bad = item(k);
    }
  }

  [[nodiscard]] AXISWISE_DEVICE int item(int k) const { return first + k * warp_size; }
};

template <class Tuning>
__global__ void __launch_bounds__(Tuning::threads)
    count_ids_kernel(row_grid grid, const __grid_constant__ counting_parameters p) {
  let_next_kernel_start();
  const thread_ids ids(p.problem, grid);
  auto* const counts = shared_memory<std::uint32_t>();
  for (int bin = thread_id(); bin < p.bins; bin += Tuning::threads) counts[bin] = 0;
  sync_block();
#pragma unroll
  for (const int bin : ids.bins) {
    if (bin >= 0) atomic_add(counts + bin, 1);
  }
  sync_block();
  for (int bin = thread_id(); bin < p.bins; bin += Tuning::threads)
    p.counts[grid.tile() * p.bins + bin] = static_cast<std::uint16_t>(counts[bin]);
}

/// What a tile knows of one bin.
struct bin_tally {
  std::uint32_t before;  ///< in earlier tiles; then, where the tile's first item goes
  std::uint32_t others;  ///< in all other tiles
  std::uint16_t
      of_warp[counting_tuning::warps + 2];  ///< then, in earlier warps. The spare word spreads bins over banks
};

template <class Tuning>
AXISWISE_DEVICE void add_other_tiles(const counting_parameters& p, const row_grid& grid, bin_tally* tallies) {
  // With few bins, several threads share each.
  const int sharers = greater(Tuning::threads / p.bins, 1);
  const auto tiles = static_cast<int>(grid.tiles());
  const auto own = static_cast<int>(grid.tile());
  for (int task = thread_id(); task < sharers * p.bins; task += Tuning::threads) {
    const int bin = task % p.bins;
    std::uint32_t before = 0;
    std::uint32_t after = 0;
#pragma unroll 16
    for (int tile = task / p.bins; tile < tiles; tile += sharers) {
      const std::uint32_t count = p.counts[tile * p.bins + bin];
      before += tile < own ? count : 0;
      after += tile > own ? count : 0;
    }
    atomic_add(&tallies[bin].before, before);
    atomic_add(&tallies[bin].others, before + after);
  }
}

template <class Tuning>
__global__ void __launch_bounds__(Tuning::threads)
    place_ids_kernel(row_grid grid, const __grid_constant__ counting_parameters p) {
  auto* const warp_sums = shared_memory<std::uint32_t>();
  auto* const tallies = reinterpret_cast<bin_tally*>(warp_sums + Tuning::warps);
  for (int bin = thread_id(); bin < p.bins; bin += Tuning::threads) tallies[bin] = {};
  sync_block();
  wait_for_previous_kernel();
  const thread_ids ids(p.problem, grid);
  if (grid.tiles() > 1) add_other_tiles<Tuning>(p, grid, tallies);

  int ranks[thread_ids::size];  // among the warp's items of a bin
#pragma unroll
  for (int k = 0; k < thread_ids::size; ++k) {
    const unsigned peers = matching_lanes(static_cast<unsigned>(ids.bins[k]));
    std::uint16_t& count = tallies[greater(ids.bins[k], 0)].of_warp[warp_id()];
    ranks[k] = count + count_bits(peers & lanes_below());
    sync_warp();
    if (ids.bins[k] >= 0 && highest_bit(peers) == lane_id()) count = static_cast<std::uint16_t>(ranks[k] + 1);
    sync_warp();
  }
  sync_block();

  const int share = static_cast<int>(ceil_div(p.bins, Tuning::threads));
  const int first_bin = thread_id() * share;
  const int end_bin = lesser(first_bin + share, p.bins);
  std::uint32_t sum = 0;
  for (int bin = first_bin; bin < end_bin; ++bin) {
    int in_tile = 0;
#pragma unroll
    for (int warp = 0; warp < Tuning::warps; ++warp) {
      const int count = tallies[bin].of_warp[warp];
      tallies[bin].of_warp[warp] = static_cast<std::uint16_t>(in_tile);
      in_tile += count;
    }
    sum += tallies[bin].others += in_tile;
  }
  std::uint32_t start = block_prefix_sum(sum, warp_sums).before;
  for (int bin = first_bin; bin < end_bin; start += tallies[bin++].others) {
    if (grid.tile() == 0) p.problem.offsets.store(0, bin, start);
    tallies[bin].before += start;
  }
  sync_block();

#pragma unroll
  for (int k = 0; k < thread_ids::size; ++k) {
    const int bin = ids.bins[k];
    if (bin >= 0) p.problem.place(ids.item(k), bin, tallies[bin].before + tallies[bin].of_warp[warp_id()] + ranks[k]);
  }
  report_bad_index(p.bad_data, ids.bad, data_fault::id_beyond);
}

inline std::int64_t longest_counted(std::int64_t groups) {
  using tuning = counting_tuning;
  return groups > tuning::max_groups
             ? -1
             : lesser(tuning::most_counts / (groups + 1), tuning::most_tiles) * tuning::tile_items;
}

inline void count_and_place(const group_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  using tuning = counting_tuning;
  const row_grid grid(1, greater<std::int64_t>(ceil_div(problem.length, tuning::tile_items), 1));
  const auto bins = static_cast<int>(problem.groups() + 1);
  const counting_parameters parameters{problem, bins,
                                       job.take<std::uint16_t>(grid.tiles() > 1 ? grid.tiles() * bins : 0), bad_data};
  if (grid.tiles() > 1)
    launch(job, count_ids_kernel<tuning>, grid, {tuning::threads, bins * sizeof(std::uint32_t)}, parameters);
  launch_overlapped(job, place_ids_kernel<tuning>, grid,
                    {tuning::threads, tuning::warps * sizeof(std::uint32_t) + bins * sizeof(bin_tally)}, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
