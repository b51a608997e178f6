#include <vector>

#include "axiswise/detail/indexing/claim_and_write.cuh"
#include "axiswise/detail/indexing/direct_gather.cuh"
#include "axiswise/detail/indexing/line_walk.cuh"
#include "axiswise/detail/indexing/reduce_runs.cuh"
#include "axiswise/detail/indexing/scatter_steps.cuh"
#include "dispatch/smaller_calls.hpp"
#include "indexing/backends.hpp"
#include "sort/backends.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise::detail::gpu {
namespace {

constexpr algorithm<gather_problem> gather_table[] = {
    {"direct_gather", family::native, always,
     [](const gather_problem& problem, gpu_job& job) { direct_gather(problem, reporter_for(job), job); },
     "every item of y is read from its own position"},
};

/// A walk waits for memory at each step, so it needs lines that are short, or enough of them to hide that. A 16-bit
/// float would be rounded at every step.
bool suits_walk(const scatter_problem& problem, const gpu_description& gpu) {
  const bool rounds = problem.reduce == op::sum || problem.reduce == op::product;
  if (rounds && is_float(problem.type) && size_of(problem.type) == 2) return false;
  if (problem.reduce == op::sum && is_float(problem.type) && problem.length > serial_sum_max_length) return false;
  const bool fills_card = problem.rows >= std::int64_t{line_walk_rows_per_multiprocessor} * gpu.multiprocessors;
  return problem.length <= line_walk_max_length || (fills_card && problem.updates.layout.is_interleaved());
}

std::int64_t most_positions_per_claim(const gpu_description& gpu) {
  return gpu.needs_clear_lead ? claim_clear_lead_positions_per_update : claim_max_positions_per_update;
}

bool suits_claims(const scatter_problem& problem, const gpu_description& gpu) {
  return !problem.reduce && problem.length <= claim_max_length &&
         problem.rule.length <= most_positions_per_claim(gpu) * problem.length;
}

void apply_sorted(const scatter_problem& problem, const sorted_updates& updates, gpu_job& job) {
  if (problem.reduce) {
    return with_accumulator(problem.type, [&](auto zero) {
      using Acc = decltype(zero);
      if constexpr (std::is_floating_point_v<Acc>) {
        if (problem.reduce == op::product) return reduce_runs<wide_product_math<Acc>>(problem, updates, job);
      }
      reduce_runs<update_math<Acc>>(problem, updates, job);
    });
  }
  const auto items = item_numbering::following(updates.values.layout, problem.rows, problem.length);
  for_each_number(job, items.count(), write_last_of_run{items, updates, problem.y, problem.rule.length});
}

void sort_and_reduce(const scatter_problem& problem, gpu_job& job) {
  const bool shared = problem.sharing() > 1;
  sort_problem sorting;
  sorting.rows = problem.rows / problem.sharing();
  sorting.length = problem.length;
  sorting.keys = positions_to_sort(problem, reporter_for(job), job);
  sorting.sorted_keys = take_rows(job, sorting.rows, sorting.length, sorting.keys.item_bytes);
  sorting.payload = shared ? payload_kind::indices : payload_kind::values;
  if (!shared) sorting.values = problem.updates;
  sorting.sorted_payload = take_rows(job, sorting.rows, sorting.length,
                                     shared ? index_bytes_for(problem.length) : problem.updates.item_bytes);
  sort({sorting, {unsigned_type_of(sorting.keys.item_bytes)}}, job);

  const sorted_updates updates{problem.length, problem.shared_out(sorting.sorted_keys),
                               shared ? problem.updates : sorting.sorted_payload,
                               shared ? problem.shared_out(sorting.sorted_payload) : erased_rows{}};
  apply_sorted(problem, updates, job);
}

constexpr algorithm<scatter_problem> scatter_table[] = {
    {"line_walk", family::native, suits_walk,
     [](const scatter_problem& problem, gpu_job& job) { line_walk(problem, reporter_for(job), job); },
     "the lines are short or many, so a thread walks each in order"},
    {"claim_and_write", family::native, suits_claims,
     [](const scatter_problem& problem, gpu_job& job) { claim_and_write(problem, reporter_for(job), job); },
     "the last update of each position can be found without sorting"},
    {"sort_and_reduce", family::composed, always, sort_and_reduce,
     "a stable sort brings each position's updates together"},
};

std::vector<scatter_problem> smaller_calls(const scatter_problem& problem, const gpu_description& gpu) {
  const std::vector<std::int64_t> rows{1, std::int64_t{line_walk_rows_per_multiprocessor} * gpu.multiprocessors - 1};
  // Fewer updates turn claims into a sort, and a shorter y turns a sort into claims.
  std::vector<scatter_problem> smaller =
      cut_to_limits(problem, rows, {ceil_div(problem.rule.length, most_positions_per_claim(gpu)) - 1});
  scatter_problem shorter = problem;
  shorter.rule.length = lesser(problem.rule.length, most_positions_per_claim(gpu) * problem.length);
  for (const scatter_problem& claimed : cut_to_limits(shorter, rows, {})) smaller.push_back(claimed);
  return smaller;
}

}  // namespace

void gather(const gather_problem& problem, gpu_job& job) { dispatch(gather_table, problem, job); }

void scatter(const scatter_problem& problem, gpu_job& job) { dispatch(scatter_table, problem, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
