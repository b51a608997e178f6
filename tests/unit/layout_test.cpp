// The problems that backends receive, as a custom implementation sees them.
#include <algorithm>
#include <array>
#include <set>

#include "axiswise/detail/scan/custom_host.hpp"
#include "axiswise/detail/sort/custom_host.hpp"
#include "support.hpp"
#include "tensor/layout.hpp"

namespace axiswise::unit {
namespace {

using namespace detail;

scan_problem scan_seen(const input& x, const output& y, const scan_options& options) {
  scan_problem seen;
  run_custom_scan({"scan", x, y}, {{}, [&](const scan_problem& problem) { seen = problem; }}, options, {});
  return seen;
}

sort_problem sort_seen(const sort_arguments& arguments) {
  sort_problem seen;
  run_custom_sort(arguments, {{}, [&](const sort_problem& problem) { seen = problem; }}, {}, {});
  return seen;
}

dims strides_of(const erased_rows& rows) {
  return std::vector<std::int64_t>(rows.layout.stride, rows.layout.stride + rows.layout.levels);
}

class layout : public testing::Test {
 protected:
  tensor<int> x{{2, 3, 4, 5}, location::host};
  tensor<int> y{{2, 3, 4, 5}, location::host};
};

TEST_F(layout, work_without_an_axis_gets_rows_as_long_as_the_strides_allow) {
  const auto shape_of = [](const input& from, const input& to) {
    const paired_rows paired = as_long_rows(from, to);
    return dims{paired.rows, paired.length};
  };
  EXPECT_EQ(shape_of(x, y), (dims{1, 120}));
  EXPECT_EQ(shape_of(x.transpose(0, 2), y.transpose(0, 2)), (dims{1, 120}));
  EXPECT_EQ(shape_of(x.select(3, 1), y.select(3, 0)), (dims{1, 24}));
  EXPECT_EQ(shape_of(x.slice(3, 0, 2), y.slice(3, 0, 2)), (dims{2, 24}));
  EXPECT_EQ(shape_of(x.select(0, 0).broadcast(y.shape()), y), (dims{2, 60}));
  EXPECT_EQ(shape_of(planned_on_host<int>({}), planned_on_host<int>({})), (dims{1, 1}));
  EXPECT_EQ(shape_of(x.slice(1, 0, 0), y.slice(1, 0, 0)), (dims{0, 0}));
  const view<int> pitched = planned_on_host<int>({1000, 80}).slice(1, 0, 64);
  EXPECT_EQ(shape_of(pitched, pitched), (dims{1000, 64}));
}

TEST_F(layout, the_last_axis_of_a_contiguous_tensor_is_packed) {
  const scan_problem seen = scan_seen(x, y, {});
  EXPECT_EQ(seen.rows, 24);
  EXPECT_EQ(seen.length, 5);
  EXPECT_TRUE(seen.x.layout.is_packed(5));
  EXPECT_FALSE(seen.totals.present());
}

TEST_F(layout, a_middle_axis_has_an_inner_and_an_outer_level) {
  const scan_problem seen = scan_seen(x, y, {.axis = 1});
  EXPECT_EQ(seen.x.layout.step, 20);
  EXPECT_EQ(strides_of(seen.x), (dims{1, 60}));
  EXPECT_EQ(seen.x.layout.extent[0], 20);
  EXPECT_TRUE(seen.x.layout.is_interleaved());
}

TEST_F(layout, axes_of_extent_1_are_dropped) {
  const auto padded = host_view(x.data(), {1, 6, 1, 20, 1}, {-7, 20, 999, 1, 0});
  EXPECT_TRUE(scan_seen(padded, padded, {.axis = 3}).x.layout.is_packed(20));
  EXPECT_TRUE(scan_seen(padded, padded, {.axis = 2, .reverse = true}).x.layout.is_packed(1));
  const auto one_row = padded.slice(1, 0, 1);
  EXPECT_TRUE(scan_seen(one_row, one_row, {.axis = 3}).x.layout.is_packed(20));
}

TEST_F(layout, rows_follow_the_memory_of_the_input) {
  const scan_problem seen = scan_seen(x.transpose(0, 2), y.reshape({4, 3, 2, 5}), {});
  EXPECT_TRUE(seen.x.layout.is_packed(5));
  EXPECT_EQ(strides_of(seen.y), (dims{30, 10, 5}));
}

TEST_F(layout, repeated_rows_follow_the_memory_of_the_output) {
  const scan_problem seen = scan_seen(host_view(x.data(), {5}).broadcast({4, 3, 2, 5}), y.transpose(0, 2), {});
  EXPECT_EQ(strides_of(seen.x), dims{0});
  EXPECT_TRUE(seen.y.layout.is_packed(5));
}

TEST_F(layout, a_reverse_scan_starts_at_the_last_item) {
  const scan_problem seen = scan_seen(x, y, {.axis = 2, .reverse = true});
  EXPECT_EQ(seen.x.as<int>(), x.data() + 15);
  EXPECT_EQ(seen.y.as<int>(), y.data() + 15);
  EXPECT_EQ(seen.y.layout.step, -5);
}

TEST_F(layout, an_empty_scan_runs_only_to_write_totals) {
  const auto empty = planned_on_host<int>({6, 0});
  EXPECT_FALSE(scan_seen(empty, empty, {}).x.present());
  EXPECT_FALSE(scan_seen(empty, empty, {.axis = 0, .totals = planned_on_host<int>({0})}).x.present());
  EXPECT_FALSE(sort_seen({.keys = empty, .sorted_keys = empty, .values = {}, .sorted_payload = {}}).keys.present());

  const scan_problem seen = scan_seen(empty, empty, {.reverse = true, .totals = host_view(y.data(), {6}, {2})});
  EXPECT_EQ(seen.rows, 6);
  EXPECT_EQ(seen.length, 0);
  EXPECT_EQ(seen.totals.row<int>(5), y.data() + 10);
}

TEST_F(layout, a_sort_knows_what_is_in_place) {
  tensor<int> z(x.shape(), location::host);
  const sort_problem keys = sort_seen({"sort", x, x, payload_kind::values, y, z});
  EXPECT_TRUE(keys.keys_in_place);
  EXPECT_FALSE(keys.values_in_place);
  const sort_problem values = sort_seen({"sort", x, z, payload_kind::values, y, y});
  EXPECT_FALSE(values.keys_in_place);
  EXPECT_TRUE(values.values_in_place);
  const sort_problem indices = sort_seen({"argsort", x, {}, payload_kind::indices, {}, y});
  EXPECT_FALSE(indices.sorted_keys.present() || indices.keys_in_place || indices.values_in_place);
}

/// Dense but for random gaps, with its axes in random order and direction.
dims scrambled_strides(const dims& shape, random_source& random) {
  auto order = counting<std::size_t>(shape.size());
  if (random.between(0, 1) == 0) std::shuffle(order.begin(), order.end(), random.engine());
  dims strides = shape;
  std::int64_t stride = 1;
  for (const std::size_t axis : order) {
    strides[axis] = random.between(0, 4) == 0 ? -stride : stride;
    stride = stride * shape[axis] + (random.between(0, 4) == 0 ? 1 : 0);
  }
  return strides;
}

TEST_F(layout, a_row_number_means_the_same_row_in_every_tensor) {
  random_source random(5);
  for (std::size_t trial = 0; trial < 800; ++trial) {
    const std::size_t rank = 1 + trial % max_rank;
    const dims shape = random.dims_between(rank, 1, 3);
    const auto axis = static_cast<std::size_t>(random.between(0, static_cast<std::int64_t>(rank) - 1));
    const dims others = without_axis(shape, axis);
    const auto from = host_view<int>(
        nullptr, shape, trial % 3 == 0 ? random.dims_between(rank, -2, 2) : scrambled_strides(shape, random));
    const auto to = host_view<int>(nullptr, shape, scrambled_strides(shape, random));
    const auto totals = host_view<int>(nullptr, others, scrambled_strides(others, random));

    const auto in_from = offsets_of(others, without_axis(from.strides(), axis));
    const auto in_to = offsets_of(others, without_axis(to.strides(), axis));
    const auto in_totals = offsets_of(others, totals.strides());
    const auto numbering = row_numbering::by_memory_order(from, to, axis);
    ASSERT_EQ(numbering.rows(), totals.size());
    const std::array layouts{numbering.rows_of(from).layout, numbering.rows_of(to).layout,
                             numbering.item_per_row(totals).layout};
    std::set<std::array<std::int64_t, 3>> expected;
    std::set<std::array<std::int64_t, 3>> numbered;
    for (std::int64_t row = 0; row < numbering.rows(); ++row) {
      expected.insert({in_from[row], in_to[row], in_totals[row]});
      numbered.insert({layouts[0].offset(row), layouts[1].offset(row), layouts[2].offset(row)});
    }
    ASSERT_EQ(numbered, expected) << to_string(shape) << " along " << axis;
    ASSERT_EQ(layouts[0].step, shape[axis] > 1 ? from.strides()[axis] : 1);
  }
}

}  // namespace
}  // namespace axiswise::unit
