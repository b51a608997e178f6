#include "axiswise/detail/sort/ragged_sort.cuh"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {

void sort_by_size_class(const sort_call& call, gpu_job& job) {
  with_key_order(call.ordering, [&](const auto& by) { size_class_sort(call, call.ragged, by, job); });
}

void sort_and_regroup(const sort_call& call, gpu_job& job) {
  const item_numbering items{call.rows, call.length};
  const std::size_t position_bytes = index_bytes_for(call.length);
  const erased_rows origins = items.take_rows(job, position_bytes);
  const erased_rows groups = items.take_rows(job, position_bytes);
  sort({{call.rows, call.length, call.keys, {}, payload_kind::indices, {}, origins}, call.ordering}, job);
  for_each_number(job, items.count(), find_group{items, origins, groups, call.ragged});
  sort_problem regrouping{call.rows, call.length, groups, groups, payload_kind::values, origins, origins};
  regrouping.keys_in_place = regrouping.values_in_place = true;
  sort({regrouping, {unsigned_type_of(position_bytes)}}, job);
  permute_rows(call, call.ragged, origins, job);
}

}  // namespace axiswise::detail::gpu
