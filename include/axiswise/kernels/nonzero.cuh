// The steps of nonzero on either side of its scan.
#pragma once

#include <cstdint>

#include "axiswise/block/marks.cuh"
#include "axiswise/core/search_problem.hpp"
#include "axiswise/kernels/for_each.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct mark_nonzero_items {
  nonzero_problem problem;
  std::uint64_t value_bits;
  marks nonzeros;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::uint64_t items[visited_batch::size];
    batch.load(problem.mask, items, [&](int k) {
      return problem.mask.layout.offset(batch.at(k).row, lesser(batch.at(k).position, problem.length - 1));
    });
#pragma unroll
    for (int k = 0; k < visited_batch::size; ++k) {
      set_mark(nonzeros, batch, k, batch.at(k).position < problem.length && (items[k] & value_bits) != 0);
    }
  }
};

/// An item writes its position if it is marked, and pads its own place if that is beyond the row's count.
struct place_nonzero_items {
  nonzero_problem problem;
  marks nonzeros;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::uint64_t counts[visited_batch::size];
    batch.load(problem.counts, counts, [&](int k) { return problem.counts.layout.offset(batch.at(k).row); });
    ranked_mark found[visited_batch::size];
    read_marks(nonzeros, found, [&](int k) { return batch.number(k); });
    batch.for_each([&](int k) {
      const auto [row, position] = batch.at(k);
      if (found[k].marked) problem.indices.store(row, found[k].before, position);
      if (position >= static_cast<std::int64_t>(counts[k]) && position < problem.length) {
        problem.indices.store(row, position, no_index);
      }
    });
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
