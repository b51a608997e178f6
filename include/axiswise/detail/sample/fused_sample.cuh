// Temperature, softmax, top-k, top-p and the draw, without sorting.
//
// With many rows, one block does everything for a row in one launch. With few, the steps that read the whole row get
// several blocks, and so a launch each. All sums are of integers, so both ways give the same token.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/pitched_rows.cuh"
#include "axiswise/detail/sample/row_sampler.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The launches for few rows. Top-k leaves so little to read that its rows go from `survey` straight to `finish`.
enum class sample_step {
  all,
  survey,
  weigh,  ///< the first round of top-p
  share,  ///< each chunk's mass above that round's boundary, and its logits within it
  finish,
};

/// What the steps of one row pass on.
struct sample_handover {
  /// A chunk with more logits within the boundary makes `finish` read the row again.
  static constexpr int most_ties = 32;

  logit_range ranges[sample_max_threads];
  kept_share shares[sample_max_threads];
  mass_selector::thread_bins masses[sample_max_threads];
  float ties[most_ties][sample_max_threads];
};

template <class Bits>
struct sample_parameters {
  sample_problem problem;  ///< with contiguous logits
  key_order<Bits> by;
  int chunks;
  int rounds_per_chunk;
  bad_data_reporter bad_data;
  sample_handover* handovers;
};

template <class Bits>
AXISWISE_DEVICE void weigh_part(row_sampler<Bits>& sampler, sample_handover& handover) {
  sampler.turn_round();
  const mass_selector::thread_bins mine = sampler.weigh_bands();
#pragma unroll
  for (int j = 0; j < mass_selector::bins_per_thread; ++j) {
    if (mine.weights[j] != 0) atomic_add(handover.masses[thread_id()].weights + j, mine.weights[j]);
  }
}

template <class Bits>
AXISWISE_DEVICE void share_part(row_sampler<Bits>& sampler, sample_handover& handover, const mass_selector::cut& cut) {
  auto* const listed = sampler.template table<std::uint32_t>();
  listed[thread_id()] = 0;
  sync_block();
  sampler.share_out(cut.boundary, handover.shares, [&](int chunk, float logit) {
    if (cut.is_settled()) return;
    const std::uint32_t ordinal = atomic_add(listed + chunk, 1);
    if (ordinal < sample_handover::most_ties) handover.ties[ordinal][chunk] = logit;
  });
}

/// Settles the cut among the listed logits, a chunk a thread. Returns false if some did not fit their list.
template <class Bits>
AXISWISE_DEVICE bool settle_from_lists(row_sampler<Bits>& sampler, const logit_row<Bits>& logits,
                                       const sample_handover& handover, mass_selector::cut cut, kept_prefix& kept,
                                       kept_share& share) {
  share = sampler.own_share(cut.boundary, handover.shares);
  if (!cut.is_settled()) {
    if (sync_block_any(share.ties > sample_handover::most_ties)) return false;
    const auto listed = static_cast<int>(share.ties);
    const auto weighed_ties = [&](logit_range within, auto add) {
#pragma unroll 4
      for (int i = 0; i < listed; ++i) {
        const float logit = handover.ties[i][thread_id()];
        if (within.holds(logits.rank_of(logit))) add(logits.rank_of(logit), sampler.mass()(logit));
      }
    };
    cut = sampler.selector().find(cut.boundary, weighed_ties, [needed = cut.needed](std::uint64_t) { return needed; });
    const float last = logits.logit_of(cut.boundary.high);
    share.ties = 0;
    for (int i = 0; i < listed; ++i) share = share + sampler.share_of(handover.ties[i][thread_id()], last, last);
  }
  kept = sampler.kept_by(cut);
  return true;
}

/// Returns the token after the last step.
template <sample_step Step, class Bits>
AXISWISE_DEVICE std::int64_t run_sample_step(const sample_parameters<Bits>& p, const row_grid& grid,
                                             const row_settings& settings) {
  const logit_row<Bits> logits(p.problem, grid.row(), p.by, p.rounds_per_chunk);
  row_sampler<Bits> sampler(logits, settings, p.problem.length,
                            {static_cast<int>(grid.tile()), static_cast<int>(grid.tiles()), p.chunks});
  const bool has_top_k = settings.top_k < p.problem.length;
  kept_prefix kept{};
  if constexpr (Step == sample_step::all) {
    sampler.survey(sampler.template table<logit_range>());
    if (!sampler.read_survey(sampler.template table<logit_range>())) return no_token;
  } else if constexpr (Step == sample_step::survey) {
    sample_handover& handover = p.handovers[grid.row()];
    if (grid.tile() == 0) handover.masses[thread_id()] = {};
    sampler.survey(handover.ranges);
  } else {
    sample_handover& handover = p.handovers[grid.row()];
    const bool is_idle =
        Step != sample_step::finish && (has_top_k || (Step == sample_step::weigh && settings.top_p == 1));
    if (is_idle || !sampler.read_survey(handover.ranges)) return no_token;
    if constexpr (Step == sample_step::weigh) weigh_part(sampler, handover);
    if constexpr (Step == sample_step::share)
      share_part(sampler, handover, sampler.cut_by_bands(handover.masses[thread_id()]));
    if constexpr (Step == sample_step::finish) {
      kept_share share{};
      if (!has_top_k && settle_from_lists(sampler, logits, handover, sampler.cut_by_bands(handover.masses[thread_id()]),
                                          kept, share)) {
        return sampler.pick(kept, share);
      }
    }
  }
  if constexpr (Step == sample_step::all || Step == sample_step::finish) {
    kept = sampler.find_kept();
    return sampler.pick(kept, sampler.own_share(kept));
  }
  return no_token;
}

template <class Bits, sample_step Step>
__global__ void __launch_bounds__(sample_max_threads)
    fused_sample_kernel(row_grid grid, const __grid_constant__ sample_parameters<Bits> p) {
  wait_for_previous_kernel();
  if (Step != sample_step::all && Step != sample_step::finish) let_next_kernel_start();
  if (!grid.has_row()) return;
  const row_settings settings = settings_of_row(p.problem, grid.row());
  const bool is_valid = settings.fault == data_fault::none;
  const std::int64_t token = is_valid ? run_sample_step<Step>(p, grid, settings) : no_token;
  if (thread_id() != 0 || (Step != sample_step::all && Step != sample_step::finish)) return;
  store_token(p.problem, grid.row(), token);
  if (!is_valid) p.bad_data.report(settings.fault, grid.row());
}

/// For vocabularies of 1 to `fused_sample_max_length`.
template <class Bits>
void fused_sample(sample_problem problem, const bad_data_reporter& bad_data, gpu_job& job) {
  problem.logits = pitched_or_copied(problem.logits, problem.rows, problem.length, job);
  const std::int64_t rounds = ceil_div(ceil_div(problem.length, key_packet<Bits>::size) + 1, logit_round_packets);
  const int threads = 1 << ceil_log2(lesser<std::int64_t>(
                          greater<std::int64_t>(rounds * warp_size / 2, sample_least_threads), sample_max_threads));
  const auto rounds_per_chunk = static_cast<int>(ceil_div(rounds, threads));
  const auto chunks = static_cast<int>(ceil_div(rounds, rounds_per_chunk));
  sample_parameters<Bits> parameters{
      problem, key_order<Bits>(logit_ordering(problem.type)), chunks, rounds_per_chunk, bad_data, nullptr};
  const auto run = [&](auto kernel, std::int64_t parts) {
    launch_overlapped(job, kernel, row_grid(problem.rows, parts), {threads, row_sampler<Bits>::shared_bytes(threads)},
                      parameters);
  };

  const std::int64_t parts = lesser<std::int64_t>(job.gpu().multiprocessors / problem.rows, chunks / chunks_per_part);
  if (parts < 2 || problem.length < least_length_to_split) return run(fused_sample_kernel<Bits, sample_step::all>, 1);

  parameters.handovers = job.take<sample_handover>(problem.rows);
  const bool all_have_top_k =
      !problem.top_k.is_tensor && problem.top_k.number > 0 && problem.top_k.number < problem.length;
  const bool any_has_top_p = problem.top_p.is_tensor || problem.top_p.number < 1;
  run(fused_sample_kernel<Bits, sample_step::survey>, parts);
  if (!all_have_top_k && any_has_top_p) run(fused_sample_kernel<Bits, sample_step::weigh>, parts);
  if (!all_have_top_k) run(fused_sample_kernel<Bits, sample_step::share>, parts);
  run(fused_sample_kernel<Bits, sample_step::finish>, 1);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
