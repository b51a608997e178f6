#include <cmath>
#include <cstdint>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "linear_scan/recurrence_trial.hpp"

namespace axiswise::test {
namespace {

class recurrences : public backend_test {
 protected:
  template <class T>
  std::vector<T> states_of(const std::vector<T>& a, const std::vector<T>& b) {
    return linear_scan(tensor<T>::from(a, {a.size()}, where()), tensor<T>::from(b, {b.size()}, where()), {}, ctx())
        .to_vector();
  }

  template <class T>
  void expect_zero_to_outlast_overflow() {
    for (const int length : {5001, 20000}) {
      std::vector<T> b(length);
      b[length - 2] = 3;
      const std::vector<T> h = states_of(std::vector<T>(b.size(), 1e30F), b);
      EXPECT_EQ(std::count(h.begin(), h.end(), T{0}), length - 2);
      EXPECT_EQ(h.back(), 3 * T{1e30F});
    }
  }
};

TEST_P(recurrences, discounted_returns_by_hand) {
  const auto rewards = tensor<float>::from({1, 2, 4, 8, 16, 32}, {2, 3}, where());
  const auto discount = tensor<float>::from({0.5F}, {}, where());
  const auto bootstrap = tensor<double>::from({8, 0}, {2}, where());
  EXPECT_EQ(linear_scan(discount, rewards, {.reverse = true, .initial = bootstrap}, ctx()).to_vector(),
            (std::vector<float>{4, 6, 8, 24, 32, 32}));
}

TEST_P(recurrences, a_zero_resets_whatever_came_before) {
  for (const std::size_t reset : {3, 31, 32, 33, 4095, 4096, 9000}) {
    for (const float fault : {nan, infinity}) {
      std::vector<float> a(random.pick({9001, 10000}), 1);
      std::vector<float> b(a.size(), 1);
      a[1] = b[0] = a[reset - 1] = fault;
      a[reset] = -0.0F;
      const std::vector<float> h = states_of(a, b);
      for (std::size_t i = 0; i < h.size(); ++i)
        ASSERT_TRUE(i < reset ? !std::isfinite(h[i]) : h[i] == static_cast<float>(i - reset + 1)) << reset << ' ' << i;
    }
  }
}

TEST_P(recurrences, a_state_of_zero_stays_zero_however_the_factors_overflow) {
  expect_zero_to_outlast_overflow<float>();
  expect_zero_to_outlast_overflow<double>();
}

TEST_P(recurrences, factors_may_leave_the_range_while_the_state_does_not) {
  std::vector<float> a(9000, 1);
  std::vector<float> b(9000);
  b[0] = 0x1p-120F;
  std::fill_n(a.begin() + 4096, 4, 0x1p60F);
  std::fill_n(a.begin() + 8192, 4, 0x1p-60F);
  const std::vector<float> h = states_of(a, b);
  EXPECT_EQ(h[8000], 0x1p120F);
  EXPECT_EQ(h[8999], 0x1p-120F);
}

TEST_P(recurrences, columns_keep_those_rules) {
  constexpr std::int64_t length = 3000;
  std::vector<float> a(length * 8, 1e30F);
  std::vector<float> b(length * 8);
  b[1] = nan;
  a[8 * 2000 + 1] = 0;
  const std::vector<float> h = linear_scan(tensor<float>::from(a, {length, 8}, where()),
                                           tensor<float>::from(b, {length, 8}, where()), {.axis = 0}, ctx())
                                   .to_vector();
  for (std::int64_t i = 0; i < std::ssize(h); ++i)
    ASSERT_TRUE(i % 8 == 1 && i < 8 * 2000 ? std::isnan(h[i]) : h[i] == 0) << i;
}

TEST_P(recurrences, lengths_of_rows_and_columns) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 14)) {
    expect_right(any_recurrence(rows_of(any_row_count(length, random), length), random));
    if (length < 3000) expect_right(any_recurrence(columns_of(random.pick({2, 3, 8, 33}), length), random));
  }
  expect_right(recurrence_case{rows_of(1, 300001)});
  expect_right(recurrence_case{.size = columns_of(32, 9001), .data = factors::decaying});
}

TEST_P(recurrences, rows_of_one_type_that_fit_a_block) {
  for (const std::int64_t length : {1, 3, 20, 17, 33, 130, 513, 1025, 2049, 4607, 4609, 9215, 9217, 18432}) {
    for (const dtype type : float_types) {
      recurrence_case tested = any_recurrence(rows_of(length < 100 ? 1400 / length : 3, length), random);
      tested.a_type = tested.b_type = tested.h_type = type;
      tested.a = {random.pick({arrangement::packed, arrangement::packed, arrangement::sliced, arrangement::same_rows})};
      tested.b.misalignment = random.pick({0, 1, 3});
      expect_right(tested);
    }
  }
}

TEST_P(recurrences, every_axis_and_any_strides) {
  for (const extents& size : every_axis(random)) expect_right(with_any_layouts(any_recurrence(size, random), random));
  for (const extents& size : empty_sizes()) expect_right(any_recurrence(size, random));
}

TEST_P(recurrences, factors_that_repeat) {
  for (const extents& size : {rows_of(40, 9), rows_of(5, 100), rows_of(2, 9001), columns_of(12, 700)}) {
    for (const arrangement order : {arrangement::same_rows, arrangement::same_items}) {
      recurrence_case tested = any_recurrence(size, random);
      tested.a = {order};
      expect_right(tested);
    }
  }
}

TEST_P(recurrences, segments_on_every_axis) {
  for (const raggedness& rows : ragged_axes(random)) {
    for (const auto& [outer, inner] : {std::pair{1, 1}, {3, 1}, {2, 5}, {1, 36}})
      expect_right(any_recurrence(rows.size_between(outer, inner), random, rows));
  }
  const raggedness rows = by_offsets({4096, 4096, 0, 1, 20000, 4095}, 5000, 5000);
  expect_right(any_recurrence(rows.flat_size(), random, rows));
}

TEST_P(recurrences, a_bad_offset_empties_every_row) {
  raggedness rows = by_offsets({9000, 5, 9});
  rows.fault = {2, 3};
  expect_reported(recurrence_case{.size = rows.flat_size(), .ragged = rows}, "linear_scan: offsets[2] = 3");
}

TEST_P(recurrences, the_same_bits_on_every_run) {
  for (const extents& size : {rows_of(1, 70001), columns_of(9, 3000)})
    expect_same_bits_on_reruns(recurrence_case{.size = size, .data = factors::decaying});
}

AXISWISE_RUN_ON(recurrences, direct_targets());

}  // namespace
}  // namespace axiswise::test
