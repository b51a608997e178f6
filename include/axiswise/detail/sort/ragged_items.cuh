// The steps of ragged sorts that take each item alone.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/copy.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/sort/problem.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A few workers take the items in turn, because offsets mostly leave none outside their rows.
struct copy_outside_items {
  sort_problem problem;
  ragged_rows rows;
  std::int64_t workers;

  AXISWISE_DEVICE void operator()(std::int64_t worker) const {
    const item_numbering items{problem.rows, problem.length};
    const row_extent skipped = rows.by_offsets ? rows.covered(0) : row_extent{};
    for (std::int64_t n = worker; n < items.count() - skipped.length; n += workers) {
      const auto [row, position] = items.locate(n < skipped.begin ? n : n + skipped.length);
      if (!rows.covered(row).holds(position))
        write_sorted_item(problem, row, position, position, rows.index_outside(position));
    }
  }
};

/// Writes a sort's outputs for the items outside every row.
template <class Job>  // a template, so that only files that use it compile the kernel
void copy_outside_rows(const sort_problem& problem, const ragged_rows& rows, Job& job) {
  if (problem.keys_in_place && (problem.payload == payload_kind::none || problem.values_in_place)) return;
  const std::int64_t workers =
      lesser(problem.rows * problem.length, job.gpu().multiprocessors * visit_resident_blocks * visit_tile_items);
  for_each_number(job, workers, copy_outside_items{problem, rows, workers});
}

/// Sets the group of each item of a sorted row to the `group_of` its origin. Both are packed.
struct find_group {
  item_numbering items;
  erased_rows origins;
  erased_rows groups;
  ragged_rows rows;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto origin = static_cast<std::int64_t>(load_bits(origins.data, origins.item_bytes, number));
    store_bits(groups.data, groups.item_bytes, number, rows.group_of(items.locate(number).row, origin));
  }
};

struct fetch_from_origin {
  sort_problem problem;
  ragged_rows rows;
  erased_rows origins;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [row, position] = item_numbering{problem.rows, problem.length}.locate(number);
    const auto origin = static_cast<std::int64_t>(origins.load(row, position));
    const bool counts_in_row = problem.payload == payload_kind::indices && rows.covered(row).holds(position);
    write_sorted_item(problem, row, position, origin,
                      counts_in_row ? origin - rows.group_of(row, position) : rows.index_outside(position));
  }
};

/// Writes a sort's outputs, given for each the position in its dense row that its item comes from.
template <class Job>
void permute_rows(sort_problem problem, const ragged_rows& rows, const erased_rows& origins, Job& job) {
  const auto set_aside = [&](erased_rows& source) {
    const erased_rows copy = take_rows(job, problem.rows, problem.length, source.item_bytes);
    copy_rows(source, copy, problem.rows, problem.length, job);
    source = copy;
  };
  if (problem.keys_in_place) set_aside(problem.keys);
  if (problem.values_in_place) set_aside(problem.values);
  for_each_number(job, problem.rows * problem.length, fetch_from_origin{problem, rows, origins});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
