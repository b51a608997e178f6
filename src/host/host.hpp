// The CPU backend.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "axiswise/core/indexing_problem.hpp"
#include "axiswise/core/nms_problem.hpp"
#include "axiswise/core/problem.hpp"
#include "axiswise/core/ragged.hpp"
#include "axiswise/core/search_problem.hpp"

namespace axiswise::detail::host {

void sort(const sort_problem& problem, const key_ordering& ordering);

void scan(const scan_problem& problem, const scan_arithmetic& arithmetic);

void topk(const topk_problem& problem, const key_ordering& ordering);

/// A row with a fault gets no token. Reporting it is left to the caller.
void sample(const sample_problem& problem);

/// Between any two layouts. There is at least one item.
void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length);

/// The least position along the axis at which some row has an index that is out of range.
std::optional<std::int64_t> find_index_outside(const erased_rows& indices, std::int64_t rows, std::int64_t length,
                                               const index_rule& rule);

// These two take no index that is out of range.
void gather(const gather_problem& problem);
void scatter(const scatter_problem& problem);

void nonzero(const nonzero_problem& problem);

void unique(const unique_problem& problem);

void searchsorted(const search_problem& problem, const key_ordering& ordering);

void nms(const nms_problem& problem);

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
