// `argsort_by` against std::stable_sort with a comparator of all columns, and records as a payload.
#include <cstdint>
#include <vector>

#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "sort/composed_trials.hpp"

namespace axiswise::test {
namespace {

using sorts_by_columns = backend_test;
using sorts_of_records = backend_test;

std::vector<extents> some_sizes() {
  return {rows_of(1, 1), rows_of(50, 20), rows_of(3, 700), columns_of(5, 1300), {{3, 40, 4}, 1}, rows_of(1, 40001)};
}

TEST_P(sorts_by_columns, any_number_of_columns) {
  for (const extents& size : some_sizes()) {
    for (const int count : {1, 2, 3}) expect_right(any_columns(size, count, random));
  }
  expect_right(any_columns(rows_of(2, 500), 12, random));
}

TEST_P(sorts_by_columns, any_strides) {
  for (int repeat = 0; repeat < 40; ++repeat) {
    columns_case tested = any_columns(random.pick({rows_of(7, 90), columns_of(3, 1100), {{2, 33, 5}, 1}}), 3, random);
    for (column_case& column : tested.columns) column.placement = any_input_layout(random);
    tested.indices = any_output_layout(random);
    expect_right(tested);
  }
}

TEST_P(sorts_by_columns, empty_tensors) {
  for (const extents& size : empty_sizes()) expect_right(any_columns(size, 2, random));
}

TEST_P(sorts_of_records, any_width) {
  for (const extents& size : some_sizes()) {
    for (const std::int64_t fields : {0, 1, 3, 4}) expect_right(any_records(size, fields, random));
  }
  expect_right(any_records(rows_of(2, 50), 1001, random));
}

TEST_P(sorts_of_records, any_strides) {
  for (int repeat = 0; repeat < 80; ++repeat) {
    const extents size = random.pick({rows_of(1, 300), rows_of(7, 90), columns_of(3, 1100), {{2, 33, 5}, 1}});
    records_case tested = any_records(size, random.pick({2, 3, 8}), random);
    tested.sort.values = tested.sort.values_in_place ? any_output_layout(random) : any_input_layout(random);
    tested.sort.sorted_payload = any_output_layout(random);
    expect_right(tested);
  }
}

TEST_P(sorts_of_records, ragged_rows) {
  for (const std::int64_t longest : {10, 300, 3000}) {
    for (const raggedness& rows :
         {by_offsets(uniform_lengths(9, longest, random), 5, 7), by_lengths(uniform_lengths(9, longest, random))}) {
      records_case tested = any_records(rows.by_offsets ? rows.flat_size() : rows_of(9, longest), 3, random);
      tested.sort.ragged = rows;
      expect_right(tested);
    }
  }
}

TEST_P(sorts_of_records, bad_offsets_move_nothing) {
  raggedness rows = by_offsets({40, 10, 70});
  rows.fault = bad_bound{2, 1000};
  records_case tested = any_records(rows.flat_size(), 3, random);
  tested.sort.ragged = rows;
  expect_reported(tested, "offsets");
}

TEST_P(sorts_of_records, empty_tensors) {
  for (const extents& size : empty_sizes()) {
    if (size.shape.size() < max_rank) expect_right(any_records(size, 3, random));
  }
}

AXISWISE_RUN_ON(sorts_by_columns, all_targets());
AXISWISE_RUN_ON(sorts_of_records, all_targets());

}  // namespace
}  // namespace axiswise::test
