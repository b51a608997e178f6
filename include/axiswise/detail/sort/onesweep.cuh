// Onesweep (Adinets and Merrill, 2022), a least-significant-digit radix sort, for rows of any length: one histogram of
// all digits, then one pass a digit for all rows. `plan::algorithm` calls it "radix", or "split" where it first
// tries the short cut of split_state.cuh.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/sort/onesweep_finish.cuh"
#include "axiswise/detail/sort/onesweep_histogram.cuh"
#include "axiswise/detail/sort/onesweep_pass.cuh"
#include "axiswise/detail/sort/split_count.cuh"
#include "axiswise/detail/sort/split_finish.cuh"
#include "axiswise/detail/sort/split_sample.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The shape of a pass's tiles, chosen for the card and the size of the problem.
struct radix_tiling {
  block_shape block;
  int tile_items = 0;
  std::int64_t tiles_per_row = 0;
  std::int64_t looping_blocks_per_row = 0;
  std::int64_t most_status_tiles = 0;  ///< all but each row's last, in this problem or a smaller one
  int tiles_ahead = 0;

  radix_tiling(const sort_problem& problem, const gpu_description& gpu, std::size_t header_bytes) {
    constexpr int warps = radix_pass_threads / warp_size;
    constexpr std::size_t reserved_bytes_per_block = 1024;
    const std::size_t slot_bytes = carried_slot_bytes(problem);
    const auto shared_bytes = [&](std::int64_t batches) {
      return header_bytes + radix_tile_bytes(warps, batches * radix_batch_items, slot_bytes);
    };
    const int resident_blocks = radix_pass_resident_blocks(gpu);
    const std::size_t budget =
        (gpu.shared_bytes_per_block + reserved_bytes_per_block) / resident_blocks - reserved_bytes_per_block;
    std::int64_t most_batches = std::int64_t{warps} * radix_pass_batches(problem.keys.item_bytes);
    while (shared_bytes(most_batches) > budget) --most_batches;

    // The fewest equal tiles that fit, or for a small problem as many as fill the card once.
    const std::int64_t row_batches = ceil_div(problem.length, radix_batch_items);
    const std::int64_t wave = std::int64_t{resident_blocks} * gpu.multiprocessors;
    const std::int64_t tiles = greater(ceil_div(row_batches, most_batches), wave / problem.rows);
    const std::int64_t batches = lesser(most_batches, greater(ceil_div(row_batches, tiles), radix_pass_fewest_batches));

    block = {radix_pass_threads, shared_bytes(batches)};
    tile_items = static_cast<int>(batches * radix_batch_items);
    tiles_per_row = ceil_div(problem.length, tile_items);
    looping_blocks_per_row = lesser(tiles_per_row, ceil_div((problem.rows == 1 ? 1 : 4) * wave, problem.rows));
    most_status_tiles = greater(problem.rows * (ceil_div(row_batches, most_batches) - 1),
                                lesser(wave, problem.rows * (row_batches / radix_pass_fewest_batches)));
    tiles_ahead = static_cast<int>(wave * 3 / 4);
  }
};

/// What the kernels tell each other, in one allocation, so that one launch clears it.
struct radix_scratch {
  count_array histograms = {};
  count_array statuses = {};
  radix_row* rows = nullptr;
  std::uint32_t* cell_counts = nullptr;
  std::uint16_t* bucket_counts = nullptr;

  /// `cells` and `buckets` are for a split, and count those of all rows.
  radix_scratch(std::int64_t row_count, int key_digits, std::int64_t status_tiles, std::int64_t longest,
                std::int64_t cells, std::int64_t buckets, gpu_job& job) {
    const bool wide = count_array::needs_width(longest);
    const std::int64_t words_per_count = wide ? 2 : 1;
    const std::int64_t histogram_words = row_count * key_digits * radix_digits * words_per_count;
    const std::int64_t status_words = status_tiles * radix_digits * words_per_count;
    const std::int64_t row_words = row_count * static_cast<std::int64_t>(sizeof(radix_row) / sizeof(std::uint32_t));
    auto* words = take_zeroed<std::uint32_t>(job, histogram_words + status_words + cells + buckets / 2 + row_words);
    if (job.sizing()) return;
    const auto next = [&](std::int64_t count) { return std::exchange(words, words + count); };
    histograms = {next(histogram_words), wide};
    statuses = {next(status_words), wide};
    cell_counts = next(cells);
    bucket_counts = reinterpret_cast<std::uint16_t*>(next(buckets / 2));
    rows = reinterpret_cast<radix_row*>(words);
  }
};

/// The launches of the digit passes, whose first also serve a split. Those make room for its map with `split_tiles`,
/// which are no larger, so every status word of a later pass has been written by them too.
template <class Bits>
void run_digit_passes(const radix_parameters<Bits>& sort, std::int64_t rows, const radix_tiling& digit_tiles,
                      const radix_tiling& split_tiles, count_array statuses, int full_passes, gpu_job& job) {
  const bool may_split = sort.split.passes != 0;
  // Passes from `likely` on will probably find no work.
  const auto run_passes = [&](radix_stage stage, int passes, int likely) {
    for (int pass = 0, end = 0; pass < passes; pass = end) {
      const bool serves_split = may_split && pass < likely;
      const radix_tiling& tiles = serves_split ? split_tiles : digit_tiles;
      kernel_of<radix_pass_parameters<Bits>> kernel = radix_pass_kernel<Bits, radix_pass_header>;
      std::int64_t blocks = tiles.tiles_per_row;
      end = pass + 1;
      if constexpr (sizeof(Bits) >= 4) {
        if (serves_split) kernel = radix_pass_kernel<Bits, split_pass_header<Bits>>;
        if (pass >= likely && (rows == 1 || tiles.looping_blocks_per_row < blocks)) {
          kernel = looping_passes_kernel<Bits>;
          blocks = tiles.looping_blocks_per_row;
          // Blocks that wait for their row's next pass would keep those of other rows from starting.
          if (rows == 1) end = passes;
        }
      }
      launch_overlapped(job, kernel, row_grid(rows, blocks), tiles.block,
                        {sort, stage, pass, end, tiles.tile_items, tiles.tiles_per_row, statuses, tiles.tiles_ahead,
                         pass < likely, split_tiles.tiles_per_row - 1});
    }
  };

  count_digits(sort, rows, job);
  if constexpr (sizeof(Bits) == 8) {
    // Uniform keys need the fewest. A double's top bytes tell keys apart poorly, and in place may need one more.
    const auto fewest = static_cast<int>(ceil_div(ceil_log2(sort.length / finish_tuning::wanted_group), 8));
    const int most = lesser(fewest + 3, max_digits - 2);
    launch_overlapped(job, choose_leading_digits_kernel<finish_tuning>, row_grid(rows, 1), {warp_size, 0},
                      {sort, most});
    run_passes(radix_stage::leading, most, may_split ? sort.split.passes : sort.by.is_integer() ? fewest : fewest + 1);
    const int block_items = finish_tuning::tile_items * (may_split ? finish_tuning::tiles_per_unlikely_block : 1);
    launch_overlapped(job, radix_finish_kernel<finish_tuning>, row_grid(rows, ceil_div(sort.length, block_items)),
                      {finish_tuning::threads, sizeof(finish_storage<finish_tuning>)}, sort);
    run_passes(radix_stage::full, full_passes, 0);
  } else {
    run_passes(radix_stage::full, full_passes, may_split ? sort.split.passes : full_passes);
  }
}

template <class Bits>
void onesweep_pitched(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  constexpr int key_digits = radix_parameters<Bits>::key_digits;
  const split_plan plan = plan_split(problem, job.gpu());
  const bool may_split = plan.passes != 0;
  const radix_tiling digit_tiles(problem, job.gpu(), sizeof(radix_pass_header));
  const radix_tiling tiles =
      may_split ? radix_tiling(problem, job.gpu(), sizeof(split_pass_header<Bits>)) : digit_tiles;
  const bool in_place = problem.keys_in_place || problem.values_in_place;
  const int full_passes = in_place ? key_digits : static_cast<int>(sizeof(Bits));
  const pass_buffers buffers(problem, full_passes > 1, job);

  const std::int64_t status_tiles =
      job.count_or_most(problem.rows * (tiles.tiles_per_row - 1), tiles.most_status_tiles);
  const std::int64_t split_rows = may_split ? problem.rows : 0;
  const radix_scratch state(problem.rows, key_digits, status_tiles, problem.length, split_rows * split_tuning::cells,
                            split_rows * plan.buckets(), job);
  auto* const maps = job.take<bucket_map<typename key_order<Bits>::rank_type>>(split_rows);
  auto* const boundaries = job.take<bucket_extent>(split_rows * (problem.length / split_tuning::least_slice_items + 2));
  if (job.sizing()) return;

  const radix_parameters<Bits> sort{
      buffers, by, problem.length, problem.payload, in_place, state.rows, state.histograms, plan, maps};
  if constexpr (sizeof(Bits) >= 4) {
    if (may_split) {
      const split_parameters<Bits> split{sort, {state.cell_counts, state.bucket_counts, boundaries}};
      propose_buckets(split, problem.rows, job);
      count_buckets(split, problem.rows, job);
      run_digit_passes(sort, problem.rows, digit_tiles, tiles, state.statuses, full_passes, job);
      return finish_buckets(split, problem, job);
    }
  }
  run_digit_passes(sort, problem.rows, digit_tiles, tiles, state.statuses, full_passes, job);
}

template <class Bits>
void onesweep_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  with_pitched_rows(problem, job, [&](const sort_problem& pitched) { onesweep_pitched(pitched, by, job); });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
