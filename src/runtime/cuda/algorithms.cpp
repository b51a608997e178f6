// From a choice of the dispatch table to its backend. Only this file knows whether Thrust is built in.
#include "native/native.hpp"
#include "runtime/cuda/by_marking.hpp"
#include "runtime/cuda/by_sorting.hpp"
#include "runtime/runtime.hpp"
#include "thrust/thrust.hpp"

namespace axiswise::detail::runtime {
namespace {

// A function named only in a discarded `if constexpr` branch needs no definition.
constexpr bool thrust_built_in = AXISWISE_HAS_THRUST != 0;

}  // namespace

bool has_thrust() { return thrust_built_in; }

void sort(const choice& how, const sort_problem& problem, const key_ordering& ordering, gpu_job& job) {
  if constexpr (thrust_built_in) {
    if (how.chosen == backend::thrust) return thrust_backend::sort(problem, ordering, job);
  }
  native::sort(how.algorithm, problem, ordering, job);
}

void scan([[maybe_unused]] const choice& how, const scan_problem& problem, const scan_arithmetic& arithmetic,
          gpu_job& job) {
  if constexpr (thrust_built_in) {
    if (how.chosen == backend::thrust) return thrust_backend::scan(problem, {}, arithmetic, job);
  }
  native::scan(problem, arithmetic, job);
}

void topk(const choice& how, const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_slice) return sort_and_slice(how.chosen, problem, ordering, job);
  if (how.algorithm == algorithm::radix_select) return select_and_sort(problem, ordering, job);
  native::topk(how.algorithm, problem, ordering, job);
}

void sample(const choice& how, const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_draw) return sort_and_draw(how.chosen, problem, bad_data, job);
  native::sample(problem, bad_data, job);
}

void gather(const gather_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  native::gather(problem, bad_data, job);
}

void scatter(const choice& how, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  if (how.algorithm == algorithm::sort_and_reduce) return sort_and_reduce(how.chosen, problem, bad_data, job);
  native::scatter(how.algorithm, problem, bad_data, job);
}

void nonzero(const choice& how, const nonzero_problem& problem, gpu_job& job) {
  scan_and_place(how.chosen, problem, job);
}

void unique(const choice& how, const unique_problem& problem, gpu_job& job) {
  sort_and_compact(how.chosen, problem, job);
}

void searchsorted(const choice& how, const search_problem& problem, const key_ordering& ordering, gpu_job& job) {
  native::searchsorted(how.algorithm, problem, ordering, job);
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
