// Calls made of other calls, mostly a whole sort: whichever the dispatch table has for the backend `sorter`.
#pragma once

#include "axiswise/core/bad_data.hpp"
#include "axiswise/core/indexing_problem.hpp"
#include "axiswise/core/job.hpp"
#include "axiswise/core/nms_problem.hpp"
#include "axiswise/core/problem.hpp"
#include "axiswise/core/ragged.hpp"

namespace axiswise::detail::runtime {

void sort_and_slice(backend sorter, const topk_problem& problem, const key_ordering& ordering, gpu_job& job);

void sort_and_draw(backend sorter, const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);

/// Radix select, then a hand-written sort of the k items.
void select_and_sort(const topk_problem& problem, const key_ordering& ordering, gpu_job& job);

/// Ragged rows by two dense sorts: by key, and then stably by row.
void sort_and_regroup(backend sorter, const sort_problem& problem, const ragged_rows& rows,
                      const key_ordering& ordering, gpu_job& job);

void sort_and_slice(backend sorter, const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                    gpu_job& job);

/// For lengths: a dense top-k of a copy in which the items beyond each length come last.
void mask_and_select(backend sorter, const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                     gpu_job& job);

void sort_and_reduce(backend sorter, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);

void sort_and_suppress(backend sorter, const nms_problem& problem, gpu_job& job);

}  // namespace axiswise::detail::runtime
