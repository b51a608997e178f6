// Samples a token a row in one launch, a block a row, without sorting.
//
// The kept tokens are a prefix of the sorted order, so they are described by a rank and how many of that rank's ties
// belong. Top-k finds those by a radix select on counts, and top-p by one weighted by mass. The first read of the row
// notes each stretch's best rank, and later reads skip the stretches that cannot matter: most, for real logits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/block/key_packets.cuh"
#include "axiswise/block/radix_select.cuh"
#include "axiswise/core/grid.cuh"
#include "axiswise/core/key_order.hpp"
#include "axiswise/core/sample_math.hpp"
#include "axiswise/kernels/staging.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct sample_tuning {
  static constexpr int max_threads = 1024;
  static constexpr int packets_in_flight = 4;  ///< a lane
  static constexpr int round_packets = packets_in_flight * warp_size;
};

template <class Bits>
struct sample_parameters {
  sample_problem problem;  ///< with contiguous logits
  key_order<Bits> by;
  int stretches;  ///< at most one a thread
  int rounds_per_stretch;
  bad_data_reporter bad_data;
};

/// The kept tokens among some: the mass of those before the last kept rank, and how many have that rank.
struct kept_share {
  std::uint64_t mass;
  std::uint32_t ties;

  AXISWISE_DEVICE kept_share operator+(kept_share other) const { return {mass + other.mass, ties + other.ties}; }
  AXISWISE_DEVICE kept_share operator-(kept_share other) const { return {mass - other.mass, ties - other.ties}; }
};

/// Shared memory that comes before the selector's.
struct alignas(16) sample_header {
  std::uint32_t best_ranks[sample_tuning::max_threads];  ///< of each stretch
  kept_share warp_sums[warp_size];
  kept_share found_before;
  int found;
};

template <class Bits>
class row_sampler {
 public:
  using mass_selector = radix_selector<std::uint32_t, std::uint64_t>;

  AXISWISE_DEVICE row_sampler(const sample_parameters<Bits>& p, std::int64_t row)
      : p_(p),
        logits_(p.problem.logits.template row<const Bits>(row), p.problem.length),
        shared_(*shared_memory<sample_header>()) {}

  /// The whole block calls it, and every thread gets the token.
  AXISWISE_DEVICE std::int64_t sample(const row_settings& settings) {
    rank_range<std::uint32_t> range = survey();
    const float greatest = logit_of(range.low);
    const token_mass mass(greatest, settings.temperature, p_.problem.length);
    if (!mass.any()) return no_token;
    range.high = lesser(range.high, last_rank_with_mass(greatest, settings.temperature));

    kept_prefix kept{range.high, all_ties};
    if (settings.top_k < p_.problem.length) kept = top_k_of(range, static_cast<std::uint32_t>(settings.top_k));
    if (settings.top_p < 1) kept = top_p_of(range.low, kept, mass, settings.top_p);
    return draw(kept, mass, settings.uniform);
  }

 private:
  static constexpr std::uint32_t all_ties = ~0U;
  static constexpr int per_packet = key_packet<Bits>::size;
  /// Fills the places beyond the row. As NaN it ranks last and has no mass.
  static constexpr auto filler = static_cast<Bits>(~Bits{0});

  /// Tokens that rank before `last_rank`, and the first `ties` that have it.
  struct kept_prefix {
    std::uint32_t last_rank;
    std::uint32_t ties;
  };

  [[nodiscard]] AXISWISE_DEVICE float logit_of(std::uint32_t rank) const {
    return logit_value(p_.by.key(rank), p_.problem.type);
  }

  /// e^-28 is below the smallest mass. One rank more allows for rounding.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t last_rank_with_mass(float greatest, float temperature) const {
    const float least = greatest - 28 * temperature;
    const dtype type = p_.problem.type;
    const auto bits = static_cast<Bits>(sizeof(Bits) == 4    ? bit_cast<std::uint32_t>(least)
                                        : type == dtype::f16 ? narrow_to_f16(least)
                                                             : narrow_to_bf16(least));
    return lesser(p_.by.rank(bits), p_.by.max_rank - 2) + 1;
  }

  /// This warp calls `visit(bits)` on the logits of a stretch.
  template <class Visit>
  AXISWISE_DEVICE void read_stretch(int stretch, Visit visit) const {
    for (int round = 0; round < p_.rounds_per_stretch; ++round) {
      key_packet<Bits> packets[sample_tuning::packets_in_flight];
      logits_.read(packets,
                   (std::int64_t{stretch} * p_.rounds_per_stretch + round) * sample_tuning::round_packets + lane_id(),
                   warp_size, filler);
#pragma unroll
      for (const key_packet<Bits>& loaded : packets) {
#pragma unroll
        for (const Bits bits : loaded.keys) visit(bits);
      }
    }
  }

  /// Warps share out the stretches.
  template <class Visit>
  AXISWISE_DEVICE void for_each_stretch(Visit visit) const {
    for (int stretch = warp_id(); stretch < p_.stretches; stretch += block_threads() / warp_size) visit(stretch);
  }

  /// The block calls `visit(rank, bits)` on the logits whose rank the range holds.
  template <class Visit>
  AXISWISE_DEVICE void for_each_in(rank_range<std::uint32_t> range, Visit visit) const {
    for_each_stretch([&](int stretch) {
      if (shared_.best_ranks[stretch] > range.high) return;
      read_stretch(stretch, [&](Bits bits) {
        const std::uint32_t rank = p_.by.rank(bits);
        if (range.holds(rank)) visit(rank, bits);
      });
    });
  }

  /// Fills `best_ranks`, and returns the range of the logits that are not NaN.
  AXISWISE_DEVICE rank_range<std::uint32_t> survey() const {
    rank_range<std::uint32_t> mine;
    for_each_stretch([&](int stretch) {
      std::uint32_t best = p_.by.max_rank;
      read_stretch(stretch, [&](Bits bits) {
        const std::uint32_t rank = p_.by.rank(bits);
        best = lesser(best, rank);
        mine.high = greater(mine.high, (rank + 1) & p_.by.max_rank);  // NaN wraps to 0
      });
      mine.low = lesser(mine.low, best);
      best = warp_min(best);
      if (lane_id() == 0) shared_.best_ranks[stretch] = best;
    });
    const rank_range<std::uint32_t> all = mass_selector(&shared_ + 1).bounds(mine);
    sync_block();
    return {all.low, all.high - 1};
  }

  AXISWISE_DEVICE kept_prefix top_k_of(rank_range<std::uint32_t> range, std::uint32_t k) const {
    const radix_selector<std::uint32_t, std::uint32_t> select(&shared_ + 1);
    const auto target = [&](std::uint32_t) { return k; };
    if (k < static_cast<std::uint32_t>(p_.stretches)) {
      // The k-th best of the stretches' best bounds the k-th token.
      const auto count_stretches = [&](rank_range<std::uint32_t> within, auto add) {
        if (thread_id() < p_.stretches && within.holds(shared_.best_ranks[thread_id()]))
          add(shared_.best_ranks[thread_id()], 1);
      };
      range.high = select.find(range, count_stretches, target).boundary.high;
    }
    const auto count_tokens = [&](rank_range<std::uint32_t> within, auto add) {
      for_each_in(within, [&](std::uint32_t rank, Bits) { add(rank, 1); });
    };
    const auto cut = select.find(range, count_tokens, target);
    sync_block();
    return {cut.boundary.high, cut.whole ? all_ties : cut.needed};
  }

  AXISWISE_DEVICE kept_prefix top_p_of(std::uint32_t first_rank, kept_prefix top_k, const token_mass& mass,
                                       float top_p) const {
    const auto ties_to_reach = [&](std::uint32_t rank, std::uint64_t needed) {
      return kept_prefix{rank, static_cast<std::uint32_t>((needed - 1) / mass(logit_of(rank)) + 1)};
    };
    // Where top-k splits a rank's ties, that rank stays out of the search and its share is added by hand.
    const bool is_split = top_k.ties != all_ties;
    const std::uint64_t split_mass = is_split ? top_k.ties * mass(logit_of(top_k.last_rank)) : 0;
    if (is_split && top_k.last_rank == first_rank) return ties_to_reach(first_rank, top_p_target(split_mass, top_p));

    const auto weigh_tokens = [&](rank_range<std::uint32_t> within, auto add) {
      for_each_in(within, [&](std::uint32_t rank, Bits bits) { add(rank, mass(logit_value(bits, p_.problem.type))); });
    };
    std::uint64_t beyond = 0;
    const auto cut =
        mass_selector(&shared_ + 1)
            .find({first_rank, top_k.last_rank - (is_split ? 1 : 0)}, weigh_tokens, [&](std::uint64_t total) {
              const std::uint64_t target = top_p_target(total + split_mass, top_p);
              beyond = target - lesser(target, total);
              return target;
            });
    sync_block();
    if (beyond > 0) return ties_to_reach(top_k.last_rank, beyond);
    return cut.whole ? kept_prefix{cut.boundary.high, all_ties} : ties_to_reach(cut.boundary.high, cut.needed);
  }

  /// Finds the stretch in which the running kept mass reaches the target, then the token within it.
  AXISWISE_DEVICE std::int64_t draw(kept_prefix kept, const token_mass& mass, float uniform) const {
    const std::uint64_t tie_mass = mass(logit_of(kept.last_rank));
    const auto mass_of = [&](kept_share share) { return share.mass + lesser(share.ties, kept.ties) * tie_mass; };
    const auto add_token = [&](kept_share& share, Bits bits) {
      const std::uint32_t rank = p_.by.rank(bits);
      if (rank < kept.last_rank) share.mass += mass(logit_value(bits, p_.problem.type));
      share.ties += rank == kept.last_rank ? 1 : 0;
    };

    auto* const of_stretch = reinterpret_cast<kept_share*>(&shared_ + 1);
    for_each_stretch([&](int stretch) {
      kept_share share{};
      if (shared_.best_ranks[stretch] <= kept.last_rank) {
        read_stretch(stretch, [&](Bits bits) { add_token(share, bits); });
        share = warp_reduce(share, [](kept_share a, kept_share b) { return a + b; });
      }
      if (lane_id() == 0) of_stretch[stretch] = share;
    });
    sync_block();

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
    search({}, thread_id() < p_.stretches ? of_stretch[thread_id()] : kept_share{});

    kept_share before = shared_.found_before;
    for (std::int64_t first =
             std::int64_t{shared_.found} * p_.rounds_per_stretch * sample_tuning::round_packets * per_packet;
         ; first += block_threads()) {
      const std::int64_t place = first + thread_id();
      kept_share mine{};
      if (place >= logits_.lead() && place < logits_.end_place()) add_token(mine, logits_.at_place(place));
      before = search(before, mine);
      if (mass_of(before) >= target) return first + shared_.found - logits_.lead();
    }
  }

  const sample_parameters<Bits>& p_;
  packet_row<Bits> logits_;
  sample_header& shared_;
};

template <class Bits>
__global__ void __launch_bounds__(sample_tuning::max_threads)
    fused_sample_kernel(row_grid grid, const __grid_constant__ sample_parameters<Bits> p) {
  if (!grid.has_row()) return;
  const row_settings settings = settings_of_row(p.problem, grid.row());
  const bool is_valid = settings.fault == data_fault::none;
  const std::int64_t token = is_valid ? row_sampler<Bits>(p, grid.row()).sample(settings) : no_token;
  if (thread_id() != 0) return;
  store_token(p.problem, grid.row(), token);
  if (!is_valid) p.bad_data.report(settings.fault, grid.row());
}

/// For vocabularies of 1 to `fused_sample_max_length`. Contiguous rows take no scratch.
template <class Bits>
void fused_sample(sample_problem problem, const bad_data_reporter& bad_data, gpu_job& job) {
  problem.logits = pitched_or_copied(problem.logits, problem.rows, problem.length, job);
  const std::int64_t rounds =
      ceil_div(ceil_div(problem.length, key_packet<Bits>::size) + 1, sample_tuning::round_packets);
  const int threads = 1 << ceil_log2(lesser<std::int64_t>(greater<std::int64_t>(rounds * warp_size / 2, 64),
                                                          sample_tuning::max_threads));
  const auto rounds_per_stretch = static_cast<int>(ceil_div(rounds, threads));
  launch(job, fused_sample_kernel<Bits>, row_grid(problem.rows, 1),
         {threads, sizeof(sample_header) + row_sampler<Bits>::mass_selector::shared_bytes(threads)},
         {problem, key_order<Bits>(logit_ordering(problem.type)),
          static_cast<int>(ceil_div(rounds, rounds_per_stretch)), rounds_per_stretch, bad_data});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
