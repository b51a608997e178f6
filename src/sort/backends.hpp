// The entries to the sorts, for the API and for other operations.
#pragma once

#include <cstdint>
#include <functional>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/sort/problem.hpp"
#include "sort/composed.hpp"

namespace axiswise::detail {

// A plain sort, by the built-in order or the caller's.
using host_sorter = std::function<void(const sort_call&)>;
using gpu_sorter = std::function<void(const sort_call&, gpu_job&)>;

namespace host {

void sort(const sort_call& call);
void argsort_by(const columns_call& call);
void sort_records(const sort_call& call, const record_payload& payload, const host_sorter& sorter);

/// For a caller's comparator: `dense` gets each ragged row as a problem of its own, on this thread.
void row_by_row(const sort_problem& problem, const ragged_rows& rows,
                const std::function<void(const sort_problem&)>& dense);

}  // namespace host

namespace gpu {

void sort(const sort_call& call, gpu_job& job);
void argsort_by(const columns_call& call, gpu_job& job);
void sort_records(const sort_call& call, const record_payload& payload, const gpu_sorter& sorter, gpu_job& job);

/// The warp network. Top-k and kth_value have a row for it too.
void sort_short_rows(const sort_call& call, const kept_items& kept, gpu_job& job);

// Rows of the table that have a file of their own.
void sort_by_size_class(const sort_call& call, gpu_job& job);
void sort_and_regroup(const sort_call& call, gpu_job& job);

}  // namespace gpu

namespace thrust_backend {

/// For dense rows.
void sort(const sort_call& call, gpu_job& job);

}  // namespace thrust_backend

}  // namespace axiswise::detail
