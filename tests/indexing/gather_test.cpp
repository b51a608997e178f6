// Gather on every backend, against a plain loop. Each test sweeps one thing and leaves the rest to chance.
#include <cstdint>

#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "indexing/gather_trial.hpp"

namespace axiswise::test {
namespace {

class gathers : public backend_test {
 protected:
  gather_case any_of_size(const extents& size) {
    return any_gather(any_indices(size, any_length(3 * size.length() + 1, random), random), random);
  }

  /// One index for each stretch of items after the axis.
  gather_case of_whole_rows(const extents& size, std::size_t item_bytes) {
    index_input indices = any_indices(size, 1 + random.below(40), random);
    indices.placement = {arrangement::same_inner};
    return any_gather(indices, random.pick(types_of_width(item_bytes)), random);
  }
};

TEST_P(gathers, every_type_index_type_and_rule_for_negatives) {
  for (const dtype type : all_types) {
    for (const dtype index_type : index_types) {
      for (const negative_index negative : negative_rules) {
        const extents size = random.pick({rows_of(20, 9), rows_of(1, 2500), columns_of(5, 70)});
        expect_right(
            any_gather({.size = size, .positions = 300, .type = index_type, .negative = negative}, type, random));
      }
    }
  }
}

TEST_P(gathers, lengths_and_many_rows) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 13)) {
    expect_right(any_of_size(rows_of(1 + random.below(5), length)));
    expect_right(any_of_size(columns_of(length, 1 + random.below(5))));
  }
  for (const extents& size : {rows_of(70001, 1), columns_of(70001, 2)}) expect_right(any_of_size(size));
}

TEST_P(gathers, every_axis_of_an_x_that_may_be_larger_off_it) {
  for (const extents& size : every_axis(random)) {
    gather_case tested = any_of_size(size);
    if (!random.one_in(3)) tested.indices.spare = any_spare(size, random);
    expect_right(tested);
  }
}

TEST_P(gathers, any_strides) {
  for (const arrangement from : input_arrangements) {
    for (const arrangement by : input_arrangements) {
      for (const arrangement to : output_arrangements) {
        gather_case tested = any_of_size({{4, 6, 10}, random.below(3)});
        tested.x = {from, random.pick({0, 1})};
        tested.indices.placement = {by, random.pick({0, 1})};
        tested.y = {to, random.pick({0, 1})};
        expect_right(tested);
      }
    }
  }
}

TEST_P(gathers, whole_rows_of_every_width) {
  for (const std::size_t item_bytes : all_widths) {
    for (const std::int64_t width : {1, 2, 3, 4, 6, 8, 12, 16, 17, 24, 32, 48, 100, 1024, 1026}) {
      expect_right(of_whole_rows(columns_of(width, 21), item_bytes));
      expect_right(of_whole_rows({{3, 7, width}, 1}, item_bytes));
      expect_right(of_whole_rows({{5, 2, width}, 0}, item_bytes));
    }
  }
}

TEST_P(gathers, whole_rows_at_every_alignment) {
  for (const std::size_t item_bytes : all_widths) {
    for (const int items : {1, 2, 4, 8}) {
      for (const extents& size : {columns_of(64, 9), extents{{3, 5, 32}, 1}}) {
        for (layout gather_case::* moved : {&gather_case::x, &gather_case::y}) {
          gather_case tested = of_whole_rows(size, item_bytes);
          (tested.*moved).misalignment = items;
          expect_right(tested);
        }
        // Only x's first row is aligned.
        gather_case tested = of_whole_rows(size, item_bytes);
        tested.indices.spare = size.axis == 0 ? dims{0, items} : dims{0, 0, items};
        expect_right(tested);
      }
    }
  }
}

TEST_P(gathers, whole_rows_with_any_strides) {
  for (const arrangement from : input_arrangements) {
    for (const arrangement to : output_arrangements) {
      for (const arrangement by : {arrangement::same_inner, arrangement::same_rows}) {
        gather_case tested = of_whole_rows({{2, 5, 16}, 1}, random.pick(all_widths));
        tested.x = {from};
        tested.indices.placement = {by};
        tested.y = {to};
        expect_right(tested);
      }
    }
  }
}

TEST_P(gathers, empty_tensors) {
  for (const extents& size : empty_sizes()) {
    for (const std::int64_t positions : {0, 3}) expect_right(any_gather(any_indices(size, positions, random), random));
  }
  for (const extents& size : {rows_of(3, 5), columns_of(16, 3)}) {
    expect_right(any_gather(any_indices(size, /*positions=*/0, random), random));
  }
}

TEST_P(gathers, an_index_out_of_range_is_reported_and_counts_as_skipped) {
  for (const arrangement by : {arrangement::packed, arrangement::same_inner}) {
    for (const std::int64_t positions : {0, 50}) {
      for (const index_input& indices :
           with_each_bad_index({.size = columns_of(32, 40), .positions = positions, .placement = {by}})) {
        expect_reported(any_gather(indices, random), "gather: the index at position");
      }
    }
  }
}

TEST_P(gathers, random_cases) {
  for (int i = 0; i < 300; ++i) expect_right(random_gather(10000, random));
}

AXISWISE_RUN_ON(gathers, direct_targets());

}  // namespace
}  // namespace axiswise::test
