#include <vector>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/search/binary_search.cuh"
#include "axiswise/detail/search/marks.cuh"
#include "axiswise/detail/search/tree_search.cuh"
#include "axiswise/detail/search/unique.cuh"
#include "dispatch/smaller_calls.hpp"
#include "scan/backends.hpp"
#include "search/backends.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

/// `totals` is absent, or has the width of the ranks.
void rank_marks(const marks& all, const erased_rows& totals, gpu_job& job) {
  const dtype rank_type = all.ranks.item_bytes == sizeof(std::int32_t) ? dtype::i32 : dtype::i64;
  scan({{all.groups.rows, all.groups.length, all.counts, all.ranks, totals, /*exclusive=*/true},
        {dtype::u8, rank_type, op::sum, {}}},
       job);
}

void scan_and_place(const nonzero_problem& problem, gpu_job& job) {
  const marks nonzeros(item_numbering::following(problem.mask.layout, problem.rows, problem.length),
                       problem.counts.item_bytes, job);
  mark_items(nonzeros, problem.mask, is_nonzero{problem.value_bits()}, job);
  rank_marks(nonzeros, problem.counts, job);
  list_marked(nonzeros, problem.indices, problem.counts, job);
}

void sort_and_compact(const unique_problem& problem, gpu_job& job) {
  const item_numbering items = problem.items();
  const marks heads(items, problem.num_unique.item_bytes, job);
  if (problem.length == 0) return rank_marks(heads, problem.num_unique, job);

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
  sort({{problem.rows, problem.length, problem.x, runs.sorted, payload, {}, runs.origins}, {problem.type}}, job);
  mark_items(heads, runs.sorted, is_run_head{runs.by}, job);
  rank_marks(heads, problem.num_unique, job);
  list_marked(heads, runs.starts, {}, job);

  const marks firsts({problem.rows, problem.sorted ? 0 : problem.length}, index_bytes_for(problem.length), job);
  if (!problem.sorted) {
    auto* const bits = take_zeroed<std::uint32_t>(job, firsts.groups.count());
    for_each_number(job, items.count(), note_first_appearance{runs, bits});
    for_each_number(job, firsts.groups.count(), mark_from_bits{bits, firsts});
    rank_marks(firsts, {}, job);
  }
  problem.rows == 1 ? for_each_number(job, items.count(), write_run<true>{runs, firsts})
                    : for_each_number(job, items.count(), write_run<false>{runs, firsts});
  if (problem.inverse.present()) for_each_batch(job, items, write_inverse{runs});
}

constexpr algorithm<nonzero_problem> nonzero_table[] = {
    {"scan_and_place", family::composed, always, scan_and_place, "a scan counts the items before each"},
};

constexpr algorithm<unique_problem> unique_table[] = {
    {"sort_and_compact", family::composed, always, sort_and_compact, "a sort brings equal items together"},
};

bool repays_tree(const search_call& call, const gpu_description& /*gpu*/) {
  return call.rows_share_sorted() && call.sorted_length != 0 &&
         call.rows * call.length >=
             greater(tree_search_min_queries, call.sorted_length / tree_search_max_items_per_query);
}

constexpr algorithm<search_call> search_table[] = {
    {"tree_search", family::native, repays_tree,
     [](const search_call& call, gpu_job& job) {
       with_key_order(call.ordering, [&](const auto& by) { tree_search(call, by, job); });
     },
     "enough queries share one row to repay building a tree over it"},
    {"binary_search", family::native, always,
     [](const search_call& call, gpu_job& job) { binary_search(call, call.ordering, job); },
     "a binary search needs no scratch and takes any layout"},
};

std::vector<search_call> smaller_calls(const search_call& call, const gpu_description& /*gpu*/) {
  // A tree is for one sorted row that is short beside its queries.
  std::vector<search_call> smaller = cut_to_limits(call, {1}, {});
  for (search_call& cut : smaller) {
    const std::int64_t longest = (cut.rows * cut.length + 1) * tree_search_max_items_per_query - 1;
    cut.sorted_length = lesser(cut.sorted_length, longest);
  }
  return smaller;
}

}  // namespace

void nonzero(const nonzero_problem& problem, gpu_job& job) { dispatch(nonzero_table, problem, job); }

void unique(const unique_problem& problem, gpu_job& job) { dispatch(unique_table, problem, job); }

void searchsorted(const search_call& call, gpu_job& job) { dispatch(search_table, call, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
