// The steps of sampling a token from one row without sorting it.
//
// The kept tokens are a prefix of the sorted order, so they are described by a rank and how many of that rank's ties
// belong. Top-k finds those by a radix select on counts, and top-p by one weighted by mass. The first read of a row
// notes each chunk's best rank, and later reads skip the chunks that cannot matter: most, for real logits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/block_select.cuh"
#include "axiswise/detail/sample/logit_row.cuh"

namespace axiswise::detail {

using logit_range = rank_range<std::uint32_t>;
using mass_selector = radix_selector<std::uint32_t, std::uint64_t>;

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

/// The block is `part` of the `parts` that share a row's reads. The row has at most one chunk a thread.
struct row_part {
  int part;
  int parts;
  int chunks;
};

/// The whole block makes every call, and all its threads get the same result.
template <class Bits>
class row_sampler {
  struct alignas(packet) header {
    std::uint32_t best_ranks[sample_max_threads];  // of each chunk
    kept_share warp_sums[warp_size];
    kept_share found_before;
    int found;
  };

 public:
  static constexpr std::size_t shared_bytes(int threads) {
    return sizeof(header) + mass_selector::shared_bytes(threads);
  }

  AXISWISE_DEVICE row_sampler(const logit_row<Bits>& logits, const row_settings& settings, std::int64_t length,
                              row_part part)
      : logits_(logits), settings_(settings), length_(length), part_(part), shared_(*shared_memory<header>()) {}

  [[nodiscard]] AXISWISE_DEVICE mass_selector selector() const { return mass_selector(&shared_ + 1); }

  /// Shared memory for a T a thread, free between searches.
  template <class T>
  [[nodiscard]] AXISWISE_DEVICE T* table() const {
    return reinterpret_cast<T*>(selector().free_bins());
  }

  [[nodiscard]] AXISWISE_DEVICE const token_mass& mass() const { return mass_; }

  /// Each read of the row goes the other way from the last, to start with what L2 still holds.
  AXISWISE_DEVICE void turn_round() { backwards_ = !backwards_; }

  /// Writes the range of each chunk's logits that are not NaN.
  AXISWISE_DEVICE void survey(logit_range* ranges) {
    const auto survey_chunk = [&](int chunk) {
      float greatest = NAN;
      float least = INFINITY;
      logits_.for_each(chunk, [&](float logit) {
        greatest = greater_number(greatest, logit);
        least = lesser_number(least, logit);
      });
      const logit_range of_chunk{warp_min(logits_.rank_of(greatest)), warp_max(logits_.rank_of(least))};
      if (lane_id() == 0) ranges[chunk] = of_chunk;
    };
    for_each_chunk([](int) { return true; }, survey_chunk);
    sync_block();
  }

  /// Comes before every call below. Returns whether any token has mass.
  AXISWISE_DEVICE bool read_survey(const logit_range* ranges) {
    constexpr std::uint32_t nan_rank = key_order<Bits>::max_rank;
    const logit_range mine = thread_id() < part_.chunks ? ranges[thread_id()] : logit_range{nan_rank, 0};
    shared_.best_ranks[thread_id()] = mine.low;
    candidates_ = selector().bounds(mine);
    sync_block();
    const float greatest = logits_.logit_of(candidates_.low);
    mass_ = token_mass(greatest, settings_.temperature, length_);
    // e^-28 is below the smallest mass. One rank more allows for rounding.
    const std::uint32_t last_with_mass =
        lesser(logits_.rank_of(greatest - 28 * settings_.temperature), nan_rank - 1) + 1;
    candidates_.high = lesser(candidates_.high, last_with_mass);
    // A power of two that spreads the candidates over the bands, however flat the row.
    constexpr std::uint32_t finest = 16;
    const std::uint32_t spread = mass_.band(logits_.logit_of(candidates_.high), finest);
    bands_per_halving_ = static_cast<float>((bands().high + 1) * finest >> (highest_bit(spread) + 1));
    return mass_.any();
  }

  [[nodiscard]] AXISWISE_DEVICE kept_prefix find_kept() {
    kept_prefix kept{candidates_.high, kept_prefix::all_ties};
    if (settings_.top_k < length_) kept = top_k();
    return settings_.top_p < 1 ? top_p_of(kept) : kept;
  }

  /// The masses of this block's part, in this thread's bands. Ranks would crowd most logits into a few bins, so a first
  /// round over the whole row goes by bands of log mass instead.
  [[nodiscard]] AXISWISE_DEVICE mass_selector::thread_bins weigh_bands() {
    const auto tokens = [&](logit_range /*bands*/, auto add) {
      const auto weigh = [&](float logit) { add(band_of(logit), mass_(logit)); };
      for_each_chunk([&](int chunk) { return reaches(chunk, candidates_.high); },
                     [&](int chunk) { logits_.for_each(chunk, weigh); });
    };
    return selector().fill_bins(bands(), tokens);
  }

  /// That first round of top-p, given the whole row's masses. Without top-p, everything is kept.
  [[nodiscard]] AXISWISE_DEVICE mass_selector::cut cut_by_bands(const mass_selector::thread_bins& masses) const {
    const mass_selector::cut everything{{candidates_.high, candidates_.high}, 0, true};
    if (settings_.top_p == 1) return everything;
    const auto target = [&](std::uint64_t total) { return top_p_target(total, settings_.top_p); };
    const mass_selector::cut band = selector().cut_bins(bands(), masses, target);
    sync_block();
    if (band.boundary.low != band.boundary.high) return everything;
    const logit_range ranks = ranks_in_band(band.boundary.low);
    return {{band.whole ? ranks.high : ranks.low, ranks.high}, band.needed, band.whole};
  }

  /// The cut must be settled.
  [[nodiscard]] AXISWISE_DEVICE kept_prefix kept_by(const mass_selector::cut& cut) const {
    return cut.whole ? kept_prefix{cut.boundary.high, kept_prefix::all_ties}
                     : ties_to_reach(cut.boundary.high, cut.needed);
  }

  /// What a logit adds to a share that has the mass above `greatest`, and counts the tokens from there to `least`.
  [[nodiscard]] AXISWISE_DEVICE kept_share share_of(float logit, float greatest, float least) const {
    const std::uint64_t own = mass_(logit);
    return {logit > greatest ? own : 0, logit <= greatest && logit >= least ? 1U : 0U};
  }

  /// Writes each chunk's share, with the tokens within `boundary` as its ties. A lane calls `on_tie(chunk, logit)`
  /// for each of those.
  template <class OnTie>
  AXISWISE_DEVICE void share_out(logit_range boundary, kept_share* shares, OnTie on_tie) {
    const float greatest = logits_.logit_of(boundary.low);
    const float least = logits_.logit_of(boundary.high);
    const auto share_chunk = [&](int chunk) {
      std::uint64_t mass = 0;
      std::uint32_t ties = 0;
      logits_.for_each(chunk, [&](float logit) {
        const kept_share own = share_of(logit, greatest, least);
        if (own.ties != 0) on_tie(chunk, logit);
        mass += own.mass;
        ties += static_cast<std::uint32_t>(own.ties);
      });
      const kept_share share{warp_sum(mass), warp_sum(ties)};
      if (lane_id() == 0) shares[chunk] = share;
    };
    for_each_chunk([&](int chunk) { return reaches(chunk, boundary.high); }, share_chunk);
    sync_block();
  }

  /// The share of this thread's chunk, which `share_out` wrote unless it skipped the chunk.
  [[nodiscard]] AXISWISE_DEVICE kept_share own_share(logit_range boundary, const kept_share* shares) const {
    return reaches(thread_id(), boundary.high) ? shares[thread_id()] : kept_share{};
  }

  /// Both of the above, by this block alone.
  [[nodiscard]] AXISWISE_DEVICE kept_share own_share(kept_prefix kept) {
    const logit_range last{kept.last_rank, kept.last_rank};
    share_out(last, table<kept_share>(), [](int, float) {});
    return own_share(last, table<kept_share>());
  }

  /// Finds the chunk in which the running kept mass reaches the target, then the token within it.
  [[nodiscard]] AXISWISE_DEVICE std::int64_t pick(kept_prefix kept, kept_share of_own_chunk) const {
    const float last_logit = logits_.logit_of(kept.last_rank);
    const std::uint64_t tie_mass = mass_(last_logit);
    const auto mass_of = [&](kept_share share) {
      return share.mass + lesser<std::uint64_t>(share.ties, kept.ties) * tie_mass;
    };
    std::uint64_t target = 0;
    // Notes the thread whose share reaches the target, if any does, and returns the sum of all.
    const auto search = [&](kept_share before, kept_share mine) {
      const prefix_sum<kept_share> prefix = block_prefix_sum(mine, shared_.warp_sums);
      if (target == 0) target = draw_target(mass_of(prefix.total), settings_.uniform);
      const kept_share before_mine = before + prefix.before;
      if (mass_of(before_mine) < target && target <= mass_of(before_mine + mine)) {
        shared_.found = thread_id();
        shared_.found_before = before_mine;
      }
      sync_block();
      return before + prefix.total;
    };
    search({}, of_own_chunk);

    kept_share before = shared_.found_before;
    for (int first = logits_.first_index(shared_.found); first < length_; first += block_threads()) {
      before = search(before, share_of(logits_.at(first + thread_id()), last_logit, last_logit));
      if (mass_of(before) >= target) return first + shared_.found;
    }
    return no_token;  // only if the logits changed under the call
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE static logit_range bands() {
    return {0, static_cast<std::uint32_t>(mass_selector::bins_per_thread * block_threads() - 1)};
  }

  [[nodiscard]] AXISWISE_DEVICE std::uint32_t band_of(float logit) const {
    return lesser(mass_.band(logit, bands_per_halving_), bands().high);
  }

  /// The candidates in a band that has mass. Each half of a warp searches for one end.
  [[nodiscard]] AXISWISE_DEVICE logit_range ranks_in_band(std::uint32_t band) const {
    constexpr int half = warp_size / 2;
    const std::uint32_t least_band = band + lane_id() / half;
    std::uint32_t first = candidates_.low;  // ends as the first rank in `least_band` or beyond
    for (int shift = 28; shift >= 0; shift -= ceil_log2(half)) {
      const std::uint64_t probe = first + ((std::uint64_t{1} + lane_id() % half) << shift) - 1;
      const bool is_before =
          probe <= candidates_.high && band_of(logits_.logit_of(static_cast<std::uint32_t>(probe))) < least_band;
      first += static_cast<std::uint32_t>(count_bits(ballot(is_before) >> (lane_id() & half) & 0xffff)) << shift;
    }
    return {shuffle(first, 0), shuffle(first, half) - 1};
  }

  [[nodiscard]] AXISWISE_DEVICE bool reaches(int chunk, std::uint32_t rank) const {
    return shared_.best_ranks[chunk] <= rank;
  }

  /// The warps of the row's blocks share out the `wanted` chunks. A warp asks for its next before it reads one.
  template <class Wanted, class Visit>
  AXISWISE_DEVICE void for_each_chunk(Wanted wanted, Visit visit) {
    const int warps = block_threads() / warp_size * part_.parts;
    const auto chunk_at = [&](int n) { return backwards_ ? part_.chunks - 1 - n : n; };
    for (int n = warp_id() * part_.parts + part_.part; n < part_.chunks; n += warps) {
      if (lane_id() == 0 && n + warps < part_.chunks && wanted(chunk_at(n + warps)))
        logits_.prefetch(chunk_at(n + warps));
      if (wanted(chunk_at(n))) visit(chunk_at(n));
    }
    turn_round();
  }

  template <class Visit>
  AXISWISE_DEVICE void for_each_in(logit_range within, Visit visit) {
    for_each_chunk([&](int chunk) { return reaches(chunk, within.high); },
                   [&](int chunk) { logits_.for_each_in(chunk, within, visit); });
  }

  [[nodiscard]] AXISWISE_DEVICE kept_prefix ties_to_reach(std::uint32_t rank, std::uint64_t needed) const {
    return {rank, static_cast<std::uint32_t>((needed - 1) / mass_(logits_.logit_of(rank)) + 1)};
  }

  [[nodiscard]] AXISWISE_DEVICE kept_prefix top_k() {
    const radix_selector<std::uint32_t, std::uint32_t> select(&shared_ + 1);
    const auto target = [&](std::uint32_t) { return static_cast<std::uint32_t>(settings_.top_k); };
    logit_range range = candidates_;
    if (settings_.top_k < part_.chunks) {
      // The k-th best of the chunks' best bounds the k-th token.
      const auto count_chunks = [&](logit_range within, auto add) {
        if (within.holds(shared_.best_ranks[thread_id()])) add(shared_.best_ranks[thread_id()], 1);
      };
      range.high = select.find(range, count_chunks, target).boundary.high;
    }
    const auto count_tokens = [&](logit_range within, auto add) {
      for_each_in(within, [&](std::uint32_t rank, float) { add(rank, 1); });
    };
    const auto cut = select.find(range, count_tokens, target);
    sync_block();
    return {cut.boundary.high, cut.whole ? kept_prefix::all_ties : cut.needed};
  }

  [[nodiscard]] AXISWISE_DEVICE kept_prefix top_p_of(kept_prefix top_k) {
    // Where top-k splits a rank's ties, that rank stays out of the search and its share is added by hand.
    const bool is_split = top_k.ties != kept_prefix::all_ties;
    const std::uint64_t split_mass = is_split ? top_k.ties * mass_(logits_.logit_of(top_k.last_rank)) : 0;
    if (is_split && top_k.last_rank == candidates_.low)
      return ties_to_reach(top_k.last_rank, top_p_target(split_mass, settings_.top_p));

    std::uint64_t beyond = 0;
    mass_selector::cut cut{{candidates_.low, top_k.last_rank - (is_split ? 1 : 0)}, 0, false};
    if (settings_.top_k >= length_) {
      cut = cut_by_bands(weigh_bands());
      if (cut.is_settled()) return kept_by(cut);
    }
    const auto weighed_tokens = [&](logit_range within, auto add) {
      for_each_in(within, [&](std::uint32_t rank, float logit) { add(rank, mass_(logit)); });
    };
    cut = selector().find(cut.boundary, weighed_tokens, [&, needed = cut.needed](std::uint64_t total) {
      if (needed != 0) return needed;
      const std::uint64_t target = top_p_target(total + split_mass, settings_.top_p);
      beyond = target - lesser(target, total);
      return target;
    });
    sync_block();
    return beyond > 0 ? ties_to_reach(top_k.last_rank, beyond) : kept_by(cut);
  }

  const logit_row<Bits>& logits_;
  const row_settings& settings_;
  std::int64_t length_;
  row_part part_;
  header& shared_;
  token_mass mass_{0, 1, 1};
  logit_range candidates_;  // the ranks that may have mass
  float bands_per_halving_ = 1;
  bool backwards_ = false;
};

}  // namespace axiswise::detail
