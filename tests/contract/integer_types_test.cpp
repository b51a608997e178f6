// Offsets, lengths and indices of every integer type.
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"

namespace axiswise::test {
namespace {

using floats = std::vector<float>;

class integer_types : public backend_test {
 protected:
  template <class T>
  static tensor<T> make(const std::vector<T>& items) {
    return tensor<T>::from(items, {items.size()}, where());
  }

  template <class Check>
  static void for_each_type(const Check& check) {
    check(std::int8_t{}), check(std::uint8_t{}), check(std::int16_t{}), check(std::uint16_t{});
    check(std::int32_t{}), check(std::uint32_t{}), check(std::int64_t{}), check(std::uint64_t{});
  }

  static testing::AssertionResult is_bad_data(const std::string& words, const std::function<void()>& call) {
    return refuses(errc::invalid_data, words, [&] { call(), synchronize(); });
  }
};

TEST_P(integer_types, cut_ragged_rows) {
  for_each_type([](auto zero) {
    using I = decltype(zero);
    const auto x = make<float>({3, 1, 2, 5});
    const auto offsets = make<I>({0, 3, 4});
    EXPECT_EQ(sort(x, {.offsets = offsets}, ctx()).to_vector(), (floats{1, 2, 3, 5}));
    EXPECT_EQ(inclusive_scan(x, {.reverse = true, .offsets = offsets}, ctx()).to_vector(), (floats{6, 3, 2, 5}));
    const auto smallest = topk(x, 2, {.largest = false, .offsets = offsets}, ctx());
    EXPECT_EQ(smallest.values.to_vector(), (floats{1, 2, 5, infinity}));
    EXPECT_EQ(smallest.indices.to_vector(), (std::vector<std::int64_t>{1, 2, 0, -1}));
    EXPECT_EQ(topk(x.reshape({2, 2}), 2, {.lengths = make<I>({2, 1})}, ctx()).values.to_vector(),
              (floats{3, 1, 2, -infinity}));

    const auto all_ones = static_cast<I>(-1);
    EXPECT_TRUE(is_bad_data("lengths[1] = " + std::to_string(all_ones) + " is",
                            [&] { (void)sort(x.reshape({2, 2}), {.lengths = make<I>({2, all_ones})}, ctx()); }));
  });
}

TEST_P(integer_types, index_gathers_and_scatters) {
  for_each_type([](auto zero) {
    using I = decltype(zero);
    const auto x = make<float>({3, 1, 2});
    const auto padded = make<I>({2, static_cast<I>(-1), 0});
    tensor<float> y({3}, where());
    gather(x, padded, y, {.negative = negative_index::skip, .fill = 9}, ctx());
    EXPECT_EQ(y.to_vector(), (floats{2, 9, 3}));
    scatter(x, padded, x, y, {.negative = negative_index::skip, .reduce = op::sum}, ctx());
    EXPECT_EQ(y.to_vector(), (floats{5, 1, 5}));

    const auto wrap = [&] { gather(x, padded, y, {.negative = negative_index::wrap}, ctx()); };
    EXPECT_EQ(static_cast<bool>(is_bad_data("position 1", wrap)), std::is_unsigned_v<I>);
    if constexpr (std::is_unsigned_v<I>) {
      const auto top_bit_set = make<I>({0, 1, static_cast<I>(-2)});
      EXPECT_TRUE(
          is_bad_data("position 2", [&] { scatter(x, top_bit_set, x, y, {.negative = negative_index::skip}, ctx()); }));
    }
  });
}

TEST_P(integer_types, a_narrow_type_reaches_its_greatest_value) {
  floats items(256);
  items[255] = 7;
  tensor<float> y({1}, where());
  gather(make(items), make<std::uint8_t>({255}), y, {.negative = negative_index::skip}, ctx());
  EXPECT_EQ(y.to_vector(), floats{7});
}

TEST_P(integer_types, unsigned_ones_are_written_too) {
  const auto x = make<float>({3, 0, 2});
  tensor<std::uint32_t> narrow({3}, where());
  tensor<std::uint64_t> count({}, where());
  argsort(x, narrow, {}, ctx());
  EXPECT_EQ(narrow.to_vector(), (std::vector<std::uint32_t>{1, 2, 0}));
  nonzero(x, narrow, count, {}, ctx());
  EXPECT_EQ(narrow.to_vector(), (std::vector<std::uint32_t>{0, 2, 0xffffffff}));
  EXPECT_EQ(count.to_vector(), std::vector<std::uint64_t>{2});
}

AXISWISE_RUN_ON(integer_types, targets({backend::host, backend::prefer_thrust, backend::native, backend::mergesort}));

}  // namespace
}  // namespace axiswise::test
