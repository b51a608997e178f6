// Sizes beyond 32 bits, and grids beyond CUDA's limit in y. They need up to 60 GB of GPU memory, so they run only with
// AXISWISE_HUGE_TESTS=1, and not in shards.
#include <cstdint>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "gpu/huge_patterns.hpp"
#include "harness/fixture.hpp"

namespace axiswise::test {
namespace {

/// Enough past 2^32 that some of the rare peaks of the noise lie there.
constexpr std::int64_t beyond_32_bits = (std::int64_t{1} << 32) + (std::int64_t{1} << 27) + 77;

template <class T>
tensor<T> noise_in_rows_of(std::int64_t length) {
  tensor<T> x({beyond_32_bits / length, length}, location::cuda);
  fill_with_noise(x);
  return x;
}

class huge : public backend_test {
 protected:
  void SetUp() override {
    if (environment("AXISWISE_HUGE_TESTS") != "1") GTEST_SKIP() << "set AXISWISE_HUGE_TESTS=1 to run it";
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

  template <class T>
  static void expect_noise_sorted(std::int64_t length) {
    auto x = noise_in_rows_of<T>(length);
    sort(x, x, {}, ctx());
    EXPECT_EQ(count_unlike_sorted_noise(x), 0U) << "rows of " << length;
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

TEST_P(huge, sorts_of_over_2_to_the_32_items_in_one_row_and_in_many) {
  for (const std::int64_t length : {beyond_32_bits, std::int64_t{1000}}) expect_noise_sorted<std::uint8_t>(length);
}

AXISWISE_RUN_ON(huge, targets({backend::thrust, backend::native, backend::mergesort}));

using huge_scans = huge;

TEST_P(huge_scans, of_over_2_to_the_32_items_widened_or_in_place) {
  for (const std::int64_t length : {beyond_32_bits, std::int64_t{69001}}) {
    auto y = noise_in_rows_of<std::uint32_t>(length);
    inclusive_scan(y, y, {}, ctx());
    EXPECT_EQ(count_unlike_summed_noise<std::uint32_t>(y), 0U) << "rows of " << length;
    const auto x = noise_in_rows_of<std::uint8_t>(length);
    inclusive_scan(x, y, {}, ctx());
    EXPECT_EQ(count_unlike_summed_noise<std::uint8_t>(y), 0U) << "rows of " << length;
  }
}

AXISWISE_RUN_ON(huge_scans, targets({backend::thrust, backend::native}));

/// The other backends would need too much scratch for these, or run the same kernels.
class huge_native : public huge {
 protected:
  static constexpr std::int64_t width = 4099;
};

TEST_P(huge_native, sorts_of_rows_for_one_block_and_for_several) {
  for (const std::int64_t length : {30001, 200001}) expect_noise_sorted<std::uint8_t>(length);
  expect_noise_sorted<std::uint32_t>(69001);
}

TEST_P(huge_native, a_split_into_the_largest_buckets) { expect_noise_sorted<std::uint32_t>(400'000'001); }

TEST_P(huge_native, an_argsort_with_indices_over_2_to_the_32) {
  const auto x = noise_in_rows_of<std::uint8_t>(beyond_32_bits);
  EXPECT_EQ(count_unlike_top_of_noise(argsort(x, {.descending = true}, ctx()), beyond_32_bits), 0U);
}

TEST_P(huge_native, top_k_of_over_2_to_the_32_items_in_one_row_and_in_many) {
  const struct {
    std::int64_t length;
    std::int64_t k;
  } cases[] = {{beyond_32_bits, 1000}, {beyond_32_bits / 9, 50}, {69001, 50}, {1000, 8}, {100, 9}};
  for (const auto& [length, k] : cases) {
    const auto x = noise_in_rows_of<std::uint8_t>(length);
    EXPECT_EQ(count_unlike_top_of_noise(topk(x, k, {}, ctx()).indices, length), 0U) << k << " of " << length;
  }
}

TEST_P(huge_native, gather_and_scatter_of_whole_rows) {
  const auto x = noise_in_rows_of<std::uint8_t>(width);
  const std::int64_t rows = x.shape()[0];
  tensor<std::int64_t> last_first({rows, 1}, location::cuda);
  fill_with_progression(last_first, {rows - 1, -1});
  const progression starts{(rows - 1) * width, -width};
  tensor<std::uint8_t> y(x.shape(), location::cuda);
  gather(x, last_first.broadcast(x.shape()), y, {.axis = 0}, ctx());
  EXPECT_EQ(count_unlike_picked_noise(y, starts), 0U);
  scatter(x, last_first.broadcast(x.shape()), x, y, {.axis = 0}, ctx());
  EXPECT_EQ(count_unlike_picked_noise(y, starts), 0U);
}

TEST_P(huge_native, gather_and_scatter_along_a_long_axis) {
  auto x = noise_in_rows_of<std::uint8_t>(beyond_32_bits);
  const progression places{beyond_32_bits - 1, -width};
  tensor<std::int64_t> indices({1, places.first / width + 1}, location::cuda);
  fill_with_progression(indices, places);
  tensor<std::uint8_t> picked({indices.size(), 1}, location::cuda);
  gather(x, indices, picked.transpose(0, 1), {}, ctx());
  EXPECT_EQ(count_unlike_picked_noise(picked, places), 0U);
  const auto zero = tensor<std::uint8_t>::from({0}, {1}, location::cuda);
  scatter(zero.broadcast(x.shape()), indices, picked.transpose(0, 1), x, {.reduce = op::sum}, ctx());
  EXPECT_EQ(count_unlike_sieved_noise(x, places), 0U);
}

TEST_P(huge_native, nonzero_finds_over_2_to_the_31_items) {
  tensor<std::uint8_t> mask({1, beyond_32_bits}, location::cuda);
  fill_with_thirds(mask);
  tensor<std::int64_t> indices(mask.shape(), location::cuda);
  tensor<std::int64_t> count({1}, location::cuda);
  nonzero(mask, indices, count, {}, ctx());
  EXPECT_EQ(count.to_vector(), std::vector{beyond_32_bits * 2 / 3});
  EXPECT_EQ(count_unlike_nonzero_thirds(indices), 0U);
}

AXISWISE_RUN_ON(huge_native, targets({backend::native}));

}  // namespace
}  // namespace axiswise::test
