// The argument errors of gather and scatter, with their messages, and what the host does about bad indices.
#include <cmath>
#include <limits>

#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

class indexing_arguments : public unwritten_memory {
 protected:
  view<float> x = at<float>(0, {2, 3});
  view<int> indices = at<int>(1, {2, 2});
  view<float> picked = at<float>(2, {2, 2});
  view<float> y = at<float>(3, {2, 3});
};

TEST_F(indexing_arguments, gather_tensors) {
  EXPECT_REJECTED("gather: x is absent", gather({}, indices, picked));
  EXPECT_REJECTED("gather: indices is absent", gather(x, {}, picked));
  EXPECT_REJECTED("gather: y is absent", gather(x, indices, output()));
  EXPECT_REJECTED("gather: x has a custom type of 12 bytes, which only the calls of <axiswise/custom.cuh> take",
                  gather(at<custom_item>(0, {2, 3}), indices, picked));
  EXPECT_REJECTED("gather: indices is bool, but must be of an integer type", gather(x, at<bool>(1, {2, 2}), picked));
  EXPECT_REJECTED("gather: indices has shape [4], but must have the rank of x, whose shape is [2, 3]",
                  gather(x, indices.reshape({4}), picked));
  EXPECT_REJECTED("gather: indices has shape [4, 1], which exceeds x's shape [2, 3] on axis 0",
                  gather(x, indices.reshape({4, 1}), picked));
  EXPECT_REJECTED("gather: y has shape [2, 3], but indices has shape [2, 2]", gather(x, indices, y));
  EXPECT_REJECTED("gather: y is i32, but x is f32", gather(x, indices, at<int>(2, {2, 2})));
  EXPECT_REJECTED("gather: indices is on the GPU, but x is on the host",
                  gather(x, planned_on_gpu<int>({2, 2}), picked));
}

TEST_F(indexing_arguments, gather_never_works_in_place) {
  EXPECT_REJECTED("gather: y overlaps x", gather(picked, indices, picked));
  EXPECT_REJECTED("gather: y overlaps indices", gather(at<int>(0, {2, 3}), indices, indices));
}

TEST_F(indexing_arguments, gather_options) {
  EXPECT_REJECTED("gather: axis 2 is out of range for shape [2, 3]", gather(x, indices, picked, {.axis = 2}));
  EXPECT_REJECTED("gather: negative = 3 is not a valid value",
                  gather(x, indices, picked, {.negative = negative_index{3}}));
  const auto fill_bytes = [&](const scalar& fill) {
    gather(at<std::uint8_t>(0, {2, 3}), indices, at<std::uint8_t>(2, {2, 2}), {.fill = fill});
  };
  EXPECT_REJECTED("gather: fill = -1 is not a value of y's type, u8", fill_bytes(-1));
  EXPECT_REJECTED("gather: fill = 256 is not a value of y's type, u8", fill_bytes(256));
  EXPECT_REJECTED("gather: fill = 0.5 is not a value of y's type, u8", fill_bytes(0.5));
  EXPECT_REJECTED("gather: fill = nan is not a value of y's type, u8", fill_bytes(NAN));
}

TEST_F(indexing_arguments, scatter_tensors) {
  EXPECT_REJECTED("scatter: x is absent", scatter({}, indices, picked, y));
  EXPECT_REJECTED("scatter: indices is absent", scatter(x, {}, picked, y));
  EXPECT_REJECTED("scatter: updates is absent", scatter(x, indices, {}, y));
  EXPECT_REJECTED("scatter: y is absent", scatter(x, indices, picked, output()));
  EXPECT_REJECTED("scatter: indices is f32, but must be of an integer type", scatter(x, picked, picked, y));
  EXPECT_REJECTED("scatter: indices has shape [1, 4], which exceeds x's shape [2, 3] on axis 1",
                  scatter(x, indices.reshape({1, 4}), picked.reshape({1, 4}), y, {.axis = 0}));
  EXPECT_REJECTED("scatter: updates has shape [2, 3], but indices has shape [2, 2]", scatter(x, indices, x, y));
  EXPECT_REJECTED("scatter: updates is i32, but x is f32", scatter(x, indices, indices, y));
  EXPECT_REJECTED("scatter: y has shape [2, 2], but x has shape [2, 3]",
                  scatter(x, indices, picked, at<float>(3, {2, 2})));
  EXPECT_REJECTED("scatter: y is i32, but x is f32", scatter(x, indices, picked, at<int>(3, {2, 3})));
  EXPECT_REJECTED("scatter: y overlaps updates", scatter(x, indices, x.slice(1, 0, 2), x));
  EXPECT_REJECTED("scatter: y overlaps x; to work in place, give the same data, type and strides",
                  scatter(x, indices, picked, x.reshape({3, 2}).transpose(0, 1)));
}

TEST_F(indexing_arguments, scatter_options) {
  const auto call = [&](const scatter_options& options) { scatter(x, indices, picked, y, options); };
  EXPECT_REJECTED("scatter: axis -3 is out of range for shape [2, 3]", call({.axis = -3}));
  EXPECT_REJECTED("scatter: negative = 9 is not a valid value", call({.negative = negative_index{9}}));
  EXPECT_REJECTED("scatter: reduce = 9 is not a valid value", call({.reduce = op{9}}));
  EXPECT_REJECTED("scatter: reduce = logsumexp is not taken; use sum, product, min or max",
                  call({.reduce = op::logsumexp}));
  const view<bool> flags = at<bool>(0, {2, 3});
  EXPECT_REJECTED("scatter: y is bool, which takes only min and max, not sum",
                  scatter(flags, indices, at<bool>(2, {2, 2}), flags, {.reduce = op::sum}));
}

TEST_F(indexing_arguments, the_host_finds_a_bad_index_before_it_writes) {
  const auto fault_of = [&](std::vector<int> given, negative_index negative) {
    const view<int> bad = host_view(given.data(), {2, 2});
    const std::string message = message_of([&] { gather(x, bad, picked, {.negative = negative}); }, errc::invalid_data);
    const std::string fault = message.substr(message.find(' ') + 1);
    EXPECT_EQ(message_of([&] { scatter(x, bad, picked, y, {.negative = negative}); }, errc::invalid_data),
              "scatter: " + fault);
    return fault;
  };
  EXPECT_EQ(fault_of({0, 1, 2, 3}, negative_index::skip), "the index at position 1 along the axis is out of range");
  EXPECT_EQ(fault_of({0, -1, -1, 0}, negative_index::error), "the index at position 0 along the axis is out of range");
  EXPECT_EQ(fault_of({-3, -4, 0, 0}, negative_index::wrap), "the index at position 1 along the axis is out of range");
}

TEST_F(indexing_arguments, explain_names_the_algorithms_and_reads_no_index) {
  EXPECT_EQ(explain([&] { gather(x, indices, picked); }).algorithm, "host_gather");
  EXPECT_EQ(explain([&] { scatter(x, indices, picked, y); }).algorithm, "host_scatter");
}

TEST(indexing_forms, i32_indices_serve_an_axis_of_any_length) {
  const float seven = 7;
  const std::vector<int> indices{std::numeric_limits<int>::max(), -1};
  tensor<float> y({2}, location::host);
  gather(host_view(&seven, {1}).broadcast({std::int64_t{1} << 40}), host_view(indices.data(), {2}), y,
         {.negative = negative_index::wrap});
  EXPECT_EQ(y.to_vector(), (std::vector<float>{7, 7}));
}

template <class T>
T filled_with(const scalar& fill) {
  const int skipped = -1;
  T y{};
  gather(host_view<T>(nullptr, {0}), host_view(&skipped, {1}), host_view(&y, {1}),
         {.negative = negative_index::skip, .fill = fill});
  return y;
}

TEST(indexing_forms, fill_is_converted_to_the_type) {
  EXPECT_EQ(filled_with<int>({}), 0);
  EXPECT_EQ(filled_with<bool>(1), true);
  EXPECT_EQ(filled_with<std::int8_t>(-128.0), -128);
  EXPECT_EQ(filled_with<std::uint64_t>(~std::uint64_t{0}), ~std::uint64_t{0});
  EXPECT_EQ(filled_with<float16>(-2).bits, 0xc000);
  EXPECT_EQ(filled_with<bfloat16>(-INFINITY).bits, 0xff80);
  EXPECT_EQ(filled_with<float>(0.1), 0.1F);
  EXPECT_TRUE(std::isnan(filled_with<double>(NAN)));
}

TEST(indexing_forms, a_scatter_of_no_updates_still_copies) {
  const std::vector<int> row{1, 2, 3};
  tensor<int> y({2, 3}, location::host);
  const view<int> none = host_view<int>(nullptr, {2, 0});
  scatter(host_view(row.data(), {3}).broadcast({2, 3}), none, none, y);
  EXPECT_EQ(y.to_vector(), (std::vector<int>{1, 2, 3, 1, 2, 3}));
}

}  // namespace
}  // namespace axiswise::unit
