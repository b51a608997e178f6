#include "host/ragged.hpp"

#include "host/host.hpp"

namespace axiswise::detail::host {

sort_problem part_of(const sort_problem& problem, const row_extent& row) {
  sort_problem part = problem;
  part.rows = 1;
  part.length = row.length;
  for (erased_rows* tensor : {&part.keys, &part.sorted_keys, &part.values, &part.sorted_payload}) {
    if (tensor->present()) tensor->data = tensor->item(row.dense_row, row.begin);
  }
  return part;
}

scan_problem part_of(const scan_problem& problem, std::int64_t number, const row_extent& row) {
  scan_problem part = problem;
  part.length = row.length;
  if (row.length != 0) {
    for (erased_rows* tensor : {&part.x, &part.y}) tensor->data = tensor->item(row.dense_row, row.begin);
  }
  if (part.totals.present()) part.totals.data = part.totals.item(number, 0);
  return part;
}

std::array<row_extent, 2> outside_rows(const ragged_rows& rows, std::int64_t dense_row) {
  const row_extent covered = rows.covered(dense_row);
  return {{{dense_row, 0, covered.begin}, {dense_row, covered.end(), rows.dense_length - covered.end()}}};
}

void copy_outside_rows(const sort_problem& problem, const ragged_rows& rows) {
  for (std::int64_t dense_row = 0; dense_row < problem.rows; ++dense_row) {
    for (const row_extent& items : outside_rows(rows, dense_row)) {
      for (std::int64_t i = items.begin; i < items.end(); ++i) {
        write_sorted_item(problem, dense_row, i, i, rows.index_outside(i));
      }
    }
  }
}

void row_by_row(const sort_problem& problem, const ragged_rows& rows,
                const std::function<void(const sort_problem&)>& dense) {
  for (std::int64_t number = 0; number < rows.count; ++number) {
    if (const row_extent row = rows.extent(number); row.length != 0) dense(part_of(problem, row));
  }
  copy_outside_rows(problem, rows);
}

void row_by_row(const scan_problem& problem, const ragged_rows& rows,
                const std::function<void(const scan_problem&)>& dense) {
  for (std::int64_t number = 0; number < rows.count; ++number) dense(part_of(problem, number, rows.extent(number)));
  for (const row_extent& items : outside_rows(rows, 0)) {
    for (std::int64_t i = items.begin; i < items.end(); ++i) {
      copy_item_bytes(problem.x.item(0, i), problem.y.item(0, i), problem.x.item_bytes);
    }
  }
}

}  // namespace axiswise::detail::host
