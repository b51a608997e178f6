// What the host's calls on ragged rows share.
#pragma once

#include <array>
#include <cstdint>

#include "axiswise/detail/core/ragged.hpp"
#include "host/parallel.hpp"

namespace axiswise::detail::host {

/// The items of a dense row that come before its ragged rows, and those that come after.
inline std::array<row_extent, 2> outside_rows(const ragged_rows& rows, std::int64_t dense_row) {
  const row_extent covered = rows.covered(dense_row);
  return {{{dense_row, 0, covered.begin}, {dense_row, covered.end(), rows.dense_length - covered.end()}}};
}

/// Calls `visit` with those of each of the dense rows.
template <class Visit>
void for_each_outside(const ragged_rows& rows, std::int64_t dense_rows, const Visit& visit) {
  for (std::int64_t row = 0; row < dense_rows; ++row) {
    for (const row_extent& items : outside_rows(rows, row)) visit(items);
  }
}

/// Calls `work(thread, row)` for every row. Each thread's rows span about as many items.
template <class Work>
void share_ragged_rows(int threads, const ragged_rows& rows, const Work& work) {
  const auto first_row = [&](int thread) -> std::int64_t {
    if (thread == 0 || thread == threads) return thread == 0 ? 0 : rows.count;
    if (!rows.by_offsets) return rows.count * thread / threads;
    const row_extent items = rows.covered(0);
    return items.length == 0 ? 0 : rows.row_at(items.begin + items.length / threads * thread);
  };
  for_each_share(threads, threads, [&](share mine) noexcept {
    const std::int64_t end = first_row(mine.number + 1);
    for (std::int64_t row = first_row(mine.number); row < end; ++row) work(mine.number, row);
  });
}

}  // namespace axiswise::detail::host
