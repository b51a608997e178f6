// Scans whose offsets cut the axis of a tensor of several rows, and the other layouts that have kernels of their own.
#include <cstdint>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"

#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

class scanned_axes : public backend_test {
 protected:
  scan_case cut_by(const raggedness& rows, scan_case tested) {
    tested.ragged = rows;
    tested.in_place = tested.scan.input == tested.scan.output && random.one_in(3);
    if (random.one_in(2)) tested.totals = any_output_layout(random);
    return tested;
  }
};

TEST_P(scanned_axes, features_by_segment) {
  const auto x = tensor<int>::from({1, 10, 2, 20, 3, 30, 4, 40}, {4, 2}, where());
  const auto offsets = tensor<int>::from({0, 2, 2, 3}, {4}, where());
  tensor<int> totals({3, 2}, where());
  EXPECT_EQ(inclusive_scan(x, {.axis = 0, .offsets = offsets, .totals = totals}, ctx()).to_vector(),
            (std::vector<int>{1, 10, 3, 30, 3, 30, 4, 40}));
  EXPECT_EQ(totals.to_vector(), (std::vector<int>{3, 30, 0, 0, 3, 30}));
}

TEST_P(scanned_axes, offsets_on_every_axis_with_every_operator) {
  for (const raggedness& rows : ragged_axes(random)) {
    for (const auto& [outer, inner] : {std::pair{1, 2}, {3, 1}, {2, 5}, {1, 37}}) {
      const extents size = rows.size_between(outer, inner);
      expect_right(cut_by(rows, any_scan(size, random)));
      expect_right(cut_by(rows, any_scan(size, dtype::f32, dtype::f32, random.pick(all_ops), random)));
    }
  }
}

TEST_P(scanned_axes, a_long_ragged_row_never_steps_the_wrong_way) {
  const raggedness rows = by_offsets({20000, 7, 3000}, 5, 1);
  for (const bool exclusive : {false, true}) {
    expect_right(scan_case{.size = rows.size_between(1, 9),
                           .scan = {.exclusive = exclusive},
                           .data = distribution::sparse,
                           .totals = layout{},
                           .ragged = rows});
  }
}

TEST_P(scanned_axes, offsets_with_any_strides) {
  for (const arrangement order : input_arrangements) {
    for (const raggedness& rows : {by_offsets({40, 0, 9}, 2, 3), by_offsets({1100, 0, 9})}) {
      scan_case tested = cut_by(rows, any_scan(rows.size_between(2, random.pick({3, 11})), dtype::i32, random));
      tested.in_place = false;
      tested.x = {order, 1};
      tested.y = any_output_layout(random);
      expect_right(tested);
    }
  }
}

TEST_P(scanned_axes, a_bad_offset_empties_every_row) {
  raggedness rows = by_offsets({1100, 5, 9});
  rows.fault = {2, 3};
  for (const extents& size : {rows.size_between(1, 4), rows.size_between(3, 1)})
    expect_reported(scan_case{.size = size, .totals = layout{}, .ragged = rows}, "inclusive_scan: offsets[2] = 3");
}

TEST_P(scanned_axes, sums_of_short_rows_of_odd_lengths) {
  for (const std::int64_t length : {2, 3, 9, 35, 37, 73, 101, 145, 257, 384, 388, 513, 1023, 1024}) {
    for (const dtype type : {dtype::bf16, dtype::f32, dtype::i64}) {
      scan_case tested = any_scan(rows_of(1 + 9000 / length, length), type, type, op::sum, random);
      tested.x = {random.pick({arrangement::packed, arrangement::packed, arrangement::sliced}), random.pick({0, 1})};
      tested.y.misalignment = random.pick({0, 1});
      expect_right(tested);
    }
  }
}

TEST_P(scanned_axes, sums_of_small_groups_of_rows_side_by_side) {
  for (const dims& shape : {dims{90, 100, 3}, dims{5, 49, 80}, dims{3, 2048, 2}, dims{3, 2049, 2}, dims{9, 128, 32},
                            dims{700, 2, 5}, dims{2, 3, 1365}}) {
    for (const dtype type : {dtype::f16, dtype::f32, dtype::u64})
      expect_right(any_scan({shape, 1}, type, type, op::sum, random));
  }
}

AXISWISE_RUN_ON(scanned_axes, scan_targets());

}  // namespace
}  // namespace axiswise::test
