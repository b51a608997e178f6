#include <gtest/gtest.h>

#include <cmath>

#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

using quantile_arguments = unwritten_memory;

TEST_F(quantile_arguments, of_kth_value) {
  const auto x = at<float>(0, {2, 3});
  const auto values = at<float>(1, {2});
  EXPECT_REJECTED("kth_value: k = 3 is not a position on axis 1 of shape [2, 3]", kth_value(x, 3, values, {}));
  EXPECT_REJECTED("kth_value: k = -1 is not a position on axis 1 of shape [2, 3]", kth_value(x, -1));
  EXPECT_REJECTED("kth_value: values and indices are both absent", kth_value(x, 0, output(), output()));
  EXPECT_REJECTED("kth_value: values is i32, but x is f32", kth_value(x, 0, at<int>(1, {2}), {}));
  EXPECT_REJECTED("kth_value: indices has shape [3], but shape [2, 3] without axis 1 is [2]",
                  kth_value(x, 0, values, at<int>(2, {3})));
}

TEST_F(quantile_arguments, of_quantile) {
  const auto x = at<int>(0, {2, 3});
  const auto y = at<float>(1, {2, 1});
  EXPECT_REJECTED("quantile: q[0] = 50 is outside [0, 1]", quantile(x, {50}, y));
  EXPECT_REJECTED("quantile: q[1] = nan is outside [0, 1]", quantile(x, {0, NAN}));
  EXPECT_REJECTED("quantile: y is i32, but must be f16, bf16, f32 or f64", quantile(x, {0.5}, at<int>(1, {2, 1})));
  EXPECT_REJECTED("quantile: y has shape [2, 1], but 2 quantiles along axis 1 of shape [2, 3] give [2, 2]",
                  quantile(x, {0, 1}, y));
}

}  // namespace
}  // namespace axiswise::unit
