#include <vector>

#include "axiswise/detail/group_by/count_and_place.cuh"
#include "axiswise/detail/group_by/sorted_groups.cuh"
#include "axiswise/detail/indexing/scatter_steps.cuh"
#include "dispatch/smaller_calls.hpp"
#include "group_by/backends.hpp"
#include "sort/backends.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise::detail::gpu {
namespace {

void sort_and_search(const group_problem& problem, gpu_job& job) {
  const item_numbering items{1, problem.length};
  const erased_rows keys =
      positions_to_sort({problem.ids, problem.rule, reporter_for(job), data_fault::id_beyond}, items, job);
  const erased_rows sorted = items.take_rows(job, keys.item_bytes);
  sort({{1, problem.length, keys, sorted, payload_kind::indices, {}, problem.order},
        {unsigned_type_of(keys.item_bytes)}},
       job);
  for_each_number(job, problem.groups() + 1, find_group_start{problem, sorted});
  for_each_batch(job, items, pad_and_invert{problem});
}

constexpr algorithm<group_problem> table[] = {
    {"count_and_place", family::native,
     [](const group_problem& problem, const gpu_description&) {
       return problem.length <= longest_counted(problem.groups());
     },
     [](const group_problem& problem, gpu_job& job) { count_and_place(problem, reporter_for(job), job); },
     "the ids and groups are few enough for each tile to add up all tiles' counts"},
    {"sort_and_search", family::composed, always, sort_and_search,
     "a sort of the narrowest keys that hold the groups takes any number of ids"},
};

std::vector<group_problem> smaller_calls(const group_problem& problem, const gpu_description& /*gpu*/) {
  group_problem counted = problem;
  counted.length = lesser(problem.length, greater<std::int64_t>(longest_counted(problem.groups()), 0));
  return {problem, counted};
}

}  // namespace

void group_by(const group_problem& problem, gpu_job& job) { dispatch(table, problem, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
