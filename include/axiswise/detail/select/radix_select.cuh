// Finds the k best items of each row when k is too large for one block, with several blocks a row. Rounds of
// histograms narrow down the k-th rank from its top bits; then the items are counted and listed in index order.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/block_sum.cuh"
#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/key_packets.cuh"
#include "axiswise/detail/device/pitched_rows.cuh"
#include "axiswise/detail/select/problem.hpp"
#include "axiswise/detail/select/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A row's search so far. All of it starts as zero.
struct selection_state {
  std::uint64_t prefix;  ///< the top bits of the k-th rank
  std::uint64_t below;   ///< items known to rank before it
  bool settled;          ///< every item with that prefix is among the k, so no more rounds are needed
  int shift;             ///< of the prefix
  std::uint64_t bins[radix_select_tuning::bins];
};

/// Items whose prefix is less than, and equal to, the k-th's.
struct selection_counts {
  std::uint64_t below;
  std::uint64_t ties;

  AXISWISE_DEVICE selection_counts operator+(selection_counts other) const {
    return {below + other.below, ties + other.ties};
  }
  AXISWISE_DEVICE selection_counts operator-(selection_counts other) const {
    return {below - other.below, ties - other.ties};
  }
};

template <class Bits>
struct radix_select_parameters {
  topk_problem problem;  ///< with pitched keys
  key_order<Bits> by;
  selection_state* states;
  selection_counts* counts;  ///< [row][warp of the row]
  std::int64_t blocks_per_row;
  std::int64_t items_per_warp;
  int shift;  ///< of this round's digit
  int width;  ///< its bits
};

template <class Bits, class Tuning = radix_select_tuning>
__global__ void __launch_bounds__(Tuning::threads)
    count_candidates_kernel(row_grid grid, const __grid_constant__ radix_select_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row() || p.states[grid.row()].settled) return;
  using rank_type = typename key_order<Bits>::rank_type;
  selection_state& state = p.states[grid.row()];
  auto* const bins = shared_memory<std::uint32_t>();
  for (int bin = thread_id(); bin < Tuning::bins; bin += Tuning::threads) bins[bin] = 0;
  sync_block();
  const rank_type first_digit = static_cast<rank_type>(state.prefix) << p.width;
  const rank_type digits = rank_type{1} << p.width;
  const std::int64_t begin = grid.tile() * p.items_per_warp * Tuning::warps;
  const auto count = static_cast<int>(lesser(p.items_per_warp * Tuning::warps, p.problem.length - begin));
  for_each_key(p.problem.keys.template row<const Bits>(grid.row()) + begin, count, [&](Bits key) {
    const rank_type digit = (p.by.rank(key) >> p.shift) - first_digit;
    if (digit < digits) atomic_add(bins + digit, 1);
  });
  sync_block();
  for (int bin = thread_id(); bin < Tuning::bins; bin += Tuning::threads) {
    if (bins[bin] != 0) atomic_add(state.bins + bin, bins[bin]);
  }
}

/// A block a row keeps the bin that holds the k-th item, and clears the bins.
template <class Bits, class Tuning = radix_select_tuning>
__global__ void __launch_bounds__(Tuning::threads)
    narrow_candidates_kernel(row_grid grid, const __grid_constant__ radix_select_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row() || p.states[grid.row()].settled) return;
  constexpr int per_thread = Tuning::bins / Tuning::threads;
  selection_state& state = p.states[grid.row()];
  const auto k = static_cast<std::uint64_t>(p.problem.k);
  std::uint64_t before = state.below;
  std::uint64_t counts[per_thread];
  std::uint64_t sum = 0;
#pragma unroll
  for (int j = 0; j < per_thread; ++j) {
    counts[j] = state.bins[thread_id() * per_thread + j];
    state.bins[thread_id() * per_thread + j] = 0;
    sum += counts[j];
  }
  before += block_prefix_sum(sum, shared_memory<std::uint64_t>()).before;
#pragma unroll
  for (int j = 0; j < per_thread; ++j) {
    if (before < k && k <= before + counts[j]) {
      state.prefix = (state.prefix << p.width) + thread_id() * per_thread + j;
      state.below = before;
      state.settled = k == before + counts[j];
      state.shift = p.shift;
    }
    before += counts[j];
  }
}

/// Each warp walks its range of the row. It either counts the chosen items or, from the counts before it, lists them.
template <class Bits, bool Lists, class Tuning = radix_select_tuning>
__global__ void __launch_bounds__(Tuning::threads)
    walk_chosen_kernel(row_grid grid, const __grid_constant__ radix_select_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row()) return;
  const selection_state& state = p.states[grid.row()];
  const auto prefix = static_cast<typename key_order<Bits>::rank_type>(state.prefix);
  const int shift = state.shift;
  const std::uint64_t ties_needed = p.problem.k - state.below;
  const std::int64_t warp = grid.tile() * Tuning::warps + warp_id();
  selection_counts& counts = p.counts[grid.row() * p.blocks_per_row * Tuning::warps + warp];
  selection_counts seen = Lists ? counts : selection_counts{};
  const Bits* const keys = p.problem.keys.template row<const Bits>(grid.row());
  const std::int64_t end = lesser((warp + 1) * p.items_per_warp, p.problem.length);

  for (std::int64_t first = warp * p.items_per_warp; first < end; first += Tuning::batch * warp_size) {
    const auto count = static_cast<int>(lesser<std::int64_t>(end - first, Tuning::batch * warp_size));
    Bits loaded[Tuning::batch];
#pragma unroll
    for (int j = 0; j < Tuning::batch; ++j) loaded[j] = keys[first + lesser(j * warp_size + lane_id(), count - 1)];
#pragma unroll
    for (int j = 0; j < Tuning::batch; ++j) {
      const bool is_real = j * warp_size + lane_id() < count;
      const bool is_below = is_real && p.by.rank(loaded[j]) >> shift < prefix;
      const bool is_tie = is_real && p.by.rank(loaded[j]) >> shift == prefix;
      const unsigned belows = ballot(is_below);
      const unsigned ties = ballot(is_tie);
      const std::uint64_t ties_before = seen.ties + count_bits(ties & lanes_below());
      if (Lists && (is_below || (is_tie && ties_before < ties_needed))) {
        const std::uint64_t position =
            seen.below + count_bits(belows & lanes_below()) + lesser(ties_before, ties_needed);
        const std::int64_t to = grid.row() * p.problem.k + static_cast<std::int64_t>(position);
        p.problem.values.template as<Bits>()[to] = loaded[j];
        const erased_rows& indices = p.problem.indices;
        if (indices.present()) store_bits(indices.data, indices.item_bytes, to, first + j * warp_size + lane_id());
      }
      seen.below += count_bits(belows);
      seen.ties += count_bits(ties);
    }
  }
  if (!Lists && lane_id() == 0) counts = seen;
}

/// A block a row turns the warps' counts into their exclusive sums.
template <class Bits, class Tuning = radix_select_tuning>
__global__ void __launch_bounds__(Tuning::threads)
    sum_chosen_kernel(row_grid grid, const __grid_constant__ radix_select_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (!grid.has_row()) return;
  const std::int64_t warps = p.blocks_per_row * Tuning::warps;
  selection_counts* const counts = p.counts + grid.row() * warps;
  const std::int64_t per_thread = ceil_div(warps, Tuning::threads);
  const std::int64_t end = lesser((thread_id() + 1) * per_thread, warps);
  selection_counts sum{};
  for (std::int64_t i = thread_id() * per_thread; i < end; ++i) sum = sum + counts[i];
  sum = block_prefix_sum(sum, shared_memory<selection_counts>()).before;
  for (std::int64_t i = thread_id() * per_thread; i < end; ++i) {
    const selection_counts own = counts[i];
    counts[i] = sum;
    sum = sum + own;
  }
}

/// Writes the k best items in index order, not sorted. The outputs are packed, and `values` is present.
template <class Bits, class Tuning = radix_select_tuning>
void radix_select(topk_problem problem, const key_order<Bits>& by, gpu_job& job) {
  constexpr std::int64_t round = Tuning::batch * warp_size;
  constexpr std::int64_t most_items_per_warp = std::int64_t{1} << 26;  // a block's count fits an int
  problem.keys = pitched_or_copied(problem.keys, problem.rows, problem.length, job);
  const std::int64_t wanted_warps =
      ceil_div(Tuning::blocks_per_multiprocessor * job.gpu().multiprocessors, problem.rows) * Tuning::warps;
  const std::int64_t items_per_warp =
      lesser(ceil_div(problem.length, wanted_warps * round) * round, most_items_per_warp);
  const std::int64_t blocks_per_row = ceil_div(problem.length, items_per_warp * Tuning::warps);
  const std::int64_t most_blocks = Tuning::blocks_per_multiprocessor * job.gpu().multiprocessors +
                                   problem.rows * ceil_div(problem.length, most_items_per_warp * Tuning::warps);
  auto* const counts =
      job.take<selection_counts>(job.count_or_most(problem.rows * blocks_per_row, most_blocks) * Tuning::warps);
  radix_select_parameters<Bits> parameters{
      problem, by, take_zeroed<selection_state>(job, problem.rows), counts, blocks_per_row, items_per_warp, by.bits, 0};

  const auto run = [&](auto kernel, std::int64_t blocks) {
    launch_overlapped(job, kernel, row_grid(problem.rows, blocks),
                      {Tuning::threads, Tuning::bins * sizeof(std::uint32_t)}, parameters);
  };
  while (parameters.shift > 0) {
    parameters.width = lesser(parameters.shift, Tuning::digit_bits);
    parameters.shift -= parameters.width;
    run(count_candidates_kernel<Bits>, blocks_per_row);
    run(narrow_candidates_kernel<Bits>, 1);
  }
  run(walk_chosen_kernel<Bits, false>, blocks_per_row);
  run(sum_chosen_kernel<Bits>, 1);
  run(walk_chosen_kernel<Bits, true>, blocks_per_row);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
