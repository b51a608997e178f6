// A reduction is checked as the totals of a scan are.
#include <cmath>
#include <cstdint>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

class reductions : public backend_test {
 protected:
  void expect_reduced(scan_case tested, const std::optional<raggedness>& rows = {}) {
    tested.ragged = rows;
    expect_right(as_reduction(tested));
  }
};

TEST_P(reductions, by_hand) {
  const auto x = tensor<std::uint8_t>::from({200, 100, 7, 9, 1, 2}, {3, 2}, where());
  EXPECT_EQ(reduce(x, {}, ctx()).to_vector(), (std::vector<std::int64_t>{300, 16, 3}));
  EXPECT_EQ(reduce(x, {.axis = 0, .op = op::max, .init = 150}, ctx()).to_vector(),
            (std::vector<std::int64_t>{200, 150}));
  const auto offsets = tensor<int>::from({0, 0, 2, 3}, {4}, where());
  const auto least = reduce(x, {.axis = 0, .op = op::min, .offsets = offsets}, ctx());
  EXPECT_EQ(least.shape(), (dims{3, 2}));
  EXPECT_EQ(least.to_vector(), (std::vector<std::int64_t>{255, 255, 7, 9, 1, 2}));
}

TEST_P(reductions, zeros_infinities_and_products_out_of_range) {
  const auto of = [&](const std::vector<float>& items, op operation) {
    return reduce(tensor<float>::from(items, {items.size()}, where()), {.op = operation}, ctx()).to_vector()[0];
  };
  EXPECT_TRUE(std::signbit(of(std::vector(9000, -0.0F), op::sum)));
  EXPECT_FALSE(std::signbit(of({}, op::sum)));
  std::vector<float> factors(20000, 2);
  std::fill_n(factors.begin() + 10000, 10000, 0.5F);
  EXPECT_EQ(of(factors, op::product), 1);
  EXPECT_EQ(of(std::vector(300, -infinity), op::logsumexp), -infinity);
  EXPECT_EQ(of({1, infinity, infinity, -infinity}, op::logsumexp), infinity);
  EXPECT_TRUE(std::isnan(of({-infinity, nan}, op::logsumexp)));
  EXPECT_TRUE(std::isnan(of({nan}, op::logsumexp)));
  EXPECT_NEAR(of({0, -20}, op::logsumexp), std::exp(-20.0F), 1e-14);
}

TEST_P(reductions, every_pair_of_types_and_operator) {
  for (const dtype input : all_types) {
    for (const dtype output : all_types) {
      for (const op operation : all_ops) {
        if (!is_allowed(input, output, operation) || (input != output && !random.one_in(3))) continue;
        expect_reduced(any_scan(random.pick({rows_of(9, 70), columns_of(5, 90), rows_of(2, 300)}), input, output,
                                operation, random));
      }
    }
  }
}

TEST_P(reductions, lengths_of_rows_and_columns) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 15)) {
    expect_reduced(any_scan(rows_of(any_row_count(length, random), length), random));
    if (length < 5000) expect_reduced(any_scan(columns_of(random.pick({2, 3, 33}), length), random));
  }
  expect_reduced(any_scan(rows_of(1, 300001), random));
  expect_reduced(any_scan(columns_of(2, 70001), random));
  expect_reduced(any_scan(columns_of(70001, 3), random));
}

TEST_P(reductions, sums_within_one_type_at_any_alignment) {
  for (const std::int64_t length : {1, 2, 9, 10, 511, 512, 513, 1025, 4099, 16383, 16384, 50257}) {
    for (const dtype type : {dtype::f16, dtype::bf16, dtype::f32, dtype::i64}) {
      scan_case tested = any_scan(rows_of(length < 2000 ? 11 : 2, length), type, type, op::sum, random);
      tested.x.misalignment = random.pick({0, 1, 3});
      expect_reduced(tested);
    }
  }
}

TEST_P(reductions, the_earliest_of_equal_items_wins) {
  for (const extents& size : {rows_of(5, 300), rows_of(2, 20001), columns_of(3, 9001)}) {
    for (const distribution data : {distribution::signed_zeros, distribution::half_nan})
      expect_reduced(
          {size, {.input = random.pick({dtype::f32, dtype::f64}), .op = random.pick({op::min, op::max})}, data});
  }
}

TEST_P(reductions, aligned_columns_in_fours) {
  for (const auto& [input, output] : {std::pair{dtype::f32, dtype::f32},
                                      {dtype::bf16, dtype::bf16},
                                      {dtype::f16, dtype::f32},
                                      {dtype::i16, dtype::i32},
                                      {dtype::i32, dtype::i32}}) {
    for (const op combine : {op::sum, op::max}) {
      for (const std::int64_t columns : {4, 12, 132}) {
        const raggedness rows = by_offsets({0, 1, 16, 17, 0, 400, 33}, 3, 4);
        for (const bool is_cut : {false, true}) {
          scan_case tested = any_scan(is_cut ? rows.size_between(2, columns) : columns_of(columns, 301), input, output,
                                      combine, random);
          tested.x = {};
          expect_reduced(tested, is_cut ? std::optional(rows) : std::nullopt);
        }
      }
    }
  }
}

TEST_P(reductions, every_axis_and_any_strides) {
  for (const extents& size : every_axis(random)) {
    scan_case tested = any_scan(size, random);
    tested.x = tested.scan.op == op::product ? any_output_layout(random) : any_input_layout(random);
    tested.totals = any_output_layout(random);
    expect_reduced(tested);
  }
  for (const extents& size : empty_sizes()) expect_reduced(any_scan(size, random));
}

TEST_P(reductions, segments_on_every_axis) {
  for (const raggedness& rows : ragged_axes(random)) {
    for (const auto& [outer, inner] : {std::pair{1, 1}, {1, 2}, {3, 1}, {2, 5}, {1, 37}})
      expect_reduced(any_scan(rows.size_between(outer, inner), random), rows);
  }
  for (const raggedness& rows :
       {by_offsets({8192, 8192, 0, 1, 30000, 8191}), by_offsets(power_law_lengths(300, 40000, random), 9000, 9000)}) {
    for (const op operation : all_ops)
      expect_reduced(any_scan(rows.size_between(random.pick({1, 2}), 1), dtype::f32, dtype::f32, operation, random),
                     rows);
  }
}

TEST_P(reductions, a_bad_offset_empties_every_row) {
  raggedness rows = by_offsets({9000, 5, 9});
  rows.fault = {2, 3};
  for (const extents& size : {rows.flat_size(), rows.size_between(1, 4)})
    expect_reported(as_reduction({.size = size, .ragged = rows}), "reduce: offsets[2] = 3");
}

AXISWISE_RUN_ON(reductions, scan_targets());

using repeatable_reductions = backend_test;

TEST_P(repeatable_reductions, a_row_has_the_same_bits_in_any_batch) {
  for (const std::int64_t length : {7, 65, 1000, 2049, 20001}) {
    std::vector<float> items(5 * (length + 1));
    for (float& item : items) item = static_cast<float>(1 + random.normal() / 100);
    const auto x = tensor<float>::from(items, {5, length + 1}, where());
    for (const op operation : {op::sum, op::product, op::logsumexp}) {
      const auto row = x.select(0, 3).slice(0, 1, length + 1);
      const float alone =
          reduce(tensor<float>::from(row.to_vector(), {length}, where()), {.op = operation}, ctx()).to_vector()[0];
      EXPECT_EQ(reduce(x.slice(1, 1, length + 1), {.op = operation}, ctx()).to_vector()[3], alone)
          << length << ' ' << name_of(operation);
    }
  }
}

AXISWISE_RUN_ON(repeatable_reductions, targets({backend::automatic, backend::native}));

}  // namespace
}  // namespace axiswise::test
