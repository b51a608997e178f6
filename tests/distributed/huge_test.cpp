// Counts beyond 32 bits, on two ranks.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "distributed/world.hpp"

namespace axiswise::test {
namespace {

class huge : public across_ranks {
 protected:
  static constexpr std::int64_t long_share = (std::int64_t{1} << 31) + 1001;

  void SetUp() override {
    if (std::getenv("AXISWISE_HUGE_TESTS") == nullptr || rank_count() != 2) {
      GTEST_SKIP() << "this needs AXISWISE_HUGE_TESTS=1 and two ranks";
    }
    across_ranks::SetUp();
  }

  void TearDown() override {
    if (!IsSkipped() && is_on_gpu()) release_cached_memory();
  }

  /// Checks both ends, and stretches all along.
  template <class Expected>
  static void expect_items(const tensor<std::int64_t>& actual, const Expected& expected) {
    constexpr std::int64_t stretch = 3000;
    for (std::int64_t part = 0; part <= 64; ++part) {
      const std::int64_t begin = (actual.size() - stretch) * part / 64;
      const std::vector<std::int64_t> items = actual.slice(0, begin, begin + stretch).to_vector();
      for (std::int64_t i = 0; i < stretch; ++i) ASSERT_EQ(items[i], expected(begin + i)) << "at " << begin + i;
    }
  }
};

// Every item changes ranks, so one transfer is that long too.
TEST_P(huge, sort) {
  std::vector<std::uint8_t> items(long_share, own_rank() == 0 ? 200 : 100);
  items.front() += 1;
  items.back() -= 1;
  tensor<std::uint8_t> x = make(items);
  items = std::vector<std::uint8_t>();
  distributed::sort(ranks(), x, x);
  items = x.to_vector();
  const int middle = own_rank() == 0 ? 100 : 200;
  EXPECT_EQ(items.front(), middle - 1);
  EXPECT_EQ(items.back(), middle + 1);
  EXPECT_EQ(std::count(items.begin(), items.end(), middle), long_share - 2);
}

// The ranks send indices of different widths.
TEST_P(huge, argsort) {
  constexpr std::int64_t short_share = 5000;
  const auto key = make(std::vector<std::uint8_t>{static_cast<std::uint8_t>(1 - own_rank())});
  const auto order = distributed::argsort(ranks(), key.broadcast({own_rank() == 0 ? long_share : short_share}));
  expect_items(order, [&](std::int64_t i) {
    const std::int64_t position = own_rank() * long_share + i;
    return position < short_share ? long_share + position : position - short_share;
  });
}

TEST_P(huge, topk) {
  std::vector<std::uint8_t> items(long_share);
  items.back() = 1;
  const auto top = distributed::topk(ranks(), make(items), 3);
  EXPECT_EQ(top.indices.to_vector(), (std::vector<std::int64_t>{long_share - 1, 2 * long_share - 1, 0}));
}

TEST_P(huge, scan) {
  const auto one = make(std::vector<std::uint8_t>{1});
  const auto counts = distributed::exclusive_scan(ranks(), one.broadcast({long_share}));
  expect_items(counts, [](std::int64_t i) { return own_rank() * long_share + i; });
}

AXISWISE_RUN_ACROSS_BOTH(huge);

}  // namespace
}  // namespace axiswise::test
