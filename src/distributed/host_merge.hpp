// The host's own sort takes up to 40 bytes an item, and allocates them itself. That would be too much for a sort across
// ranks, and could fail on one of them after the others had written their results. So the host merges.
#pragma once

#include <cstdint>
#include <vector>

#include "distributed/sort_tensors.hpp"

namespace axiswise::detail::sharded {

/// As `tensors.sort`, for contiguous inputs that are runs in order. `bounds` has where each begins, and then the
/// length. Indices are positions, unless `indices_in_runs` says where in its run each item came from.
void merge_runs(const sort_tensors& tensors, const std::vector<std::int64_t>& bounds, const sort_options& options,
                const input& indices_in_runs = {});

/// As `tensors.sort`, in pieces whose scratch is less than the outputs. The spare tensors are like the outputs, and
/// contiguous.
void sort_in_pieces(const sort_tensors& tensors, const output& spare_keys, const output& spare_payload,
                    const sort_options& options, const context& ctx);

}  // namespace axiswise::detail::sharded
