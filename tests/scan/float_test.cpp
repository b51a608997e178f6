// What float scans and scatters promise beyond an error bound. The reference checks each sum's steps.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

using floats = std::vector<float>;

/// Some for each kernel, with one tile and with several levels of them.
std::vector<scan_case> in_every_layout() {
  std::vector<scan_case> cases;
  for (const extents& size : {rows_of(40, 20), rows_of(9, 700), rows_of(2, 9001), rows_of(1, 290003),
                              columns_of(3, 30000), columns_of(40, 5000)}) {
    cases.push_back({size});
  }
  cases.push_back({.size = rows_of(1, 290003), .x = {arrangement::stepped}});
  cases.push_back({.size = columns_of(32, 20000), .y = {arrangement::transposed}});
  for (const raggedness& rows :
       {by_offsets({64, 0, 1, 128, 63, 65, 2048, 8192, 30}), by_offsets({290003, 9, 20000}, 5, 3)}) {
    cases.push_back({.size = rows.flat_size(), .ragged = rows});
  }
  return cases;
}

class seamless_scans : public backend_test {
 protected:
  /// Scans the same data both ways.
  void expect_exclusive_is_inclusive_shifted(scan_case tested) {
    tested.totals = layout{};
    check_case(to_string(tested), [&](std::uint64_t seed) {
      const auto scan = [&](scan_trial& prepared) {
        random_source data(seed);
        prepared.generate(data);
        run(prepared, requested(), scratch_source::pool, seed);
      };
      scan_trial inclusive(tested, place);
      tested.scan.exclusive = true;
      scan_trial exclusive(tested, place);
      scan(inclusive);
      scan(exclusive);
      check_same_bits("the exclusive scan's totals", exclusive.totals(), inclusive.totals());

      std::int64_t number = 0;
      for (const row_span& row : inclusive.rows()) {
        const auto at = [&](const scan_trial& done, std::int64_t step) {
          return done.result().bits(row.dense_row, row.begin + (tested.scan.reverse ? row.length - 1 - step : step));
        };
        for (std::int64_t step = 0; step < row.length; ++step) {
          const std::uint64_t next = step + 1 < row.length
                                         ? at(exclusive, step + 1)
                                         : inclusive.totals().bits(row.dense_row, tested.ragged ? number : 0);
          if (at(inclusive, step) != next) throw wrong_result(item_name("inclusive", number, step) + " differs");
        }
        ++number;
      }
    });
  }
};

TEST_P(seamless_scans, sums_never_step_the_wrong_way_and_shift_exactly) {
  for (scan_case tested : in_every_layout()) {
    for (const dtype type : float_types) {
      tested.scan = {.input = random.one_in(4) ? dtype::f16 : type, .output = type, .reverse = random.one_in(2)};
      if (random.one_in(3)) tested.scan.init = 3;
      tested.data = distribution::sparse;
      expect_exclusive_is_inclusive_shifted(tested);
    }
  }
}

TEST_P(seamless_scans, products_and_logsumexp_shift_exactly) {
  for (scan_case tested : in_every_layout()) {
    for (const op operation : {op::product, op::logsumexp}) {
      const dtype type = random.pick({dtype::f32, dtype::f64});
      tested.scan = {.input = type, .output = type, .op = operation, .reverse = random.one_in(2)};
      tested.data = operation == op::product ? distribution::near_one : distribution::normal;
      expect_exclusive_is_inclusive_shifted(tested);
    }
  }
}

TEST_P(seamless_scans, a_search_of_the_sums_never_lands_on_a_zero_weight) {
  const std::int64_t length = platform::is_emulated() ? 200000 : 6000000;
  floats weights(static_cast<std::size_t>(length));
  for (float& weight : weights) weight = random.one_in(2) ? 0 : static_cast<float>(random.uniform());
  const auto sums = inclusive_scan(tensor<float>::from(weights, {length}, where()), {}, ctx());
  const float total = sums.select(0, -1).to_vector()[0];
  floats points(20000);
  for (float& point : points) point = static_cast<float>(0.999 * total * random.uniform());
  tensor<std::int32_t> drawn({points.size()}, where());
  searchsorted(sums, tensor<float>::from(points, {points.size()}, where()), drawn, {.right = true}, ctx());
  EXPECT_EQ(std::ranges::count_if(drawn.to_vector(), [&](std::int32_t i) { return weights.at(i) == 0; }), 0);
}

AXISWISE_RUN_ON(seamless_scans, targets({backend::host, backend::native}));

class float_scans : public backend_test {
 protected:
  template <class T>
  static tensor<T> make(const std::vector<T>& items) {
    return tensor<T>::from(items, {items.size()}, where());
  }

  /// The items' inclusive scan as a contiguous row, as a column, as a ragged row, and reversed.
  template <class T>
  static std::vector<std::vector<T>> scans_of(const std::vector<T>& items, op operation) {
    const auto x = make(items);
    const auto columns = x.reshape({-1, 1}).broadcast({items.size(), 2});
    tensor<T> side_by_side({items.size(), 2}, where());
    inclusive_scan(columns, side_by_side, {.axis = 0, .op = operation}, ctx());
    auto backwards =
        inclusive_scan(make(std::vector<T>(items.rbegin(), items.rend())), {.op = operation, .reverse = true}, ctx())
            .to_vector();
    std::ranges::reverse(backwards);
    return {inclusive_scan(x, {.op = operation}, ctx()).to_vector(), side_by_side.select(1, 1).to_vector(),
            inclusive_scan(x, {.op = operation, .offsets = make<std::size_t>({0, items.size()})}, ctx()).to_vector(),
            backwards};
  }

  template <class T>
  static T scattered_into_one(T first, const std::vector<T>& updates, op reduce) {
    auto y = make<T>({first});
    scatter(y, make<int>({0}).broadcast({updates.size()}), make(updates), y, {.reduce = reduce}, ctx());
    return y.to_vector()[0];
  }

  template <class T>
  static std::vector<T> runs_of(std::initializer_list<std::pair<std::size_t, T>> runs) {
    std::vector<T> items;
    for (const auto& [count, value] : runs) items.insert(items.end(), count, value);
    return items;
  }
};

TEST_P(float_scans, a_product_overflows_only_where_the_true_one_does) {
  for (const std::size_t twos : {200, 20000}) {
    for (const floats& y : scans_of(runs_of<float>({{1, 0}, {twos, 2}}), op::product))
      EXPECT_EQ(y, floats(twos + 1, 0));
  }
  for (const floats& y : scans_of(runs_of<float>({{1, 1e-37F}, {1023, 1}, {240, 2}}), op::product)) {
    EXPECT_EQ(y.back(), std::ldexp(1e-37F, 240));
  }
  for (const auto& y : scans_of(runs_of<double>({{1, 0x1p-1070}, {9000, 1}, {2000, 2}}), op::product)) {
    EXPECT_EQ(y.back(), 0x1p930);
  }
  for (const auto& y : scans_of(runs_of<double>({{5000, 0x1p1000}, {5000, 0x1p-1000}, {1, -3}}), op::product)) {
    EXPECT_EQ(y[1], INFINITY);
    EXPECT_EQ(y.back(), -3);
  }
}

TEST_P(float_scans, a_scattered_product_does_the_same) {
  EXPECT_EQ(scattered_into_one(0.0F, floats(3000, 2), op::product), 0);
  EXPECT_EQ(scattered_into_one(1e-37F, runs_of<float>({{1023, 1}, {240, 2}}), op::product), std::ldexp(1e-37F, 240));
  EXPECT_EQ(scattered_into_one(0x1p-1070, std::vector<double>(2000, 2), op::product), 0x1p930);
}

TEST_P(float_scans, a_long_product_stays_accurate) {
  floats factors(platform::is_emulated() ? 1 << 17 : 1 << 20);
  for (float& factor : factors) factor = static_cast<float>(1 + 1e-4 * (2 * random.uniform() - 1));
  const double expected = std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies<double>());
  for (const floats& y : scans_of(factors, op::product)) EXPECT_NEAR(y.back() / expected, 1, 1e-6);
}

TEST_P(float_scans, negative_zeros_sum_to_negative_zero) {
  for (const std::size_t length : {2, 700, 20000}) {
    const floats zeros(length, -0.0F);
    const auto is_negative = [](float value) { return std::signbit(value); };
    for (const floats& y : scans_of(zeros, op::sum)) EXPECT_TRUE(std::ranges::all_of(y, is_negative));
    const floats shifted = exclusive_scan(make(zeros), {}, ctx()).to_vector();
    EXPECT_FALSE(is_negative(shifted[0]));
    EXPECT_TRUE(std::all_of(shifted.begin() + 1, shifted.end(), is_negative));
    EXPECT_TRUE(std::ranges::none_of(inclusive_scan(make(zeros), {.init = 0}, ctx()).to_vector(), is_negative));
  }
}

TEST_P(float_scans, long_sums_neither_drift_nor_stall) {
  const std::int64_t length = std::int64_t{1} << (platform::is_emulated() ? 20 : 26);
  const auto sums = inclusive_scan(make<float>({0.1F}).broadcast({length}), {}, ctx());
  EXPECT_NEAR(sums.select(0, -1).to_vector()[0] / (0.1F * static_cast<double>(length)), 1,
              requested() == backend::thrust ? 1e-3 : 1e-5);

  const std::size_t ones = platform::is_emulated() ? 1 << 15 : 1 << 25;
  EXPECT_EQ(scattered_into_one(0.0F, floats(ones, 1), op::sum), static_cast<float>(ones));
  EXPECT_EQ(scattered_into_one(0x1p53, std::vector<double>(4096, 1), op::sum), 0x1p53 + 4096);
}

TEST_P(float_scans, narrow_integers_come_back_as_i64) {
  const tensor<std::int64_t> counts = inclusive_scan(make(std::vector<std::uint8_t>(300, 1)), {}, ctx());
  EXPECT_EQ(counts.to_vector().back(), 300);
  EXPECT_EQ(exclusive_scan(make(std::vector<bool>(300, true)), {}, ctx()).to_vector().back(), 299);
  using wide = std::vector<std::int64_t>;
  const auto x = make<std::int16_t>({-300, 300, 300});
  EXPECT_EQ(inclusive_scan(x, {.op = op::product}, ctx()).to_vector(), (wide{-300, -90000, -27000000}));
  EXPECT_EQ(exclusive_scan(x, {.op = op::max}, ctx()).to_vector(), (wide{-32768, -300, 300}));
  EXPECT_EQ(exclusive_scan(make<bool>({false, true}), {.op = op::min}, ctx()).to_vector(), (wide{1, 0}));
}

AXISWISE_RUN_ON(float_scans, targets({backend::host, backend::thrust, backend::native}));

}  // namespace
}  // namespace axiswise::test
