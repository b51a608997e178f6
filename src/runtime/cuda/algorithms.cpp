// From a choice of the dispatch table to its backend. Only this file knows whether Thrust is built in.
#include "native/native.hpp"
#include "runtime/cuda/by_marking.hpp"
#include "runtime/cuda/by_sorting.hpp"
#include "runtime/cuda/steps.hpp"
#include "runtime/runtime.hpp"
#include "thrust/thrust.hpp"

namespace axiswise::detail::runtime {
namespace {

// A function named only in a discarded `if constexpr` branch needs no definition.
constexpr bool thrust_built_in = AXISWISE_HAS_THRUST != 0;

void run_sort(const choice& how, const sort_problem& problem, const key_ordering& ordering, gpu_job& job) {
  if constexpr (thrust_built_in) {
    if (how.chosen == backend::thrust) return thrust_backend::sort(problem, ordering, job);
  }
  native::sort(how.algorithm, problem, ordering, job);
}

void run_scan(const choice& how, const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job) {
  if constexpr (thrust_built_in) {
    if (how.chosen == backend::thrust) return thrust_backend::scan(problem, {}, arithmetic, job);
  }
  if (how.algorithm == algorithm::streamed_sum) return native::sum(problem, arithmetic, job);
  native::scan(problem, arithmetic, job);
}

void run_topk(const choice& how, const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_slice) return sort_and_slice(how.chosen, problem, ordering, job);
  if (how.algorithm == algorithm::radix_select) return select_and_sort(problem, ordering, job);
  native::topk(how.algorithm, problem, ordering, job);
}

void run_sample(const choice& how, const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_draw) return sort_and_draw(how.chosen, problem, bad_data, job);
  native::sample(problem, bad_data, job);
}

void run_scatter(const choice& how, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_reduce) return sort_and_reduce(how.chosen, problem, bad_data, job);
  native::scatter(how.algorithm, problem, bad_data, job);
}

/// `run(choice, problem, job)`, or on a job that covers smaller shapes, the most that any of those takes.
template <class Problem, class Choose, class Run>
void run_or_cover(const choice& how, const Problem& problem, gpu_job& job, const Choose& choose, const Run& run) {
  if (!job.covers_smaller()) return run(how, problem, job);
  take_for_any_of(smaller_problems(problem, job.gpu()), job, [&](const Problem& smaller, gpu_job& sizing) {
    run(choose(smaller, setting_of(how.requested, job)), smaller, sizing);
  });
}

}  // namespace

bool has_thrust() { return thrust_built_in; }

void sort(const choice& how, const sort_problem& problem, const key_ordering& ordering, gpu_job& job) {
  run_or_cover(
      how, problem, job, [&](const auto& p, const auto& setting) { return choose_sort(p, ordering, setting); },
      [&](const choice& chosen, const auto& p, gpu_job& j) { run_sort(chosen, p, ordering, j); });
}

void scan(const choice& how, const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job) {
  run_or_cover(
      how, problem, job, [&](const auto& p, const auto& setting) { return choose_scan(p, arithmetic, setting); },
      [&](const choice& chosen, const auto& p, gpu_job& j) { run_scan(chosen, p, arithmetic, j); });
}

void topk(const choice& how, const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  run_or_cover(how, problem, job, choose_topk,
               [&](const choice& chosen, const auto& p, gpu_job& j) { run_topk(chosen, p, ordering, j); });
}

void sample(const choice& how, const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  run_or_cover(how, problem, job, choose_sample,
               [&](const choice& chosen, const auto& p, gpu_job& j) { run_sample(chosen, p, bad_data, j); });
}

void scatter(const choice& how, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  run_or_cover(how, problem, job, choose_scatter,
               [&](const choice& chosen, const auto& p, gpu_job& j) { run_scatter(chosen, p, bad_data, j); });
}

void gather(const gather_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  native::gather(problem, bad_data, job);
}

void nonzero(const choice& how, const nonzero_problem& problem, gpu_job& job) {
  scan_and_place(how.chosen, problem, job);
}

void unique(const choice& how, const unique_problem& problem, gpu_job& job) {
  sort_and_compact(how.chosen, problem, job);
}

void searchsorted(const choice& how, const search_problem& problem, const key_ordering& ordering, gpu_job& job) {
  run_or_cover(how, problem, job, choose_search, [&](const choice& chosen, const auto& p, gpu_job& j) {
    native::searchsorted(chosen.algorithm, p, ordering, j);
  });
}

void nms(const choice& how, const nms_problem& problem, gpu_job& job) { sort_and_suppress(how.chosen, problem, job); }

void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length, gpu_job& job) {
  native::copy(from, to, rows, length, job);
}

ragged_rows check_rows(const ragged_rows& rows, const bad_data_reporter& bad_data, gpu_job& job) {
  return native::check_rows(rows, bad_data, job);
}

void ragged_sort(const choice& how, const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                 gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_regroup) return sort_and_regroup(how.chosen, problem, rows, ordering, job);
  native::ragged_sort(problem, rows, ordering, job);
}

void ragged_scan([[maybe_unused]] const choice& how, const scan_problem& problem, const ragged_rows& rows,
                 const scan_arithmetic& arithmetic, gpu_job& job) {
  if constexpr (thrust_built_in) {
    if (how.chosen == backend::thrust) return thrust_backend::scan(problem, rows, arithmetic, job);
  }
  native::ragged_scan(problem, rows, arithmetic, job);
}

void ragged_topk(const choice& how, const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                 gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_slice) return sort_and_slice(how.chosen, problem, rows, ordering, job);
  mask_and_select(how.chosen, problem, rows, ordering, job);
}

}  // namespace axiswise::detail::runtime
