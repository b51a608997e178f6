// The sizes that the suites share.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/layout.hpp"
#include "harness/random.hpp"

namespace axiswise::test {

/// No case that the emulator runs has more items.
inline constexpr std::int64_t max_small_items = (std::int64_t{1} << 20) - 1;

/// Rows for a few lanes, a warp, a block and many blocks.
std::vector<extents> size_classes();

/// The same classes with rows that are not neighbours in one line: along first, middle and last axes of rank 3.
std::vector<extents> rank_3_size_classes();

/// Each power of two to `most`, three times each, and their neighbours.
std::vector<std::int64_t> lengths_around_tiles(std::int64_t most);

/// One row, a few, or enough for several blocks if they are short.
std::int64_t any_row_count(std::int64_t length, random_source& random);

/// Each axis of each rank, as it is and made long.
std::vector<extents> every_axis(random_source& random);

/// From 1 to `most`, with small ones as likely as large ones.
std::int64_t any_length(std::int64_t most, random_source& random);

/// Any rank and axis, with 1 to `most_items` items.
extents any_extents(std::int64_t most_items, random_source& random);

std::vector<extents> empty_sizes();

}  // namespace axiswise::test
