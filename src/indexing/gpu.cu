#include "axiswise/kernels/claim_and_write.cuh"
#include "axiswise/kernels/gather.cuh"
#include "axiswise/kernels/line_walk.cuh"
#include "axiswise/kernels/reduce_runs.cuh"
#include "axiswise/kernels/scatter_steps.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void gather(const gather_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  direct_gather(problem, bad_data, job);
}

void scatter(algorithm which, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  which == algorithm::line_walk ? line_walk(problem, bad_data, job) : claim_and_write(problem, bad_data, job);
}

erased_rows find_positions(const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  return positions_to_sort(problem, bad_data, job);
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

}  // namespace axiswise::detail::native
