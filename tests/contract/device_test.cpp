// What only calls on device tensors have: a choice of backend, a card, and memory that may be out of reach.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/concurrent.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "indexing/gather_trial.hpp"
#include "indexing/scatter_trial.hpp"
#include "nms/nms_trial.hpp"
#include "runtime/runtime.hpp"
#include "search/nonzero_trial.hpp"
#include "search/search_trial.hpp"
#include "search/unique_trial.hpp"

namespace axiswise::test {
namespace {

class scoped_backend_variable {
 public:
  explicit scoped_backend_variable(const char* value) { setenv("AXISWISE_BACKEND", value, 1); }
  scoped_backend_variable(const scoped_backend_variable&) = delete;
  scoped_backend_variable& operator=(const scoped_backend_variable&) = delete;
  ~scoped_backend_variable() { unsetenv("AXISWISE_BACKEND"); }
};

bool is_hand_written(backend chosen) { return chosen == backend::native || chosen == backend::mergesort; }

class device_calls : public backend_test {
 protected:
  template <class Case>
  static plan plan_under(backend request, const Case& tested) {
    return planner(location::cuda, request, 0)(tested);
  }

  /// Thrust takes every problem of built-in types, if it is built in.
  template <class Case>
  void expect_requests_honoured(const Case& tested, bool is_sort) {
    check_case(to_string(tested), [&](std::uint64_t) {
      const plan chosen = plan_under(backend::automatic, tested);
      require(!chosen.algorithm.empty() && !chosen.reason.empty(), "the plan does not explain itself");
      require(is_hand_written(chosen.backend) || (platform::has_thrust() && chosen.backend == backend::thrust),
              "automatic");
      require(is_hand_written(plan_under(backend::native, tested).backend), "native");

      const plan merged = plan_under(backend::mergesort, tested);
      const bool merges =
          merged.backend == backend::mergesort && (merged.algorithm == "odd_even" || merged.algorithm == "mergesort");
      require(is_sort ? merges : is_hand_written(merged.backend), "mergesort");

      const backend preferred = plan_under(backend::prefer_thrust, tested).backend;
      require(platform::has_thrust() ? preferred == backend::thrust : is_hand_written(preferred), "prefer_thrust");
      const auto ask_thrust = [&] { return plan_under(backend::thrust, tested).backend; };
      require(
          platform::has_thrust() ? ask_thrust() == backend::thrust : refuses(errc::unsupported, "hrust", ask_thrust),
          "thrust");
    });
  }

  template <class Case>
  static void expect_algorithm(const Case& tested, backend request, backend chosen, const std::string& algorithm) {
    if (chosen == backend::thrust && !platform::has_thrust()) return;
    const plan planned = plan_under(request, tested);
    EXPECT_EQ(planned.backend, chosen) << name_of(request) << ": " << to_string(tested);
    EXPECT_EQ(planned.algorithm, algorithm) << name_of(request) << ": " << to_string(tested);
  }

  /// For a call that sorts: the request chooses whose sort.
  template <class Case>
  void expect_sorts_as_requested(const Case& tested, const std::string& by_hand, const std::string& by_sorting) {
    using enum backend;
    expect_requests_honoured(tested, /*is_sort=*/false);
    for (const backend request : {automatic, native}) expect_algorithm(tested, request, native, by_hand);
    for (const backend request : {thrust, mergesort}) expect_algorithm(tested, request, request, by_sorting);
  }

  /// For a call that neither sorts nor scans.
  template <class Case>
  static void expect_only_thrust_refuses(const Case& tested, const std::string& algorithm) {
    using enum backend;
    for (const backend request : {automatic, prefer_thrust, native, mergesort}) {
      expect_algorithm(tested, request, native, algorithm);
    }
    EXPECT_TRUE(refuses(errc::unsupported, "backend thrust", [&] { plan_under(thrust, tested); })) << to_string(tested);
  }

  const std::vector<float> items{3, 1, 2};
};

TEST_P(device_calls, each_request_gets_its_backend) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 24)) {
    for (const extents& size : {rows_of(1, length), rows_of(50, length), columns_of(50, length)}) {
      expect_requests_honoured(any_sort(size, random), /*is_sort=*/true);
      expect_requests_honoured(any_scan(size, random), /*is_sort=*/false);
      expect_requests_honoured(with_any_options(any_topk(size, random), random), /*is_sort=*/false);
      expect_requests_honoured(any_sample(size.rows(), length, random), /*is_sort=*/false);
    }
  }
}

TEST_P(device_calls, the_calls_built_on_sort_and_scan_get_their_algorithms) {
  const index_input short_lines{rows_of(100, 8), 8};
  const index_input dense{rows_of(1, 5000), 5000};
  const index_input sparse{rows_of(1, 500), 50000};
  expect_sorts_as_requested(scatter_case{short_lines, dtype::f32, op::sum}, "line_walk", "sort_and_reduce");
  expect_sorts_as_requested(scatter_case{short_lines, dtype::f16, op::sum}, "sort_and_reduce", "sort_and_reduce");
  expect_sorts_as_requested(scatter_case{dense, dtype::f16, op::sum}, "fixed_point_sum", "sort_and_reduce");
  expect_sorts_as_requested(scatter_case{dense}, "claim_and_write", "sort_and_reduce");
  expect_sorts_as_requested(scatter_case{dense, dtype::f32, op::max}, "atomic_extrema", "sort_and_reduce");
  expect_sorts_as_requested(scatter_case{sparse, dtype::i32, op::sum}, "atomic_integers", "sort_and_reduce");
  expect_sorts_as_requested(scatter_case{sparse}, "sort_and_reduce", "sort_and_reduce");
  expect_sorts_as_requested(unique_case{5000}, "sort_and_compact", "sort_and_compact");
  expect_sorts_as_requested(nms_case{{2, 5000}}, "sort_and_suppress", "sort_and_suppress");

  const nonzero_case masked{rows_of(2, 5000)};
  expect_requests_honoured(masked, /*is_sort=*/false);
  expect_algorithm(masked, backend::automatic, backend::native, "scan_and_place");
  expect_algorithm(masked, backend::thrust, backend::thrust, "scan_and_place");

  expect_only_thrust_refuses(gather_case{dense}, "direct_gather");
  expect_only_thrust_refuses(search_case{rows_of(2, 100), 5000}, "binary_search");
  expect_only_thrust_refuses(search_case{rows_of(2, 500000), 5000}, "tree_search");
  expect_only_thrust_refuses(search_case{rows_of(2, 500000), 5000, /*one_sorted_row=*/false}, "binary_search");
}

TEST_P(device_calls, the_environment_replaces_automatic_and_nothing_else) {
  const sort_case tested{rows_of(3, 500)};
  const std::string native_algorithm = plan_under(backend::native, tested).algorithm;
  {
    const scoped_backend_variable variable("mergesort");
    EXPECT_EQ(plan_under(backend::automatic, tested).backend, backend::mergesort);
    EXPECT_EQ(plan_under(backend::native, tested).algorithm, native_algorithm);
    EXPECT_EQ(sort(tensor<float>::from(items, {3}, location::cuda)).to_vector(), (std::vector<float>{1, 2, 3}));
    EXPECT_EQ(planner(location::host, backend::automatic, 0)(tested).backend, backend::host);
  }
  {
    const scoped_backend_variable variable("prefer_thrust");
    EXPECT_EQ(plan_under(backend::automatic, tested).backend == backend::thrust, platform::has_thrust());
  }
  const scoped_backend_variable variable("fastest");
  EXPECT_TRUE(refuses(errc::invalid_argument, "fastest", [&] { plan_under(backend::automatic, tested); }));
}

TEST_P(device_calls, tensors_and_backend_must_be_in_one_place) {
  auto on_gpu = tensor<float>::from(items, {3}, location::cuda);
  auto on_host = tensor<float>::from(items, {3}, location::host);
  EXPECT_TRUE(refuses(errc::invalid_argument, "sort: ", [&] { sort(on_gpu, on_host); }));
  EXPECT_TRUE(refuses(errc::invalid_argument, "inclusive_scan: ", [&] { inclusive_scan(on_host, on_gpu); }));
  EXPECT_THROW(sort(on_gpu, on_gpu, {}, {.backend = backend::host}), error);
  EXPECT_THROW(sort(on_host, on_host, {}, {.backend = backend::native}), error);
  EXPECT_EQ(on_gpu.to_vector(), items);
  EXPECT_EQ(on_host.to_vector(), items);
}

TEST_P(device_calls, host_memory_is_refused_unless_the_gpu_reaches_it) {
  std::vector<float> pageable(1 << 20);
  if (detail::runtime::can_reach(pageable.data(), pageable.data(), nullptr))
    GTEST_SKIP() << "this GPU reaches pageable memory";
  auto x = tensor<float>::from(items, {3}, location::cuda);
  const auto stray = device_view(pageable.data(), {3});
  EXPECT_TRUE(refuses(errc::invalid_argument, "sort: x", [&] { sort(stray, x); }));
  EXPECT_TRUE(refuses(errc::invalid_argument, "sort: values", [&] { sort(x, stray); }));
  EXPECT_TRUE(refuses(errc::invalid_argument, "totals", [&] { inclusive_scan(x, x, {.totals = stray.select(0, 0)}); }));
  EXPECT_TRUE(
      refuses(errc::invalid_argument, "workspace", [&] { sort(x, x, {}, {.workspace = {pageable.data(), 1 << 22}}); }));
  EXPECT_EQ(x.to_vector(), items);
}

TEST_P(device_calls, a_workspace_must_not_overlap_a_tensor) {
  auto x = tensor<float>::from(items, {3}, location::cuda);
  EXPECT_TRUE(refuses(errc::invalid_argument, "overlaps", [&] { sort(x, x, {}, {.workspace = {x.data() + 1, 8}}); }));
  EXPECT_EQ(x.to_vector(), items);
}

TEST_P(device_calls, work_goes_on_after_memory_runs_out) {
  EXPECT_TRUE(refuses(errc::out_of_memory, "tensor", [] { tensor<float>({std::int64_t{1} << 44}, location::cuda); }));
  expect_right(sort_case{rows_of(1, 40000)});
  EXPECT_NO_THROW(synchronize());
}

TEST_P(device_calls, a_strided_view_reads_back_in_row_major_order) {
  const auto x = tensor<std::int16_t>::from({0, 1, 2, 3, 4, 5}, {2, 3}, location::cuda);
  EXPECT_EQ(x.transpose(0, 1).to_vector(), (std::vector<std::int16_t>{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(x.select(1, 2).broadcast({2, 2}).to_vector(), (std::vector<std::int16_t>{2, 5, 2, 5}));
}

AXISWISE_RUN_ON(device_calls, targets({backend::native}));

/// Turing has 64 KiB of shared memory a block, and the consumer cards since have 99. A launch that takes more than the
/// description gives fails, on a larger card too.
class smaller_cards : public backend_test {
 protected:
  void check_card(const detail::gpu_description& card) {
    const detail::scoped_gpu_description described(card);
    constexpr std::int64_t most = 70000;
    planner plan_of(where(), requested(), most);
    for (const std::size_t width : all_widths) {
      for (const sort_form form : main_sort_forms) {
        sort_case tested = any_sort({}, random.pick(types_of_width(width)), random);
        tested.form = form;
        const auto with_length = [&](std::int64_t length) {
          tested.size = rows_of(1, length);
          return tested;
        };
        // An algorithm takes the most shared memory for its longest row.
        for (const std::int64_t limit : find_limits([&](std::int64_t n) { return plan_of(with_length(n)); }, most)) {
          expect_right(with_length(limit));
        }
        expect_right(with_length(most));
      }
    }
    for (const dtype type : {dtype::f16, dtype::f32, dtype::f64}) {
      for (const extents& size : {rows_of(300, 33), rows_of(3, 4096), rows_of(1, most), columns_of(130, 500)}) {
        expect_right(any_scan(size, type, random));
      }
    }
  }
};

TEST_P(smaller_cards, with_64_kib) { check_card({40, 64 << 10}); }
TEST_P(smaller_cards, with_99_kib) {
  if (detail::current_gpu_description().shared_bytes_per_block < (99 << 10)) GTEST_SKIP() << "this card has less";
  check_card({2, 99 << 10});
}

AXISWISE_RUN_ON(smaller_cards, targets({backend::native, backend::mergesort}));

using threads = backend_test;

TEST_P(threads, share_the_default_stream) {
  check_case("three threads", [&](std::uint64_t seed) { run_in_threads({place, place, place}, requested(), seed); });
}

AXISWISE_RUN_ON(threads, targets({backend::host, backend::native}));

}  // namespace
}  // namespace axiswise::test
