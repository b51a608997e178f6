// The second step of a split: an exact count of each proposed bucket. If every bucket fits a block, the counts give the
// passes their histograms and the finish its slices.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/key_packets.cuh"
#include "axiswise/detail/sort/split_state.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The block's counts follow this in shared memory.
template <class Bits>
struct bucket_count_storage {
  bucket_map<Bits> map;
  std::uint32_t histograms[2][radix_digits];
  std::uint32_t sums[2][warp_size];
};

/// Past 2^15 buckets, two counts share a word.
AXISWISE_HOST_DEVICE int words_of_counts(const split_plan& plan) { return lesser(plan.buckets(), 1 << 15); }

/// The leading bits of `level_of(key)` number its bucket.
template <class Bits, class LevelOf>
AXISWISE_DEVICE void count_buckets_in_block(const Bits* keys, int items, const split_plan& plan, std::uint32_t* counts,
                                            LevelOf level_of) {
  if (words_of_counts(plan) == plan.buckets()) {
    return for_each_key(keys, items,
                        [&](Bits key) { atomic_add(counts + (level_of(key) >> (32 - plan.bucket_bits)), 1); });
  }
  const auto add = [&](std::uint32_t level, std::uint32_t count) {
    atomic_add(counts + (level >> 17), (level & 0x10000) != 0 ? count << 16 : count);
  };
  // The hardware merges increments of one word, but not other sums. Sorted keys would collide at every add.
  const auto add_packet = [&](const key_packet<Bits>& some) {
    constexpr int size = key_packet<Bits>::size;
    std::uint32_t levels[size];
    std::uint32_t differences = 0;
#pragma unroll
    for (int j = 0; j < size; ++j) {
      levels[j] = level_of(some[j]);
      differences |= levels[j] ^ levels[0];
    }
    if (differences >> 16 == 0) return add(levels[0], size);
#pragma unroll
    for (const std::uint32_t level : levels) add(level, 1);
  };
  for_each_packet(keys, items, add_packet, [&](Bits key) { add(level_of(key), 1); });
}

/// Four buckets at a time.
AXISWISE_DEVICE void add_to_totals(const std::uint32_t* counts, const split_plan& plan, std::uint16_t* totals) {
  for (int i = thread_id(); i < plan.buckets() / 4; i += split_tuning::threads) {
    std::uint64_t four = 0;
    if (words_of_counts(plan) == plan.buckets()) {
      const packet wide = reinterpret_cast<const packet*>(counts)[i];
#pragma unroll
      for (int j = 0; j < 4; ++j) four |= std::uint64_t{lesser(wide.words[j], 0xffffU)} << 16 * j;
    } else {
      four = reinterpret_cast<const std::uint64_t*>(counts)[i];
    }
    if (four != 0) atomic_add(reinterpret_cast<std::uint64_t*>(totals) + i, four);
  }
}

/// Returns whether the counts are whole and every bucket fits a block.
template <class Bits>
AXISWISE_DEVICE bool plan_slices(const split_row<Bits>& row) {
  auto& shared = *shared_memory<bucket_count_storage<Bits>>();
  const split_plan& plan = row.plan;
  using some_counts = key_packet<std::uint16_t>;
  constexpr int round_buckets = some_counts::size * split_tuning::threads;
  const auto read = [&](int first) {
    return first < plan.buckets() ? *reinterpret_cast<const some_counts*>(row.bucket_counts + first) : some_counts{};
  };

  std::uint32_t total = 0;
  std::uint32_t fullest = 0;
  std::uint32_t low_digits[some_counts::size] = {};  // a thread has the same ones in every round
  const int first_bucket = some_counts::size * thread_id();
  some_counts next = read(first_bucket);
#pragma unroll 1
  for (int round = 0; round * round_buckets < plan.buckets(); ++round) {
    const some_counts mine = next;
    next = read((round + 1) * round_buckets + first_bucket);
    std::uint32_t sum = 0;
#pragma unroll
    for (int j = 0; j < some_counts::size; ++j) {
      sum += mine[j];
      low_digits[j] += mine[j];
      fullest = greater<std::uint32_t>(fullest, mine[j]);
    }
    const auto sums = block_prefix_sum(sum, shared.sums[round % 2]);
    std::uint32_t end = total + sums.before;
    total += sums.total;
    if (sum == 0) continue;

    atomic_add(shared.histograms[1] + ((round * round_buckets + first_bucket) >> plan.low_bits()), sum);
    std::uint32_t slice = (end + plan.slice_items - 1) / plan.slice_items;
#pragma unroll
    for (int j = 0; j < some_counts::size; ++j) {
      end += mine[j];
#pragma unroll 1
      for (; slice * plan.slice_items < end; ++slice) row.boundaries[slice] = {end - mine[j], end};
    }
  }
#pragma unroll
  for (int j = 0; j < some_counts::size; ++j) {
    if (low_digits[j] != 0)
      atomic_add(shared.histograms[0] + ((first_bucket + j) & ((1 << plan.low_bits()) - 1)), low_digits[j]);
  }
  if (thread_id() == 0) row.boundaries[plan.slices] = {total, total};
  return !sync_block_any(fullest > static_cast<std::uint32_t>(plan.capacity) || total != row.length);
}

/// A range of a row, which counts as `parts` of `all_parts`.
struct counted_range {
  std::int64_t begin;
  std::int64_t end;  ///< may lie beyond the row's
  std::uint32_t parts;
  std::int64_t all_parts;
};

/// Returns true in the block that counted last, if the row is then split.
template <class Bits>
AXISWISE_DEVICE bool count_buckets_of(const radix_parameters<Bits>& sort, const split_row<Bits>& row,
                                      const counted_range& range) {
  radix_row& state = sort.rows[row.number];
  const split_kind proposed = state.proposed;
  if (proposed == split_kind::none) return false;

  const split_plan& plan = row.plan;
  auto& shared = *shared_memory<bucket_count_storage<Bits>>();
  auto* const counts = reinterpret_cast<std::uint32_t*>(&shared + 1);
  sort.maps[row.number].start_copying_to(&shared.map);
  for (int i = thread_id(); i < words_of_counts(plan) / 4; i += split_tuning::threads)
    reinterpret_cast<packet*>(counts)[i] = {};
  if (thread_id() < radix_digits) shared.histograms[0][thread_id()] = shared.histograms[1][thread_id()] = 0;
  finish_copies();
  sync_block();

  const auto items = static_cast<int>(lesser(range.end, row.length) - range.begin);
  const Bits* const keys = row.keys + range.begin;
  if (proposed == split_kind::by_map) {
    const auto level_of = shared.map.reader();
    count_buckets_in_block(keys, items, plan, counts, [&](Bits key) { return level_of(sort.by.rank(key)); });
  } else {
    const Bits flip = sort.by.rank(0);
    count_buckets_in_block(keys, items, plan, counts, [&](Bits key) {
      return static_cast<std::uint32_t>((key ^ flip) >> (8 * sizeof(Bits) - 32));
    });
  }
  sync_block();

  add_to_totals(counts, plan, row.bucket_counts);
  if (!is_last_block(&state.counted_parts, range.parts, range.all_parts) || !plan_slices(row)) return false;

  if (thread_id() < plan.passes * radix_digits) {
    const int pass = thread_id() / radix_digits;
    const int digit = thread_id() % radix_digits;
    sort.histograms.with_counts(sort.histogram_of(row.number, sort.digit_of_split_pass(pass, plan.passes)),
                                [&](auto* histogram) { histogram[digit] = shared.histograms[pass][digit]; });
  }
  if (thread_id() == 0) state.split = proposed;
  return true;
}

/// For rows with this plan or with fewer buckets.
template <class Bits>
block_shape bucket_count_block(const split_plan& plan) {
  return {split_tuning::threads, sizeof(bucket_count_storage<Bits>) + words_of_counts(plan) * sizeof(std::uint32_t)};
}

template <class Bits>
struct split_count_parameters : split_parameters<Bits> {
  std::int64_t items_per_block;
};

template <class Bits>
__global__ void __launch_bounds__(split_tuning::threads)
    split_count_kernel(row_grid grid, const __grid_constant__ split_count_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row()) return;
  const std::int64_t begin = grid.tile() * p.items_per_block;
  count_buckets_of(p.sort, p.row(grid.row()), {begin, begin + p.items_per_block, 1, grid.tiles()});
}

template <class Bits>
void count_buckets(const split_parameters<Bits>& split, std::int64_t rows, gpu_job& job) {
  const int multiprocessors = job.gpu().multiprocessors;
  // The fewest waves that are nine tenths full.
  std::int64_t wave_blocks = multiprocessors;
  while (wave_blocks % rows * 10 > wave_blocks && wave_blocks < 8 * multiprocessors) wave_blocks += multiprocessors;
  const std::int64_t blocks = greater<std::int64_t>(wave_blocks / rows, 1);
  const std::int64_t items_per_block = ceil_div(split.sort.length, blocks * cache_line_bytes) * cache_line_bytes;
  launch_overlapped(job, split_count_kernel<Bits>, row_grid(rows, ceil_div(split.sort.length, items_per_block)),
                    bucket_count_block<Bits>(split.sort.split), split_count_parameters<Bits>{split, items_per_block});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
