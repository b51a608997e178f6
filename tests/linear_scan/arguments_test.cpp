#include <gtest/gtest.h>

#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

using linear_scan_arguments = unwritten_memory;

TEST_F(linear_scan_arguments, shapes_types_and_overlap) {
  const auto a = at<float>(0, {2, 3});
  const auto b = at<float>(1, {2, 3});
  const auto h = at<float>(2, {2, 3});
  EXPECT_REJECTED("linear_scan: b is i32, but must be f16, bf16, f32 or f64", linear_scan(a, at<int>(1, {2, 3}), h));
  EXPECT_REJECTED("linear_scan: a: broadcast: shape [2] does not repeat to [2, 3]",
                  linear_scan(at<float>(0, {2}), b, h));
  EXPECT_REJECTED("linear_scan: initial: broadcast: shape [3] does not repeat to [2]",
                  linear_scan(a, b, h, {.initial = at<float>(3, {3})}));
  EXPECT_REJECTED("linear_scan: h has shape [3, 2], but b has shape [2, 3]", linear_scan(a, b, at<float>(2, {3, 2})));
  EXPECT_NE(message_of([&] { linear_scan(a, b, a); }).find("overlap"), std::string::npos);
}

}  // namespace
}  // namespace axiswise::unit
