#include <vector>

#include "axiswise/detail/indexing/atomic_extrema.cuh"
#include "axiswise/detail/indexing/atomic_integers.cuh"
#include "axiswise/detail/indexing/claim_and_write.cuh"
#include "axiswise/detail/indexing/direct_gather.cuh"
#include "axiswise/detail/indexing/fixed_point_sum.cuh"
#include "axiswise/detail/indexing/line_walk.cuh"
#include "axiswise/detail/indexing/move_lines.cuh"
#include "axiswise/detail/indexing/reduce_runs.cuh"
#include "axiswise/detail/indexing/scatter_steps.cuh"
#include "dispatch/smaller_calls.hpp"
#include "indexing/backends.hpp"
#include "sort/backends.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise::detail::gpu {
namespace {

template <class Problem>
bool has_lines(const Problem& problem, const erased_rows& from) {
  return line_width(problem.rows, problem.indices, from, problem.y) * static_cast<std::int64_t>(from.item_bytes) >=
         least_line_bytes;
}

/// A row's `run`, from a launcher that reports bad indices.
template <auto Launch, class Problem>
void reporting(const Problem& problem, gpu_job& job) {
  Launch(problem, reporter_for(job), job);
}

constexpr algorithm<gather_problem> gather_table[] = {
    {"move_lines", family::native,
     [](const gather_problem& problem, const gpu_description&) { return has_lines(problem, problem.x); },
     reporting<gather_lines>, "an index stands for a whole line of memory"},
    {"direct_gather", family::native, always, reporting<direct_gather>,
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

/// A line's claim stands for all its items.
std::int64_t most_positions_per_line(const scatter_problem& problem, const gpu_description& gpu) {
  return most_positions_per_claim(gpu) * line_width(problem.rows, problem.indices, problem.updates, problem.y);
}

bool suits_lines(const scatter_problem& problem, const gpu_description& gpu) {
  return !problem.reduce && has_lines(problem, problem.updates) && problem.length > most_walked_lines &&
         problem.length <= claim_max_length &&
         problem.rule.length <= most_positions_per_line(problem, gpu) * problem.length;
}

bool has_own_atomics(const scatter_problem& problem, const gpu_description& /*gpu*/) {
  return problem.reduce && !is_float(problem.type) && problem.y.item_bytes >= 4;
}

/// Where many rows share their indices, one sort of those serves them all, and their items are read as lines.
bool repays_words(const scatter_problem& problem, const gpu_description& gpu) {
  return problem.reduce && problem.sharing() < reduce_runs_tuning::least_interleaved_rows &&
         problem.rule.length <= most_positions_per_claim(gpu) * problem.length;
}

bool is_extremum(const scatter_problem& problem) { return problem.reduce == op::min || problem.reduce == op::max; }

bool suits_fixed_point(const scatter_problem& problem, const gpu_description& gpu) {
  return problem.reduce == op::sum && is_float(problem.type) && problem.type != dtype::f64 &&
         repays_words(problem, gpu) && (problem.type == dtype::f32 || problem.length <= fixed_point_max_length) &&
         problem.length >=
             lesser(least_fixed_point_length, least_fixed_point_updates_per_position * problem.rule.length);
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
  // Updates stay where they are if rows share their order, or if the contract allows no copy of them.
  const bool moves_updates =
      problem.sharing() == 1 && (!problem.reduce || (is_float(problem.type) && !is_extremum(problem)));
  sort_problem sorting;
  sorting.rows = problem.rows / problem.sharing();
  sorting.length = problem.length;
  sorting.keys =
      positions_to_sort({problem.distinct_indices(), problem.rule, reporter_for(job)}, problem.distinct_items(), job);
  sorting.sorted_keys = take_rows(job, sorting.rows, sorting.length, sorting.keys.item_bytes);
  sorting.payload = moves_updates ? payload_kind::values : payload_kind::indices;
  if (moves_updates) sorting.values = problem.updates;
  sorting.sorted_payload = take_rows(job, sorting.rows, sorting.length,
                                     moves_updates ? problem.updates.item_bytes : index_bytes_for(problem.length));
  sort({sorting, {unsigned_type_of(sorting.keys.item_bytes)}}, job);

  const sorted_updates updates{problem.length, problem.shared_out(sorting.sorted_keys),
                               moves_updates ? sorting.sorted_payload : problem.updates,
                               moves_updates ? erased_rows{} : problem.shared_out(sorting.sorted_payload)};
  apply_sorted(problem, updates, job);
}

constexpr algorithm<scatter_problem> scatter_table[] = {
    {"atomic_integers", family::native, has_own_atomics, reporting<atomic_integers>,
     "atomics on integers give one answer in any order"},
    {"move_lines", family::native, suits_lines,
     [](const scatter_problem& problem, gpu_job& job) {
       scatter_lines(problem, claim_positions(problem, reporter_for(job), job), job);
     },
     "an index stands for a whole line of memory, and the last of each position can be found without sorting"},
    {"line_walk", family::native, suits_walk, reporting<line_walk>,
     "the lines are short or many, so a thread walks each in order"},
    {"claim_and_write", family::native, suits_claims, reporting<claim_and_write>,
     "the last update of each position can be found without sorting"},
    {"atomic_integers", family::native,
     [](const scatter_problem& problem, const gpu_description& gpu) {
       return !is_float(problem.type) && repays_words(problem, gpu);
     },
     reporting<atomic_integers>, "atomics on a wider copy of y give one answer in any order"},
    {"atomic_extrema", family::native,
     [](const scatter_problem& problem, const gpu_description& gpu) {
       return is_extremum(problem) && repays_words(problem, gpu);
     },
     reporting<atomic_extrema>, "atomics find each position's best update in any order"},
    {"fixed_point_sum", family::native, suits_fixed_point, reporting<fixed_point_sum>,
     "sums in fixed point are the same in any order"},
    {"sort_and_reduce", family::composed, always, sort_and_reduce,
     "a stable sort brings each position's updates together"},
};

/// The problem, and the same with fewer rows in each group that shares its indices.
std::vector<scatter_problem> narrower_calls(const scatter_problem& problem) {
  std::vector<scatter_problem> narrower{problem};
  for (const std::int64_t count : {std::int64_t{1}, std::int64_t{reduce_runs_tuning::least_interleaved_rows} - 1,
                                   least_line_bytes / static_cast<std::int64_t>(problem.y.item_bytes) - 1}) {
    if (count >= problem.sharing()) continue;
    scatter_problem& slice = narrower.emplace_back(problem);
    slice.rows = problem.rows / problem.sharing() * count;
    for (erased_rows* tensor : {&slice.indices, &slice.updates, &slice.y}) {
      narrow_groups(tensor->layout, count);
      if (count == 1) tensor->layout = row_layout::packed(problem.length);
    }
  }
  return narrower;
}

void add_shorter_calls(const scatter_problem& problem, const gpu_description& gpu,
                       std::vector<scatter_problem>& smaller) {
  const std::vector<std::int64_t> rows{1, std::int64_t{line_walk_rows_per_multiprocessor} * gpu.multiprocessors - 1};
  // Fewer updates turn atomics into a sort, and a shorter y turns a sort into atomics.
  for (const std::int64_t ratio : {most_positions_per_claim(gpu), most_positions_per_line(problem, gpu)}) {
    for (scatter_problem cut : cut_to_limits(
             problem, rows,
             {ceil_div(problem.rule.length, ratio) - 1, least_fixed_point_length - 1,
              lesser(problem.rule.length, least_fixed_point_length) * least_fixed_point_updates_per_position - 1,
              fixed_point_max_length})) {
      smaller.push_back(cut);
      cut.rule.length = lesser(cut.rule.length, ratio * cut.length);
      smaller.push_back(cut);
      cut.rule.length = lesser(cut.rule.length, cut.length / least_fixed_point_updates_per_position);
      smaller.push_back(cut);
    }
  }
}

std::vector<scatter_problem> smaller_calls(const scatter_problem& problem, const gpu_description& gpu) {
  std::vector<scatter_problem> smaller;
  for (const scatter_problem& narrower : narrower_calls(problem)) add_shorter_calls(narrower, gpu, smaller);
  return smaller;
}

}  // namespace

void gather(const gather_problem& problem, gpu_job& job) { dispatch(gather_table, problem, job); }

void scatter(const scatter_problem& problem, gpu_job& job) { dispatch(scatter_table, problem, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
