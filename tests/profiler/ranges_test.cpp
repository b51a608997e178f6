#include <gtest/gtest.h>

#include <cstdlib>

#include "axiswise/axiswise.hpp"
#include "profiler/recorder.hpp"

namespace axiswise::test {
namespace {

class ranges : public testing::Test {
 protected:
  // NVTX reads this once, at the library's first call. The program links the recorder, so its name is enough.
  static void SetUpTestSuite() { setenv("NVTX_INJECTION64_PATH", "libaxiswise_range_recorder.so", 1); }
  void SetUp() override { take_recorded_ranges(); }

  float items[4] = {3, 1, 4, 2};
  int order[4] = {};
  view<float> x = host_view(items, {4});
  view<int> indices = host_view(order, {4});
};

TEST_F(ranges, each_call_has_one_of_its_own_name) {
  argsort(x, indices);
  topk(x, 4, {}, indices);
  exclusive_scan(x, x);
  EXPECT_EQ(take_recorded_ranges(), "axiswise/argsort()axiswise/topk()axiswise/exclusive_scan()");
}

TEST_F(ranges, a_returning_form_shows_its_allocations_too) {
  (void)topk(x, 2);
  EXPECT_EQ(take_recorded_ranges(), "axiswise/tensor()axiswise/tensor()axiswise/topk()");
}

TEST_F(ranges, an_error_ends_the_range) {
  EXPECT_THROW(sort(x, x, {.axis = 3}), error);
  EXPECT_EQ(take_recorded_ranges(), "axiswise/sort()");
}

TEST_F(ranges, explained_calls_are_inside_explain) {
  explain([&] { sort(x, x); });
  EXPECT_EQ(take_recorded_ranges(), "axiswise/explain(axiswise/sort())");
}

TEST_F(ranges, views_have_none) {
  (void)host_view(items, {2, 2}).transpose(0, 1).slice(0, 0, 1).select(0, 0).reshape({1, 2}).broadcast({3, 2});
  EXPECT_EQ(take_recorded_ranges(), "");
}

}  // namespace
}  // namespace axiswise::test
