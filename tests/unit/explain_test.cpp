#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <thread>

#include "axiswise/core/custom_call.hpp"
#include "runtime/runtime.hpp"
#include "support.hpp"

namespace axiswise::unit {
namespace {

using ints = std::vector<int>;

class explain_on_host : public testing::Test {
 protected:
  ints items{3, 1, 2};
  view<int> x = host_view(items.data(), {3});
};

TEST_F(explain_on_host, plans_without_running) {
  const plan planned = explain([&] { sort(x, x); });
  EXPECT_EQ(planned.backend, backend::host);
  EXPECT_EQ(planned.algorithm, name_of(detail::algorithm::host_sort));
  EXPECT_FALSE(planned.reason.empty());
  EXPECT_EQ(planned.workspace_bytes, 0U);
  EXPECT_EQ(items, (ints{3, 1, 2}));
}

TEST_F(explain_on_host, needs_an_operation) {
  EXPECT_REJECTED("explain: no operation was called", explain([] {}));
  EXPECT_REJECTED("explain: no operation was called", explain({}));
}

TEST_F(explain_on_host, refuses_returning_forms) {
  EXPECT_REJECTED("argsort: a returning form has nothing to return inside explain; pass the outputs instead",
                  explain([&] { (void)argsort(x); }));
}

TEST_F(explain_on_host, lets_tensors_be_made_and_read) {
  explain([&] {
    auto made = tensor<int>::from(items, {3}, location::host);
    sort(made, made);
    EXPECT_EQ(made.to_vector(), items);
  });
}

TEST_F(explain_on_host, nests) {
  const plan outer = explain([&] {
    sort(x, x);
    EXPECT_EQ(explain([&] { inclusive_scan(x, x); }).algorithm, name_of(detail::algorithm::host_scan));
    EXPECT_THROW(explain([] {}), error);
    sort(x, x);
  });
  EXPECT_EQ(outer.algorithm, name_of(detail::algorithm::host_sort));
  EXPECT_EQ(items, (ints{3, 1, 2}));
}

TEST_F(explain_on_host, ends_with_an_exception) {
  EXPECT_THROW(explain([] { throw std::domain_error("the caller's own"); }), std::domain_error);
  sort(x, x);
  EXPECT_EQ(items, (ints{1, 2, 3}));
}

TEST_F(explain_on_host, leaves_other_threads_alone) {
  explain([&] {
    std::thread([&] { sort(x, x); }).join();
    inclusive_scan(x, x);
  });
  EXPECT_EQ(items, (ints{1, 2, 3}));
}

/// Plans for a described card, with a stand-in for the launcher, so that no GPU is needed.
class explain_on_gpu : public testing::Test {
 protected:
  using scratch_rule = std::function<std::int64_t(const detail::sort_problem&)>;
  static constexpr const char* variable = "AXISWISE_BACKEND";

  void SetUp() override {
    if (const char* value = std::getenv(variable)) inherited_ = value;
    unsetenv(variable);
  }

  void TearDown() override { inherited_ ? setenv(variable, inherited_->c_str(), 1) : unsetenv(variable); }

  /// A sort by key whose launcher takes this many blocks of scratch.
  static void sort_taking(const scratch_rule& blocks, const dims& shape = {4, 100}, const context& ctx = {}) {
    const auto x = planned_on_gpu<float>(shape);
    const auto launcher = [&](const detail::sort_problem& problem, detail::gpu_job& job) {
      EXPECT_TRUE(job.sizing());
      job.take<std::byte>(blocks(problem) * block_bytes);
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
