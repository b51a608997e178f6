// Gather: a thread for each few items of y, in y's own order, so that only the reads of x are scattered.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/indexing/index_reader.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Word>
struct gather_words {
  index_reader reader;
  erased_rows x;
  erased_rows y;
  Word fill;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::int64_t positions[visited_batch::size];
    reader.read(batch, positions);
    Word words[visited_batch::size];
#pragma unroll
    for (int k = 0; k < visited_batch::size; ++k) {
      words[k] = fill;
      if (positions[k] >= 0) words[k] = x.as<const Word>()[x.layout.offset(batch.at(k).row, positions[k])];
    }
    batch.for_each([&](int k) { y.as<Word>()[y.layout.offset(batch.at(k).row, batch.at(k).position)] = words[k]; });
  }
};

/// Where each two rows have one index and lie side by side in x and y, makes them one row of items twice as wide.
inline bool try_pairing_rows(gather_problem& problem) {
  const auto has_pairs = [&](const row_layout& layout, std::int64_t stride) {
    return layout.stride[0] == stride && (layout.levels > 1 ? layout.extent[0] : problem.rows) % 2 == 0;
  };
  const auto can_widen = [&](const erased_rows& rows, std::int64_t length) {
    std::int64_t strides = length > 1 ? rows.layout.step : 0;
    for (int level = 1; level < rows.layout.levels; ++level) strides |= rows.layout.stride[level];
    return has_pairs(rows.layout, 1) && strides % 2 == 0 &&
           reinterpret_cast<std::uintptr_t>(rows.data) % (2 * rows.item_bytes) == 0;
  };
  if (problem.y.item_bytes == sizeof(packet) || !has_pairs(problem.indices.layout, 0) ||
      !can_widen(problem.x, problem.rule.length) || !can_widen(problem.y, problem.length)) {
    return false;
  }

  if (problem.y.item_bytes < sizeof(problem.fill)) problem.fill |= problem.fill << (8 * problem.y.item_bytes);
  problem.rows /= 2;
  problem.indices.layout.extent[0] /= 2;
  for (erased_rows* rows : {&problem.x, &problem.y}) {
    rows->item_bytes *= 2;
    rows->layout.extent[0] /= 2;
    rows->layout.step /= 2;
    for (int level = 1; level < rows->layout.levels; ++level) rows->layout.stride[level] /= 2;
  }
  return true;
}

/// It takes no scratch.
inline void direct_gather(gather_problem problem, const bad_data_reporter& bad_data, const gpu_job& job) {
  while (try_pairing_rows(problem)) {
  }
  const auto gather_as = [&](auto fill) {
    for_each_batch(job, item_numbering::following(problem.y.layout, problem.rows, problem.length),
                   gather_words<decltype(fill)>{{problem.indices, problem.rule, bad_data}, problem.x, problem.y, fill});
  };
  if (problem.y.item_bytes == sizeof(packet)) {
    const std::uint64_t twice[] = {problem.fill, problem.fill};
    return gather_as(bit_cast<packet>(twice));
  }
  with_bits_of_size(problem.y.item_bytes, [&](auto zero) { gather_as(static_cast<decltype(zero)>(problem.fill)); });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
