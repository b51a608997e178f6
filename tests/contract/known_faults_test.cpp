// Kinds of fault that other libraries have shipped, with their answers spelled out, through the typed calls.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/items.hpp"

namespace axiswise::test {
namespace {

using floats = std::vector<float>;
using indices = std::vector<std::int64_t>;

/// One for each kind of kernel.
constexpr int lengths[] = {32, 33, 128, 129, 1025, 5000, 40000};

class known_faults : public backend_test {
 protected:
  template <class T>
  static tensor<T> make(const std::vector<T>& items) {
    return tensor<T>::from(items, {items.size()}, where());
  }

  static indices kept_of(const floats& boxes, const floats& scores, const nms_options& options) {
    const auto all_boxes = make(boxes);
    tensor<std::int64_t> selected({scores.size()}, where());
    tensor<std::int64_t> count(dims{}, where());
    nms(all_boxes.reshape({-1, 4}), make(scores), selected, count, options, ctx());
    indices kept = selected.to_vector();
    kept.resize(static_cast<std::size_t>(count.to_vector()[0]));
    return kept;
  }

  static indices counting(std::int64_t count) {
    indices numbers(static_cast<std::size_t>(count));
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }
};

TEST_P(known_faults, more_rows_than_the_grid_has_in_y) {
  const auto x = tensor<float>::from(floats(210000, 2), {70000, 3}, where());
  floats expected;
  for (int row = 0; row < 70000; ++row) expected.insert(expected.end(), {2, 4, 8});
  EXPECT_EQ(inclusive_scan(x, {.op = op::product}, ctx()).to_vector(), expected);
}

TEST_P(known_faults, nan_breaks_a_merge) {
  floats x(256);
  for (int i = 0; i < 256; ++i) x[i] = static_cast<float>(37 * i % 256);
  x[69] = nan;
  indices expected;
  for (int value = 0; value < 256; ++value) {
    if (const int i = value * 173 % 256; i != 69) expected.push_back(i);  // 37 * 173 = 1 mod 256
  }
  expected.push_back(69);
  EXPECT_EQ(argsort(make(x), {}, ctx()).to_vector(), expected);
}

TEST_P(known_faults, nan_order_changes_with_length) {
  for (const int length : lengths) {
    indices expected = counting(length);
    floats x(expected.begin(), expected.end());
    std::fill_n(x.begin(), 6, -nan);
    std::rotate(expected.begin(), expected.begin() + 6, expected.end());
    EXPECT_EQ(argsort(make(x), {}, ctx()).to_vector(), expected) << length;
  }
}

TEST_P(known_faults, signed_zeros_are_told_apart_or_lose_their_signs) {
  const auto x = make<float>({0.0F, -0.0F, 0.0F});
  for (const bool descending : {false, true}) {
    const auto sorted = sort_with_indices(x, {.descending = descending}, ctx());
    EXPECT_EQ(sorted.indices.to_vector(), (indices{0, 1, 2}));
    const floats values = sort(x, {.descending = descending}, ctx()).to_vector();
    EXPECT_TRUE(!std::signbit(values[0]) && std::signbit(values[1]) && !std::signbit(values[2]));
  }
}

TEST_P(known_faults, descending_is_reversed_ascending) {
  EXPECT_EQ(argsort(make<std::int64_t>({1, 2, 3, 3, 2, 1}), {.descending = true}, ctx()).to_vector(),
            (indices{2, 3, 1, 4, 0, 5}));
}

TEST_P(known_faults, padding_is_mistaken_for_data) {
  for (const dtype type : all_types) {
    for (const int length : {33, 1025, 40000}) {
      // Broadcast, so that one item serves every type and length.
      const auto greatest = make<std::uint64_t>({greatest_bits(type)});
      tensor<std::int64_t> order({length}, where());
      argsort(input(greatest.data(), type, {length}, {0}, where()), order, {}, ctx());
      EXPECT_EQ(order.to_vector(), counting(length)) << name_of(type) << ' ' << length;
    }
  }
}

TEST_P(known_faults, top_k_repeats_an_index) {
  indices expected;
  for (int i = 0; i < 4 * 8; ++i) expected.push_back(i % 8);
  for (const float only : {nan, -infinity}) {
    for (const int length : {128, 1025, 20000}) {
      const auto x = tensor<float>::from(floats(4 * static_cast<std::size_t>(length), only), {4, length}, where());
      EXPECT_EQ(topk(x, 8, {}, ctx()).indices.to_vector(), expected) << only << ' ' << length;
    }
  }
}

TEST_P(known_faults, top_k_misorders_negative_halves) {
  const auto x = make<float16>({{0xc000}, {0xbc00}, {0xb800}, {0x3400}, {0x3c00}});  // -2, -1, -0.5, 0.25, 1
  EXPECT_EQ(topk(x, 4, {}, ctx()).indices.to_vector(), (indices{4, 3, 2, 1}));
}

TEST_P(known_faults, sampling_picks_a_token_without_mass) {
  for (const int length : {3, 1025, 20000}) {
    floats row(static_cast<std::size_t>(length), -infinity);
    row[1] = 0;
    const auto logits = make(row);
    tensor<std::int64_t> tokens({3}, where());
    sample(logits.broadcast({3, length}), make<float>({0, 5e-7F, 1 - 0x1p-24F}), tokens, {}, ctx());
    EXPECT_EQ(tokens.to_vector(), (indices{1, 1, 1})) << length;
  }
}

TEST_P(known_faults, totals_are_transposed) {
  const auto x = tensor<std::int64_t>::from(counting(24), {2, 3, 4}, where());
  tensor<std::int64_t> totals({3, 4}, where());
  (void)inclusive_scan(x, {.axis = 0, .totals = totals}, ctx());
  EXPECT_EQ(totals.to_vector(), (indices{12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34}));
}

TEST_P(known_faults, init_is_dropped) {
  tensor<float> total(dims{}, where());
  EXPECT_EQ(exclusive_scan(make<float>({1, 2, 3}), {.init = 10, .totals = total}, ctx()).to_vector(),
            (floats{10, 11, 13}));
  EXPECT_EQ(total.to_vector(), floats{16});
}

TEST_P(known_faults, init_goes_through_a_double) {
  constexpr std::int64_t init = std::numeric_limits<std::int64_t>::max() - 10;
  EXPECT_EQ(inclusive_scan(make<std::int64_t>({1, 2}), {.init = init}, ctx()).to_vector(),
            (indices{init + 1, init + 3}));
}

TEST_P(known_faults, exclusive_is_made_by_subtraction) {
  EXPECT_EQ(exclusive_scan(make<float>({1, 1e30F, 1}), {}, ctx()).to_vector(), (floats{0, 1, 1e30F}));
}

TEST_P(known_faults, halves_are_summed_in_half) {
  const auto x = make<float16>({{0x6800}, {0x3c00}, {0}, {0x3c00}, {0xe800}});  // 2048, 1, 0, 1, -2048
  EXPECT_EQ(inclusive_scan(x, {}, ctx()).to_vector().back().bits, 0x4000);
}

TEST_P(known_faults, a_float_scan_changes_between_runs) {
  if (requested() == backend::thrust || requested() == backend::prefer_thrust) GTEST_SKIP() << "not asked of Thrust";
  floats items(1000000);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const double multiple = static_cast<double>(i) * std::numbers::pi;
    items[i] = static_cast<float>(multiple - std::floor(multiple));
  }
  const auto x = make(items);
  const floats first = inclusive_scan(x, {}, ctx()).to_vector();
  // Only a real GPU's timing differs from run to run.
  const int reruns = where() == location::cuda && !platform::is_emulated() ? 100 : 2;
  for (int rerun = 0; rerun < reruns; ++rerun) {
    platform::use_schedule(0, random.bits());
    ASSERT_EQ(inclusive_scan(x, {}, ctx()).to_vector(), first);
  }
}

TEST_P(known_faults, leading_minus_infinity_makes_nan) {
  const floats y = inclusive_scan(make<float>({-infinity, -infinity, 1, 1}), {.op = op::logsumexp}, ctx()).to_vector();
  EXPECT_EQ(y[0], -infinity);
  EXPECT_EQ(y[1], -infinity);
  EXPECT_EQ(y[2], 1);
  EXPECT_NEAR(y[3], 1.693147, 1e-6);
}

TEST_P(known_faults, columns_of_one_matrix_are_taken_to_overlap) {
  auto matrix = tensor<float>::from({3, 0, 1, 0, 2, 0}, {3, 2}, where());
  sort(matrix.select(1, 0), matrix.select(1, 1), {}, ctx());
  EXPECT_EQ(matrix.to_vector(), (floats{3, 1, 1, 2, 2, 3}));
}

TEST_P(known_faults, duplicate_scatter_indices_race) {
  auto x = make<std::int64_t>({1, 2, 3, 4, 5, 6, 7, 8, 9});
  scatter(x, make<std::int64_t>({0, 1, 1, 1, 2}), make<std::int64_t>({11, 12, 13, 14, 15}), x, {}, ctx());
  EXPECT_EQ(x.to_vector(), (indices{11, 14, 15, 4, 5, 6, 7, 8, 9}));
}

TEST_P(known_faults, a_negative_scatter_index_writes_before_the_row) {
  const auto scattered = [](negative_index negative) {
    tensor<float> y({5}, where());
    scatter(make(floats(5)), make<int>({-1, 0}), make<float>({7, 8}), y, {.negative = negative}, ctx());
    return y.to_vector();
  };
  EXPECT_EQ(scattered(negative_index::wrap), (floats{8, 0, 0, 0, 7}));
  EXPECT_EQ(scattered(negative_index::skip), (floats{8, 0, 0, 0, 0}));
  EXPECT_TRUE(
      refuses(errc::invalid_data, "scatter: the index at position 0 ", [&] { scattered(negative_index::error); }));
}

TEST_P(known_faults, scattered_halves_are_summed_in_half) {
  auto x = make<float16>({{0x6800}});  // 2048
  scatter(x, make<int>({0, 0, 0}), make<float16>({{0x3c00}, {0x3c00}, {0xe800}}), x, {.reduce = op::sum}, ctx());
  EXPECT_EQ(x.to_vector()[0].bits, 0x4000);  // 2048 + 1 + 1 - 2048
}

TEST_P(known_faults, nms_breaks_ties_at_random) {
  EXPECT_EQ(kept_of({0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1}, {1, 1, 1}, {}), indices{0});
}

TEST_P(known_faults, nms_removes_a_box_at_the_threshold) {
  const floats boxes{0, 0, 2, 1, 0, 0, 1, 1};
  EXPECT_EQ(kept_of(boxes, {2, 1}, {.iou_threshold = 0.5F}), (indices{0, 1}));
  EXPECT_EQ(kept_of(boxes, {2, 1}, {.iou_threshold = std::nextafter(0.5F, 0.0F)}), indices{0});
}

TEST_P(known_faults, nms_lets_a_removed_box_remove_another) {
  EXPECT_EQ(kept_of({0, 0, 4, 1, 1, 0, 5, 1, 2, 0, 6, 1}, {3, 2, 1}, {}), (indices{0, 2}));
}

TEST_P(known_faults, unique_tells_nans_apart) {
  auto x = make<float>({nan, 1, -nan});
  tensor<std::int64_t> counts({3}, where());
  tensor<std::int64_t> num_unique(dims{}, where());
  unique(x, x, num_unique, {.counts = counts}, ctx());
  EXPECT_EQ(num_unique.to_vector(), indices{2});
  const floats values = x.to_vector();
  EXPECT_TRUE(values[0] == 1 && std::isnan(values[1]) && !std::signbit(values[1]));
  EXPECT_EQ(counts.slice(0, 0, 2).to_vector(), (indices{1, 2}));
}

AXISWISE_RUN_ON(known_faults, all_targets());

}  // namespace
}  // namespace axiswise::test
