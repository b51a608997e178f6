#include "runtime/cuda/by_sorting.hpp"

#include <cstddef>
#include <cstdint>

#include "axiswise/core/sample_math.hpp"
#include "native/native.hpp"
#include "runtime/cuda/steps.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

dtype unsigned_type_of(std::size_t bytes) {
  return bytes == 1 ? dtype::u8 : bytes == 2 ? dtype::u16 : bytes == 4 ? dtype::u32 : dtype::u64;
}

/// The sort of a top-k's keys, with a result in scratch for each of its outputs.
sort_problem sort_into_scratch(const topk_problem& problem, gpu_job& job) {
  sort_problem sorting = problem.as_sort();
  sorting.keys_in_place = false;
  if (problem.values.present())
    sorting.sorted_keys = take_rows(job, problem.rows, problem.length, problem.keys.item_bytes);
  if (problem.indices.present())
    sorting.sorted_payload = take_rows(job, problem.rows, problem.length, index_bytes_for(problem.length));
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
  sorting.sorted_keys = take_rows(job, problem.rows, problem.length, problem.logits.item_bytes);
  sorting.payload = payload_kind::indices;
  sorting.sorted_payload = take_rows(job, problem.rows, problem.length, index_bytes_for(problem.length));
  if (problem.length != 0) sort_with(sorter, sorting, logit_ordering(problem.type), job);
  native::sample_sorted(problem, sorting, bad_data, job);
}

void sort_and_regroup(backend sorter, const sort_problem& problem, const ragged_rows& rows,
                      const key_ordering& ordering, gpu_job& job) {
  const std::size_t position_bytes = index_bytes_for(problem.length);
  const erased_rows origins = take_rows(job, problem.rows, problem.length, position_bytes);
  const erased_rows groups = take_rows(job, problem.rows, problem.length, position_bytes);
  sort_with(sorter, {problem.rows, problem.length, problem.keys, {}, payload_kind::indices, {}, origins}, ordering,
            job);
  const sort_problem regrouping{
      problem.rows,           problem.length,          groups, groups, payload_kind::values, origins, origins,
      /*keys_in_place=*/true, /*values_in_place=*/true};
  native::find_groups(regrouping, rows, job);
  sort_with(sorter, regrouping, {unsigned_type_of(position_bytes)}, job);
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

void sort_and_reduce(backend sorter, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  const bool shared = problem.sharing() > 1;
  sort_problem sorting;
  sorting.rows = problem.rows / problem.sharing();
  sorting.length = problem.length;
  sorting.keys = native::find_positions(problem, bad_data, job);
  sorting.sorted_keys = take_rows(job, sorting.rows, sorting.length, sorting.keys.item_bytes);
  sorting.payload = shared ? payload_kind::indices : payload_kind::values;
  if (!shared) sorting.values = problem.updates;
  sorting.sorted_payload = take_rows(job, sorting.rows, sorting.length,
                                     shared ? index_bytes_for(problem.length) : problem.updates.item_bytes);
  sort_with(sorter, sorting, {unsigned_type_of(sorting.keys.item_bytes)}, job);

  const sorted_updates updates{problem.length, problem.shared_out(sorting.sorted_keys),
                               shared ? problem.updates : sorting.sorted_payload,
                               shared ? problem.shared_out(sorting.sorted_payload) : erased_rows{}};
  native::apply_sorted(problem, updates, job);
}

void sort_and_suppress(backend sorter, const nms_problem& problem, gpu_job& job) {
  erased_rows order;
  if (problem.length != 0 && problem.limit != 0) {
    order = take_rows(job, problem.rows, problem.length, sizeof(std::int32_t));
    sort_with(sorter, {problem.rows, problem.length, problem.scores, {}, payload_kind::indices, {}, order},
              problem.score_ordering(), job);
  }
  native::nms(problem, order.as<const std::int32_t>(), job);
}

}  // namespace axiswise::detail::runtime
