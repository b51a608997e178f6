// Bad data reaches the stream that caused it, and no other.
#include <cstdint>
#include <future>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "gpu/graph.hpp"
#include "harness/fixture.hpp"

namespace axiswise::test {
namespace {

using ints = std::vector<int>;

class stream_errors : public gpu_test {
 protected:
  static tensor<int> make(const ints& items, const context& ctx = {}) {
    return tensor<int>::from(items, {items.size()}, location::cuda, ctx);
  }

  static tensor<int> sort_ragged(const ints& offsets, const context& ctx) {
    return sort(make({3, 1, 2}, ctx), {.offsets = make(offsets, ctx)}, ctx);
  }

  /// Leaves a fault on the stream, unheard.
  static tensor<int> fail_on(const context& ctx) {
    auto y = sort_ragged({0, 4}, ctx);
    check_cuda(cudaStreamSynchronize(ctx.stream), "finish the stream's work");
    return y;
  }

  static testing::AssertionResult hears(const std::function<void()>& call) {
    return refuses(errc::invalid_data, "an earlier call had bad data: sort: offsets[1] = 4", call);
  }
};

TEST_F(stream_errors, the_next_call_throws_once_and_writes_nothing) {
  const auto stream = make_stream();
  const context ctx{.stream = stream.get()};
  auto x = make({3, 1, 2}, ctx);
  fail_on(ctx);
  EXPECT_NO_THROW(synchronize());
  EXPECT_NO_THROW(explain([&] { sort(x, x, {}, ctx); }));
  EXPECT_TRUE(hears([&] { inclusive_scan(x, x, {}, ctx); }));
  inclusive_scan(x, x, {}, ctx);
  EXPECT_EQ(x.to_vector(), (ints{3, 4, 6}));
}

TEST_F(stream_errors, to_vector_throws_for_the_stream_that_wrote_even_if_it_is_gone) {
  auto stream = make_stream();
  const auto shared = make({3, 1, 2});
  const auto y = sort(shared, {.offsets = make({0, 4})}, {.stream = stream.get()});
  check_cuda(cudaStreamSynchronize(stream.get()), "finish the stream's work");
  stream.reset();
  EXPECT_NO_THROW((void)shared.to_vector());
  EXPECT_TRUE(hears([&] { (void)y.to_vector(); }));
  EXPECT_EQ(y.to_vector(), (ints{3, 1, 2}));
}

TEST_F(stream_errors, a_new_stream_hears_nothing_of_an_old_one) {
  for (int round = 0; round < 20; ++round) {
    const auto stream = make_stream();  // it mostly gets the handle of the one before
    EXPECT_NO_THROW(synchronize({.stream = stream.get()}));
    fail_on({.stream = stream.get()});
  }
}

TEST_F(stream_errors, each_of_four_threads_hears_its_own) {
  const int calls = platform::is_emulated() ? 20 : 100;
  const auto count_errors = [calls](bool is_bad, bool on_default_stream) {
    const auto stream = make_stream();
    const context ctx{.stream = on_default_stream ? cudaStreamPerThread : stream.get()};
    int errors = 0;
    for (int call = 0; call < calls; ++call) {
      errors += hears([&] { (void)sort_ragged({0, is_bad ? 4 : 3}, ctx).to_vector(); }) ? 1 : 0;
    }
    return errors;
  };
  for (const bool on_default_stream : {false, true}) {
    std::vector<std::future<int>> threads;
    for (const bool is_bad : {true, false, false, false}) {
      threads.push_back(std::async(std::launch::async, count_errors, is_bad, on_default_stream));
    }
    for (std::size_t i = 0; i < threads.size(); ++i) EXPECT_EQ(threads[i].get(), i == 0 ? calls : 0);
  }
}

TEST_F(stream_errors, a_status_takes_the_place_of_the_throw) {
  const auto stream = make_stream();
  auto status = make({0});
  const context ctx{.stream = stream.get(), .status = status.data()};
  auto y = make({0, 0, 0});
  const auto noted = [&](const std::function<void()>& call) {
    check_cuda(cudaMemsetAsync(ctx.status, 0, sizeof(int), ctx.stream), "clear the status");
    call();
    synchronize(ctx);
    return status.to_vector()[0] != 0;
  };
  EXPECT_FALSE(noted([&] { sort_ragged({0, 3}, ctx); }));
  EXPECT_TRUE(noted([&] { sort_ragged({0, 4}, ctx); }));
  EXPECT_TRUE(noted([&] { gather(make({1}), make({0, 1, 0}), y, {}, ctx); }));
  const auto two = tensor<float>::from({2}, {1}, location::cuda);
  EXPECT_TRUE(noted([&] { sample(two.reshape({1, 1}), two, y.slice(0, 0, 1), {}, ctx); }));

  auto offsets = make({0, 3});
  const graph captured(stream.get(), [&] { sort(y, y, {.offsets = offsets}, ctx); });
  EXPECT_FALSE(noted([&] { captured.launch(); }));
  sort(make({0, 4}), offsets, {}, ctx);
  EXPECT_TRUE(noted([&] { captured.launch(); }));
  EXPECT_TRUE(refuses(errc::invalid_argument, "the status overlaps", [&] { sort(status, status, {}, ctx); }));
}

TEST_F(stream_errors, a_graph_without_a_status_reports_to_the_stream_that_it_was_captured_on) {
  const auto stream = make_stream();
  const context ctx{.stream = stream.get()};
  auto x = make({3, 1, 2});
  const auto offsets = make({0, 4});
  const graph captured(stream.get(), [&] { sort(x, x, {.offsets = offsets}, ctx); });
  captured.launch();
  EXPECT_NO_THROW(synchronize());
  EXPECT_TRUE(hears([&] { synchronize(ctx); }));
  captured.launch();
  EXPECT_TRUE(hears([&] { (void)x.to_vector(); }));
}

}  // namespace
}  // namespace axiswise::test
