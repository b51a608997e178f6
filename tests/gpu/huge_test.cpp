// Sizes beyond 32 bits, and grids beyond CUDA's limit in y. They need about 40 GB of GPU memory, so they run only with
// AXISWISE_HUGE_TESTS=1, and not in shards.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "axiswise/axiswise.hpp"
#include "gpu/huge_patterns.hpp"
#include "support/fixture.hpp"

namespace axiswise::test {
namespace {

class huge : public backend_test {
 protected:
  void SetUp() override {
    const char* wanted = std::getenv("AXISWISE_HUGE_TESTS");
    if (wanted == nullptr || std::string_view(wanted) != "1") GTEST_SKIP() << "set AXISWISE_HUGE_TESTS=1 to run it";
    backend_test::SetUp();
  }

  void TearDown() override { release_cached_memory(); }

  static void expect_sorted(std::int64_t rows, std::int64_t length) {
    tensor<std::uint8_t> x({rows, length}, location::cuda);
    tensor<std::uint8_t> y({rows, length}, location::cuda);
    fill_with_cycle(x, 0);
    fill_with_cycle(y, 1);
    sort(x, y, {}, ctx());
    EXPECT_EQ(count_unlike_sorted_cycle(y, length), 0U);
    EXPECT_EQ(count_unlike_cycle(x, 0), 0U);
  }

  static void expect_summed(std::int64_t rows, std::int64_t length) {
    tensor<std::int64_t> x({rows, length}, location::cuda);
    fill_with_positions(x, length);
    inclusive_scan(x, x, {}, ctx());
    EXPECT_EQ(count_unlike_summed_positions(x, length), 0U);
  }
};

TEST_P(huge, a_sort_of_over_2_to_the_31_items) { expect_sorted(1, (std::int64_t{1} << 31) + 256); }

TEST_P(huge, a_scan_of_over_2_to_the_32_items) { expect_summed(1, (std::int64_t{1} << 32) + 1); }

TEST_P(huge, more_long_rows_than_the_grid_has_in_y) {
  expect_sorted(66001, 4352);
  expect_summed(66001, 9001);
}

TEST_P(huge, over_2_to_the_32_rows_of_one_item) {
  tensor<std::uint8_t> x({309504, 1, 16384}, location::cuda);
  tensor<std::uint8_t> y(x.shape(), location::cuda);
  fill_with_cycle(x, 0);
  fill_with_cycle(y, 1);
  inclusive_scan(x, y, {.axis = 1, .init = 5}, ctx());
  EXPECT_EQ(count_unlike_cycle(y, 5), 0U);
  if (requested() == backend::thrust) return;  // its sort would take 16 bytes of scratch an item
  sort(x, y, {.axis = 1}, ctx());
  EXPECT_EQ(count_unlike_cycle(y, 0), 0U);
}

AXISWISE_RUN_ON(huge, targets({backend::thrust, backend::native, backend::mergesort}));

}  // namespace
}  // namespace axiswise::test
