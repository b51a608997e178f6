#include <vector>

#include "axiswise/detail/nms/suppress_by_groups.cuh"
#include "axiswise/detail/nms/suppress_by_kept.cuh"
#include "dispatch/smaller_calls.hpp"
#include "nms/backends.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

ranked_boxes sort_scores(const nms_problem& problem, gpu_job& job) {
  const erased_rows order = take_rows(job, problem.rows, problem.length, sizeof(std::int32_t));
  job.lend_scratch([&] {
    sort({{problem.rows, problem.length, problem.scores, {}, payload_kind::indices, {}, order},
          problem.score_ordering()},
         job);
  });
  return {order.as<const std::int32_t>(), nullptr};
}

ranked_boxes sort_candidates(const nms_problem& problem, gpu_job& job) {
  const candidate_lists lists = list_candidates(problem, job);
  const auto rows_of = [](auto* items, std::int64_t length) {
    return erased_rows{reinterpret_cast<std::byte*>(items), sizeof(*items), row_layout::packed(length)};
  };
  const erased_rows scores = rows_of(lists.scores, problem.length);
  const erased_rows indices = rows_of(lists.indices, problem.length);
  ragged_rows lengths{rows_of(lists.counts, 1)};
  lengths.count = problem.rows;
  lengths.dense_length = problem.length;
  const sort_problem in_place{problem.rows, problem.length, scores, scores, payload_kind::values,
                              indices,      indices,        true,   true};
  job.lend_scratch([&] { sort({in_place, {dtype::f32, /*descending=*/true}, lengths}, job); });
  return {lists.indices, lists.counts};
}

template <ranked_boxes Rank(const nms_problem&, gpu_job&)>
void rank_and_suppress(const nms_problem& problem, gpu_job& job) {
  const std::int64_t wanted = lesser(problem.limit, problem.length);
  if (wanted == 0) return suppress_by_groups(problem, {}, 0, job);
  const std::int64_t by_groups =
      wanted > kept_tuning::most_kept
          ? problem.length
          : lesser(kept_tuning::boxes_by_groups(problem.rows, wanted, job.gpu()), problem.length);
  shared_list* const lists = take_shared_lists(problem, by_groups, job);
  const ranked_boxes order = Rank(problem, job);
  if (by_groups != 0) suppress_by_groups(problem, order, by_groups, job);
  if (by_groups != problem.length) suppress_by_kept(problem, order, by_groups, lists, job);
}

bool repays_filter(const nms_problem& problem, const gpu_description& gpu) {
  return problem.has_score_threshold && problem.length >= candidate_tuning::least_length &&
         problem.rows * candidate_tuning::multiprocessors_per_list >= gpu.multiprocessors &&
         problem.rows * problem.length >= candidate_tuning::least_scores_per_multiprocessor * gpu.multiprocessors;
}

constexpr algorithm<nms_problem> table[] = {
    {"filter_and_suppress", family::native, repays_filter, rank_and_suppress<sort_candidates>,
     "the scores are many, so only those above the threshold are sorted"},
    {"sort_and_suppress", family::composed, always, rank_and_suppress<sort_scores>, "a sort puts the best boxes first"},
};

std::vector<nms_problem> smaller_calls(const nms_problem& problem, const gpu_description& gpu) {
  std::vector<nms_problem> smaller = cut_to_limits(problem, {gpu.multiprocessors}, {});
  // With no threshold, all the scores are sorted, as those of any call that is too small for a filter are.
  for (std::size_t i = 0, count = smaller.size(); i < count; ++i)
    smaller.emplace_back(nms_problem(smaller[i])).has_score_threshold = false;
  return smaller;
}

}  // namespace

void nms(const nms_problem& problem, gpu_job& job) { dispatch(table, problem, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
