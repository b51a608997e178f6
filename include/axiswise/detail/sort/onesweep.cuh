// Onesweep (Adinets and Merrill, 2022), a least-significant-digit radix sort, for rows of any length: one histogram of
// all digits, then one launch a digit for all rows. `plan::algorithm` calls it "radix".
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/sort/onesweep_finish.cuh"
#include "axiswise/detail/sort/onesweep_histogram.cuh"
#include "axiswise/detail/sort/onesweep_pass.cuh"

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

  radix_tiling(const sort_problem& problem, const gpu_description& gpu) {
    constexpr int warps = radix_pass_threads / warp_size;
    constexpr std::size_t reserved_bytes_per_block = 1024;
    const std::size_t slot_bytes = greater(problem.keys.item_bytes, carried_bytes(problem));
    const auto shared_bytes = [&](std::int64_t batches) {
      return sizeof(radix_pass_header) + radix_tile_bytes(warps, batches * radix_batch_items, slot_bytes);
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
    looping_blocks_per_row = lesser(tiles_per_row, ceil_div(4 * wave, problem.rows));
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

  radix_scratch(std::int64_t row_count, int key_digits, std::int64_t status_tiles, std::int64_t longest, gpu_job& job) {
    const bool wide = count_array::needs_width(longest);
    const std::int64_t words_per_count = wide ? 2 : 1;
    const std::int64_t histogram_words = row_count * key_digits * radix_digits * words_per_count;
    const std::int64_t status_words = status_tiles * radix_digits * words_per_count;
    const std::int64_t row_words = row_count * static_cast<std::int64_t>(sizeof(radix_row) / sizeof(std::uint32_t));
    auto* const words = take_zeroed<std::uint32_t>(job, histogram_words + status_words + row_words);
    if (job.sizing()) return;
    histograms = {words, wide};
    statuses = {words + histogram_words, wide};
    rows = reinterpret_cast<radix_row*>(words + histogram_words + status_words);
  }
};

template <class Bits>
void onesweep_pitched(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  constexpr int key_digits = radix_parameters<Bits>::key_digits;
  const radix_tiling tiles(problem, job.gpu());
  const bool in_place = problem.keys_in_place || problem.values_in_place;
  const int full_passes = in_place ? key_digits : static_cast<int>(sizeof(Bits));
  const pass_buffers buffers(problem, full_passes > 1, job);

  const std::int64_t status_tiles =
      job.count_or_most(problem.rows * (tiles.tiles_per_row - 1), tiles.most_status_tiles);
  const radix_scratch state(problem.rows, key_digits, status_tiles, problem.length, job);
  if (job.sizing()) return;

  const radix_parameters<Bits> sort{buffers,  by,         problem.length,  problem.payload,
                                    in_place, state.rows, state.histograms};
  // Passes from `likely` on will probably find no work.
  const auto run_passes = [&](radix_stage stage, int passes, int likely) {
    for (int pass = 0; pass < passes; ++pass) {
      const bool loops = pass >= likely && tiles.looping_blocks_per_row < tiles.tiles_per_row;
      launch_overlapped(job, loops ? radix_pass_kernel<Bits, sizeof(Bits) == 8> : radix_pass_kernel<Bits, false>,
                        row_grid(problem.rows, loops ? tiles.looping_blocks_per_row : tiles.tiles_per_row), tiles.block,
                        {sort, stage, pass, tiles.tile_items, tiles.tiles_per_row, state.statuses, tiles.tiles_ahead});
    }
  };

  count_digits(sort, problem.rows, job);
  if constexpr (sizeof(Bits) == 8) {
    // Uniform keys need the fewest. A double's top bytes tell keys apart poorly, and in place may need one more.
    const auto fewest = static_cast<int>(ceil_div(ceil_log2(problem.length / finish_tuning::wanted_group), 8));
    const int most = lesser(fewest + 3, max_digits - 2);
    launch_overlapped(job, choose_leading_digits_kernel<finish_tuning>, row_grid(problem.rows, 1), {warp_size, 0},
                      {sort, most});
    run_passes(radix_stage::leading, most, by.is_integer() ? fewest : fewest + 1);
    launch_overlapped(job, radix_finish_kernel<finish_tuning>,
                      row_grid(problem.rows, ceil_div(problem.length, finish_tuning::tile_items)),
                      {finish_tuning::threads, sizeof(finish_storage<finish_tuning>)}, sort);
    run_passes(radix_stage::full, full_passes, 0);
  } else {
    run_passes(radix_stage::full, full_passes, full_passes);
  }
}

template <class Bits>
void onesweep_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  with_pitched_rows(problem, job, [&](const sort_problem& pitched) { onesweep_pitched(pitched, by, job); });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
