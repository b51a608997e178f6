// Scatter of integers, whose sums, products, minima and maxima are the same in any order.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/indexing/combine_updates.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Word>
struct integer_of_update {
  static constexpr bool reads_values = true;

  std::uint64_t sign_bit;

  AXISWISE_DEVICE Word operator()(std::uint64_t bits, std::int64_t /*place*/, std::int64_t /*offset*/) const {
    return static_cast<Word>(sign_extended(bits, sign_bit));
  }
};

/// Between integers of two widths.
struct resize_integers {
  erased_rows from;
  erased_rows to;
  std::uint64_t sign_bit;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::uint64_t bits[visited_batch::size];
    batch.load(from, bits);
    batch.for_each([&](int k) { to.store(batch.at(k).row, batch.at(k).position, sign_extended(bits[k], sign_bit)); });
  }
};

template <class Word>
void combine_integers(const scatter_problem& problem, const erased_rows& words, const bad_data_reporter& bad_data,
                      const gpu_job& job) {
  const auto combine = [&](const auto& combiner) {
    combine_updates(update_list::of(problem, bad_data), words, combiner,
                    integer_of_update<Word>{sign_bit_of(problem.type)}, job);
  };
  if (problem.reduce == op::sum) return combine(add_words<Word>{});
  if (problem.reduce == op::product) return combine(multiply_words<Word>{});
  combine(keep_best_word<Word>{extremum_of<Word>({problem.type, problem.type, *problem.reduce, {}}).flip});
}

/// Integers of 32 or 64 bits take no scratch. Narrower ones have no atomics, so y is widened and narrowed again.
inline void atomic_integers(const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  if (problem.y.item_bytes == 8) return combine_integers<std::uint64_t>(problem, problem.y, bad_data, job);
  if (problem.y.item_bytes == 4) return combine_integers<std::uint32_t>(problem, problem.y, bad_data, job);
  const item_numbering positions = positions_of(problem);
  const erased_rows wide = positions.take_rows(job, sizeof(std::uint32_t));
  for_each_batch(job, positions, resize_integers{problem.y, wide, sign_bit_of(problem.type)});
  combine_integers<std::uint32_t>(problem, wide, bad_data, job);
  for_each_batch(job, positions, resize_integers{wide, problem.y, 0});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
