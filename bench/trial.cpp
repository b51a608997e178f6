#include "trial.hpp"

#include "trials/trials.hpp"

namespace axiswise::bench {

trial make_trial(const workload& work, machine& on) {
  if (work.is_sort()) return make_sort_trial(work, on);
  if (work.is_scan()) return make_scan_trial(work, on);
  if (work.op == operation::reduce) return make_reduce_trial(work, on);
  if (work.op == operation::linear_scan) return make_recurrence_trial(work, on);
  if (work.op == operation::kth_value) return make_kth_trial(work, on);
  if (work.op == operation::quantile) return make_quantile_trial(work, on);
  if (work.op == operation::group_by) return make_group_trial(work, on);
  if (work.op == operation::topk) return make_topk_trial(work, on);
  if (work.op == operation::sample) return make_sample_trial(work, on);
  if (work.op == operation::gather) return make_gather_trial(work, on);
  if (work.is_indexing()) return make_scatter_trial(work, on);
  if (work.op == operation::nonzero) return make_nonzero_trial(work, on);
  if (work.op == operation::unique) return make_unique_trial(work, on);
  if (work.op == operation::searchsorted) return make_search_trial(work, on);
  return make_nms_trial(work, on);
}

}  // namespace axiswise::bench
