// Scatter on every backend, against plain loops. Each test sweeps one thing and leaves the rest to chance.
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "indexing/scatter_trial.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::test {
namespace {

class scatters : public selection_test {
 protected:
  /// Short lines, lines of several updates a position, and sparse updates: an algorithm each, where the last wins.
  std::vector<index_input> size_for_each_algorithm() {
    return {any_indices(rows_of(30, 20), 9, random), any_indices(rows_of(2, 700), 100, random),
            any_indices(columns_of(9, 70), 600, random)};
  }

  /// From one position to ten times as many as there are updates.
  index_input any_of_size(const extents& size) {
    return any_indices(size, any_length(10 * size.length() + 1, random), random);
  }

  scatter_case any_reduction(const index_input& indices) {
    for (;;) {
      if (const scatter_case tested = any_scatter(indices, random); tested.reduce) return tested;
    }
  }
};

TEST_P(scatters, every_type_and_reduction) {
  for (const dtype type : all_types) {
    for (const std::optional<op> reduce : all_reductions) {
      if (!is_allowed(type, reduce)) continue;
      for (const index_input& indices : size_for_each_algorithm())
        expect_right(any_scatter(indices, type, reduce, random));
    }
  }
}

TEST_P(scatters, every_index_type_pattern_and_rule_for_negatives) {
  for (const dtype index_type : index_types) {
    for (const index_pattern pattern : index_patterns) {
      for (const negative_index negative : negative_rules) {
        for (const index_input& sized : size_for_each_algorithm()) {
          const index_input indices{sized.size, sized.positions, {}, index_type, pattern, negative};
          expect_right(any_scatter(indices, random));
        }
      }
    }
  }
}

TEST_P(scatters, special_values_and_the_bits_of_untouched_ones) {
  for (const dtype type : float_types) {
    for (const std::optional<op> reduce : all_reductions) {
      for (const distribution data : {distribution::signed_zeros, distribution::half_nan}) {
        if (reduce == op::product && data == distribution::signed_zeros) continue;  // its denormals underflow
        for (const index_input& indices : {index_input{rows_of(30, 20), 25}, index_input{rows_of(1, 700), 600}}) {
          expect_right(scatter_case{
              .indices = indices, .type = type, .reduce = reduce, .data = data, .in_place = random.one_in(2)});
        }
      }
    }
  }
}

TEST_P(scatters, lengths_of_rows) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 15)) {
    index_input indices = any_of_size(rows_of(length < 5000 ? 1 + random.below(3) : 1, length));
    if (length < 5000) expect_right(any_scatter(indices, random));
    indices.pattern = index_pattern::runs;
    expect_right(any_reduction(indices));
  }
}

TEST_P(scatters, lengths_of_columns) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 11)) {
    index_input indices = any_of_size(columns_of(random.pick({2, 7, 8, 9, length < 500 ? 33 : 8}), length));
    if (random.one_in(2)) indices.pattern = index_pattern::runs;
    expect_right(any_reduction(indices));
  }
}

TEST_P(scatters, many_updates_of_one_position) {
  for (const std::optional<op> reduce : all_reductions) {
    for (const dtype type : {dtype::i64, dtype::f32, dtype::f16}) {
      const extents size = type == dtype::f16 ? columns_of(8, 2100) : rows_of(1, 33000);
      index_input indices = any_indices(size, random.pick({1, 5, 1000}), random);
      indices.pattern = index_pattern::one_position;
      expect_right(any_scatter(indices, type, reduce, random));
    }
  }
}

TEST_P(scatters, positions_around_the_widths_of_sort_keys) {
  for (const std::int64_t positions : {254, 255, 256, 257, 65534, 65535, 65536, 65537}) {
    expect_right(any_reduction({.size = rows_of(1, 300),
                                .positions = positions,
                                .pattern = index_pattern::few_positions,
                                .negative = negative_index::skip}));
  }
}

TEST_P(scatters, rows_that_share_indices) {
  for (const extents& size : {columns_of(2, 300), columns_of(8, 129), columns_of(37, 100), columns_of(130, 33),
                              columns_of(64, 20), rows_of(5, 600), extents{{3, 70, 12}, 1}, extents{{90, 4, 5}, 0},
                              columns_of(140, 300), extents{{2, 200, 20}, 1}, extents{{2, 65, 129}, 1}}) {
    for (const std::optional<op> reduce : all_reductions) {
      index_input indices = any_of_size(size);
      indices.placement = {size.axis == 1 && random.one_in(2) ? arrangement::same_inner : arrangement::same_rows};
      if (random.one_in(4)) indices.spare = any_spare(size, random);
      const scatter_case tested =
          any_scatter(indices, random.pick(types_of_width(random.pick(all_widths))), reduce, random);
      expect_right(random.one_in(3) ? with_any_layouts(tested, random) : tested);
    }
  }
}

TEST_P(scatters, whole_rows_of_any_width_and_alignment) {
  for (const std::size_t item_bytes : all_widths) {
    for (const std::int64_t width : {7, 8, 9, 31, 33, 64, 67, 130}) {
      index_input indices = any_indices(random.pick({columns_of(width, 21), extents{{2, 9, width}, 1}}),
                                        random.pick({3, 40, 300}), random);
      indices.placement = {arrangement::same_inner};
      scatter_case tested = any_scatter(indices, random.pick(types_of_width(item_bytes)), std::nullopt, random);
      tested.updates.misalignment = random.pick({0, 1, 3});
      tested.x.misalignment = tested.y.misalignment = random.pick({0, 1, 2});
      expect_right(tested);
    }
  }
}

// A block keeps only some positions' words on chip, and these indices want more.
TEST_P(scatters, more_positions_than_a_block_keeps) {
  const detail::scoped_gpu_description small_card({1, std::size_t{64} << 10});
  for (const std::optional<op> reduce : all_reductions) {
    for (const dtype type : {dtype::i16, dtype::u64, dtype::f32})
      expect_right(any_scatter({rows_of(1, 25000), 6000}, type, reduce, random));
  }
}

TEST_P(scatters, float_sums_of_every_size_and_of_infinities) {
  for (const dtype type : {dtype::f32, dtype::bf16, dtype::f16}) {
    for (const distribution data :
         {distribution::sparse, distribution::rare_specials, distribution::masked, distribution::signed_zeros})
      expect_right(scatter_case{{rows_of(3, 300), 90}, type, op::sum, data});
  }
  const auto x = tensor<float>::from({-0.0F, -0.0F, 0, 0, 1}, {5}, where());
  std::vector<int> indices{0, 1, 1, 2, 2, 3, 3, 4, 4};
  std::vector<float> updates{-0.0F, -0.0F, 0, infinity, -infinity, 1e-45F, 1e-45F, 1e30F, -infinity};
  indices.resize(100);
  updates.resize(100, -0.0F);
  const std::vector<float> y = scatter(x, tensor<int>::from(indices, {100}, where()),
                                       tensor<float>::from(updates, {100}, where()), {.reduce = op::sum}, ctx())
                                   .to_vector();
  EXPECT_TRUE(y[0] == 0 && std::signbit(y[0]));
  EXPECT_TRUE(y[1] == 0 && !std::signbit(y[1]));
  EXPECT_TRUE(std::isnan(y[2]));
  EXPECT_EQ(y[3], 2 * 1e-45F);
  EXPECT_EQ(y[4], -infinity);
}

TEST_P(scatters, both_sides_of_each_dispatch_limit) {
  // Few lines fill this card.
  const detail::scoped_gpu_description small_card({1, std::size_t{64} << 10});
  planner plan_of(where(), requested());
  std::set<std::string> algorithms;
  const auto sweep = [&](std::optional<op> reduce, const std::function<index_input(std::int64_t)>& indices_for) {
    const auto case_for = [&](std::int64_t n) {
      return scatter_case{indices_for(n), dtype::f32, reduce, distribution::small_integers};
    };
    for (const scatter_case& tested : cases_around_limits(plan_of, 3000, case_for)) {
      algorithms.insert(plan_of(tested).algorithm);
      expect_right(tested);
    }
  };
  for (const std::optional<op> reduce : {std::optional<op>(), std::optional(op::sum)}) {
    sweep(reduce, [](std::int64_t n) { return index_input{rows_of(3, n), 1000}; });
    sweep(reduce, [](std::int64_t n) { return index_input{rows_of(2, 100), n}; });
    sweep(reduce, [](std::int64_t n) { return index_input{columns_of(n, 50), 20}; });
  }
  if (requested() == backend::native) {
    EXPECT_EQ(algorithms,
              (std::set<std::string>{"line_walk", "claim_and_write", "fixed_point_sum", "sort_and_reduce"}));
  }
}

TEST_P(scatters, many_rows) {
  for (const extents& size : {rows_of(70001, 2), columns_of(70001, 2), rows_of(700, 40)}) {
    expect_right(any_scatter(any_indices(size, 3, random), random));
  }
  // Sums of 16-bit floats are not walked, however short their lines.
  expect_right(any_scatter(any_indices(rows_of(70001, 2), 2, random), dtype::bf16, op::sum, random));
}

TEST_P(scatters, every_axis_of_a_y_that_may_be_larger_off_it) {
  for (extents size : every_axis(random)) {
    if (size.items() > 5000) size = size.with_length(1 + size.length() / 6);
    index_input indices = any_of_size(size);
    if (!random.one_in(3)) indices.spare = any_spare(size, random);
    expect_right(any_scatter(indices, random));
  }
}

TEST_P(scatters, any_strides) {
  for (const arrangement by : input_arrangements) {
    for (const arrangement to : output_arrangements) {
      for (const extents& size : {extents{{4, 6, 10}, random.below(3)}, extents{{2, 70, 9}, 1}, extents{{2, 2, 90}}}) {
        scatter_case tested = with_any_layouts(any_scatter(any_of_size(size), random), random);
        tested.indices.placement = {by, random.pick({0, 1})};
        (tested.in_place ? tested.x : tested.y).order = to;
        expect_right(tested);
      }
    }
  }
}

TEST_P(scatters, without_updates_y_is_x) {
  for (const extents& size : empty_sizes()) {
    for (const std::int64_t positions : {0, 3}) {
      index_input indices = any_indices(size, positions, random);
      expect_right(any_scatter(indices, random));
      indices.spare = any_spare(size, random);
      expect_right(any_scatter(indices, random));
    }
  }
}

TEST_P(scatters, every_update_of_an_empty_axis_is_skipped) {
  for (const std::optional<op> reduce : all_reductions) {
    for (const extents& size : {rows_of(3, 5), rows_of(2, 100)}) {
      expect_right(any_scatter(any_indices(size, /*positions=*/0, random), dtype::f32, reduce, random));
    }
  }
}

TEST_P(scatters, an_index_out_of_range_is_reported_and_counts_as_skipped) {
  std::vector<index_input> sizes = size_for_each_algorithm();
  sizes.push_back({.size = columns_of(16, 40), .positions = 7, .placement = {arrangement::same_rows}});
  sizes.push_back({.size = rows_of(2, 40), .positions = 0});
  for (const index_input& sized : sizes) {
    for (const index_input& indices : with_each_bad_index(sized)) {
      expect_reported(any_scatter(indices, random), "scatter: the index at position");
    }
  }
}

TEST_P(scatters, float_sums_and_products_have_the_same_bits_on_every_run) {
  for (const index_input& indices :
       {index_input{rows_of(1, 4999), 7}, index_input{columns_of(9, 500), 30}, index_input{rows_of(100, 30), 3}}) {
    for (const op reduce : {op::sum, op::product}) {
      const dtype type = random.pick({dtype::f32, dtype::f64});
      expect_same_bits_on_reruns(scatter_case{indices, type, reduce, distribution::near_one});
    }
  }
}

TEST_P(scatters, random_cases) {
  for (int i = 0; i < 200; ++i) expect_right(random_scatter(5000, random));
}

AXISWISE_RUN_ON(scatters, all_targets());

}  // namespace
}  // namespace axiswise::test
