#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>
#include <utility>

#include "runtime/runtime.hpp"
#include "support.hpp"

namespace axiswise::unit {
namespace {

using ints = std::vector<int>;

tensor<int> on_host(const ints& items, const dims& shape) { return tensor<int>::from(items, shape, location::host); }

TEST(host_tensor, is_empty_by_default) {
  const tensor<int> x;
  EXPECT_EQ(x.shape(), dims{0});
  EXPECT_EQ(x.data(), nullptr);
  EXPECT_EQ(x.to_vector(), ints{});
  EXPECT_EQ(on_host({}, {0, 3}).shape(), (dims{0, 3}));
}

TEST(host_tensor, keeps_its_items) {
  const auto x = on_host(counting(6), {2, 3});
  EXPECT_EQ(x.location(), location::host);
  EXPECT_EQ(x.to_vector(), counting(6));
  EXPECT_EQ(x.transpose(0, 1).to_vector(), (ints{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(on_host({7}, {}).to_vector(), ints{7});
  const std::vector<bool> flags{true, false, true};
  EXPECT_EQ(tensor<bool>::from(flags, {3}, location::host).to_vector(), flags);
}

TEST(host_tensor, moves_leave_the_source_empty) {
  auto first = on_host({1, 2}, {2});
  const int* data = first.data();
  auto second = std::move(first);
  auto third = on_host({9}, {1});
  third = std::move(second);
  EXPECT_EQ(third.data(), data);
  EXPECT_EQ(first.size() + second.size(), 0);  // NOLINT(bugprone-use-after-move)

  auto& same = third;
  third = std::move(same);
  EXPECT_EQ(third.to_vector(), (ints{1, 2}));
}

TEST(host_tensor, empty_braces_are_rank_0) {
  const tensor<std::int64_t> count({});
  EXPECT_EQ(count.rank(), 0);
  EXPECT_EQ(count.size(), 1);
  EXPECT_EQ(tensor<int>{}.shape(), dims{0});
}

TEST(host_tensor, views_keep_its_memory) {
  const auto row = sort(on_host({3, 1, 2, 9, 7, 8}, {2, 3})).select(0, 1);
  const auto overwriting = on_host(counting(6), {2, 3});
  EXPECT_EQ(row.to_vector(), (ints{7, 8, 9}));
}

TEST(host_errors, a_host_call_throws_and_sets_the_status_too) {
  std::int32_t status = 0;
  ints items{3, 1, 2};
  ints offsets{0, 4};
  const auto x = host_view(items.data(), {3});
  EXPECT_THROW(sort(x, x, {.axis = 5}, {.status = &status}), error);
  EXPECT_EQ(status, 0);
  EXPECT_THROW(sort(x, x, {.offsets = host_view(offsets.data(), {2})}, {.status = &status}), error);
  EXPECT_NE(status, 0);
}

TEST(host_calls, work_in_a_forked_child) {
  omp_set_num_threads(4);
  const auto x = on_host(counting(1 << 20), {1 << 20});
  const auto sorts = [&] { return sort(x, {.descending = true}).to_vector()[0] == (1 << 20) - 1; };
  ASSERT_TRUE(sorts());
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(sorts() && sorts() ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(host_calls, work_in_a_child_forked_during_another_threads_call) {
  const auto sort_on_stack = [] {
    int items[] = {3, 1, 2};
    sort(host_view(items, {3}), host_view(items, {3}));
    return items[0] == 1;
  };
  const std::jthread caller([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) (void)detail::runtime::is_gpu_memory(&stop);
  });
  for (int round = 0; round < 50; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(sort_on_stack() ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
  }
}

TEST(host_tensor, aligns_its_items) {
  struct alignas(512) page {
    char bytes[512];
  };
  const tensor<page> x({3}, location::host);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(x.data()) % alignof(page), 0U);
}

TEST(host_tensor, refuses_bad_arguments) {
  EXPECT_REJECTED("tensor::from: got 5 items, but shape [2, 3] has 6", on_host(counting(5), {2, 3}));
  EXPECT_REJECTED("tensor::from: shape [-1] has a negative extent", on_host({}, {-1}));
  EXPECT_REJECTED("tensor: location = 2 is not a valid value", tensor<int>({1}, static_cast<location>(2)));
  EXPECT_EQ(message_of([] { tensor<double>({std::int64_t{1} << 61}, location::host); }, errc::out_of_memory),
            "tensor: 2305843009213693952 items of 8 bytes exceed any address space");
}

TEST(host_tensor, returning_forms_allocate_beside_their_input) {
  const auto x = on_host({3, 1, 2, 9, 7, 8}, {2, 3});
  const auto [values, indices] = sort_with_indices(x, {.descending = true});
  EXPECT_EQ(values.location(), location::host);
  EXPECT_EQ(values.to_vector(), (ints{3, 2, 1, 9, 8, 7}));
  EXPECT_EQ(indices.to_vector(), (std::vector<std::int64_t>{0, 2, 1, 0, 2, 1}));
  EXPECT_EQ(argsort(x.select(0, 1)).to_vector(), (std::vector<std::int64_t>{1, 2, 0}));
  EXPECT_EQ(sort(x.transpose(0, 1), {.axis = 0}).to_vector(), (ints{1, 7, 2, 8, 3, 9}));
  EXPECT_EQ(inclusive_scan(x, {.reverse = true}).to_vector(), (ints{6, 3, 2, 24, 15, 8}));
  EXPECT_EQ(exclusive_scan(x, {.axis = 0, .init = 10}).to_vector(), (ints{10, 10, 10, 13, 11, 12}));
}

TEST(without_a_gpu, host_is_the_default_and_device_calls_say_why_they_fail) {
  if (default_location() == location::cuda) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_EQ(tensor<int>({2}).location(), location::host);
  EXPECT_NO_THROW(synchronize());
  EXPECT_NO_THROW(release_cached_memory());

  ints items{2, 1};
  const auto x = device_view(items.data(), {2});
  const auto refusal = [](const std::function<void()>& call) { return message_of(call, errc::unsupported); };
  EXPECT_TRUE(refusal([] { tensor<int>({2}, location::cuda); }).starts_with("tensor: no usable GPU: "));
  EXPECT_TRUE(refusal([&] { sort(x, x); }).starts_with("sort: no usable GPU: "));
  EXPECT_TRUE(refusal([&] { (void)x.to_vector(); }).starts_with("to_vector: no usable GPU: "));
}

}  // namespace
}  // namespace axiswise::unit
