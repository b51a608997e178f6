#include "axiswise/detail/core/algorithm.hpp"
#include "axiswise/detail/nms/suppress.cuh"
#include "nms/backends.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

void sort_and_suppress(const nms_problem& problem, gpu_job& job) {
  const std::int64_t length = problem.limit == 0 ? 0 : problem.length;
  const erased_rows order = take_rows(job, problem.rows, length, sizeof(std::int32_t));
  sort({{problem.rows, length, problem.scores, {}, payload_kind::indices, {}, order}, problem.score_ordering()}, job);
  suppress(problem, order.as<const std::int32_t>(), job);
}

constexpr algorithm<nms_problem> table[] = {
    {"sort_and_suppress", family::composed, always, sort_and_suppress, "a sort puts the best boxes first"},
};

}  // namespace

void nms(const nms_problem& problem, gpu_job& job) { dispatch(table, problem, job); }

}  // namespace axiswise::detail::gpu
