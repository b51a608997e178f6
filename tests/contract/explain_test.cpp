#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

#include "axiswise/detail/core/algorithm.hpp"
#include "axiswise/detail/sort/custom_host.hpp"
#include "harness/platform.hpp"
#include "runtime/runtime.hpp"
#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

/// Plans for a described card, with a stand-in for the launcher, so that no GPU is needed.
class explain_on_gpu : public testing::Test {
 protected:
  using scratch_rule = std::function<std::int64_t(const detail::sort_problem&)>;
  static constexpr const char* variable = "AXISWISE_BACKEND";

  void SetUp() override {
    if (!test::platform::has_cuda()) GTEST_SKIP() << "this build has no GPU side";
    if (const char* value = std::getenv(variable)) inherited_ = value;
    unsetenv(variable);
  }

  void TearDown() override {
    if (inherited_)
      setenv(variable, inherited_->c_str(), 1);
    else if (!IsSkipped())
      unsetenv(variable);
  }

  struct stand_in : detail::sort_problem {
    const scratch_rule& blocks;
  };

  static void take_blocks(const stand_in& call, detail::gpu_job& job) {
    EXPECT_TRUE(job.sizing());
    job.take<std::byte>(call.blocks(call) * block_bytes);
  }

  static constexpr detail::algorithm<stand_in> table[] = {
      {"stand_in", detail::family::mergesort, detail::always, take_blocks, ""}};

  /// A sort by key whose launcher takes this many blocks of scratch.
  static void sort_taking(const scratch_rule& blocks, const dims& shape = {4, 100}, const context& ctx = {}) {
    const auto x = planned_on_gpu<float>(shape);
    const auto launcher = [&](const detail::sort_problem& problem, const detail::ragged_rows&, detail::gpu_job& job) {
      detail::dispatch(table, stand_in{problem, blocks}, job);
    };
    detail::run_custom_sort({"sort_by_key", x, x, detail::payload_kind::values, x, x}, {launcher, {}}, {}, ctx);
  }

  static scratch_rule always(std::int64_t blocks) {
    return [blocks](const detail::sort_problem&) { return blocks; };
  }

  static std::size_t blocks_of(const plan& planned) { return planned.workspace_bytes / block_bytes; }

 private:
  static constexpr std::int64_t block_bytes = 1024;

  detail::scoped_gpu_description card_{{132, 227 << 10}};
  std::optional<std::string> inherited_;
};

TEST_F(explain_on_gpu, gives_the_most_scratch_and_the_last_choice) {
  const plan planned = explain([] {
    sort_taking(always(2));
    sort_taking(always(7));
    sort(planned_on_host<int>({1}), planned_on_host<int>({1}));
  });
  EXPECT_EQ(blocks_of(planned), 7U);
  EXPECT_EQ(planned.backend, backend::host);
}

TEST_F(explain_on_gpu, null_data_covers_every_placement) {
  for (const bool keys : {false, true}) {
    for (const bool values : {false, true}) {
      const auto costly_there = [&](const detail::sort_problem& problem) {
        return problem.keys_in_place == keys && problem.values_in_place == values ? 9 : 1;
      };
      EXPECT_EQ(blocks_of(explain([&] { sort_taking(costly_there); })), 9U) << keys << values;
    }
  }
}

TEST_F(explain_on_gpu, an_empty_problem_needs_no_scratch) {
  EXPECT_EQ(explain([] { sort_taking(always(5), {0, 100}); }).workspace_bytes, 0U);
}

TEST_F(explain_on_gpu, ignores_the_workspace_at_hand) {
  EXPECT_EQ(blocks_of(explain([] { sort_taking(always(5), {100}, {.workspace = {nullptr, 1}}); })), 5U);
}

TEST_F(explain_on_gpu, descriptions_nest) {
  {
    const detail::scoped_gpu_description smaller({4, 48 << 10});
    EXPECT_EQ(detail::current_gpu_description().multiprocessors, 4);
  }
  EXPECT_EQ(detail::current_gpu_description().multiprocessors, 132);
}

TEST_F(explain_on_gpu, the_environment_replaces_automatic_for_gpu_calls_only) {
  const auto on_gpu = [](backend which) { return explain([&] { sort_taking(always(0), {100}, {.backend = which}); }); };
  setenv(variable, "", 1);
  EXPECT_NO_THROW(on_gpu(backend::automatic));

  setenv(variable, "thrust", 1);  // which takes no custom comparator
  EXPECT_THROW(on_gpu(backend::automatic), error);
  EXPECT_NO_THROW(on_gpu(backend::native));

  setenv(variable, "fast", 1);
  EXPECT_REJECTED(
      "sort_by_key: AXISWISE_BACKEND = \"fast\" is not a GPU backend; use automatic, prefer_thrust, thrust, native or "
      "mergesort",
      on_gpu(backend::automatic));
  EXPECT_EQ(explain([] { sort(planned_on_host<int>({1}), planned_on_host<int>({1})); }).backend, backend::host);
}

}  // namespace

}  // namespace axiswise::unit
