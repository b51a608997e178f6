// Some kernels are chosen only for rows enough to fill the card. On a card with one multiprocessor, a few rows do.
#include <cstdint>
#include <string>

#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "runtime/runtime.hpp"
#include "select/topk_trial.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {
namespace {

class busy_card : public backend_test {
 protected:
  template <class Case>
  void expect_right_by(const std::string& algorithm, const Case& tested) {
    EXPECT_EQ(planner(where(), requested())(tested).algorithm, algorithm) << to_string(tested);
    expect_right(tested);
  }

  sort_case any_sort_of(const extents& size, dtype type, distribution data) {
    sort_case tested = any_sort(size, type, random);
    tested.data = data;
    return tested;
  }
};

TEST_P(busy_card, the_network_sorts_strided_rows_of_up_to_2048) {
  if (detail::current_gpu_description().shared_bytes_per_block < (99 << 10)) GTEST_SKIP() << "this card has less";
  const detail::scoped_gpu_description card({1, 99 << 10});
  for (const distribution data : sort_distributions) {
    for (const dtype type : {dtype::f32, random.pick({dtype::i32, dtype::u32})}) {
      const std::int64_t length = random.pick({1025, 1536, 1537, 2047, 2048});
      expect_right_by("warp_network", any_sort_of(columns_of(8 + random.below(4), length), type, data));
    }
  }
}

TEST_P(busy_card, a_top_k_block_reads_its_own_row) {
  const detail::scoped_gpu_description card({1, 64 << 10});
  for (const distribution data : selection_distributions) {
    for (const std::int64_t k : {1, 100, 250}) {
      topk_case tested = any_topk(rows_of(16, random.pick({4097, 5001, 6144})), k, random.pick(all_types), random);
      tested.data = data;
      expect_right_by("tree_select", tested);
      topk_trial prepared(tested, place);
      prepared.generate(random);
      prepared.upload();
      const guarded_workspace too_small_for_a_level(place, 1);
      EXPECT_NO_THROW(prepared.call({.backend = requested(), .workspace = too_small_for_a_level.get()}));
    }
  }
}

AXISWISE_RUN_ON(busy_card, targets({backend::native}));

}  // namespace
}  // namespace axiswise::test
