// nonzero on every backend, against a plain loop. Each test sweeps one thing and leaves the rest to chance.
#include <cstdint>

#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "search/nonzero_trial.hpp"

namespace axiswise::test {
namespace {

using nonzeros = backend_test;

TEST_P(nonzeros, every_type_with_values_that_are_nearly_zero_or_nan) {
  using enum distribution;
  for (const dtype type : all_types) {
    for (const distribution data : {signed_zeros, short_mantissas, extremes, half_nan}) {
      nonzero_case tested = any_nonzero(random.pick({rows_of(3, 700), columns_of(9, 70)}), type, random);
      tested.data = data;
      tested.zeros = 0.25;
      expect_right(tested);
    }
  }
}

TEST_P(nonzeros, from_all_items_to_none) {
  for (const double zeros : {0.0, 0.001, 0.5, 0.999, 1.0}) {
    for (const extents& size : {rows_of(70, 7), rows_of(5, 64), rows_of(2, 9001), columns_of(33, 100)}) {
      expect_right(nonzero_case{
          .size = size, .zeros = zeros, .indices = {random.pick(index_types)}, .counts = {random.pick(index_types)}});
    }
  }
}

TEST_P(nonzeros, lengths_and_many_rows) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 13)) {
    expect_right(any_nonzero(rows_of(1 + random.below(3), length), random));
    if (length < 2000) expect_right(any_nonzero(columns_of(random.pick({2, 7, 8, 33}), length), random));
  }
  for (const extents& size : {rows_of(70001, 1), columns_of(70001, 2), rows_of(1, 300001)}) {
    expect_right(nonzero_case{size});
  }
}

TEST_P(nonzeros, every_axis_of_every_rank) {
  for (const extents& size : every_axis(random)) {
    if (size.items() < 10000) expect_right(any_nonzero(size, random));
  }
}

TEST_P(nonzeros, any_strides) {
  for (const arrangement from : input_arrangements) {
    for (const arrangement to : output_arrangements) {
      nonzero_case tested = with_any_layouts(any_nonzero({{3, 37, 9}, random.below(3)}, random), random);
      tested.mask.order = from;
      tested.indices.placement.order = to;
      expect_right(tested);
    }
  }
}

TEST_P(nonzeros, empty_rows_still_get_their_counts) {
  for (const extents& size : empty_sizes()) expect_right(any_nonzero(size, random));
}

TEST_P(nonzeros, random_cases) {
  for (int i = 0; i < 100; ++i) expect_right(random_nonzero(5000, random));
}

AXISWISE_RUN_ON(nonzeros, scan_targets());

}  // namespace
}  // namespace axiswise::test
