// Copies rows between any two layouts. A tile passes through shared memory, so a transposition is coalesced on both
// sides.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/words.hpp"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/tile.cuh"
#include "axiswise/detail/device/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct copy_parameters {
  erased_rows from;
  erased_rows to;
  tiling tiles;
};

template <class Word, class Stored>
__global__ void __launch_bounds__(copy_tuning::threads)
    copy_kernel(row_grid grid, const __grid_constant__ copy_parameters p) {
  if (!grid.has_row()) return;
  row_tile tile = p.tiles.tile(grid.row(), grid.tile(), copy_tuning::threads);
  tile.pitch |= 1;  // an odd pitch spreads a column over all banks
  Word* const slots = shared_memory<Word>();
  const auto words = static_cast<std::int64_t>(p.from.item_bytes / sizeof(Word));
  for (std::int64_t word = 0; word < words; ++word) {
    if (word > 0) sync_block();
    transfer_tile<no_padding>(
        tile, p.from.layout, [&](tile_item item) { return p.from.as<const Word>()[item.offset * words + word]; },
        [&](tile_item item, Word value) { slots[item.in_shared] = value; });
    sync_block();
    transfer_tile<no_padding>(
        tile, p.to.layout, [&](tile_item item) { return slots[item.in_shared]; },
        [&](tile_item item, Word value) { p.to.as<Stored>()[item.offset * words + word] = value; });
  }
}

/// Items have one size on both sides, except that 4-byte indices may widen to 8. It takes no scratch.
template <class Job>  // a template, so that only files that copy compile the kernels
void copy_rows(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length, Job& job) {
  using tuning = copy_tuning;
  const bool transposes = from.layout.is_interleaved() || to.layout.is_interleaved();
  const std::int64_t least_rows = transposes ? lesser<std::int64_t>(rows, tuning::transposed_side) : 1;
  const auto span = static_cast<int>(lesser(length, tuning::tile_items / least_rows));
  const tiling tiles{rows, length, tuning::tile_items / span, span};
  const auto launch_with = [&](auto word, auto stored) {
    launch(job, copy_kernel<decltype(word), decltype(stored)>, row_grid(tiles.row_groups(), tiles.tiles_per_row()),
           {tuning::threads, sizeof(word) * tiles.rows_per_tile * (span | 1)}, copy_parameters{from, to, tiles});
  };
  if (from.item_bytes != to.item_bytes) {
    launch_with(std::uint32_t{}, std::uint64_t{});
  } else {
    with_bits_of_size(common_word_bytes(from, to, 8), [&](auto word) { launch_with(word, word); });
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
