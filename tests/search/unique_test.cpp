// unique on every backend, against std::stable_sort. Each test sweeps one thing and leaves the rest to chance.
#include <cstdint>
#include <optional>

#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "search/unique_trial.hpp"

namespace axiswise::test {
namespace {

using uniques = selection_test;

TEST_P(uniques, every_type_with_equal_items_of_different_bits) {
  using enum distribution;
  for (const dtype type : all_types) {
    for (const distribution data : {random_bits, constant, sixteen_values, half_nan, signed_zeros, extremes}) {
      expect_right(
          unique_case{.length = random.pick({70, 1500}), .type = type, .data = data, .sorted = random.one_in(2)});
    }
  }
}

TEST_P(uniques, every_combination_of_options) {
  for (const std::optional<std::int64_t> span : {std::optional<std::int64_t>(), std::optional<std::int64_t>(150)}) {
    for (unsigned options = 0; options < 32; ++options) {
      const auto has = [options](int bit) { return (options >> bit & 1) != 0; };
      const auto output_if = [&](int bit) {
        return has(bit) ? std::optional(index_output{random.pick(index_types)}) : std::nullopt;
      };
      expect_right(unique_case{.length = 300,
                               .type = random.pick({dtype::i32, dtype::f16, dtype::f64}),
                               .span = span,
                               .sorted = has(0),
                               .first = output_if(1),
                               .inverse = output_if(2),
                               .counts = output_if(3),
                               .num_unique_type = random.pick(index_types),
                               .in_place = has(4)});
    }
  }
}

// A GPU finds the inverse in another way when the items' range is narrower than their number.
TEST_P(uniques, ranges_on_both_sides_of_the_length) {
  for (const dtype type : all_types) {
    const std::int64_t length = size_of(type) == 1 ? 200 : 1100;
    for (const std::int64_t span : {std::int64_t{1}, length / 3, length - 1, length, length + 1, length + 2}) {
      expect_right(unique_case{.length = length, .type = type, .span = span, .sorted = random.one_in(2)});
    }
  }
}

TEST_P(uniques, lengths) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 14))
    expect_right(any_unique(length, random));
  expect_right(unique_case{.length = 150001, .type = dtype::i32, .span = 90000, .sorted = false});
  expect_right(unique_case{.length = 70001, .data = distribution::short_mantissas});
}

TEST_P(uniques, both_sides_of_each_limit_of_the_sort) {
  for (const std::int64_t length : lengths_around_sort_limits(where(), requested(), 100000)) {
    expect_right(unique_case{.length = length, .sorted = random.one_in(2)});
  }
}

TEST_P(uniques, any_strides) {
  for (const arrangement from : input_arrangements) {
    for (const std::int64_t length : {90, 700, 3000}) {
      unique_case tested = any_unique(length, random);
      tested.in_place = tested.in_place && from != arrangement::same_items;
      tested = with_any_layouts(tested, random);
      tested.x.order = from;
      expect_right(tested);
    }
  }
}

TEST_P(uniques, each_row_by_itself) {
  for (const extents& size : {rows_of(70, 1), rows_of(40, 5), rows_of(9, 32), rows_of(5, 33), rows_of(3, 1500),
                              rows_of(3, 0), rows_of(0, 3)}) {
    for (int repeat = 0; repeat < 6; ++repeat) {
      unique_case tested = any_unique(size.length(), random);
      tested.rows = size.rows();
      if (repeat == 0) tested.data = distribution::constant;
      expect_right(repeat < 3 ? tested : with_any_layouts(tested, random));
    }
  }
}

TEST_P(uniques, an_empty_x_has_no_values) {
  for (int repeat = 0; repeat < 6; ++repeat) expect_right(any_unique(0, random));
}

TEST_P(uniques, random_cases) {
  for (int i = 0; i < 100; ++i) expect_right(random_unique(5000, random));
}

AXISWISE_RUN_ON(uniques, all_targets());

}  // namespace
}  // namespace axiswise::test
