#include "axiswise/detail/core/algorithm.hpp"
#include "axiswise/detail/device/for_each.cuh"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

struct gpu_steps {
  gpu_job& job;
  const gpu_sorter& sorter;

  erased_rows take(const item_numbering& items, std::size_t item_bytes) { return items.take_rows(job, item_bytes); }

  template <class Visit>
  void for_each(std::int64_t count, const Visit& visit) {
    for_each_number(job, count, visit);
  }

  void sort(const sort_call& call) {
    job.lend_scratch([&] { sorter(call, job); });
  }
};

constexpr algorithm<columns_call> columns_table[] = {
    {"sort_each_column", family::composed, always,
     [](const columns_call& call, gpu_job& job) {
       const gpu_sorter plain_sort = sort;
       gpu_steps steps{job, plain_sort};
       sort_each_column(call, steps);
     },
     "stable sorts from the last column to the first serve any columns"},
};

}  // namespace

void argsort_by(const columns_call& call, gpu_job& job) { dispatch(columns_table, call, job); }

void sort_records(const sort_call& call, const record_payload& payload, const gpu_sorter& sorter, gpu_job& job) {
  gpu_steps steps{job, sorter};
  sort_with_records(call, payload, steps);
}

}  // namespace axiswise::detail::gpu
