// The first step of a split: a sample of each row makes its map to buckets, or shows that digits would do better.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/key_survey.cuh"
#include "axiswise/detail/sort/sample_positions.hpp"
#include "axiswise/detail/sort/split_state.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// Block `block` of `blocks` gets bursts from all over the row.
template <int Count, class Bits>
AXISWISE_DEVICE void read_sample(Bits (&sample)[Count], const Bits* keys, const burst_positions& positions, int block,
                                 int blocks) {
  constexpr int burst = split_tuning::burst;
#pragma unroll
  for (int j = 0; j < Count; ++j) {
    const int number = (j * split_tuning::threads + thread_id()) / burst * blocks + block;
    sample[j] = keys[positions.start_of(number) + thread_id() % burst];
  }
}

template <class Bits>
class bucket_proposer {
 public:
  struct storage {
    bucket_map<Bits> map;
    std::uint32_t counts[split_tuning::cells];
    key_survey<Bits> surveys[warp_size];
    std::uint32_t sums[warp_size];
  };

  AXISWISE_DEVICE bucket_proposer(const radix_parameters<Bits>& sort, const split_row<Bits>& row,
                                  const split_samples& samples, int block)
      : sort_(sort), row_(row), samples_(samples), block_(block) {}

  AXISWISE_DEVICE void run() {
    // Every block must get the same cells, so they come from keys that all read.
    Bits common[split_tuning::common_samples];
    read_sample(common, row_.keys, samples_.common, 0, 1);
    read_sample(ranks_, row_.keys, samples_.own, block_, samples_.blocks);
    clear_counts();
    const key_survey<Bits> keys = survey(common);
    if (count_bits(keys.varying_digits()) < row_.plan.passes + 2) return;

    const auto ruler = cell_ruler<Bits>::around(keys.range, sort_.by.is_integer());
#pragma unroll
    for (int j = 0; j < split_tuning::samples; ++j) {
      ranks_[j] = sort_.by.rank(ranks_[j]);
      atomic_add(shared().counts + ruler.locate(ranks_[j]).cell, 1);
    }
    sync_block();
    if (samples_.blocks > 1 && !gather_counts()) return;

    const bool digits_suffice = !sync_block_any(crowds_leading_digits(ruler));
    make_map(ruler);
    if (sync_block_any(has_heavy_bucket())) return;
    auto* const map = reinterpret_cast<packet*>(sort_.maps + row_.number);
    for (int i = thread_id(); i < static_cast<int>(sizeof(bucket_map<Bits>) / sizeof(packet)); i += threads) {
      map[i] = reinterpret_cast<const packet*>(&shared().map)[i];
    }
    if (thread_id() == 0)
      sort_.rows[row_.number].proposed = digits_suffice ? split_kind::by_leading_digits : split_kind::by_map;
  }

 private:
  static constexpr int threads = split_tuning::threads;
  static constexpr int cells = split_tuning::cells;
  static constexpr int cells_per_thread = cells / threads;
  static constexpr int block_samples = split_tuning::block_samples;

  AXISWISE_DEVICE static storage& shared() { return *shared_memory<storage>(); }
  AXISWISE_DEVICE static int cell(int j) { return thread_id() * cells_per_thread + j; }

  AXISWISE_DEVICE static void clear_counts() {
    for (int j = 0; j < cells_per_thread; ++j) shared().counts[cell(j)] = 0;
  }

  AXISWISE_DEVICE key_survey<Bits> survey(const Bits (&keys)[split_tuning::common_samples]) const {
    const Bits first = sort_.by.rank(row_.keys[0]);
    key_survey<Bits> mine;
#pragma unroll
    for (const Bits key : keys) mine.include(sort_.by.rank(key), first);
    return block_survey(mine, shared().surveys);
  }

  /// Returns true in the one block that goes on, with the counts of all.
  AXISWISE_DEVICE bool gather_counts() const {
    for (int i = thread_id(); i < cells; i += threads) {
      if (shared().counts[i] != 0) atomic_add(row_.cell_counts + i, shared().counts[i]);
    }
    if (!is_last_block(&sort_.rows[row_.number].samplers_done, 1, samples_.blocks)) return false;
    for (int i = thread_id(); i < cells; i += threads) shared().counts[i] = row_.cell_counts[i];
    sync_block();
    return true;
  }

  /// Integers that fill most of their type evenly, as hashes do, have buckets in their leading digits, with no map.
  [[nodiscard]] AXISWISE_DEVICE bool crowds_leading_digits(const cell_ruler<Bits>& ruler) const {
    const split_plan& plan = row_.plan;
    if (!sort_.by.is_integer() || plan.bucket_bits != 8 * plan.passes || ruler.dropped_bits != 8 * sizeof(Bits) - 32) {
      return true;
    }
    const float items_per_sample =
        static_cast<float>(row_.length) / static_cast<float>(samples_.blocks * block_samples);
    const float cells_per_bucket = static_cast<float>(ruler.cells_in_all) / static_cast<float>(plan.buckets());
    std::uint32_t fullest = 0;
    for (int j = 0; j < cells_per_thread; ++j) fullest = greater(fullest, shared().counts[cell(j)]);
    return static_cast<float>(fullest) * items_per_sample * cells_per_bucket > 0.6F * static_cast<float>(plan.capacity);
  }

  /// A cell counts as its fullest neighbour: where the keys end or thin out within it, they crowd its near side.
  AXISWISE_DEVICE void make_map(const cell_ruler<Bits>& ruler) const {
    const std::uint32_t* const counts = shared().counts;
    // One more level for each cell in use makes up for rounding, which could double a bucket.
    const auto samples_per_level =
        static_cast<std::uint32_t>(samples_.blocks * block_samples) >> split_tuning::most_bucket_bits;
    std::uint32_t weights[cells_per_thread];
    std::uint32_t sum = 0;
#pragma unroll
    for (int j = 0; j < cells_per_thread; ++j) {
      weights[j] =
          greater(counts[cell(j)], greater(counts[greater(cell(j) - 1, 0)], counts[lesser(cell(j) + 1, cells - 1)]));
      if (weights[j] != 0) weights[j] += samples_per_level;
      sum += weights[j];
    }
    auto [before, total] = block_prefix_sum(sum, shared().sums);
    const float levels_per_weight = 65535.0F / static_cast<float>(total);
    const auto level_at = [&](std::uint32_t weight) {
      return static_cast<std::uint32_t>(static_cast<float>(weight) * levels_per_weight);
    };
#pragma unroll
    for (int j = 0; j < cells_per_thread; ++j) {
      shared().map.cells[cell(j)] = level_at(before) << 16 | (level_at(before + weights[j]) - level_at(before));
      before += weights[j];
    }
    if (thread_id() == 0) shared().map.ruler = ruler;
    clear_counts();
    sync_block();
  }

  /// This spares most rows with a heavy key or a tight cluster the exact count. Buckets share counters.
  [[nodiscard]] AXISWISE_DEVICE bool has_heavy_bucket() const {
    const split_plan& plan = row_.plan;
    const auto level_of = shared().map.reader();
#pragma unroll
    for (int j = 0; j < split_tuning::samples; ++j)
      atomic_add(shared().counts + (level_of(ranks_[j]) >> (32 - plan.bucket_bits)) % cells, 1);
    sync_block();
    const auto samples_in_full_bucket = static_cast<std::uint32_t>(plan.capacity * block_samples / row_.length);
    bool found = false;
    for (int j = 0; j < cells_per_thread; ++j) {
      found |= shared().counts[cell(j)] > 2 * samples_in_full_bucket + 8 * block_samples / cells;
    }
    return found;
  }

  const radix_parameters<Bits>& sort_;
  const split_row<Bits>& row_;
  const split_samples& samples_;
  int block_;
  Bits ranks_[split_tuning::samples] = {};
};

template <class Bits>
struct split_sample_parameters : split_parameters<Bits> {
  split_samples samples;
};

template <class Bits>
__global__ void __launch_bounds__(split_tuning::threads)
    split_sample_kernel(row_grid grid, const __grid_constant__ split_sample_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (grid.has_row()) bucket_proposer<Bits>(p.sort, p.row(grid.row()), p.samples, static_cast<int>(grid.tile())).run();
}

template <class Bits>
void propose_buckets(const split_parameters<Bits>& split, std::int64_t rows, gpu_job& job) {
  const split_samples samples(split.sort.length);
  launch_overlapped(job, split_sample_kernel<Bits>, row_grid(rows, samples.blocks),
                    {split_tuning::threads, sizeof(typename bucket_proposer<Bits>::storage)},
                    split_sample_parameters<Bits>{split, samples});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
