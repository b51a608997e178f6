#include "axiswise/interop/std.hpp"

#include <array>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"

namespace axiswise::test {
namespace {

template <class Items>
concept has_host_view = requires(Items&& items) { host_view(std::forward<Items>(items)); };

static_assert(has_host_view<std::vector<int>&> && has_host_view<const std::vector<int>&>);
static_assert(!has_host_view<std::vector<int>> && !has_host_view<const std::vector<int>>, "temporaries");
static_assert(!has_host_view<std::vector<bool>&> && !has_host_view<const std::vector<bool>&>);
static_assert(has_host_view<std::span<int>>, "a span owns nothing, so it may be a temporary");
static_assert(std::is_same_v<decltype(host_view(std::declval<const std::vector<int>&>())), view<const int>>);
static_assert(std::is_same_v<decltype(device_view(std::span<const int>())), view<const int>>);

using vectors = backend_test;

TEST_P(vectors, are_sorted_in_place_in_any_shape) {
  std::vector<float> items{3, 1, 2, 9, 7, 8};
  const view<float> rows = host_view(items).reshape({-1, 3});
  sort(rows, rows, {.descending = true});
  EXPECT_EQ(items, (std::vector<float>{3, 2, 1, 9, 8, 7}));
}

TEST_P(vectors, may_be_const_or_empty_or_have_an_allocator) {
  const std::vector<short> items{1, 2, 3};
  std::pmr::vector<long> sums(3);
  inclusive_scan(host_view(items), host_view(sums));
  EXPECT_EQ(sums, (std::pmr::vector<long>{1, 3, 6}));

  const std::vector<short> none;
  EXPECT_EQ(sort(host_view(none)).shape(), dims{0});
}

TEST_P(vectors, take_fixed_spans_as_outputs) {
  const std::vector<int> items{5, 4, 6};
  std::array<int, 3> order{};
  argsort(host_view(items), host_view(std::span(order)));
  EXPECT_EQ(order, (std::array{1, 0, 2}));
}

using spans = backend_test;

TEST_P(spans, cover_only_their_part) {
  auto items = tensor<int>::from({9, 3, 1, 2, 0}, {5}, where());
  const std::span<int> middle(items.data() + 1, 3);
  const view<int> part = where() == location::host ? host_view(middle) : device_view(middle);
  EXPECT_EQ(part.location(), where());
  sort(part, part, {}, ctx());
  EXPECT_EQ(items.to_vector(), (std::vector{9, 1, 2, 3, 0}));
}

AXISWISE_RUN_ON(vectors, targets({backend::host}));
AXISWISE_RUN_ON(spans, targets({backend::host, backend::native}));

}  // namespace
}  // namespace axiswise::test
