#pragma once

#include <functional>

#include "trial.hpp"

namespace axiswise::bench {

trial make_sort_trial(const workload& work, machine& on);
trial make_scan_trial(const workload& work, machine& on);
trial make_reduce_trial(const workload& work, machine& on);
trial make_recurrence_trial(const workload& work, machine& on);
trial make_kth_trial(const workload& work, machine& on);
trial make_quantile_trial(const workload& work, machine& on);
trial make_group_trial(const workload& work, machine& on);
trial make_topk_trial(const workload& work, machine& on);
trial make_sample_trial(const workload& work, machine& on);
trial make_gather_trial(const workload& work, machine& on);
trial make_scatter_trial(const workload& work, machine& on);
trial make_nonzero_trial(const workload& work, machine& on);
trial make_unique_trial(const workload& work, machine& on);
trial make_search_trial(const workload& work, machine& on);
trial make_nms_trial(const workload& work, machine& on);

/// Peers have no argsort: they get the indices ready made as a payload, and somewhere to put the sorted keys.
sort_operands make_sort_operands(const workload& work, machine& on);
std::function<void()> sort_call(const sort_operands& operands, const workload& work, machine& on);

}  // namespace axiswise::bench
