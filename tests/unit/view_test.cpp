#include <algorithm>
#include <array>
#include <limits>

#include "support.hpp"

namespace axiswise::unit {
namespace {

using ints = std::vector<int>;
constexpr std::int64_t int64_max = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t int64_min = std::numeric_limits<std::int64_t>::min();

TEST(dims, come_from_braces_of_mixed_integers_and_from_ranges) {
  const dims mixed{std::size_t{2}, 3, short{4}};
  EXPECT_EQ(mixed.size(), 3U);
  EXPECT_EQ(mixed[2], 4);
  EXPECT_EQ(mixed, dims(ints{2, 3, 4}));
  EXPECT_EQ(mixed, dims(std::array<std::size_t, 3>{2, 3, 4}));
  EXPECT_NE(mixed, (dims{2, 3, 4, 0}));
  EXPECT_EQ(to_string(mixed), "[2, 3, 4]");
  EXPECT_EQ(to_string(dims{}), "[]");
}

TEST(dims, hold_eight_values) {
  EXPECT_EQ(dims(counting(8)).size(), 8U);
  EXPECT_REJECTED("dims: 8 does not fit after [0, 1, 2, 3, 4, 5, 6, 7]: the greatest rank is 8", dims(counting(9)));
}

TEST(names, follow_the_enums) {
  std::string types;
  for (int i = 0; i <= static_cast<int>(dtype::f64); ++i) types.append(name_of(static_cast<dtype>(i))).append(" ");
  EXPECT_EQ(types, "bool i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64 ");
  EXPECT_STREQ(name_of(op::min), "min");
  EXPECT_STREQ(name_of(op::logsumexp), "logsumexp");
  EXPECT_STREQ(name_of(backend::prefer_thrust), "prefer_thrust");
  EXPECT_STREQ(name_of(backend::host), "host");
  EXPECT_STREQ(name_of(static_cast<backend>(-1)), "invalid");
}

class views : public testing::Test {
 protected:
  ints items = counting(24);
  view<int> cube = host_view(items.data(), {2, 3, 4});
};

TEST_F(views, are_row_major_by_default) {
  EXPECT_EQ(cube.strides(), (dims{12, 4, 1}));
  EXPECT_EQ(cube.rank(), 3);
  EXPECT_EQ(cube.size(), 24);
  EXPECT_EQ(cube.to_vector(), items);
}

TEST_F(views, may_be_empty_or_of_rank_0) {
  EXPECT_EQ(view<int>().shape(), dims{0});
  EXPECT_EQ(host_view<int>(nullptr, {3, 0, 2}).to_vector(), ints{});
  EXPECT_EQ(host_view(&items[5], {}).to_vector(), ints{5});
}

TEST_F(views, refuse_bad_geometry) {
  int* data = items.data();
  const std::int64_t big = std::int64_t{1} << 32;
  EXPECT_REJECTED("view: shape [2, -1] has a negative extent", host_view(data, {2, -1}));
  EXPECT_REJECTED("view: strides [1] do not match the rank of shape [2, 3]", host_view(data, {2, 3}, {1}));
  EXPECT_REJECTED("view: shape [4294967296, 0, 4294967296] has more items than 64 bits can count",
                  host_view(data, {big, 0, big}));
  EXPECT_REJECTED("view: shape [2, 2] with strides [9223372036854775807, -1] has offsets beyond 64 bits",
                  host_view(data, {2, 2}, {int64_max, -1}));
  EXPECT_REJECTED("view: shape [2] with strides [-9223372036854775808] has offsets beyond 64 bits",
                  host_view(data, {2}, {int64_min}));
  EXPECT_REJECTED("to_vector: the view has shape [2] but null data", host_view<int>(nullptr, {2}).to_vector());
}

TEST_F(views, ignore_the_stride_of_an_axis_of_extent_1) {
  EXPECT_EQ(host_view(items.data(), {1, 2, 1}, {int64_min, 3, int64_max}).to_vector(), (ints{0, 3}));
}

TEST_F(views, select) {
  EXPECT_EQ(cube.select(1, 2).shape(), (dims{2, 4}));
  EXPECT_EQ(cube.select(1, 2).to_vector(), (ints{8, 9, 10, 11, 20, 21, 22, 23}));
  EXPECT_EQ(cube.select(-1, -1).select(0, 1).to_vector(), (ints{15, 19, 23}));
  EXPECT_REJECTED("select: axis 3 is out of range for shape [2, 3, 4]", cube.select(3, 0));
  EXPECT_REJECTED("select: position 3 is out of range for axis 1 of shape [2, 3, 4]", cube.select(1, 3));
  EXPECT_REJECTED("select: position -4 is out of range for axis 1 of shape [2, 3, 4]", cube.select(1, -4));
}

TEST_F(views, slice) {
  EXPECT_EQ(cube.select(0, 0).slice(1, 1, 3).to_vector(), (ints{1, 2, 5, 6, 9, 10}));
  EXPECT_EQ(cube.select(0, 0).slice(0, -2, -1).to_vector(), (ints{4, 5, 6, 7}));
  EXPECT_EQ(cube.slice(1, 3, 3).shape(), (dims{2, 0, 4}));
  EXPECT_EQ(planned_on_gpu<int>({8}).slice(0, 2, 4).data(), nullptr);
  EXPECT_REJECTED("slice: [0, 4) is not a range of axis 1 of shape [2, 3, 4]", cube.slice(1, 0, 4));
  EXPECT_REJECTED("slice: [2, 1) is not a range of axis 1 of shape [2, 3, 4]", cube.slice(1, 2, 1));
  EXPECT_REJECTED("slice: [-4, 1) is not a range of axis 1 of shape [2, 3, 4]", cube.slice(1, -4, 1));
}

TEST_F(views, transpose) {
  EXPECT_EQ(cube.transpose(0, -1).shape(), (dims{4, 3, 2}));
  EXPECT_EQ(cube.select(2, 0).transpose(0, 1).to_vector(), (ints{0, 12, 4, 16, 8, 20}));
  EXPECT_REJECTED("transpose: axis -4 is out of range for shape [2, 3, 4]", cube.transpose(0, -4));
}

TEST_F(views, reshape) {
  EXPECT_EQ(cube.reshape({4, -1}).shape(), (dims{4, 6}));
  EXPECT_EQ(cube.reshape({1, 4, 1, 6}).strides(), (dims{24, 6, 6, 1}));
  EXPECT_EQ(cube.slice(2, 0, 2).reshape({6, 2}).strides(), (dims{4, 1}));
  EXPECT_EQ(cube.slice(2, 0, 0).reshape({-1, 5}).shape(), (dims{0, 5}));
  EXPECT_REJECTED("reshape: shape [5, 5] has 25 items, but shape [2, 3, 4] has 24", cube.reshape({5, 5}));
  EXPECT_REJECTED("reshape: shape [-1, -1] has more than one extent of -1", cube.reshape({-1, -1}));
  EXPECT_REJECTED("reshape: no single extent for the -1 gives shape [5, -1] 24 items", cube.reshape({5, -1}));
  EXPECT_REJECTED("reshape: no single extent for the -1 gives shape [0, -1] 24 items", cube.reshape({0, -1}));
  EXPECT_REJECTED("reshape: shape [-2, -12] has a negative extent", cube.reshape({-2, -12}));
  EXPECT_REJECTED("reshape: shape [2, 3, 2] with strides [12, 4, 1] cannot become [12] without a copy",
                  cube.slice(2, 0, 2).reshape({12}));
}

/// The only strides that could give these offsets, read off the first step along each axis.
dims first_steps(const dims& shape, const std::vector<std::int64_t>& offsets) {
  dims strides = shape;
  std::size_t position = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = shape[axis] > 1 ? offsets[position] : 0;
    position *= static_cast<std::size_t>(shape[axis]);
  }
  return strides;
}

TEST_F(views, reshape_exactly_when_no_copy_is_needed) {
  random_source random(1);
  int reshaped = 0;
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const auto x = host_view<int>(nullptr, random.dims_between(3, 1, 4), random.dims_between(3, -4, 4));
    dims shape;
    std::int64_t left = x.size();
    for (int axis = 0; axis < 2; ++axis) {
      shape.push_back(std::gcd(left, random.between(1, 12)));
      left /= shape[axis];
    }
    shape.push_back(left);

    const auto offsets = offsets_of(x.shape(), x.strides());
    if (offsets_of(shape, first_steps(shape, offsets)) == offsets) {
      ASSERT_EQ(offsets_of(shape, x.reshape(shape).strides()), offsets);
      ++reshaped;
    } else {
      ASSERT_THROW((void)x.reshape(shape), error);
      ++refused;
    }
  }
  EXPECT_GT(std::min(reshaped, refused), 300);
}

TEST_F(views, broadcast) {
  const auto column = host_view(items.data(), {2, 1});
  EXPECT_EQ(column.broadcast({2, 2, 3}).strides(), (dims{0, 1, 0}));
  EXPECT_EQ(column.broadcast({2, 3}).to_vector(), (ints{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(column.broadcast({2, 0}).size(), 0);
  EXPECT_REJECTED("broadcast: shape [2, 1] does not repeat to [3, 3]", column.broadcast({3, 3}));
  EXPECT_REJECTED("broadcast: shape [2, 1] has more axes than [2]", column.broadcast({2}));
  EXPECT_REJECTED("broadcast: shape [2, -1] has a negative extent", column.broadcast({2, -1}));
}

TEST_F(views, read_any_strides_in_row_major_order) {
  constexpr int middle = 200;
  const ints memory = counting(2 * middle);
  random_source random(2);
  for (std::size_t trial = 0; trial < 450; ++trial) {
    const std::size_t rank = trial % (max_rank + 1);
    const auto x = host_view(&memory[middle], random.dims_between(rank, 1, 3), random.dims_between(rank, -9, 9));
    ints expected;
    for (const std::int64_t offset : offsets_of(x.shape(), x.strides())) expected.push_back(x.data()[offset]);
    ASSERT_EQ(x.to_vector(), expected) << to_string(x.shape()) << to_string(x.strides());
  }
}

TEST_F(views, erase_their_type) {
  EXPECT_EQ(input(cube).type(), dtype::i32);
  EXPECT_EQ(output(cube).data(), items.data());
  const input raw(items.data(), dtype::u16, {2, 3}, {1, 2}, location::host);
  EXPECT_EQ(raw.item().bytes, 2U);
  EXPECT_EQ(raw.strides(), (dims{1, 2}));
  EXPECT_FALSE(input());
  EXPECT_REJECTED("type: the tensor is absent", input().type());
  EXPECT_REJECTED("type: a custom type of 3 bytes has no dtype",
                  input(planned_on_host<std::array<char, 3>>({1})).type());
  EXPECT_REJECTED("view: dtype = 13 is not a valid value", input(nullptr, static_cast<dtype>(13), {1}, location::host));
}

}  // namespace
}  // namespace axiswise::unit
