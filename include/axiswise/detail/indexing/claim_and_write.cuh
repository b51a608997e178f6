// Scatter in which the last update wins, without a sort. Each update claims its position with an atomic maximum of its
// own index in the row, which no order of atomics can change. Each claimed position then fetches its update.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/indexing/combine_updates.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A claim is an update's position plus one, in 32 bits.
inline constexpr std::int64_t claim_max_length = 0xffffffff;

struct claim_of_update {
  static constexpr bool reads_values = false;

  AXISWISE_DEVICE std::uint32_t operator()(std::uint64_t /*bits*/, std::int64_t place, std::int64_t /*offset*/) const {
    return static_cast<std::uint32_t>(place + 1);
  }
};

/// Each position's last claim, or 0, in scratch that has the rows of y.
inline erased_rows claim_positions(const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  const std::int64_t sharing = problem.sharing();
  const item_numbering positions =
      sharing > 1 ? item_numbering{problem.rows / sharing, problem.rule.length} : positions_of(problem);
  const erased_rows claims =
      rows_of_words(take_zeroed<std::uint32_t>(job, greater(positions.count(), std::int64_t{1})), positions);
  combine_updates({{problem.distinct_indices(), problem.rule, bad_data}, problem.distinct_items(), {}}, claims,
                  keep_best_word<std::uint32_t>{}, claim_of_update{}, job);
  return problem.shared_out(claims);
}

struct write_claimed {
  erased_rows claims;
  erased_rows updates;
  erased_rows y;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::uint64_t claimed[visited_batch::size];
    std::uint64_t bits[visited_batch::size];
    batch.load(claims, claimed);
    load_together(updates, bits, [&](int k) {
      return updates.layout.offset(batch.at(k).row,
                                   greater(static_cast<std::int64_t>(claimed[k]) - 1, std::int64_t{0}));
    });
    batch.for_each([&](int k) {
      if (claimed[k] != 0) y.store(batch.at(k).row, batch.at(k).position, bits[k]);
    });
  }
};

inline void claim_and_write(const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  for_each_batch(job, positions_of(problem),
                 write_claimed{claim_positions(problem, bad_data, job), problem.updates, problem.y});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
