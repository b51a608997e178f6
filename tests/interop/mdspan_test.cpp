// Compiled once for each implementation at hand.
#include "axiswise/interop/mdspan.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "axiswise/interop/std.hpp"
#include "harness/fixture.hpp"

#ifdef AXISWISE_TEST_KOKKOS_MDSPAN
#include <experimental/mdarray>
#include <experimental/mdspan>
namespace md = std::experimental;
using stride_array = std::array<int, 2>;
#define MDSPANS kokkos_mdspans
#else
#include <cuda/std/array>
#include <cuda/std/mdspan>
namespace md = cuda::std;
using stride_array = md::array<int, 2>;
#define MDSPANS cuda_mdspans
#endif

// TEST_P alone would not expand the suite's name.
#define TEST_OF(suite, name) TEST_P(suite, name)

namespace axiswise::test {
namespace {

using plane = md::dextents<int, 2>;

/// Looks like the default accessor in every type, but reads other items.
struct every_other_item {
  using offset_policy = every_other_item;
  using element_type = int;
  using reference = int&;
  using data_handle_type = int*;

  reference access(int* items, std::size_t i) const { return items[2 * i]; }
  int* offset(int* items, std::size_t i) const { return items + 2 * i; }
};

struct negated : md::default_accessor<int> {
  using reference = int;

  reference access(const int* items, std::size_t i) const { return -items[i]; }
};

/// Row-major from `Start` items past the handle.
template <int Start, bool Strided>
struct custom_layout {
  template <class Extents>
  struct mapping : md::layout_right::mapping<Extents> {
    using layout_type = custom_layout;
    using row_major = md::layout_right::mapping<Extents>;
    using row_major::row_major;

    int operator()(int i, int j) const { return Start + row_major::operator()(i, j); }
    static constexpr bool is_always_strided() { return Strided; }
  };
};

// `host_view` and `device_view` assert these, so that the compiler says which was at fault.
template <class Layout, class Accessor = md::default_accessor<int>>
using traits = detail::mdspan_traits<md::mdspan<int, plane, Layout, Accessor>>;
static_assert(!traits<md::layout_right, every_other_item>::has_plain_accessor);
static_assert(!traits<md::layout_right, negated>::has_plain_accessor);
static_assert(!traits<custom_layout<0, false>>::has_strided_layout);

template <class Items>
concept has_device_view = requires(Items items) { device_view(items); };
static_assert(has_device_view<md::mdspan<int, plane>> && !has_device_view<std::vector<int>>);
static_assert(std::is_same_v<decltype(host_view(md::mdspan<const int, plane>())), view<const int>>);
#ifdef AXISWISE_TEST_KOKKOS_MDSPAN
static_assert(!has_device_view<md::mdarray<int, plane>>, "it owns its items");
#elif CCCL_MAJOR_VERSION >= 3
static_assert(traits<md::layout_right, md::aligned_accessor<int, 16>>::has_plain_accessor);
#endif

class MDSPANS : public backend_test {
 protected:
  template <class Mdspan>
  static auto view_of(const Mdspan& items) {
    return where() == location::host ? host_view(items) : device_view(items);
  }

  /// Sums down the columns through a view, and again on the host through the mapping itself.
  template <class Mapping>
  static void expect_same_sums(const Mapping& mapping) {
    std::vector<int> expected(64);
    std::iota(expected.begin(), expected.end(), 1);
    auto memory = tensor<int>::from(expected, {expected.size()}, where());
    using mdspan = md::mdspan<int, typename Mapping::extents_type, typename Mapping::layout_type>;
    const view<int> items = view_of(mdspan(memory.data(), mapping));
    EXPECT_EQ(items.location(), where());
    inclusive_scan(items, items, {.axis = 0}, ctx());

    for (int i = 1; i < static_cast<int>(mapping.extents().extent(0)); ++i) {
      for (int j = 0; j < static_cast<int>(mapping.extents().extent(1)); ++j) {
        expected[mapping(i, j)] += expected[mapping(i - 1, j)];
      }
    }
    EXPECT_EQ(memory.to_vector(), expected);
  }
};

TEST_OF(MDSPANS, layout_right) { expect_same_sums(md::layout_right::mapping<plane>(plane(3, 5))); }

TEST_OF(MDSPANS, layout_left) { expect_same_sums(md::layout_left::mapping<plane>(plane(3, 5))); }

TEST_OF(MDSPANS, layout_stride) {
  expect_same_sums(md::layout_stride::mapping<plane>(plane(3, 5), stride_array{2, 11}));
}

TEST_OF(MDSPANS, a_layout_that_starts_past_the_handle) {
  expect_same_sums(custom_layout<7, true>::mapping<plane>(plane(3, 5)));
}

TEST_OF(MDSPANS, static_extents_of_a_narrow_type) {
  expect_same_sums(md::layout_left::mapping<md::extents<std::uint8_t, 4, 6>>());
}

TEST_OF(MDSPANS, rank_0_and_rank_8) {
  auto memory = tensor<int>::from({1, 2, 3, 4}, {4}, where());
  const view<int> one = view_of(md::mdspan<int, md::extents<int>>(memory.data() + 2));
  EXPECT_EQ(one.rank(), 0);
  EXPECT_EQ(one.to_vector(), std::vector{3});

  using deepest = md::extents<std::size_t, 2, 1, 1, 1, 1, 1, 1, 2>;
  EXPECT_EQ(view_of(md::mdspan<int, deepest, md::layout_left>(memory.data())).to_vector(), (std::vector{1, 3, 2, 4}));
}

TEST_OF(MDSPANS, empty) {
  const view<int> none = view_of(md::mdspan<int, plane>(nullptr, 4, 0));
  EXPECT_EQ(sort(none, {}, ctx()).shape(), (dims{4, 0}));
}

AXISWISE_RUN_ON(MDSPANS, targets({backend::host, backend::native}));

}  // namespace
}  // namespace axiswise::test
