// searchsorted on every backend, against std::lower_bound. Each test sweeps one thing and leaves the rest to chance.
#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "axiswise/detail/search/tuning.hpp"
#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "runtime/runtime.hpp"
#include "search/search_trial.hpp"

namespace axiswise::test {
namespace {

using searches = backend_test;

TEST_P(searches, every_type_side_direction_and_nan_order) {
  for (const dtype type : all_types) {
    for (unsigned options = 0; options < (is_float(type) ? 8 : 4); ++options) {
      const auto has = [options](int bit) { return (options >> bit & 1) != 0; };
      const item_order order{type, has(1), has(2) ? nan_order::least : nan_order::greatest};
      for (const distribution data : {distribution::random_bits, distribution::extremes}) {
        expect_right(search_case{rows_of(3, 100), 77, random.one_in(2), order, has(0), data});
      }
    }
  }
}

TEST_P(searches, lengths_and_many_rows) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 13)) {
    expect_right(any_search(rows_of(1 + random.below(3), 300), length, random));
    expect_right(any_search(rows_of(1 + random.below(3), length), 50, random));
  }
  expect_right(search_case{.size = rows_of(70001, 1), .sorted_length = 3, .one_sorted_row = false});
}

TEST_P(searches, every_rank) {
  for (const extents& size : every_axis(random)) {
    if (size.items() < 3000) expect_right(any_search(size, any_length(100, random), random));
  }
}

TEST_P(searches, any_strides) {
  for (const arrangement in : input_arrangements) {
    for (const arrangement from : input_arrangements) {
      search_case tested = with_any_layouts(any_search({{3, 4, 30}}, 41, random), random);
      tested.sorted.order = in;
      tested.queries.order = from;
      expect_right(tested);
    }
  }
}

TEST_P(searches, empty_tensors) {
  for (const extents& size : empty_sizes()) expect_right(any_search(size, random.pick({0, 5}), random));
  for (const bool one_sorted_row : {false, true}) expect_right(search_case{rows_of(3, 40), 0, one_sorted_row});
}

TEST_P(searches, positions_in_unsorted_rows_stay_in_range) {
  for (const std::int64_t length : {1, 2, 7, 64, 1001}) {
    search_case tested = any_search(rows_of(3, 200), length, random);
    tested.left_unsorted = true;
    expect_right(tested);
  }
}

TEST_P(searches, both_sides_of_each_dispatch_limit) {
  planner plan_of(where(), requested());
  std::set<std::string> algorithms;
  const auto sweep = [&](std::int64_t most, const std::function<search_case(std::int64_t)>& case_for) {
    for (const search_case& tested : cases_around_limits(plan_of, most, case_for)) {
      algorithms.insert(plan_of(tested).algorithm);
      expect_right(tested);
    }
  };
  constexpr std::int64_t many = 2 * detail::tree_search_min_queries;
  sweep(many, [](std::int64_t n) { return search_case{rows_of(1, n), 1000}; });
  sweep(many / 100, [](std::int64_t n) { return search_case{rows_of(n, 100), 1000}; });
  // Bytes that are already in order keep the longest rows cheap to make.
  sweep(4 * max_small_items, [](std::int64_t n) {
    return search_case{.size = rows_of(1, detail::tree_search_min_queries),
                       .sorted_length = n,
                       .order = {dtype::u8},
                       .data = distribution::sorted};
  });
  if (where() == location::cuda) {
    EXPECT_EQ(algorithms, (std::set<std::string>{"binary_search", "tree_search"}));
  }
}

TEST_P(searches, random_cases) {
  for (int i = 0; i < 200; ++i) expect_right(random_search(5000, random));
}

AXISWISE_RUN_ON(searches, direct_targets());

/// Enough queries of one row for a GPU to build a tree, whose top level is in shared memory.
class tree_searches : public backend_test {
 protected:
  search_case any_of_length(std::int64_t length, dtype type) {
    const std::int64_t rows = random.pick({1, 1, 8});
    search_case tested = any_search(rows_of(rows, detail::tree_search_min_queries / rows + 1), length, type, random);
    tested.one_sorted_row = true;
    tested.data = random.pick({distribution::random_bits, distribution::normal, distribution::half_nan});
    return tested;
  }

  void expect_right(const search_case& tested) {
    EXPECT_EQ(planner(where(), requested())(tested).algorithm, "tree_search") << to_string(tested);
    backend_test::expect_right(tested);
  }
};

TEST_P(tree_searches, every_type) {
  const detail::scoped_gpu_description small_card({2, std::size_t{64} << 10});
  for (const dtype type : all_types) expect_right(any_of_length(random.pick({71, 1003, 17001, 17001}), type));
}

TEST_P(tree_searches, lengths_around_a_full_top_level) {
  for (const std::int64_t length : {32767, 32768, 32769, 32776, 8 * 32768 + 7, 8 * 32769}) {
    expect_right(any_of_length(length, dtype::f32));
  }
  for (const std::int64_t length : {16384, 16385, 8 * 16385 + 5}) expect_right(any_of_length(length, dtype::i64));
}

TEST_P(tree_searches, three_levels_above_the_row) {
  const detail::scoped_gpu_description small_card({2, std::size_t{64} << 10});
  expect_right(any_of_length(64 * 8193 + 21, dtype::f64));
}

TEST_P(tree_searches, strided_unaligned_and_unsorted_rows) {
  for (const layout& placement : {layout{arrangement::packed, 1}, layout{arrangement::stepped},
                                  layout{arrangement::flipped}, layout{arrangement::same_rows, 2}}) {
    search_case tested = with_any_layouts(any_of_length(33003, random.pick(all_types)), random);
    tested.sorted = placement;
    tested.one_sorted_row = placement.order != arrangement::same_rows;
    expect_right(tested);
  }
  for (const std::int64_t length : {1001, 33003, 140005}) {
    search_case tested = any_of_length(length, dtype::i64);
    tested.left_unsorted = true;
    expect_right(tested);
  }
}

AXISWISE_RUN_ON(tree_searches, targets({backend::native}));

}  // namespace
}  // namespace axiswise::test
