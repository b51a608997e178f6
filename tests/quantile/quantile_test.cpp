#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "quantile/trials.hpp"

namespace axiswise::test {
namespace {

class order_statistics : public selection_test {
 protected:
  template <class T>
  std::vector<double> quantiles_of(const std::vector<T>& items, const std::vector<double>& q,
                                   const quantile_options& options = {}) {
    tensor<double> y({q.size()}, where());
    quantile(tensor<T>::from(items, {items.size()}, where()), q, y, options, ctx());
    return y.to_vector();
  }

  void expect_both_right(const extents& size, dtype type, distribution data) {
    kth_case kth = any_kth(size, type, random);
    quantile_case quantiles = any_quantiles(size, type, random);
    kth.data = quantiles.data = data;
    if (size.items() > 20000) quantiles.q.resize(std::min<std::size_t>(quantiles.q.size(), 3));
    expect_right(kth);
    expect_right(quantiles);
  }
};

TEST_P(order_statistics, by_hand) {
  const auto x = tensor<int>::from({5, 1, 5, 9, 7, 7, 7, 7}, {2, 4}, where());
  const auto [values, indices] = kth_value(x, 2, {}, ctx());
  EXPECT_EQ(values.to_vector(), (std::vector<int>{5, 7}));
  EXPECT_EQ(indices.to_vector(), (std::vector<std::int64_t>{2, 2}));
  EXPECT_EQ(quantile(x, {0.25, 1}, {}, ctx()).to_vector(), (std::vector<double>{4, 9, 7, 7}));
}

TEST_P(order_statistics, a_result_is_rounded_once_and_a_zero_has_no_sign) {
  const auto neighbours = tensor<float16>::from({{0x3c00}, {0x3c01}}, {2}, where());
  const std::vector<float16> halves = quantile(neighbours, {0.49999, 0.50001}, {}, ctx()).to_vector();
  EXPECT_EQ(halves[0].bits, 0x3c00);
  EXPECT_EQ(halves[1].bits, 0x3c01);
  const auto tiny = tensor<float>::from({-0x1p-149F, 0}, {2}, where());
  EXPECT_FALSE(std::signbit(quantile(tiny, {0.75}, {}, ctx()).to_vector()[0]));
}

TEST_P(order_statistics, each_method_between_two_items) {
  const std::vector<std::vector<double>> of_method{
      {17.5, 30, 60}, {10, 20, 40}, {20, 40, 80}, {20, 40, 40}, {15, 30, 60}};
  for (const interpolation method : all_methods)
    EXPECT_EQ(quantiles_of<int>({80, 10, 40, 20, 160}, {0.1875, 0.375, 0.625}, {.method = method}),
              of_method[static_cast<int>(method)]);
}

TEST_P(order_statistics, nans_infinities_and_the_ends_of_the_range) {
  EXPECT_TRUE(std::isnan(quantiles_of<float>({1, nan, 3}, {0})[0]));
  EXPECT_EQ(quantiles_of<float>({1, nan, 3}, {0.5}, {.skip_nans = true})[0], 2);
  EXPECT_TRUE(std::isnan(quantiles_of<float>({nan, nan}, {0.5}, {.skip_nans = true})[0]));
  EXPECT_TRUE(std::isnan(quantiles_of<int>({}, {0.5})[0]));
  EXPECT_EQ(quantiles_of<float>({1, 2, infinity}, {0.5, 0.6, 1}), (std::vector<double>{2, infinity, infinity}));
  EXPECT_TRUE(std::isnan(quantiles_of<float>({-infinity, infinity}, {0.5})[0]));
  EXPECT_EQ(quantiles_of<double>({-1.5e308, 1.5e308}, {0.5})[0], 0);
  using limits = std::numeric_limits<std::int64_t>;
  EXPECT_EQ(quantiles_of<std::int64_t>({limits::min(), limits::max()}, {0.5, 0.75}), (std::vector<double>{0, 0x1p62}));
}

TEST_P(order_statistics, every_type_and_distribution) {
  for (const dtype type : all_types) {
    for (const distribution data : sort_distributions) {
      if (random.one_in(2))
        expect_both_right(random.pick({rows_of(5, 40), rows_of(2, 1100), rows_of(1, 4999)}), type, data);
    }
  }
}

TEST_P(order_statistics, lengths) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 13)) {
    const extents size = rows_of(length < 2000 ? 3 : 1, length);
    expect_right(any_kth(size, random.pick(all_types), random));
    expect_right(any_quantiles(size, random.pick(all_types), random));
  }
}

// Several blocks share such a row, and this data needs every kind of round.
TEST_P(order_statistics, long_rows) {
  using enum distribution;
  for (const distribution data :
       {normal, constant, two_values, half_nan, signed_zeros, crowded_with_outliers, tight_clusters, sorted})
    expect_both_right(rows_of(1, 33001), random.pick({dtype::f64, dtype::i64}), data);
  expect_both_right(rows_of(2, 66001), dtype::f32, sixteen_values);
  expect_both_right(columns_of(2, 66001), dtype::i32, random_bits);
  expect_both_right(rows_of(1, 131073), dtype::bf16, masked);
  expect_both_right(rows_of(1, 262145), dtype::u8, normal);
}

TEST_P(order_statistics, every_axis_and_any_strides) {
  for (const extents& size : every_axis(random)) {
    expect_right(with_any_layouts(any_kth(size, random.pick(all_types), random), random));
    expect_right(with_any_layouts(any_quantiles(size, random.pick(all_types), random), random));
  }
  for (const extents& size : empty_sizes()) expect_right(any_quantiles(size, random.pick(all_types), random));
  expect_right(quantile_case{rows_of(3, 5), {}});
}

TEST_P(order_statistics, rows_that_are_sorted_a_slab_at_a_time) {
  expect_right(quantile_case{.size = {{2, 500, 500}, 1}, .type = dtype::f64, .x = {arrangement::sliced}});
  expect_right(quantile_case{.size = rows_of(45, 1100), .q = std::vector(30, 0.3), .type = dtype::f64});
}

AXISWISE_RUN_ON(order_statistics, all_targets());

}  // namespace
}  // namespace axiswise::test
