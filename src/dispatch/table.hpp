// The dispatch table: a pure function from a problem, a card and the build to an implementation.
#pragma once

#include <optional>

#include "axiswise/core/indexing_problem.hpp"
#include "axiswise/core/job.hpp"
#include "axiswise/core/nms_problem.hpp"
#include "axiswise/core/problem.hpp"
#include "axiswise/core/ragged.hpp"
#include "axiswise/core/search_problem.hpp"
#include "dispatch/smaller_shapes.hpp"

namespace axiswise::detail {

enum class algorithm {
  host_sort,
  host_scan,
  cub_radix,
  cub_scan,
  warp_network,
  block_radix,
  radix,
  odd_even,
  mergesort,
  single_pass_scan,
  host_topk,
  host_sample,
  sort_and_slice,
  sort_and_draw,
  warp_extract,
  tree_select,
  radix_select,
  fused_sample,
  size_classes,
  sort_and_regroup,
  record_mergesort,
  segmented_scan,
  mask_and_select,
  rank_count,
  host_gather,
  host_scatter,
  host_nonzero,
  host_unique,
  host_search,
  host_nms,
  direct_gather,
  line_walk,
  claim_and_write,
  sort_and_reduce,
  scan_and_place,
  sort_and_compact,
  binary_search,
  tree_search,
  sort_and_suppress,
  radix_and_merge,
  streamed_sum,
};

/// The spelling in `plan::algorithm`.
const char* name_of(algorithm which);

/// Everything besides the problem that a choice depends on.
struct dispatch_setting {
  location where = location::host;
  backend requested = backend::automatic;
  gpu_description gpu;
  bool thrust_built_in = false;
};

struct choice {
  backend chosen;  ///< thrust, native, mergesort or host
  detail::algorithm algorithm;
  const char* reason;
  backend requested = backend::automatic;
};

// `ordering` and `arithmetic` are absent for a caller's own comparator or operator. These functions throw, without
// the call's name, when the requested backend cannot take the problem.

choice choose_sort(const sort_problem& problem, const std::optional<key_ordering>& ordering,
                   const dispatch_setting& setting);

choice choose_scan(const scan_problem& problem, const std::optional<scan_arithmetic>& arithmetic,
                   const dispatch_setting& setting);

choice choose_topk(const topk_problem& problem, const dispatch_setting& setting);

choice choose_sample(const sample_problem& problem, const dispatch_setting& setting);

choice choose_gather(const gather_problem& problem, const dispatch_setting& setting);

choice choose_scatter(const scatter_problem& problem, const dispatch_setting& setting);

choice choose_nonzero(const nonzero_problem& problem, const dispatch_setting& setting);

choice choose_unique(const unique_problem& problem, const dispatch_setting& setting);

choice choose_search(const search_problem& problem, const dispatch_setting& setting);

choice choose_nms(const nms_problem& problem, const dispatch_setting& setting);

// The problem itself, and the smaller ones that may need more scratch.

std::vector<sort_problem> smaller_problems(const sort_problem& problem, const gpu_description& gpu);
std::vector<scan_problem> smaller_problems(const scan_problem& problem, const gpu_description& gpu);
std::vector<topk_problem> smaller_problems(const topk_problem& problem, const gpu_description& gpu);
std::vector<sample_problem> smaller_problems(const sample_problem& problem, const gpu_description& gpu);
std::vector<search_problem> smaller_problems(const search_problem& problem, const gpu_description& gpu);
std::vector<scatter_problem> smaller_problems(const scatter_problem& problem, const gpu_description& gpu);

// The lengths of ragged rows are known only on the GPU, so they play no part.

choice choose_ragged_sort(const ragged_rows& rows, bool builtin, const dispatch_setting& setting);

choice choose_ragged_scan(const ragged_rows& rows, bool builtin, const dispatch_setting& setting);

choice choose_ragged_topk(const ragged_rows& rows, const dispatch_setting& setting);

}  // namespace axiswise::detail
