#include <gtest/gtest.h>

#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

using reduce_arguments = unwritten_memory;

TEST_F(reduce_arguments, shapes_types_and_overlap) {
  const auto x = at<float>(0, {2, 3});
  EXPECT_REJECTED("reduce: y has shape [3], but shape [2, 3] without axis 1 is [2]", reduce(x, at<float>(1, {3})));
  EXPECT_REJECTED("reduce: y has shape [2], but the offsets give 4 rows, and so [2, 4]",
                  reduce(x, at<float>(1, {2}), {.offsets = at<int>(2, {5})}));
  EXPECT_REJECTED("reduce: x is f32 and y is i32: floats scan only into floats", reduce(x, at<int>(1, {2})));
  EXPECT_REJECTED("reduce: axis 2 is out of range for shape [2, 3]", reduce(x, {.axis = 2}));
  EXPECT_NE(message_of([&] { reduce(x, at<float>(0, {2})); }).find("overlap"), std::string::npos);
}

}  // namespace
}  // namespace axiswise::unit
