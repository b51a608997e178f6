// The entries to the scans, for the API and for other operations.
#pragma once

#include <functional>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/scan/problem.hpp"

namespace axiswise::detail {

namespace host {

/// Without y, it is a reduction, as on the Thrust backend.
void scan(const scan_call& call);

/// For a caller's operator: `dense` gets each ragged row as a problem of its own, on this thread.
void row_by_row(const scan_problem& problem, const ragged_rows& rows,
                const std::function<void(const scan_problem&)>& dense);

}  // namespace host

namespace gpu {

void scan(const scan_call& call, gpu_job& job);

// Rows of the table that have a file of their own.
void scan_ragged_rows(const scan_call& call, gpu_job& job);
void scan_columns(const scan_call& call, gpu_job& job);

}  // namespace gpu

namespace thrust_backend {

void scan(const scan_call& call, gpu_job& job);

}  // namespace thrust_backend

}  // namespace axiswise::detail
