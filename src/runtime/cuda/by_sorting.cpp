#include "runtime/cuda/by_sorting.hpp"

#include <cstddef>
#include <cstdint>

#include "axiswise/core/sample_math.hpp"
#include "native/native.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

dispatch_setting setting_of(backend sorter, const gpu_job& job) {
  return {location::cuda, sorter, job.gpu(), has_thrust()};
}

void sort_with(backend sorter, const sort_problem& problem, const key_ordering& ordering, gpu_job& job) {
  sort(choose_sort(problem, ordering, setting_of(sorter, job)), problem, ordering, job);
}

erased_rows take_result(const sort_problem& sorting, std::size_t item_bytes, gpu_job& job) {
  return take_rows(job, sorting.rows, sorting.length, item_bytes);
}

std::size_t index_bytes_for(std::int64_t length) {
  return length <= (std::int64_t{1} << 31) ? sizeof(std::int32_t) : sizeof(std::int64_t);
}

/// The sort of a top-k's keys, with a result in scratch for each of its outputs.
sort_problem sort_into_scratch(const topk_problem& problem, gpu_job& job) {
  sort_problem sorting = problem.as_sort();
  sorting.keys_in_place = false;
  if (problem.values.present()) sorting.sorted_keys = take_result(sorting, problem.keys.item_bytes, job);
  if (problem.indices.present()) sorting.sorted_payload = take_result(sorting, index_bytes_for(problem.length), job);
  return sorting;
}

}  // namespace

void sort_and_slice(backend sorter, const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  if (problem.k == problem.length) return sort_with(sorter, problem.as_sort(), ordering, job);

  const sort_problem sorting = sort_into_scratch(problem, job);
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

void sort_and_regroup(backend sorter, const sort_problem& problem, const ragged_rows& rows,
                      const key_ordering& ordering, gpu_job& job) {
  const std::size_t position_bytes = index_bytes_for(problem.length);
  const erased_rows origins = take_result(problem, position_bytes, job);
  const erased_rows groups = take_result(problem, position_bytes, job);
  sort_with(sorter, {problem.rows, problem.length, problem.keys, {}, payload_kind::indices, {}, origins}, ordering,
            job);
  const sort_problem regrouping{
      problem.rows,           problem.length,          groups, groups, payload_kind::values, origins, origins,
      /*keys_in_place=*/true, /*values_in_place=*/true};
  native::find_groups(regrouping, rows, job);
  sort_with(sorter, regrouping, {position_bytes == sizeof(std::uint32_t) ? dtype::u32 : dtype::u64}, job);
  native::permute(problem, rows, origins, job);
}

void sort_and_slice(backend sorter, const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                    gpu_job& job) {
  const sort_problem sorting = sort_into_scratch(problem, job);
  if (problem.length != 0) {
    ragged_sort(choose_ragged_sort(rows, /*builtin=*/true, setting_of(sorter, job)), sorting, rows, ordering, job);
  }
  native::slice_and_pad(problem, rows, sorting, job);
}

void mask_and_select(backend sorter, const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                     gpu_job& job) {
  if (problem.length != 0) {
    topk_problem masked = problem;
    masked.k = lesser(problem.k, problem.length);
    masked.keys = native::masked_keys(problem, rows, ordering, job);
    masked.in_place = false;
    topk(choose_topk(masked, setting_of(sorter, job)), masked, ordering, job);
  }
  native::slice_and_pad(problem, rows, {}, job);
}

}  // namespace axiswise::detail::runtime
