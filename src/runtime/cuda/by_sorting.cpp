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

/// Packed scratch for as many items as the sort has.
erased_rows take_result(const sort_problem& sorting, std::size_t item_bytes, gpu_job& job) {
  const std::int64_t bytes = sorting.rows * sorting.length * static_cast<std::int64_t>(item_bytes);
  return {job.take<std::byte>(bytes), item_bytes, row_layout::packed(sorting.length)};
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
