// The argument errors of nonzero, unique and searchsorted, with their messages, and the forms that their arguments may
// take.
#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

/// Its last position fits an i32, but its length does not.
constexpr std::int64_t uncountable = std::int64_t{1} << 31;

class search_arguments : public unwritten_memory {
 protected:
  view<float> x = at<float>(0, {2, 3});
  view<float> row = x.select(0, 0);
  view<int> indices = at<int>(1, {2, 3});
  view<int> counts = at<int>(2, {2});
  view<float> values = at<float>(3, {3});
  view<int> count = at<int>(4, {});
};

TEST_F(search_arguments, nonzero) {
  EXPECT_REJECTED("nonzero: mask is absent", nonzero({}, indices, counts));
  EXPECT_REJECTED("nonzero: indices is absent", nonzero(x, {}, counts));
  EXPECT_REJECTED("nonzero: counts is absent", nonzero(x, indices, {}));
  EXPECT_REJECTED("nonzero: mask has a custom type of 12 bytes, which only the calls of <axiswise/custom.cuh> take",
                  nonzero(at<custom_item>(0, {2, 3}), indices, counts));
  EXPECT_REJECTED("nonzero: axis 2 is out of range for shape [2, 3]", nonzero(x, indices, counts, {.axis = 2}));
  EXPECT_REJECTED("nonzero: indices has shape [2, 3], but mask has shape [3]", nonzero(row, indices, counts));
  EXPECT_REJECTED("nonzero: indices is f32, but must be i32, u32, i64 or u64",
                  nonzero(x, at<float>(1, {2, 3}), counts));
  EXPECT_REJECTED("nonzero: counts has shape [2], but shape [2, 3] without axis 0 is [3]",
                  nonzero(x, indices, counts, {.axis = 0}));
  EXPECT_REJECTED("nonzero: counts is f32, but must be i32, u32, i64 or u64", nonzero(x, indices, at<float>(2, {2})));
  EXPECT_REJECTED("nonzero: indices overlaps mask", nonzero(indices, indices, counts));
  EXPECT_REJECTED("nonzero: counts overlaps indices", nonzero(x, indices, indices.select(1, 0)));
}

TEST_F(search_arguments, unique) {
  EXPECT_REJECTED("unique: x is absent", unique({}, values, count));
  EXPECT_REJECTED("unique: values is absent", unique(row, {}, count));
  EXPECT_REJECTED("unique: num_unique is absent", unique(row, values, {}));
  EXPECT_REJECTED("unique: x has shape [], but must have an axis", unique(count, count, count));
  EXPECT_REJECTED("unique: num_unique has shape [], but shape [2, 3] without axis 1 is [2]", unique(x, x, count));
  EXPECT_REJECTED("unique: values has shape [2], but x has shape [3]", unique(row, values.slice(0, 0, 2), count));
  EXPECT_REJECTED("unique: values is i32, but x is f32", unique(row, indices.select(0, 0), count));
  EXPECT_REJECTED("unique: num_unique has shape [2], but shape [3] without axis 0 is []", unique(row, values, counts));
  EXPECT_REJECTED("unique: num_unique is f32, but must be i32, u32, i64 or u64", unique(row, values, at<float>(4, {})));
  EXPECT_REJECTED("unique: values overlaps x; to work in place, give the same data, type and strides",
                  unique(row, x.reshape({6}).slice(0, 1, 4), count));
}

TEST_F(search_arguments, unique_options) {
  const auto call = [&](const unique_options& options) { unique(row, values, count, options); };
  const view<int> spare = indices.select(0, 0);
  EXPECT_REJECTED("unique: first has shape [2], but x has shape [3]", call({.first = counts}));
  EXPECT_REJECTED("unique: inverse has shape [2, 3], but x has shape [3]", call({.inverse = indices}));
  EXPECT_REJECTED("unique: counts is f32, but must be i32, u32, i64 or u64", call({.counts = at<float>(5, {3})}));
  EXPECT_REJECTED("unique: inverse overlaps first", call({.first = spare, .inverse = spare}));
  EXPECT_REJECTED("unique: first overlaps x", call({.first = at<int>(0, {3})}));
}

TEST_F(search_arguments, searchsorted) {
  EXPECT_REJECTED("searchsorted: sorted is absent", searchsorted({}, x, indices));
  EXPECT_REJECTED("searchsorted: queries is absent", searchsorted(x, {}, indices));
  EXPECT_REJECTED("searchsorted: positions is absent", searchsorted(x, x, output()));
  EXPECT_REJECTED("searchsorted: sorted has shape [], but must have an axis",
                  searchsorted(row.select(0, 0), x, indices));
  EXPECT_REJECTED("searchsorted: queries is f64, but sorted is f32", searchsorted(x, at<double>(5, {2, 3}), indices));
  EXPECT_REJECTED("searchsorted: queries has shape [3], but sorted has shape [2, 3]; only the last axis may differ",
                  searchsorted(x, row, indices));
  EXPECT_REJECTED("searchsorted: queries has shape [3, 2], but sorted has shape [2, 3]; only the last axis may differ",
                  searchsorted(x, x.transpose(0, 1), indices));
  EXPECT_REJECTED("searchsorted: positions has shape [2], but queries has shape [2, 3]", searchsorted(x, x, counts));
  EXPECT_REJECTED("searchsorted: positions is f32, but must be i32, u32, i64 or u64", searchsorted(row, row, values));
  EXPECT_REJECTED("searchsorted: positions overlaps queries", searchsorted(counts, indices, indices));
  EXPECT_REJECTED("searchsorted: nans = 5 is not a valid value", searchsorted(x, x, indices, {.nans = nan_order{5}}));
}

TEST_F(search_arguments, counts_must_hold_the_length_itself) {
  const view<int> narrow = planned_on_host<int>({uncountable});
  const view<std::int64_t> wide = planned_on_host<std::int64_t>({});
  const view<int> query = at<int>(5, {});
  const std::string refusal = " is i32, too narrow to count 2147483648 items; use i64";
  EXPECT_REJECTED("nonzero: counts" + refusal, explain([&] { nonzero(narrow, narrow, count); }));
  EXPECT_REJECTED("unique: num_unique" + refusal, explain([&] { unique(narrow, narrow, count); }));
  EXPECT_REJECTED("unique: counts" + refusal, explain([&] { unique(narrow, narrow, wide, {.counts = narrow}); }));
  EXPECT_REJECTED("searchsorted: positions" + refusal, explain([&] { searchsorted(narrow, query, count); }));
  EXPECT_NO_THROW(explain([&] { nonzero(narrow, narrow, wide); }));
  EXPECT_NO_THROW(explain([&] { unique(narrow, narrow, wide, {.first = narrow, .inverse = narrow}); }));
  EXPECT_NO_THROW(explain([&] { searchsorted(narrow.slice(0, 1, uncountable), query, count); }));
}

TEST_F(search_arguments, explain_names_the_algorithms) {
  EXPECT_EQ(explain([&] { nonzero(x, indices, counts); }).algorithm, "host_nonzero");
  EXPECT_EQ(explain([&] { unique(row, row, count); }).algorithm, "host_unique");
  EXPECT_EQ(explain([&] { searchsorted(row, x, indices); }).algorithm, "host_search");
}

TEST(search_forms, a_single_count_may_have_an_axis_or_none) {
  const auto x = tensor<int>::from({5, 0, 5}, {3}, location::host);
  tensor<int> items({3}, location::host);
  for (const dims& shape : {dims{}, dims{1}}) {
    int count = 0;
    nonzero(x.slice(0, 0, 2), items.slice(0, 0, 2), host_view(&count, shape));
    EXPECT_EQ(count, 1);
    unique(x, items, host_view(&count, shape));
    EXPECT_EQ(count, 2);
  }
}

TEST(search_forms, a_query_may_have_no_axis) {
  const auto sorted = tensor<int>::from({1, 3, 3, 7}, {4}, location::host);
  const int query = 3;
  int position = 0;
  searchsorted(sorted, host_view(&query, {}), host_view(&position, {}), {.right = true});
  EXPECT_EQ(position, 3);
}

}  // namespace
}  // namespace axiswise::unit
