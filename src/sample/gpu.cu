#include <vector>

#include "axiswise/detail/sample/draw_from_sorted.cuh"
#include "axiswise/detail/sample/fused_sample.cuh"
#include "dispatch/smaller_calls.hpp"
#include "sample/backends.hpp"
#include "sort/backends.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise::detail::gpu {
namespace {

bool suits_fusing(const sample_problem& problem, const gpu_description& /*gpu*/) {
  const bool many_short_rows = problem.length <= thread_draw_max_length && problem.rows >= thread_draw_min_rows;
  return problem.length > 0 && problem.length <= fused_sample_max_length && !many_short_rows;
}

void sample_fused(const sample_problem& problem, gpu_job& job) {
  with_logit_bits(problem.type, [&](auto zero) { fused_sample<decltype(zero)>(problem, reporter_for(job), job); });
}

void sort_and_draw(const sample_problem& problem, gpu_job& job) {
  const erased_rows logits = take_rows(job, problem.rows, problem.length, problem.logits.item_bytes);
  const erased_rows indices = take_rows(job, problem.rows, problem.length, index_bytes_for(problem.length));
  sort({{problem.rows, problem.length, problem.logits, logits, payload_kind::indices, {}, indices},
        logit_ordering(problem.type)},
       job);
  with_logit_bits(problem.type, [&](auto zero) {
    draw_from_sorted<decltype(zero)>({problem, logits, indices, reporter_for(job)}, job);
  });
}

constexpr algorithm<sample_problem> table[] = {
    {"fused_sample", family::native, suits_fusing, sample_fused,
     "selecting by count and by mass is less work than sorting the vocabulary"},
    {"sort_and_draw", family::composed, always, sort_and_draw, "a sort of the vocabulary serves any settings"},
};

std::vector<sample_problem> smaller_calls(const sample_problem& problem, const gpu_description& gpu) {
  return cut_to_limits(problem, {gpu.multiprocessors / 2}, {thread_draw_max_length, fused_sample_max_length});
}

}  // namespace

void sample(const sample_problem& problem, gpu_job& job) { dispatch(table, problem, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
