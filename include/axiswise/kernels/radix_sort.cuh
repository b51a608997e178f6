// Least-significant-digit radix sort for rows of any length: a histogram, then one launch a digit for all rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/kernels/radix_finish.cuh"
#include "axiswise/kernels/radix_histogram.cuh"
#include "axiswise/kernels/radix_pass.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The shape of a pass's tiles, chosen for the card and the size of the problem.
struct radix_tiling {
  block_shape block;
  int tile_items = 0;
  int payload_offset = 0;
  std::int64_t tiles_per_row = 0;
  std::int64_t blocks_per_row = 0;

  radix_tiling(const sort_problem& problem, const gpu_description& gpu) {
    const int resident_blocks = knob("RP_BLOCKS", gpu.shared_bytes_per_block >= (std::size_t{160} << 10) ? 2 : 1);
    const int warps = knob("RP_WARPS", 16);
    const bool separate = knob("RP_SEPARATE", 0) != 0 && problem.payload != payload_kind::none;
    constexpr std::size_t reserved_bytes_per_block = 1024;
    const std::size_t slot_bytes = separate ? problem.keys.item_bytes + carried_bytes(problem) : greater(problem.keys.item_bytes, carried_bytes(problem));
    const auto shared_bytes = [&](std::int64_t batches) {
      return sizeof(radix_pass_header) + radix_tile_bytes(warps, batches * radix_batch_items, slot_bytes) + 16;
    };
    const std::size_t budget = (gpu.shared_bytes_per_block + reserved_bytes_per_block) / resident_blocks - reserved_bytes_per_block;
    std::int64_t most_batches = std::int64_t{warps} * radix_max_batches;
    while (shared_bytes(most_batches) > budget) --most_batches;
    most_batches = lesser<std::int64_t>(most_batches, knob("RP_MOST", 1 << 20));

    // Equal tiles that fill a whole number of waves, so that the last wave is not mostly idle.
    const std::int64_t row_batches = ceil_div(problem.length, radix_batch_items);
    const std::int64_t wave = std::int64_t{resident_blocks} * gpu.multiprocessors;
    const std::int64_t fewest_tiles = ceil_div(row_batches, most_batches);
    const std::int64_t tiles = greater(fewest_tiles, ceil_div(problem.rows * fewest_tiles, wave) * wave / problem.rows);
    const std::int64_t batches = lesser(most_batches, greater<std::int64_t>(ceil_div(row_batches, tiles), knob("RP_LEAST", 32)));

    block = {warps * warp_size, shared_bytes(batches)};
    tile_items = static_cast<int>(batches * radix_batch_items);
    payload_offset = separate ? static_cast<int>(tile_items * problem.keys.item_bytes / 16 + 1) : 0;
    tiles_per_row = ceil_div(problem.length, tile_items);
    blocks_per_row = lesser(tiles_per_row, ceil_div(knob("RP_WAVES", 8) * wave, problem.rows));
  }
};

template <class Bits>
void radix_sort_contiguous(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  constexpr int places = radix_parameters<Bits>::places;
  const radix_tiling tiles(problem, job.gpu());
  const bool in_place = problem.keys_in_place || problem.values_in_place;
  const int full_passes = in_place ? places : static_cast<int>(sizeof(Bits));
  const pass_buffers buffers(problem, full_passes > 1, job);

  // One allocation, so that one memset clears it.
  const bool wide = count_array::needs_width(problem.length);
  const std::int64_t words_per_count = wide ? 2 : 1;
  const std::int64_t histogram_words = problem.rows * places * radix_digits * words_per_count;
  const std::int64_t status_words = problem.rows * (tiles.tiles_per_row - 1) * radix_digits * words_per_count;
  const std::int64_t row_words = problem.rows * static_cast<std::int64_t>(sizeof(radix_row) / sizeof(std::uint32_t));
  auto* const histograms = take_zeroed<std::uint32_t>(job, histogram_words + status_words + row_words);
  if (job.sizing()) return;
  std::uint32_t* const statuses = histograms + histogram_words;
  auto* const rows = reinterpret_cast<radix_row*>(statuses + status_words);

  const radix_parameters<Bits> sort{buffers, by, problem.length, problem.payload, in_place, rows, {histograms, wide}};
  const auto run_passes = [&](radix_stage stage, int passes) {
    for (int pass = 0; pass < passes; ++pass) {
      launch(job, radix_pass_kernel<Bits>, row_grid(problem.rows, tiles.blocks_per_row), tiles.block,
             radix_pass_parameters<Bits>{sort, stage, pass, tiles.tile_items, tiles.tiles_per_row, {statuses, wide}, tiles.payload_offset, knob("RP_PREFETCH", 0)});
    }
  };

  count_digits(sort, problem.rows, job);
  if constexpr (sizeof(Bits) == 8) {
    // Two passes to spare: a double's top byte tells keys apart poorly, and sorting in place may need one more.
    const int leading_passes = lesser(static_cast<int>(ceil_div(ceil_log2(problem.length), 8)) + 2, 6);
    launch(job, choose_leading_places_kernel<finish_tuning>, row_grid(problem.rows, 1), {warp_size, 0},
           choice_parameters{sort, leading_passes});
    run_passes(radix_stage::leading, leading_passes);
    launch(job, radix_finish_kernel<finish_tuning>,
           row_grid(problem.rows, ceil_div(problem.length, finish_tuning::tile_items)),
           {finish_tuning::threads, sizeof(finish_storage<finish_tuning>)}, sort);
  }
  run_passes(radix_stage::full, full_passes);
}

template <class Bits>
void radix_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  with_contiguous_rows(problem, job, [&](const sort_problem& contiguous) { radix_sort_contiguous(contiguous, by, job); });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
