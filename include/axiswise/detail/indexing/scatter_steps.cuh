// The item-by-item steps on either side of a scatter's sort.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/indexing/index_reader.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct write_positions {
  index_reader reader;
  erased_rows positions;  ///< each at its item's number

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::int64_t found[visited_batch::size];
    reader.read(batch, found);
    batch.for_each([&](int k) {
      store_bits(positions.data, positions.item_bytes, batch.number(k), found[k] < 0 ? reader.rule.length : found[k]);
    });
  }
};

/// The position of each index, in scratch, as in `sorted_updates`.
inline erased_rows positions_to_sort(const index_reader& reader, const item_numbering& items, gpu_job& job) {
  // The narrower the keys, the less there is to sort.
  std::size_t bytes = 1;
  while (bytes < sizeof(std::int64_t) && reader.rule.length >> (8 * bytes) != 0) bytes *= 2;
  const erased_rows positions = items.take_rows(job, bytes);
  for_each_batch(job, items, write_positions{reader, positions});
  return positions;
}

struct write_last_of_run {
  item_numbering items;
  sorted_updates updates;
  erased_rows y;
  std::int64_t y_length;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [row, ordinal] = items.locate(number);
    const std::uint64_t position = updates.positions.load(row, ordinal);
    const bool ends_run = ordinal + 1 == updates.length || updates.positions.load(row, ordinal + 1) != position;
    if (ends_run && static_cast<std::int64_t>(position) < y_length) {
      const auto origin =
          updates.origins.present() ? static_cast<std::int64_t>(updates.origins.load(row, ordinal)) : ordinal;
      y.store(row, static_cast<std::int64_t>(position), updates.values.load(row, origin));
    }
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
