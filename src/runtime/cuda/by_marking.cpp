#include "runtime/cuda/by_marking.hpp"

#include <cstdint>

#include "native/native.hpp"
#include "runtime/cuda/steps.hpp"

namespace axiswise::detail::runtime {
namespace {

/// `totals` is absent, or has the width of the ranks.
void rank_marks(backend family, const marks& all, const erased_rows& totals, gpu_job& job) {
  const dtype rank_type = all.ranks.item_bytes == sizeof(std::int32_t) ? dtype::i32 : dtype::i64;
  scan_with(family, {all.groups.rows, all.groups.length, all.counts, all.ranks, totals, /*exclusive=*/true},
            {dtype::u8, rank_type, op::sum, {}}, job);
}

}  // namespace

void scan_and_place(backend family, const nonzero_problem& problem, gpu_job& job) {
  const marks nonzeros(item_numbering::following(problem.mask.layout, problem.rows, problem.length),
                       problem.counts.item_bytes, job);
  native::mark_nonzeros(problem, nonzeros, job);
  rank_marks(family, nonzeros, problem.counts, job);
  native::place_nonzeros(problem, nonzeros, job);
}

void sort_and_compact(backend family, const unique_problem& problem, gpu_job& job) {
  const item_numbering items{1, problem.length};
  const marks heads(items, problem.num_unique.item_bytes, job);
  if (problem.length == 0) return rank_marks(family, heads, problem.num_unique, job);

  const auto take_indices_if = [&](bool wanted) {
    return wanted ? items.take_rows(job, index_bytes_for(problem.length)) : erased_rows{};
  };
  const bool needs_origins = !problem.sorted || problem.first.present() || problem.inverse.present();
  const unique_runs runs{problem,
                         any_key_order({problem.type}),
                         items.take_rows(job, problem.x.item_bytes),
                         take_indices_if(needs_origins),
                         heads,
                         take_indices_if(true),
                         take_indices_if(problem.inverse.present())};
  const payload_kind payload = needs_origins ? payload_kind::indices : payload_kind::none;
  sort_with(family, {1, problem.length, problem.x, runs.sorted, payload, {}, runs.origins}, {problem.type}, job);
  native::mark_heads(runs, job);
  rank_marks(family, heads, problem.num_unique, job);

  const marks firsts({1, problem.sorted ? 0 : problem.length}, index_bytes_for(problem.length), job);
  native::list_heads(runs, firsts, job);
  if (!problem.sorted) rank_marks(family, firsts, {}, job);
  native::write_unique(runs, firsts, job);
}

}  // namespace axiswise::detail::runtime
