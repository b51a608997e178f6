// Scatter in which the last update wins, without a sort. Each update claims its position with an atomic maximum of its
// own index in the row, which no order of atomics can change. Each claimed position then fetches its update.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/indexing/index_reader.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A claim is an update's position plus one, in 32 bits.
inline constexpr std::int64_t claim_max_length = 0xffffffff;

/// Atomics on one address take turns. So a block first drops the updates that a later one of its own replaces, as far
/// as a hash table of its targets shows them.
struct block_claims {
  static constexpr int buckets_log2 = 10;

  std::int64_t targets[visit_tile_items];
  std::uint32_t latest[1 << buckets_log2];

  AXISWISE_DEVICE std::uint32_t& bucket_of(std::int64_t target) {
    constexpr std::uint32_t golden_ratio = 0x9e3779b9;
    return latest[static_cast<std::uint32_t>(target) * golden_ratio >> (32 - buckets_log2)];
  }
};

struct claim_positions {
  index_reader reader;
  item_numbering positions;
  std::uint32_t* claims;  ///< by the number of a position: 0, or the index of an update plus one

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    auto& block = *shared_memory<block_claims>();
    for (int i = thread_id(); i < 1 << block_claims::buckets_log2; i += visit_threads) block.latest[i] = 0;
    std::int64_t targets[visited_batch::size];
    reader.read(batch, targets);
    sync_block();
    const auto slot = [](int k) { return static_cast<std::uint32_t>(k * visit_threads + thread_id()); };
    batch.for_each([&](int k) {
      if (targets[k] < 0) return;
      block.targets[slot(k)] = targets[k] = positions.number({batch.at(k).row, targets[k]});
      atomic_max(&block.bucket_of(targets[k]), slot(k));
    });
    sync_block();
    batch.for_each([&](int k) {
      if (targets[k] < 0) return;
      const std::uint32_t rival = block.bucket_of(targets[k]);
      if (rival == slot(k) || block.targets[rival] != targets[k]) {
        atomic_max(claims + targets[k], static_cast<std::uint32_t>(batch.at(k).position + 1));
      }
    });
  }
};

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
  const auto all_positions = item_numbering::following(problem.y.layout, problem.rows, problem.rule.length);
  const std::int64_t sharing = problem.sharing();
  const item_numbering positions =
      sharing > 1 ? item_numbering{problem.rows / sharing, problem.rule.length} : all_positions;
  auto* const claims = take_zeroed<std::uint32_t>(job, greater(positions.count(), std::int64_t{1}));
  for_each_batch(job, problem.distinct_items(),
                 claim_positions{{problem.distinct_indices(), problem.rule, bad_data}, positions, claims},
                 sizeof(block_claims));
  const erased_rows claim_rows{reinterpret_cast<std::byte*>(claims), sizeof(*claims), positions.layout()};
  for_each_batch(job, all_positions, write_claimed{problem.shared_out(claim_rows), problem.updates, problem.y});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
