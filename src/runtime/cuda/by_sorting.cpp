#include "runtime/cuda/by_sorting.hpp"

#include <cstddef>
#include <cstdint>

#include "axiswise/core/sample_math.hpp"
#include "native/native.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

void sort_with(backend sorter, const sort_problem& problem, const key_ordering& ordering, gpu_job& job) {
  sort(choose_sort(problem, ordering, {location::cuda, sorter, job.gpu(), has_thrust()}), problem, ordering, job);
}

erased_rows take_result(const sort_problem& sorting, std::size_t item_bytes, gpu_job& job) {
  return take_rows(job, sorting.rows, sorting.length, item_bytes);
}

std::size_t index_bytes_for(std::int64_t length) {
  return length <= (std::int64_t{1} << 31) ? sizeof(std::int32_t) : sizeof(std::int64_t);
}

}  // namespace

void sort_and_slice(backend sorter, const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  sort_problem sorting = problem.as_sort();
  if (problem.k == problem.length) return sort_with(sorter, sorting, ordering, job);

  if (problem.values.present()) sorting.sorted_keys = take_result(sorting, problem.keys.item_bytes, job);
  if (problem.indices.present()) sorting.sorted_payload = take_result(sorting, index_bytes_for(problem.length), job);
  sort_with(sorter, sorting, ordering, job);
  if (problem.values.present()) copy(sorting.sorted_keys, problem.values, problem.rows, problem.k, job);
  if (problem.indices.present()) copy(sorting.sorted_payload, problem.indices, problem.rows, problem.k, job);
}

void select_and_sort(const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  topk_problem unsorted = problem;
  unsorted.values = take_rows(job, problem.rows, problem.k, problem.keys.item_bytes);
  unsorted.indices = take_rows(job, problem.rows, problem.k, problem.indices.item_bytes);
  native::select_unsorted(unsorted, ordering, job);
  const payload_kind payload = problem.indices.present() ? payload_kind::values : payload_kind::none;
  sort_with(backend::native,
            {problem.rows, problem.k, unsorted.values, problem.values, payload, unsorted.indices, problem.indices},
            ordering, job);
}

void sort_and_draw(backend sorter, const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  sort_problem sorting;
  sorting.rows = problem.rows;
  sorting.length = problem.length;
  sorting.keys = problem.logits;
  sorting.sorted_keys = take_result(sorting, problem.logits.item_bytes, job);
  sorting.payload = payload_kind::indices;
  sorting.sorted_payload = take_result(sorting, index_bytes_for(problem.length), job);
  if (problem.length != 0) sort_with(sorter, sorting, logit_ordering(problem.type), job);
  native::sample_sorted(problem, sorting, bad_data, job);
}

}  // namespace axiswise::detail::runtime
