#include <cstdint>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "group_by/group_trial.hpp"
#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"

namespace axiswise::test {
namespace {

using groupings = selection_test;

TEST_P(groupings, by_hand) {
  tensor<int> inverse({6}, where());
  const auto [order, offsets] =
      group_by(tensor<std::int8_t>::from({2, 0, -7, 2, 0, 3}, {6}, where()), 4, {inverse}, ctx());
  EXPECT_EQ(order.to_vector(), (std::vector<std::int64_t>{1, 4, 0, 3, 5, -1}));
  EXPECT_EQ(offsets.to_vector(), (std::vector<std::int64_t>{0, 2, 2, 4, 5}));
  EXPECT_EQ(inverse.to_vector(), (std::vector<int>{2, 0, -1, 3, 1, 4}));
}

TEST_P(groupings, an_unsigned_id_of_all_ones_is_a_group_only_if_there_are_that_many) {
  const auto ids = tensor<std::uint8_t>::from({255, 1}, {2}, where());
  EXPECT_EQ(group_by(ids, 256, {}, ctx()).order.to_vector(), (std::vector<std::int64_t>{1, 0}));
  EXPECT_EQ(group_by(ids, 255, {}, ctx()).order.to_vector(), (std::vector<std::int64_t>{1, -1}));
}

TEST_P(groupings, numbers_of_ids_and_groups) {
  for (const std::int64_t length : {0, 1, 33, 2047, 2048, 2049, 9001}) {
    for (const std::int64_t groups : {0, 1, 8, 255, 256, 511, 512, 1280, 1281, 70000})
      expect_right(any_groups(length, groups, random));
  }
}

TEST_P(groupings, both_sides_of_the_limit_on_counts) {
  planner plan_of(where(), requested());
  const auto case_for = [](std::int64_t tiles) { return group_case{{rows_of(1, 2048 * tiles), 1280}}; };
  for (const group_case& tested : cases_around_limits(plan_of, 64, case_for)) expect_right(tested);
}

TEST_P(groupings, an_id_past_the_last_group_is_reported_and_is_in_none) {
  for (const std::int64_t groups : {7, 5000}) {
    for (const std::int64_t length : {40, 3000})
      expect_reported(group_case{{.size = rows_of(1, length), .positions = groups, .bad = groups}},
                      "] is past the last group");
  }
}

AXISWISE_RUN_ON(groupings, all_targets());

}  // namespace
}  // namespace axiswise::test
