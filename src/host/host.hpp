// The CPU backend.
#pragma once

#include <functional>

#include "axiswise/core/problem.hpp"
#include "axiswise/core/ragged.hpp"

namespace axiswise::detail::host {

void sort(const sort_problem& problem, const key_ordering& ordering);

void scan(const scan_problem& problem, const scan_arithmetic& arithmetic);

void topk(const topk_problem& problem, const key_ordering& ordering);

/// A row with a fault gets no token. Reporting it is left to the caller.
void sample(const sample_problem& problem);

// Ragged rows, which have no fault.

void sort(const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering);

void scan(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic);

void topk(const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering);

/// For a caller's comparator or operator: `dense` gets each row as a problem of its own, on this thread.
void row_by_row(const sort_problem& problem, const ragged_rows& rows,
                const std::function<void(const sort_problem&)>& dense);
void row_by_row(const scan_problem& problem, const ragged_rows& rows,
                const std::function<void(const scan_problem&)>& dense);

}  // namespace axiswise::detail::host
