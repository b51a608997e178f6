#include <gtest/gtest.h>

#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

using group_by_arguments = unwritten_memory;

TEST_F(group_by_arguments, shapes_types_and_overlap) {
  const auto ids = at<int>(0, {4});
  const auto order = at<int>(1, {4});
  const auto offsets = at<int>(2, {3});
  EXPECT_REJECTED("group_by: ids is f32, but must be of an integer type", group_by(at<float>(0, {4}), order, offsets));
  EXPECT_REJECTED("group_by: ids has shape [2, 2], but must have rank 1", group_by(at<int>(0, {2, 2}), order, offsets));
  EXPECT_REJECTED("group_by: order has shape [3], but ids has shape [4]", group_by(ids, at<int>(1, {3}), offsets));
  EXPECT_REJECTED("group_by: offsets has shape [0], but must be [groups + 1]", group_by(ids, order, at<int>(2, {0})));
  EXPECT_REJECTED("group_by: groups = -1 is out of range", group_by(ids, -1));
  EXPECT_NE(message_of([&] { group_by(ids, ids, offsets); }).find("overlap"), std::string::npos);
}

}  // namespace
}  // namespace axiswise::unit
