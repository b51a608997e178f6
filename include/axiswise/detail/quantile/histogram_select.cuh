// Runs the search of row_search.cuh. A block that has a row to itself does all of it in one launch. Where several share
// a row, each launch is one step, and the block that ends its read last does the rest of that step. The launches are as
// many as the worst data needs; most data takes two or three reads, and leaves the others nothing to do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/row_reader.cuh"
#include "axiswise/detail/quantile/row_search.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// What the blocks of a row share. It starts as zero.
template <class Rank>
struct shared_search {
  search_state<Rank> state;
  read_tally<Rank> tally;
  std::uint32_t arrived;
  std::uint64_t bins[statistic_tuning::max_threads * statistic_tuning::bins_per_thread];  ///< then, the lists
};

template <class Bits>
struct histogram_select_parameters {
  using rank_type = typename key_order<Bits>::rank_type;

  statistic_problem problem;
  key_order<Bits> by;
  Bits filler;  ///< pads the last read of a row. It comes last in the order, so it moves no target
  target_batch targets;
  int bins_log2;                       ///< of the block
  int target_bins_log2;                ///< of each target, after the first round
  int capacity;                        ///< of each target's list
  std::int64_t piece;                  ///< of a row, for each block
  shared_search<rank_type>* searches;  ///< null if a row has one block
};

template <class Rank>
struct alignas(packet) search_storage {
  search_state<Rank> state;
  read_tally<Rank> tally;
  std::uint64_t goals[statistic_tuning::most_targets];  ///< each target's place among the items of all bins
  std::uint64_t warp_sums[warp_size];
  rank_range<Rank> warp_ranges[warp_size];

  bool is_last;
};

/// The targets' lists, in the memory of the bins. Only a kth_value has positions.
template <class Rank>
struct target_lists {
  std::uint64_t* positions;
  Rank* ranks;

  AXISWISE_DEVICE target_lists(void* memory, int position_count)
      : positions(static_cast<std::uint64_t*>(memory)), ranks(reinterpret_cast<Rank*>(positions + position_count)) {}
};

template <class Bits>
class row_searcher {
 public:
  using rank_type = typename key_order<Bits>::rank_type;
  using tuning = statistic_tuning;

  AXISWISE_DEVICE row_searcher(const histogram_select_parameters<Bits>& p, const row_grid& grid)
      : p_(p),
        shared_(*shared_memory<search_storage<rank_type>>()),
        bins_(reinterpret_cast<std::uint32_t*>(&shared_ + 1)),
        row_(grid.row()),
        begin_(grid.tile() * p.piece),
        blocks_(static_cast<std::uint32_t>(grid.tiles())),
        search_(p.searches != nullptr ? p.searches + row_ : nullptr) {}

  AXISWISE_DEVICE void run() {
    search_step step = search_ != nullptr ? search_->state.next : search_step::first_round;
    if (step == search_step::done) return;
    if (search_ != nullptr && thread_id() < p_.targets.count)
      shared_.state.targets[thread_id()] = search_->state.targets[thread_id()];
    do {
      if (thread_id() == 0) shared_.tally = {};
      if (step == search_step::list) {
        sync_block();
        list_items();
        if (!gather_lists()) return;
        finish();
        step = search_step::done;
      } else {
        for (int i = thread_id(); i < block_threads() * tuning::bins_per_thread / 4; i += block_threads())
          reinterpret_cast<packet*>(bins_)[i] = {};
        step == search_step::first_round ? count_all() : count_within_targets(step);
        if (!gather_bins()) return;
        step = narrow(step);
      }
    } while (search_ == nullptr && step != search_step::done);
    if (search_ == nullptr) return;
    if (thread_id() < p_.targets.count) search_->state.targets[thread_id()] = shared_.state.targets[thread_id()];
    if (thread_id() == 0) search_->state.next = step;
  }

 private:
  static constexpr int packet_keys = key_packet<Bits>::size;
  static constexpr int packets = lesser(greater(16 / packet_keys, 1), packets_in_flight);
  static constexpr int batch = packets * packet_keys;

  /// Calls `visit(ranks, position_of)` with the batches of the block's piece that have any of the `wanted` positions.
  /// `position_of(j)` counts within the row.
  template <class Visit>
  AXISWISE_DEVICE void read_piece(rank_range<std::uint64_t> wanted, Visit visit) const {
    const erased_rows& x = p_.problem.x;
    const row_reader<Bits> piece(x.row<const Bits>(row_) + begin_ * x.layout.step, x.layout.step,
                                 lesser(p_.piece, p_.problem.length - begin_));
    const std::uint32_t round = packets * block_threads();
    const auto packet_at = [&](std::uint64_t position) {
      return static_cast<std::uint32_t>(lesser<std::int64_t>(
          greater<std::int64_t>(static_cast<std::int64_t>(position) - begin_, 0) / packet_keys, piece.packets()));
    };
    const std::uint32_t end = packet_at(wanted.high + packet_keys);
#pragma unroll 1
    for (std::uint32_t first = packet_at(wanted.low) / round * round + warp_id() * packets * warp_size; first < end;
         first += round) {
      if (lane_id() == 0) piece.prefetch(first + round, packets * warp_size);
      key_packet<Bits> loaded[packets];
      piece.read_spaced(loaded, first + lane_id(), warp_size, p_.filler);
      rank_type ranks[batch];
#pragma unroll
      for (int j = 0; j < batch; ++j) ranks[j] = p_.by.rank(loaded[j / packet_keys][j % packet_keys]);
      visit(ranks, [&](int j) -> std::uint64_t {
        return begin_ + (first + lane_id() + j / packet_keys * warp_size) * packet_keys + j % packet_keys;
      });
    }
  }

  /// Every block of a row finds the same. It has a barrier.
  [[nodiscard]] AXISWISE_DEVICE rank_range<rank_type> sampled_range() const {
    rank_range<rank_type> mine;
    const std::int64_t stride =
        p_.problem.length >> highest_bit(static_cast<std::uint32_t>(tuning::samples_per_thread * block_threads()));
#pragma unroll
    for (int j = 0; j < tuning::samples_per_thread; ++j) {
      // Uneven steps, so that data with a period is not met at one phase.
      const std::uint32_t number = j * block_threads() + thread_id();
      const std::int64_t position =
          number * stride + multiply_high(number * 0x9e3779b9, static_cast<std::uint32_t>(stride));
      const rank_type rank =
          p_.by.rank(p_.problem.x.template row<const Bits>(row_)[position * p_.problem.x.layout.step]);
      if (p_.by.is_integer() || (rank != 0 && rank != p_.by.max_rank)) mine.include(rank);  // not a NaN
    }
    const rank_range<rank_type> range = block_range(mine, shared_.warp_ranges);
    return sizeof(Bits) > 1 && range.low <= range.high ? range : rank_range<rank_type>{0, p_.by.max_rank};
  }

  AXISWISE_DEVICE void count_all() {
    first_bins_ = binned_range<rank_type>::of(sampled_range(), p_.bins_log2);
    const binned_range<rank_type> range = first_bins_;
    std::uint32_t greatest = 0;
    read_piece({0, static_cast<std::uint64_t>(p_.problem.length)},
               [&](const rank_type(&ranks)[batch], auto /*position_of*/) {
#pragma unroll
                 for (const rank_type rank : ranks) {
                   atomic_add(bins_ + range.bin_of(lesser(greater(rank, range.low), range.high)), 1);
                   greatest += rank == p_.by.max_rank ? 1 : 0;
                 }
               });
    greatest = warp_sum(greatest);
    if (lane_id() == 0) add_in_shared(&shared_.tally.greatest, greatest);
  }

  AXISWISE_DEVICE static bool holds_any(const rank_range<rank_type>& range, const rank_type (&ranks)[batch]) {
    rank_type nearest = ~rank_type{0};
#pragma unroll
    for (const rank_type rank : ranks) nearest = lesser(nearest, rank - range.low);
    return nearest <= range.high - range.low;
  }

  [[nodiscard]] AXISWISE_DEVICE bool is_listed(const search_target<rank_type>& target) const {
    return target.weight <= static_cast<std::uint64_t>(p_.capacity);
  }

  [[nodiscard]] AXISWISE_DEVICE bool wants_round(const search_target<rank_type>& target, search_step step) const {
    return !is_listed(target) && (step == search_step::by_position || target.ranks.low != target.ranks.high);
  }

  /// A bit for each target of which `test` holds. The whole warp calls it.
  template <class Test>
  [[nodiscard]] AXISWISE_DEVICE unsigned targets_where(Test test) const {
    return ballot(lane_id() < p_.targets.count && test(shared_.state.targets[lane_id()]));
  }

  /// Such a range probably holds one rank many times, which its bounds show rounds sooner than its bins would.
  [[nodiscard]] AXISWISE_DEVICE bool is_crowded(const search_target<rank_type>& target) const {
    return target.weight * tuning::crowded_share >= static_cast<std::uint64_t>(p_.problem.length);
  }

  AXISWISE_DEVICE void note_bounds(int t, const rank_type (&ranks)[batch]) const {
    const rank_range<rank_type> range = shared_.state.targets[t].ranks;
    rank_range<rank_type> held;
#pragma unroll
    for (const rank_type rank : ranks) {
      if (range.holds(rank)) held.include(rank);
    }
    held = {warp_min(held.low), warp_max(held.high)};
    if (lane_id() != 0) return;
    atomic_max(shared_.tally.not_least + t, ~held.low);
    atomic_max(shared_.tally.most + t, held.high);
  }

  AXISWISE_DEVICE void count_within_targets(search_step step) const {
    sync_block();
    if (step == search_step::by_position) {
      const rank_type tie = shared_.state.targets[0].ranks.low;
      const auto range = binned_range<std::uint64_t>::of(shared_.state.targets[0].positions, p_.bins_log2);
      return read_piece(range, [&](const rank_type(&ranks)[batch], auto position_of) {
#pragma unroll
        for (int j = 0; j < batch; ++j) {
          if (ranks[j] == tie && range.holds(position_of(j))) atomic_add(bins_ + range.bin_of(position_of(j)), 1);
        }
      });
    }
    const unsigned counted = targets_where([&](const auto& target) { return wants_round(target, step); });
    const unsigned crowded = targets_where([&](const auto& target) { return is_crowded(target); });
    read_piece(shared_.state.targets[0].positions, [&](const rank_type(&ranks)[batch], auto /*position_of*/) {
#pragma unroll 1
      for (unsigned left = counted; left != 0; left &= left - 1) {
        const int t = lowest_bit(left);
        const auto range = binned_range<rank_type>::of(shared_.state.targets[t].ranks, p_.target_bins_log2);
#pragma unroll
        for (const rank_type rank : ranks) {
          if (range.holds(rank)) atomic_add(bins_ + (t << p_.target_bins_log2) + range.bin_of(rank), 1);
        }
        if ((crowded >> t & 1) != 0) note_bounds(t, ranks);
      }
    });
  }

  /// Whether this block is the last of its row to come, and so sees what all have written.
  [[nodiscard]] AXISWISE_DEVICE bool arrives_last() const {
    sync_block();
    if (thread_id() == 0) {
      fence();
      shared_.is_last = atomic_add(&search_->arrived, 1) % blocks_ == blocks_ - 1;
      fence();
    }
    sync_block();
    return shared_.is_last;
  }

  /// Whether this block goes on.
  [[nodiscard]] AXISWISE_DEVICE bool gather_bins() const {
    sync_block();
    if (search_ == nullptr) return true;
#pragma unroll 4
    for (int bin = thread_id(); bin < 1 << p_.bins_log2; bin += block_threads()) {
      if (bins_[bin] != 0) atomic_add(search_->bins + bin, bins_[bin]);
    }
    if (thread_id() == 0) atomic_add(&search_->tally.greatest, shared_.tally.greatest);
    const int own = thread_id();
    if (own < p_.targets.count && shared_.tally.most[own] >= ~shared_.tally.not_least[own]) {
      atomic_max(search_->tally.not_least + own, shared_.tally.not_least[own]);
      atomic_max(search_->tally.most + own, shared_.tally.most[own]);
    }
    if (!arrives_last()) return false;
    if (own < p_.targets.count) {
      shared_.tally.not_least[own] = load_relaxed(search_->tally.not_least + own);
      shared_.tally.most[own] = load_relaxed(search_->tally.most + own);
      search_->tally.not_least[own] = search_->tally.most[own] = 0;
    }
    return true;
  }

  [[nodiscard]] AXISWISE_DEVICE std::uint64_t count_in(int bin) const {
    return search_ != nullptr ? load_relaxed(search_->bins + bin) : bins_[bin];
  }

  /// Sets the goals of the first round. False if the quantiles are NaN.
  [[nodiscard]] AXISWISE_DEVICE bool aim(std::uint64_t counted) const {
    const statistic_problem& problem = p_.problem;
    const std::uint64_t greatest = search_ != nullptr ? load_relaxed(&search_->tally.greatest) : shared_.tally.greatest;
    const std::int64_t fillers = static_cast<std::int64_t>(counted) - problem.length;
    const std::int64_t count =
        problem.rule.count(problem.length, p_.by.is_integer() ? 0 : static_cast<std::int64_t>(greatest) - fillers);
    const bool gives_nan = problem.is_quantile() && count == 0;
    if (const int t = thread_id(); t < p_.targets.count) {
      if (gives_nan) problem.values.store(row_, p_.targets.first + t, problem.rule.nan());
      const quantile_place place = problem.is_quantile() && !gives_nan ? problem.rule.place(p_.targets.q[t], count)
                                                                       : quantile_place{problem.k, 0};
      shared_.goals[t] = place.lower;
      shared_.state.targets[t].fraction = place.fraction;
      shared_.state.targets[t].positions = {0, counted - 1};
    }
    return !gives_nan;
  }

  /// Keeps each target's bin, and returns the next step.
  AXISWISE_DEVICE search_step narrow(search_step step) const {
    const int first_bin = thread_id() * tuning::bins_per_thread;
    std::uint64_t sum = 0;
#pragma unroll
    for (int j = 0; j < tuning::bins_per_thread; ++j)
      sum += count_in(first_bin + ((j + (lane_id() >> 1)) & (tuning::bins_per_thread - 1)));
    const prefix_sum<std::uint64_t> prefix = block_prefix_sum(sum, shared_.warp_sums);

    // After the first round, a thread's bins are those of one target.
    const bool is_first = step == search_step::first_round;
    const int own = first_bin >> p_.target_bins_log2;
    const bool takes_part = is_first || (own < p_.targets.count && wants_round(shared_.state.targets[own], step));
    if (is_first && !aim(prefix.total)) return search_step::done;
    if (!is_first && takes_part && first_bin == own << p_.target_bins_log2)
      shared_.goals[own] = prefix.before + shared_.state.targets[own].before;
    sync_block();
#pragma unroll 1
    for (int t = is_first ? 0 : own; takes_part && t < (is_first ? p_.targets.count : own + 1); ++t) {
      if (const std::uint64_t before = shared_.goals[t] - prefix.before; before < sum)
        keep_bin(step, t, first_bin, before);
    }
    sync_block();
    for (int bin = thread_id(); search_ != nullptr && bin < 1 << p_.bins_log2; bin += block_threads())
      search_->bins[bin] = 0;

    for (int t = 0; t < p_.targets.count; ++t) {
      if (wants_round(shared_.state.targets[t], search_step::by_rank)) return search_step::by_rank;
    }
    return p_.problem.is_quantile() || is_listed(shared_.state.targets[0]) ? search_step::list
                                                                           : search_step::by_position;
  }

  /// The target has `before` items ahead of it, from `bin` on.
  AXISWISE_DEVICE void keep_bin(search_step step, int t, int bin, std::uint64_t before) const {
    std::uint64_t counts[tuning::bins_per_thread];
#pragma unroll
    for (int j = 0; j < tuning::bins_per_thread; ++j) counts[j] = count_in(bin + j);
    search_target<rank_type>& target = shared_.state.targets[t];
    const bool has_bounds = step == search_step::by_rank && is_crowded(target);
#pragma unroll
    for (const std::uint64_t count : counts) {
      target.weight = count;
      if (before < count) break;
      before -= count;
      ++bin;
    }
    target.before = before;
    if (step == search_step::first_round) {
      target.ranks = first_bins_.bin(bin);
      if (target.ranks.low == first_bins_.low) target.ranks.low = 0;
      if (target.ranks.high == first_bins_.high) target.ranks.high = p_.by.max_rank;
    } else if (step == search_step::by_rank) {
      target.ranks =
          binned_range<rank_type>::of(target.ranks, p_.target_bins_log2).bin(bin - (t << p_.target_bins_log2));
      if (has_bounds)
        target.ranks = {greater(target.ranks.low, ~shared_.tally.not_least[t]),
                        lesser(target.ranks.high, shared_.tally.most[t])};
    } else {
      target.positions = binned_range<std::uint64_t>::of(target.positions, p_.bins_log2).bin(bin);
    }
  }

  [[nodiscard]] AXISWISE_DEVICE target_lists<rank_type> lists_in(void* memory) const {
    return {memory, p_.problem.is_quantile() ? 0 : p_.capacity};
  }

  /// Whether a quantile also needs the item after its range.
  AXISWISE_DEVICE static bool needs_next(const search_target<rank_type>& target) {
    return target.fraction != 0 && target.before + 1 == target.weight;
  }

  AXISWISE_DEVICE void list_items() const {
    read_tally<rank_type>& tally = search_ != nullptr ? search_->tally : shared_.tally;
    const target_lists<rank_type> lists = search_ != nullptr ? lists_in(search_->bins) : lists_in(bins_);
    const unsigned listed = targets_where([&](const auto& target) { return is_listed(target); });
    const unsigned with_next = targets_where([&](const auto& target) { return needs_next(target); });
    if ((listed | with_next) == 0) return;
    read_piece(shared_.state.targets[0].positions, [&](const rank_type(&ranks)[batch], auto position_of) {
#pragma unroll 1
      for (unsigned left = listed | with_next; left != 0; left &= left - 1) {
        const int t = lowest_bit(left);
        const search_target<rank_type>& target = shared_.state.targets[t];
        const rank_range<rank_type> range = target.ranks;
        if ((with_next >> t & 1) != 0) {
          rank_type closeness = 0;  // ranks up to the range's end wrap around, and so lose
#pragma unroll
          for (const rank_type rank : ranks) closeness = greater(closeness, range.high - rank);
          closeness = warp_max(closeness);
          if (lane_id() == 0) atomic_max(shared_.tally.closeness + t, closeness);
        }
        if ((listed >> t & 1) == 0 || !holds_any(range, ranks)) continue;
        unsigned held = 0;
#pragma unroll
        for (int j = 0; j < batch; ++j) held |= range.holds(ranks[j]) ? 1U << j : 0;
        for (; held != 0; held &= held - 1) {
          const int j = lowest_bit(held);
          if (!target.positions.holds(position_of(j))) continue;
          rank_type rank = 0;
#pragma unroll
          for (int other = 0; other < batch; ++other) rank = other == j ? ranks[other] : rank;
          const std::uint32_t slot = atomic_add(tally.listed + t, 1);
          lists.ranks[t * p_.capacity + slot] = rank;
          if (!p_.problem.is_quantile()) lists.positions[slot] = position_of(j);
        }
      }
    });
  }

  /// Whether this block goes on, with all of the lists in its shared memory.
  [[nodiscard]] AXISWISE_DEVICE bool gather_lists() const {
    sync_block();
    if (search_ == nullptr) return true;
    const int own = thread_id();
    if (own < p_.targets.count) atomic_max(search_->tally.closeness + own, shared_.tally.closeness[own]);
    if (!arrives_last()) return false;
    if (own < p_.targets.count) shared_.tally.closeness[own] = load_relaxed(search_->tally.closeness + own);
    constexpr int words = tuning::bins_per_thread / 2;
    std::uint64_t listed[words];
#pragma unroll
    for (int j = 0; j < words; ++j) listed[j] = load_relaxed(search_->bins + j * block_threads() + thread_id());
#pragma unroll
    for (int j = 0; j < words; ++j)
      reinterpret_cast<std::uint64_t*>(bins_)[j * block_threads() + thread_id()] = listed[j];
    sync_block();
    return true;
  }

  /// A warp takes each target.
  AXISWISE_DEVICE void finish() const {
    const statistic_problem& problem = p_.problem;
    const target_lists<rank_type> lists = lists_in(bins_);
    for (int t = warp_id(); t < p_.targets.count; t += block_threads() / warp_size) {
      const search_target<rank_type>& target = shared_.state.targets[t];
      const rank_type* const ranks = lists.ranks + t * p_.capacity;
      const auto count = static_cast<int>(target.weight);
      std::uint64_t before = target.before;
      const rank_type rank =
          !is_listed(target) ? target.ranks.low : select_in_list<rank_type>(count, before, [&](int i, rank_type& key) {
            key = ranks[i];
            return true;
          });
      if (!problem.is_quantile()) {
        const auto position = select_in_list<std::uint64_t>(count, before, [&](int i, std::uint64_t& key) {
          key = lists.positions[i];
          return ranks[i] == rank;
        });
        if (lane_id() == 0) problem.write_item(row_, static_cast<std::int64_t>(position));
        continue;
      }
      rank_type next = needs_next(target) ? target.ranks.high - shared_.tally.closeness[t] : rank;
      if (target.fraction != 0 && !needs_next(target) && is_listed(target))
        next = next_in_list(ranks, count, rank, before);
      if (lane_id() == 0)
        problem.values.store(row_, p_.targets.first + t,
                             problem.rule.between(p_.by.key(rank), p_.by.key(next), target.fraction));
    }
  }

  /// The rank after one that has `before` equals ahead of it.
  AXISWISE_DEVICE static rank_type next_in_list(const rank_type* ranks, int count, rank_type rank,
                                                std::uint64_t before) {
    std::uint32_t equals = 0;
    rank_type least_greater = ~rank_type{0};
    for (int i = lane_id(); i < count; i += warp_size) {
      equals += ranks[i] == rank ? 1 : 0;
      if (ranks[i] > rank) least_greater = lesser(least_greater, ranks[i]);
    }
    return warp_sum(equals) > before + 1 ? rank : warp_min(least_greater);
  }

  const histogram_select_parameters<Bits>& p_;
  search_storage<rank_type>& shared_;
  std::uint32_t* bins_;
  std::int64_t row_;
  std::int64_t begin_;
  std::uint32_t blocks_;
  shared_search<rank_type>* search_;
  binned_range<rank_type> first_bins_ = {};
};

template <class Bits>
__global__ void __launch_bounds__(statistic_tuning::max_threads, statistic_tuning::blocks)
    histogram_select_kernel(row_grid grid, const __grid_constant__ histogram_select_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (grid.has_row()) row_searcher<Bits>(p, grid).run();
}

/// The longest piece, which its reader's 32 bits can count.
inline constexpr std::int64_t longest_search_piece = 1 << 30;

/// Rows have over 1,024 items, and `pieces` blocks each at most.
template <class Bits>
void histogram_select(const statistic_call& call, const key_order<Bits>& by, std::int64_t pieces, gpu_job& job) {
  using tuning = statistic_tuning;
  using rank_type = typename key_order<Bits>::rank_type;
  const std::int64_t piece = ceil_div(call.length, pieces * tuning::least_piece) * tuning::least_piece;
  const row_grid grid(call.rows, ceil_div(call.length, piece));
  const bool is_shared = grid.tiles() > 1;
  const bool are_few = call.rows <= tuning::blocks * job.gpu().multiprocessors;
  const int threads =
      1 << ceil_log2(lesser<std::int64_t>(
          greater<std::int64_t>(call.length / (are_few ? 8 : tuning::thread_items), tuning::least_threads),
          tuning::max_threads));
  const int bins_log2 = ceil_log2(threads * tuning::bins_per_thread);
  const std::size_t bin_bytes = sizeof(std::uint32_t) << bins_log2;
  for (std::int64_t first = 0; first < call.results; first += tuning::most_targets) {
    job.lend_scratch([&] {
      const target_batch targets(call, first);
      const int target_bins_log2 = bins_log2 - ceil_log2(targets.count);
      const std::size_t listed_bytes = sizeof(rank_type) + (call.is_quantile() ? 0 : sizeof(std::uint64_t));
      const int capacity = lesser(static_cast<int>(bin_bytes / listed_bytes / targets.count), tuning::most_listed);
      const histogram_select_parameters<Bits> parameters{
          call,     by,        by.last_key(),
          targets,  bins_log2, target_bins_log2,
          capacity, piece,     is_shared ? take_zeroed<shared_search<rank_type>>(job, call.rows) : nullptr};
      const std::int64_t position_rounds =
          call.is_quantile() ? 0 : ceil_div(ceil_log2(piece * grid.tiles() / capacity + 1), bins_log2);
      const std::int64_t steps = is_shared ? 2 + ceil_div(by.bits, target_bins_log2) + position_rounds : 1;
      for (std::int64_t step = 0; step < steps; ++step) {
        launch_overlapped(job, histogram_select_kernel<Bits>, grid,
                          {threads, sizeof(search_storage<rank_type>) + bin_bytes}, parameters);
      }
    });
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
