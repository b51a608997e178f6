// The hand-written kernels, instantiated for the built-in types.
#pragma once

#include <cstdint>

#include "axiswise/core/bad_data.hpp"
#include "axiswise/core/job.hpp"
#include "axiswise/core/problem.hpp"
#include "axiswise/core/unique_runs.hpp"
#include "dispatch/table.hpp"

namespace axiswise::detail::native {

void sort(algorithm which, const sort_problem& problem, const key_ordering& ordering, gpu_job& job);

void scan(const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job);

/// For the scans that `sum_tiling` applies to.
void sum(const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job);

/// The warp network, writing the first `kept` items of each row.
void sort_short_rows(const sort_problem& problem, const key_ordering& ordering, std::int64_t kept, gpu_job& job);

/// For warp_extract, warp_network and tree_select.
void topk(algorithm which, const topk_problem& problem, const key_ordering& ordering, gpu_job& job);

/// The top k in index order. The outputs are packed, and `values` is present.
void select_unsorted(const topk_problem& problem, const key_ordering& ordering, gpu_job& job);

void sample(const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);

/// `sorted` has sorted the logits, with their indices, into contiguous rows. It takes no scratch.
void sample_sorted(const sample_problem& problem, const sort_problem& sorted, const bad_data_reporter& bad_data,
                   gpu_job& job);

/// Copies rows of items of any size between any two layouts. It takes no scratch.
void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length, gpu_job& job);

// Gather and scatter.

void gather(const gather_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);

/// For line_walk and claim_and_write.
void scatter(algorithm which, const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);

/// The position of each of the problem's `distinct_indices`, in scratch, as in `sorted_updates`.
erased_rows find_positions(const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job);

void apply_sorted(const scatter_problem& problem, const sorted_updates& updates, gpu_job& job);

// The steps of nonzero and unique. Marks are ranked between one step and the next.

void mark_nonzeros(const nonzero_problem& problem, const marks& nonzeros, gpu_job& job);
void mark_heads(const unique_runs& runs, gpu_job& job);
void mark_first_appearances(const unique_runs& runs, const marks& firsts, gpu_job& job);

/// Writes the marked positions of each row in order. Given the rows' `totals`, it pads the rest with -1.
void list_marks(const marks& all, const erased_rows& positions, const erased_rows& totals, gpu_job& job);

/// `firsts` is read only for the order of appearance.
void write_unique(const unique_runs& runs, const marks& firsts, gpu_job& job);

void searchsorted(algorithm which, const search_problem& problem, const key_ordering& ordering, gpu_job& job);

/// `order` has the argsort of each row of scores, packed, unless there are no boxes or none is wanted.
void nms(const nms_problem& problem, const std::int32_t* order, gpu_job& job);

// Ragged rows. The other functions take the rows that `check_rows` returns.

ragged_rows check_rows(const ragged_rows& rows, const bad_data_reporter& bad_data, gpu_job& job);

void ragged_sort(const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering, gpu_job& job);

void ragged_scan(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic, gpu_job& job);

/// Sets each key to the `group_of` the position that is its value. Both are packed.
void find_groups(const sort_problem& regrouping, const ragged_rows& rows, gpu_job& job);

/// Writes a sort's outputs, given for each the position that its item comes from.
void permute(const sort_problem& problem, const ragged_rows& rows, const erased_rows& origins, gpu_job& job);

/// A copy of the keys in scratch, in which those outside every row are keys that no other comes after.
erased_rows masked_keys(const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                        gpu_job& job);

/// Pads the results of rows shorter than k. If `sorted` has rows, the rest is taken from its outputs.
void slice_and_pad(const topk_problem& problem, const ragged_rows& rows, const sort_problem& sorted, gpu_job& job);

}  // namespace axiswise::detail::native
