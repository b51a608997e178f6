#include "tensor/overlap.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "support.hpp"

namespace axiswise::unit {
namespace {

using detail::overlap;
using detail::overlap_between;
using detail::overlap_within;

/// Overlap is arithmetic on addresses, so these views need no memory behind them.
input view_at(std::int64_t byte, dtype type, const dims& shape, const dims& strides) {
  constexpr std::int64_t origin = std::int64_t{1} << 40;
  return {reinterpret_cast<const void*>(origin + byte), type, shape, strides, location::host};  // NOLINT
}

input floats_at(std::int64_t item, const dims& shape, const dims& strides) {
  return view_at(4 * item, dtype::f32, shape, strides);
}

struct random_view {
  static constexpr std::int64_t max_distance = 4096;

  explicit random_view(random_source& random) {
    const auto rank = static_cast<std::size_t>(random.between(0, 4));
    const std::int64_t max_stride = random.between(1, 30);
    type = std::array{dtype::u8, dtype::u16, dtype::u32, dtype::u64}[random.between(0, 3)];
    first_byte = random.between(-12, 12) * item_bytes();
    shape = random.dims_between(rank, 1, 4);
    strides = random.dims_between(rank, -max_stride, max_stride);
  }

  [[nodiscard]] std::int64_t item_bytes() const { return static_cast<std::int64_t>(size_of(type)); }
  [[nodiscard]] input erased() const { return view_at(first_byte, type, shape, strides); }

  [[nodiscard]] std::bitset<2 * max_distance> bytes() const {
    std::bitset<2 * max_distance> used;
    for (const std::int64_t offset : offsets_of(shape, strides)) {
      for (int byte = 0; byte < item_bytes(); ++byte)
        used.set(max_distance + first_byte + offset * item_bytes() + byte);
    }
    return used;
  }

  friend std::ostream& operator<<(std::ostream& out, const random_view& x) {
    return out << name_of(x.type) << " at " << x.first_byte << to_string(x.shape) << to_string(x.strides);
  }

  dtype type;
  std::int64_t first_byte;
  dims shape;
  dims strides;
};

TEST(overlap, between_views_agrees_with_brute_force) {
  random_source random(3);
  int shared = 0;
  constexpr int trials = 20'000;
  for (int trial = 0; trial < trials; ++trial) {
    const random_view a(random);
    const random_view b(random);
    const bool expected = (a.bytes() & b.bytes()).any();
    ASSERT_EQ(overlap_between(a.erased(), b.erased()), expected ? overlap::some : overlap::none) << a << ", " << b;
    shared += expected ? 1 : 0;
  }
  EXPECT_GT(std::min(shared, trials - shared), trials / 10);
}

TEST(overlap, within_a_view_agrees_with_brute_force) {
  random_source random(4);
  int shared = 0;
  constexpr int trials = 20'000;
  for (int trial = 0; trial < trials; ++trial) {
    const random_view x(random);
    const bool expected = static_cast<std::int64_t>(x.bytes().count()) != x.erased().size() * x.item_bytes();
    ASSERT_EQ(overlap_within(x.erased()), expected ? overlap::some : overlap::none) << x;
    shared += expected ? 1 : 0;
  }
  EXPECT_GT(std::min(shared, trials - shared), trials / 10);
}

TEST(overlap, decides_interleaved_views_of_any_size) {
  constexpr std::int64_t n = 1'000'000'000;
  // Two columns; even and odd items, one of them backwards; steps that do not divide each other.
  EXPECT_EQ(overlap_between(floats_at(0, {n}, {7}), floats_at(3, {n}, {7})), overlap::none);
  EXPECT_EQ(overlap_between(floats_at(0, {n}, {2}), floats_at(2 * n - 1, {n}, {-2})), overlap::none);
  EXPECT_EQ(overlap_between(floats_at(0, {n}, {4}), floats_at(1, {n}, {6})), overlap::none);
  EXPECT_EQ(overlap_between(floats_at(0, {n}, {4}), floats_at(2, {n}, {6})), overlap::some);
  // Column slices: side by side, one column too wide, transposed, and from every second and every third row.
  EXPECT_EQ(overlap_between(floats_at(0, {n, 40}, {101, 1}), floats_at(40, {n, 61}, {101, 1})), overlap::none);
  EXPECT_EQ(overlap_between(floats_at(0, {n, 41}, {101, 1}), floats_at(40, {n, 61}, {101, 1})), overlap::some);
  EXPECT_EQ(overlap_between(floats_at(0, {40, n}, {1, 101}), floats_at(40, {n, 40}, {101, 1})), overlap::none);
  EXPECT_EQ(overlap_between(floats_at(0, {n, 9}, {202, 2}), floats_at(50, {n, 9}, {303, 3})), overlap::none);
  // Fields of a 16-byte record.
  EXPECT_EQ(overlap_between(view_at(0, dtype::f32, {n}, {4}), view_at(8, dtype::i64, {n}, {2})), overlap::none);
  EXPECT_EQ(overlap_between(view_at(7, dtype::u8, {n}, {16}), view_at(8, dtype::i64, {n}, {2})), overlap::none);
  EXPECT_EQ(overlap_between(view_at(15, dtype::u8, {n}, {16}), view_at(8, dtype::i64, {n}, {2})), overlap::some);
}

TEST(overlap, empty_views_share_nothing) {
  EXPECT_EQ(overlap_between(floats_at(0, {4, 0}, {1, 1}), floats_at(0, {4}, {1})), overlap::none);
  EXPECT_EQ(overlap_within(floats_at(0, {4, 0}, {0, 0})), overlap::none);
}

TEST(overlap, same_items_ignores_axes_of_extent_1) {
  const input x = floats_at(0, {2, 1, 2}, {2, 2, 1});
  EXPECT_TRUE(detail::same_items(x, floats_at(0, {2, 1, 2}, {2, 77, 1})));
  EXPECT_FALSE(detail::same_items(x, floats_at(0, {2, 1, 2}, {1, 2, 2})));
  EXPECT_FALSE(detail::same_items(x, floats_at(1, {2, 1, 2}, {2, 2, 1})));
  EXPECT_FALSE(detail::same_items(x, view_at(0, dtype::i32, {2, 1, 2}, {2, 2, 1})));
}

TEST(overlap, a_call_refuses_what_the_search_cannot_decide) {
  // Nearly equal strides with no common divisor leave the search nothing to prune by.
  const dims shape{12, 12, 12, 12, 12, 12, 12, 12};
  dims strides;
  for (std::int64_t digit = 1; strides.size() < shape.size(); digit *= 23) {
    strides.push_back((std::int64_t{1} << 42) + digit);
  }
  const auto y = host_view<float>(nullptr, shape, strides);
  ASSERT_EQ(overlap_within(y), overlap::undecided);
  EXPECT_REJECTED("sort: values may overlap itself: shape " + to_string(shape) + " with strides " + to_string(strides) +
                      " is too intricate to decide",
                  explain([&] { sort(planned_on_host<float>(shape), y); }));
}

}  // namespace
}  // namespace axiswise::unit
