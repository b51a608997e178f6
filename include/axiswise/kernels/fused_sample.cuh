// Samples a token a row without sorting.
//
// The kept tokens are a prefix of the sorted order, so they are described by a rank and how many of that rank's ties
// belong. Top-k finds those by a radix select on counts, and top-p by one weighted by mass. The first read of a row
// notes each stretch's best rank, and later reads skip the stretches that cannot matter: most, for real logits.
//
// With many rows, one block does every step of a row in one launch. With few, each step is a launch, and the steps that
// read the whole row get several blocks. All sums are of integers, so both ways give the same token.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/block/logit_row.cuh"
#include "axiswise/block/radix_select.cuh"
#include "axiswise/core/grid.cuh"
#include "axiswise/kernels/staging.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

inline constexpr int sample_max_threads = 1024;

enum class sample_step {
  all,
  survey,  ///< the range of each stretch
  weigh,   ///< the first round of top-p, where no top-k has thinned the row
  cut,     ///< the kept prefix
  share,   ///< the kept mass of each stretch
  pick,
};

/// Tokens that rank before `last_rank`, and the first `ties` that have it.
struct kept_prefix {
  static constexpr std::uint32_t all_ties = ~0U;

  std::uint32_t last_rank;
  std::uint32_t ties;
};

/// The kept tokens among some: the mass of those before the last kept rank, and how many have that rank.
struct kept_share {
  std::uint64_t mass;
  std::uint64_t ties;

  AXISWISE_DEVICE kept_share operator+(kept_share other) const { return {mass + other.mass, ties + other.ties}; }
  AXISWISE_DEVICE kept_share operator-(kept_share other) const { return {mass - other.mass, ties - other.ties}; }
};

using mass_selector = radix_selector<std::uint32_t, std::uint64_t>;

/// What the steps of one row pass on when each is a launch.
struct sample_handover {
  rank_range<std::uint32_t> ranges[sample_max_threads];
  kept_share shares[sample_max_threads];
  mass_selector::thread_bins masses[sample_max_threads];
  kept_prefix kept;
};

template <class Bits>
struct sample_parameters {
  sample_problem problem;  ///< with contiguous logits
  key_order<Bits> by;
  int stretches;  ///< at most one a thread
  int rounds_per_stretch;
  bad_data_reporter bad_data;
  sample_step step;
  sample_handover* handovers;
};

/// Shared memory that comes before the selector's.
struct alignas(packet) sample_header {
  std::uint32_t best_ranks[sample_max_threads];  ///< of each stretch
  kept_share warp_sums[warp_size];
  kept_share found_before;
  int found;
};

template <class Bits>
class row_sampler {
 public:
  /// The block is `part` of the row's `parts`.
  AXISWISE_DEVICE row_sampler(const sample_parameters<Bits>& p, std::int64_t row, int part, int parts)
      : p_(p),
        logits_(p.problem, row, p.by, p.rounds_per_stretch),
        shared_(*shared_memory<sample_header>()),
        handover_(p.step == sample_step::all ? nullptr : p.handovers + row),
        part_(part),
        parts_(parts) {}

  /// The whole block calls it. After the last step every thread has the token.
  AXISWISE_DEVICE std::int64_t run(const row_settings& settings) {
    const bool has_top_k = settings.top_k < p_.problem.length;
    if (p_.step == sample_step::weigh && (has_top_k || settings.top_p == 1)) return no_token;
    if (does(sample_step::survey)) survey();
    if (p_.step == sample_step::survey) return no_token;

    range ranks = range_of_row();
    const float greatest = logits_.logit_of(ranks.low);
    const token_mass mass(greatest, settings.temperature, p_.problem.length);
    if (!mass.any()) return no_token;
    // e^-28 is below the smallest mass. One rank more allows for rounding.
    ranks.high =
        lesser(ranks.high, lesser(logits_.rank_of(greatest - 28 * settings.temperature), p_.by.max_rank - 1) + 1);

    kept_prefix kept{ranks.high, kept_prefix::all_ties};
    if (p_.step == sample_step::share || p_.step == sample_step::pick) {
      kept = handover_->kept;
    } else {
      if (has_top_k) kept = top_k_of(ranks, static_cast<std::uint32_t>(settings.top_k));
      if (settings.top_p < 1)
        kept = top_p_of(ranks.low, kept, mass, settings.top_p, handover_ != nullptr && !has_top_k);
      if (p_.step == sample_step::cut && thread_id() == 0) handover_->kept = kept;
    }
    if (does(sample_step::share)) share_out(kept, mass);
    return does(sample_step::pick) ? pick(kept, mass, settings.uniform) : no_token;
  }

 private:
  using range = rank_range<std::uint32_t>;

  [[nodiscard]] AXISWISE_DEVICE bool does(sample_step step) const {
    return p_.step == step || p_.step == sample_step::all;
  }

  // A block that does every step keeps these where the selector's bins are at other times.
  [[nodiscard]] AXISWISE_DEVICE void* table() const {
    return reinterpret_cast<mass_selector::header*>(&shared_ + 1) + 1;
  }
  [[nodiscard]] AXISWISE_DEVICE range* ranges() const {
    return handover_ != nullptr ? handover_->ranges : static_cast<range*>(table());
  }
  [[nodiscard]] AXISWISE_DEVICE kept_share* shares() const {
    return handover_ != nullptr ? handover_->shares : static_cast<kept_share*>(table());
  }

  /// The warps of the row's blocks share out the stretches.
  template <class Visit>
  AXISWISE_DEVICE void for_each_stretch(Visit visit) const {
    for (int stretch = warp_id() * parts_ + part_; stretch < p_.stretches;
         stretch += block_threads() / warp_size * parts_)
      visit(stretch);
  }

  template <class Visit>
  AXISWISE_DEVICE void for_each_in(range within, Visit visit) const {
    for_each_stretch([&](int stretch) {
      if (shared_.best_ranks[stretch] <= within.high) logits_.for_each_in(stretch, within, visit);
    });
  }

  AXISWISE_DEVICE void survey() const {
    if (handover_ != nullptr && part_ == 0) handover_->masses[thread_id()] = {};
    for_each_stretch([&](int stretch) {
      float greatest = NAN;
      float least = INFINITY;
      logits_.for_each(stretch, [&](float logit) {
        greatest = fmaxf(greatest, logit);
        least = fminf(least, logit);
      });
      const range of_stretch{warp_min(logits_.rank_of(greatest)), warp_max(logits_.rank_of(least))};
      if (lane_id() == 0) ranges()[stretch] = of_stretch;
    });
    sync_block();
  }

  /// Of the logits that are not NaN. It also fills `best_ranks`.
  [[nodiscard]] AXISWISE_DEVICE range range_of_row() const {
    const range mine = thread_id() < p_.stretches ? ranges()[thread_id()] : range{p_.by.max_rank, 0};
    shared_.best_ranks[thread_id()] = mine.low;
    const range all = mass_selector(&shared_ + 1).bounds(mine);
    sync_block();
    return all;
  }

  [[nodiscard]] AXISWISE_DEVICE kept_prefix top_k_of(range candidates, std::uint32_t k) const {
    const radix_selector<std::uint32_t, std::uint32_t> select(&shared_ + 1);
    const auto target = [&](std::uint32_t) { return k; };
    if (k < static_cast<std::uint32_t>(p_.stretches)) {
      // The k-th best of the stretches' best bounds the k-th token.
      const auto count_stretches = [&](range within, auto add) {
        if (within.holds(shared_.best_ranks[thread_id()])) add(shared_.best_ranks[thread_id()], 1);
      };
      candidates.high = select.find(candidates, count_stretches, target).boundary.high;
    }
    const auto count_tokens = [&](range within, auto add) {
      for_each_in(within, [&](std::uint32_t rank, float) { add(rank, 1); });
    };
    const auto cut = select.find(candidates, count_tokens, target);
    sync_block();
    return {cut.boundary.high, cut.whole ? kept_prefix::all_ties : cut.needed};
  }

  /// If `hands_over`, the step `weigh` adds its part of the first round to the handover, and `cut` starts from that.
  [[nodiscard]] AXISWISE_DEVICE kept_prefix top_p_of(std::uint32_t first_rank, kept_prefix top_k,
                                                     const token_mass& mass, float top_p, bool hands_over) const {
    const auto ties_to_reach = [&](std::uint32_t rank, std::uint64_t needed) {
      return kept_prefix{rank, static_cast<std::uint32_t>((needed - 1) / mass(logits_.logit_of(rank)) + 1)};
    };
    // Where top-k splits a rank's ties, that rank stays out of the search and its share is added by hand.
    const bool is_split = top_k.ties != kept_prefix::all_ties;
    const std::uint64_t split_mass = is_split ? top_k.ties * mass(logits_.logit_of(top_k.last_rank)) : 0;
    if (is_split && top_k.last_rank == first_rank) return ties_to_reach(first_rank, top_p_target(split_mass, top_p));
    const range candidates{first_rank, top_k.last_rank - (is_split ? 1 : 0)};

    const mass_selector select(&shared_ + 1);
    const auto weigh_tokens = [&](range within, auto add) {
      for_each_in(within, [&](std::uint32_t rank, float logit) { add(rank, mass(logit)); });
    };
    if (p_.step == sample_step::weigh) {
      const mass_selector::thread_bins mine = select.fill_bins(candidates, weigh_tokens);
#pragma unroll
      for (int j = 0; j < mass_selector::bins_per_thread; ++j) {
        if (mine.weights[j] != 0) atomic_add(handover_->masses[thread_id()].weights + j, mine.weights[j]);
      }
      return top_k;
    }

    const auto weigh_round = [&](range within, auto add) {
      if (!hands_over) return weigh_tokens(within, add);
      hands_over = false;
      const mass_selector::thread_bins mine = handover_->masses[thread_id()];
#pragma unroll
      for (std::uint32_t j = 0; j < mass_selector::bins_per_thread; ++j) {
        const std::uint32_t bin = thread_id() * mass_selector::bins_per_thread + j;
        if (mine.weights[j] != 0) add(within.low + (bin << mass_selector::bin_shift(within)), mine.weights[j]);
      }
    };
    std::uint64_t beyond = 0;
    const auto cut = select.find(candidates, weigh_round, [&](std::uint64_t total) {
      const std::uint64_t target = top_p_target(total + split_mass, top_p);
      beyond = target - lesser(target, total);
      return target;
    });
    sync_block();
    if (beyond > 0) return ties_to_reach(top_k.last_rank, beyond);
    return cut.whole ? kept_prefix{cut.boundary.high, kept_prefix::all_ties}
                     : ties_to_reach(cut.boundary.high, cut.needed);
  }

  AXISWISE_DEVICE static kept_share share_of(float logit, float last_logit, const token_mass& mass) {
    const std::uint64_t own = mass(logit);
    return {logit > last_logit ? own : 0, logit == last_logit ? 1U : 0U};
  }

  AXISWISE_DEVICE void share_out(kept_prefix kept, const token_mass& mass) const {
    const float last_logit = logits_.logit_of(kept.last_rank);
    for_each_stretch([&](int stretch) {
      kept_share share{};
      if (shared_.best_ranks[stretch] <= kept.last_rank) {
        logits_.for_each(stretch, [&](float logit) { share = share + share_of(logit, last_logit, mass); });
        share = warp_reduce(share, [](kept_share a, kept_share b) { return a + b; });
      }
      if (lane_id() == 0) shares()[stretch] = share;
    });
    sync_block();
  }

  /// Finds the stretch in which the running kept mass reaches the target, then the token within it.
  [[nodiscard]] AXISWISE_DEVICE std::int64_t pick(kept_prefix kept, const token_mass& mass, float uniform) const {
    const float last_logit = logits_.logit_of(kept.last_rank);
    const std::uint64_t tie_mass = mass(last_logit);
    const auto mass_of = [&](kept_share share) {
      return share.mass + lesser<std::uint64_t>(share.ties, kept.ties) * tie_mass;
    };
    std::uint64_t target = 0;
    // Notes the thread whose share reaches the target, if any does, and returns the sum of all.
    const auto search = [&](kept_share before, kept_share mine) {
      const prefix_sum<kept_share> prefix = block_prefix_sum(mine, shared_.warp_sums);
      if (target == 0) target = draw_target(mass_of(prefix.total), uniform);
      const kept_share before_mine = before + prefix.before;
      if (mass_of(before_mine) < target && target <= mass_of(before_mine + mine)) {
        shared_.found = thread_id();
        shared_.found_before = before_mine;
      }
      sync_block();
      return before + prefix.total;
    };
    search({}, thread_id() < p_.stretches ? shares()[thread_id()] : kept_share{});

    kept_share before = shared_.found_before;
    for (int first = logits_.first_index(shared_.found); first < p_.problem.length; first += block_threads()) {
      before = search(before, share_of(logits_.at(first + thread_id()), last_logit, mass));
      if (mass_of(before) >= target) return first + shared_.found;
    }
    return no_token;  // only if the logits changed under the call
  }

  const sample_parameters<Bits>& p_;
  logit_row<Bits> logits_;
  sample_header& shared_;
  sample_handover* handover_;
  int part_;
  int parts_;
};

template <class Bits>
__global__ void __launch_bounds__(sample_max_threads)
    fused_sample_kernel(row_grid grid, const __grid_constant__ sample_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (!grid.has_row()) return;
  const row_settings settings = settings_of_row(p.problem, grid.row());
  const bool is_valid = settings.fault == data_fault::none;
  row_sampler<Bits> sampler(p, grid.row(), static_cast<int>(grid.tile()), static_cast<int>(grid.tiles()));
  const std::int64_t token = is_valid ? sampler.run(settings) : no_token;
  if (thread_id() != 0 || (p.step != sample_step::all && p.step != sample_step::pick)) return;
  store_token(p.problem, grid.row(), token);
  if (!is_valid) p.bad_data.report(settings.fault, grid.row());
}

/// For vocabularies of 1 to `fused_sample_max_length`.
template <class Bits>
void fused_sample(sample_problem problem, const bad_data_reporter& bad_data, gpu_job& job) {
  problem.logits = pitched_or_copied(problem.logits, problem.rows, problem.length, job);
  const std::int64_t rounds = ceil_div(ceil_div(problem.length, key_packet<Bits>::size) + 1, logit_round_packets);
  const int threads =
      1 << ceil_log2(lesser<std::int64_t>(greater<std::int64_t>(rounds * warp_size / 2, 64), sample_max_threads));
  const auto rounds_per_stretch = static_cast<int>(ceil_div(rounds, threads));
  const auto stretches = static_cast<int>(ceil_div(rounds, rounds_per_stretch));
  sample_parameters<Bits> parameters{
      problem, key_order<Bits>(logit_ordering(problem.type)), stretches, rounds_per_stretch, bad_data, sample_step::all,
      nullptr};
  const auto run = [&](sample_step step, std::int64_t parts) {
    parameters.step = step;
    launch_overlapped(job, fused_sample_kernel<Bits>, row_grid(problem.rows, parts),
                      {threads, sizeof(sample_header) + mass_selector::shared_bytes(threads)}, parameters);
  };

  // A shorter row takes one block less time than the extra launches would.
  constexpr std::int64_t least_length_to_split = 24000;
  constexpr int stretches_per_part = 8;
  const std::int64_t parts =
      lesser<std::int64_t>(job.gpu().multiprocessors / problem.rows, stretches / stretches_per_part);
  if (parts < 2 || problem.length < least_length_to_split) return run(sample_step::all, 1);
  parameters.handovers = job.take<sample_handover>(problem.rows);
  run(sample_step::survey, parts);
  if (problem.top_p.is_tensor || problem.top_p.number < 1) run(sample_step::weigh, parts);
  run(sample_step::cut, 1);
  run(sample_step::share, parts);
  run(sample_step::pick, 1);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
