// Top-k of long rows in one read, at the same cost for any data.
//
// The whole GPU reads the keys once and keeps the least rank of each small group of neighbours. The k best items lie
// in the k best groups, ties going to the earlier group, so the k-th best of those minima is a threshold that filters
// out all other groups unread. One block a row then radix-selects k groups, reads only them, and sorts the few more
// than k items that reach the threshold; if ties make them many, it selects again first. Very long rows get more levels
// of groups. Every list stays in index order, which is what keeps ties stable.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/block_select.cuh"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/key_packets.cuh"
#include "axiswise/detail/device/pitched_rows.cuh"
#include "axiswise/detail/device/row_sorter.cuh"
#include "axiswise/detail/device/warp_rank.cuh"
#include "axiswise/detail/select/select_tree.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct tree_parameters {
  topk_problem problem;
  key_order<Bits> by;
  key_order<Bits> by_rank;
  Bits last_key;  ///< one that no key comes after
  int group_log2;
  int level;  ///< to make, or to start from
  int list_slots;
  bool block_reads_row;
  pitched_rows levels[select_tree::max_levels + 1];

  /// Level 0 is the keys, and the others are ranks. Their number depends on the row's alignment, as the groups do.
  [[nodiscard]] AXISWISE_DEVICE packet_row<Bits> entries(std::int64_t row, int of_level) const {
    const packet_row<Bits> keys(levels[0].template row<const Bits>(row), problem.length);
    if (of_level == 0) return keys;
    return {levels[of_level].template row<const Bits>(row), ((keys.end_slot() - 1) >> (of_level * group_log2)) + 1};
  }
};

/// The warp finds the least rank of each group in packets first + k * stride of `from`, and writes it to `minima`.
template <class Bits>
AXISWISE_DEVICE void find_minima(const packet_row<Bits>& from, const key_order<Bits>& by, Bits filler, int group_log2,
                                 std::uint32_t first, int stride, Bits* minima) {
  constexpr int per_packet = key_packet<Bits>::size;
  key_packet<Bits> packets[minima_tuning::packets];
  from.read(packets, first, stride, filler);

  typename key_order<Bits>::rank_type least[minima_tuning::packets];
#pragma unroll
  for (int k = 0; k < minima_tuning::packets; ++k) {
    least[k] = by.max_rank;
#pragma unroll
    for (int j = 0; j < per_packet; ++j) least[k] = lesser(least[k], by.rank(packets[k][j]));
  }
  const int lanes = (1 << group_log2) / per_packet;
  for (int mask = 1; mask < lanes; mask *= 2) {
#pragma unroll
    for (auto& rank : least) rank = lesser(rank, shuffle_xor(rank, mask));
  }
  if ((lane_id() & (lanes - 1)) != 0) return;
#pragma unroll
  for (int k = 0; k < minima_tuning::packets; ++k) {
    const std::uint32_t source = (first + k * stride) * per_packet;
    if (source < from.end_slot()) minima[source >> group_log2] = static_cast<Bits>(least[k]);
  }
}

template <class Bits>
__global__ void __launch_bounds__(minima_tuning::threads)
    group_minima_kernel(row_grid grid, const __grid_constant__ tree_parameters<Bits> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row()) return;
  const bool reads_keys = p.level == 1;
  const key_order<Bits> by = reads_keys ? p.by : p.by_rank;
  const auto first =
      static_cast<std::uint32_t>(grid.tile() * minima_tuning::threads * minima_tuning::packets + thread_id());
  find_minima(p.entries(grid.row(), p.level - 1), by, reads_keys ? p.last_key : static_cast<Bits>(by.max_rank),
              p.group_log2, first, minima_tuning::threads, p.levels[p.level].template row<Bits>(grid.row()));
}

/// Walks one row's tree from the top, keeping the k best entries of each level.
template <class Bits>
class tree_descent {
 public:
  AXISWISE_DEVICE tree_descent(const tree_parameters<Bits>& p, std::int64_t row)
      : p_(p),
        row_(row),
        k_(static_cast<int>(p.problem.k)),
        chosen_(
            reinterpret_cast<std::uint32_t*>(shared_memory<std::byte>() + select_tree::lists_offset(block_threads()))),
        next_chosen_(chosen_ + p.list_slots),
        ranks_(reinterpret_cast<Bits*>(next_chosen_ + p.list_slots)) {}

  AXISWISE_DEVICE void run() {
    if (p_.block_reads_row) read_row();
#pragma unroll 1
    for (int level = p_.level; level >= 0; --level) {
      if (level > 0 || level == p_.level || !try_filtering()) choose_from(level);
      std::uint32_t* const finished = next_chosen_;
      next_chosen_ = chosen_;
      chosen_ = finished;
      sync_block();
    }
    sort_and_store();
  }

 private:
  using rank_type = typename key_order<Bits>::rank_type;
  using selector = radix_selector<rank_type, std::uint32_t>;
  static constexpr int per_packet = key_packet<Bits>::size;
  static_assert(selector::shared_bytes(128) <=
                radix_counter_bytes(128 / warp_size) + select_tree::selector_header_room);

  /// Makes level 1 in `ranks_`. Ends with a barrier.
  AXISWISE_DEVICE void read_row() const {
    const packet_row<Bits> keys = p_.entries(row_, 0);
    const auto packets = static_cast<std::uint32_t>(ceil_div(keys.end_slot(), per_packet));
    const std::uint32_t round = minima_tuning::packets * block_threads();
#pragma unroll 1
    for (std::uint32_t first = 0; first < packets; first += round) {
      if (thread_id() == 0) keys.prefetch(first + round, round);
      find_minima(keys, p_.by, p_.last_key, p_.group_log2, first + thread_id(), block_threads(), ranks_);
    }
    sync_block();
  }

  /// Lists the slots of the chosen groups' keys that reach the threshold, in order, unless they are too many.
  AXISWISE_DEVICE bool try_filtering() {
    const packet_row<Bits> keys = p_.entries(row_, 0);
    const int log2 = p_.group_log2;
    const int packets = (count_ << log2) / per_packet;
    // At most 32 keys a thread.
    const int share = small_divisor(block_threads()).quotient(packets + block_threads() - 1);
    const int first = thread_id() * share;
    const int count = lesser(share, packets - first);
    const auto source_of = [&](int key) {
      const auto slot = static_cast<std::uint32_t>(first * per_packet + key);
      return (chosen_[slot >> log2] << log2) + (slot & ((1U << log2) - 1));
    };

    constexpr int batch = lesser(4, 16 / per_packet);
    std::uint32_t passing = 0;
#pragma unroll 1
    for (int done = 0; done < count; done += batch) {
      key_packet<Bits> loaded[batch];
      std::uint32_t held[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const std::uint32_t source = source_of(lesser(done + k, count - 1) * per_packet);
        loaded[k] = keys.read_one(source / per_packet, p_.last_key);
        held[k] = done + k < count ? keys.held_from(source) : 0;
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        std::uint32_t reaching = 0;
#pragma unroll
        for (int j = 0; j < per_packet; ++j) reaching |= p_.by.rank(loaded[k][j]) <= threshold_ ? 1U << j : 0;
        passing |= (reaching & held[k]) << ((done + k) * per_packet);
      }
    }
    const auto listed =
        block_prefix_sum<std::uint32_t>(count_bits(passing), selector(shared_memory<std::byte>()).free_bins());
    if (static_cast<int>(listed.total) > p_.list_slots) return false;
    for (std::uint32_t* list = next_chosen_ + listed.before; passing != 0; passing &= passing - 1) {
      *list++ = source_of(lowest_bit(passing));
    }
    count_ = static_cast<int>(listed.total);
    return true;
  }

  /// Lists the slots of the chosen groups' k best entries, in order.
  AXISWISE_DEVICE void choose_from(int level) {
    const packet_row<Bits> entries = p_.entries(row_, level);
    const bool is_top = level == p_.level;
    const int log2 = p_.group_log2;
    // Only the first and the last of the chosen groups can have slots with no entry.
    const int skipped = is_top || chosen_[0] == 0 ? entries.lead() : 0;
    const std::int64_t last_begin = is_top ? 0 : std::int64_t{chosen_[count_ - 1]} << log2;
    const int size = static_cast<int>(is_top ? entries.end_slot()
                                             : ((count_ - 1) << log2) +
                                                   lesser<std::int64_t>(entries.end_slot() - last_begin, 1 << log2)) -
                     skipped;
    const auto source_of = [&](int entry) {
      const auto slot = static_cast<std::uint32_t>(entry + skipped);
      return is_top ? slot : (chosen_[slot >> log2] << log2) + (slot & ((1U << log2) - 1));
    };

    const selector select(shared_memory<std::byte>());
    rank_range<rank_type> mine;
    const auto load_ranks = [&](auto rank_of) {
      constexpr int batch = 8;
      for (int first = thread_id(); first < size; first += batch * block_threads()) {
        Bits loaded[batch];
#pragma unroll
        for (int j = 0; j < batch; ++j)
          loaded[j] = entries.at_slot(source_of(lesser(first + j * block_threads(), size - 1)));
#pragma unroll
        for (int j = 0; j < batch; ++j) {
          const rank_type rank = rank_of(loaded[j]);
          mine.include(rank);
          if (first + j * block_threads() < size) ranks_[first + j * block_threads()] = static_cast<Bits>(rank);
        }
      }
    };
    if (level == 0) {
      load_ranks([&](Bits key) { return p_.by.rank(key); });
    } else if (p_.block_reads_row) {
      for (int entry = thread_id(); entry < size; entry += block_threads()) mine.include(ranks_[entry]);
    } else {
      load_ranks([](Bits rank) { return rank_type{rank}; });
    }
    const auto count_ranks = [&](rank_range<rank_type> range, auto add) {
#pragma unroll 4
      for (int entry = thread_id(); entry < size; entry += block_threads()) {
        if (range.holds(ranks_[entry])) add(ranks_[entry], 1);
      }
    };
    rank_range<rank_type> range = select.bounds(mine);
    range.high = lesser(range.high, threshold_);
    const auto cut = select.find(range, count_ranks, [&](std::uint32_t) { return k_; });
    if (size >= k_) threshold_ = cut.boundary.high;

    // Each thread lists a range of entries; an odd length keeps them off each other's banks.
    const int per_thread = static_cast<int>(small_divisor(block_threads()).quotient(size + block_threads() - 1)) | 1;
    const slot_range share{thread_id() * per_thread, lesser((thread_id() + 1) * per_thread, size)};
    constexpr std::uint32_t one_tie = 1U << 16;
    std::uint32_t counts = 0;
#pragma unroll 4
    for (int entry = share.begin; entry < share.end; ++entry) {
      counts += ranks_[entry] < cut.boundary.low ? 1 : ranks_[entry] <= cut.boundary.high ? one_tie : 0;
    }
    const std::uint32_t before = block_prefix_sum(counts, select.free_bins()).before;
    std::uint32_t ties = before / one_tie;
    std::uint32_t* list = next_chosen_ + before % one_tie + lesser(ties, cut.needed);
    for (int entry = share.begin; counts != 0 && entry < share.end; ++entry) {
      const rank_type rank = ranks_[entry];
      if (rank <= cut.boundary.high && (rank < cut.boundary.low || ties++ < cut.needed)) *list++ = source_of(entry);
    }
    count_ = lesser(k_, size);
  }

  AXISWISE_DEVICE void sort_and_store() {
    const packet_row<Bits> row = p_.entries(row_, 0);
    Bits* const keys = ranks_;
    const auto store = [&](int position, int origin) {
      p_.problem.store(row_, position, keys[origin], chosen_[origin] - row.lead());
    };
    std::uint32_t* const varying_digits = digit_sorter::spare_word(shared_memory<std::byte>());
    if (thread_id() == 0) *varying_digits = 0;
    // Few enough are placed by counting, which has no barriers to wait at.
    const bool by_counting = count_ <= radix_batch_items;
    auto* const ranks = reinterpret_cast<rank_type*>(shared_memory<std::byte>() + radix_counter_bytes(0));
    for (int i = thread_id(); i < count_; i += block_threads()) {
      keys[i] = row.at_slot(chosen_[i]);
      if (by_counting) ranks[i] = p_.by.rank(keys[i]);
    }
    sync_block();

    if (by_counting) {
      const int position = thread_id() < count_ ? count_predecessors(ranks, count_, thread_id()) : k_;
      if (position < k_) store(position, thread_id());
    } else {
      auto* const order = reinterpret_cast<std::uint16_t*>(keys + p_.list_slots);
      row_sorter<Bits>(keys, count_, p_.by, order, shared_memory<std::byte>()).sort(varying_digits);
      for (int position = thread_id(); position < k_; position += block_threads()) store(position, order[position]);
    }
  }

  const tree_parameters<Bits>& p_;
  std::int64_t row_;
  int k_;
  int count_ = 0;                        // of `chosen_`
  rank_type threshold_ = ~rank_type{0};  // at least k entries of every lower level reach it
  std::uint32_t* chosen_;
  std::uint32_t* next_chosen_;
  Bits* ranks_;
};

template <class Bits>
__global__ void __launch_bounds__(select_tree::max_threads)
    tree_descent_kernel(row_grid grid, const __grid_constant__ tree_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (grid.has_row()) tree_descent<Bits>(p, grid.row()).run();
}

/// For problems whose `select_tree` fits.
template <class Bits>
void tree_select(const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  constexpr int per_packet = key_packet<Bits>::size;
  const select_tree tree(problem, job.gpu());
  const key_order<Bits> by(ordering);
  const bool may_use_scratch =
      job.covers_smaller() && problem.rows <= select_tree::most_rows_with_level_in_scratch(job.gpu());
  tree_parameters<Bits> parameters{problem,
                                   by,
                                   key_order<Bits>({*dtype_of<Bits>()}),
                                   by.last_key(),
                                   tree.group_log2,
                                   tree.block_reads_row && !may_use_scratch ? 1 : 0,
                                   tree.list_slots,
                                   tree.block_reads_row,
                                   {}};
  parameters.levels[0] = pitched_rows(pitched_or_copied(problem.keys, problem.rows, problem.length, job));
  while (parameters.level < tree.levels) {
    const std::int64_t packets = ceil_div(tree.sizes[parameters.level], per_packet) + 1;
    const std::int64_t pitch = ceil_div(tree.sizes[++parameters.level], per_packet) * per_packet;
    parameters.levels[parameters.level] = pitched_rows(take_rows(job, problem.rows, pitch, sizeof(Bits)));
    launch_overlapped(job, group_minima_kernel<Bits>,
                      row_grid(problem.rows, ceil_div(packets, minima_tuning::threads * minima_tuning::packets)),
                      {minima_tuning::threads, 0}, parameters);
  }
  launch_overlapped(job, tree_descent_kernel<Bits>, row_grid(problem.rows, 1), {tree.threads, tree.shared_bytes},
                    parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
