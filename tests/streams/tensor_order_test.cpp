// Tensors order their own uses and keep their memory alive, on a card with memory pools and on one without.
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "gpu/graph.hpp"
#include "harness/fixture.hpp"
#include "runtime/cuda/device.hpp"

namespace axiswise::test {
namespace {

using ints = std::vector<int>;

class tensor_order : public gpu_test, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    gpu_test::SetUp();
    if (IsSkipped() || HasFailure()) return;
    use_pools(GetParam());
    stream = make_stream();
    on_stream.stream = stream.get();
  }

  void TearDown() override {
    if (stream || on_stream.stream != nullptr) use_pools(true);
  }

  static tensor<int> make(const ints& items, const context& ctx = {}) {
    return tensor<int>::from(items, {items.size()}, location::cuda, ctx);
  }

  /// A sort of {3, 1, 2} that has not run yet.
  tensor<int> sorted_late() {
    const auto x = make({3, 1, 2});
    auto y = make({0, 0, 0});
    keep_busy(stream.get());
    sort(x, y, {}, on_stream);
    return y;
  }

  /// Takes and overwrites whatever memory has been freed too soon.
  static void reuse_freed_memory() {
    std::vector<tensor<int>> taken;
    while (taken.size() < 8) taken.push_back(make({-7, -7, -7}));
  }

  owned<cudaStream_t> stream{nullptr, cudaStreamDestroy};
  context on_stream;
  const ints sorted{1, 2, 3};

 private:
  static void use_pools(bool has_pools) {
    check_cuda(cudaDeviceSynchronize(), "finish the GPU's work");
    keep_busy(nullptr);  // CUDA lets go of a destroyed graph's tensors on a thread of its own
    synchronize();
    release_cached_memory();
    detail::runtime::current_device_state().has_memory_pools = has_pools;
  }
};

TEST_P(tensor_order, a_read_follows_a_write_on_another_stream) {
  EXPECT_EQ(sorted_late().to_vector(), sorted);
  EXPECT_EQ(sorted_late().reshape({1, 3}).to_vector(), sorted);
  EXPECT_EQ(sorted_late().broadcast({2, 3}).select(1, 2).to_vector(), (ints{3, 3}));
  EXPECT_EQ(sorted_late().to_vector({}), sorted);
  EXPECT_EQ(inclusive_scan(sorted_late()).to_vector(), (ints{1, 3, 6}));
  EXPECT_EQ(sort(make({9, 8, 7}), {.offsets = sorted_late()}).to_vector(), (ints{9, 8, 7}));
}

TEST_P(tensor_order, a_write_follows_reads_on_other_streams) {
  const auto other = make_stream();
  auto x = make({3, 1, 2});
  keep_busy(stream.get());
  const auto y = sort(x, {}, on_stream);
  const auto z = inclusive_scan(x, {}, {.stream = other.get()});
  sort(make({5, 5, 5}), x);
  EXPECT_EQ(x.to_vector(), (ints{5, 5, 5}));
  EXPECT_EQ(y.to_vector(), sorted);
  EXPECT_EQ(z.to_vector(), (ints{3, 4, 6}));
}

TEST_P(tensor_order, a_read_does_not_wait_for_a_read) {
  if (!platform::is_emulated()) GTEST_SKIP() << "only the emulator's streams stay busy for certain";
  const auto x = make({3, 1, 2});
  keep_busy(stream.get());
  const auto late = sort(x, {}, on_stream);
  EXPECT_EQ(sort(x).to_vector(), sorted);
  EXPECT_EQ(cudaStreamQuery(stream.get()), cudaErrorNotReady);
}

TEST_P(tensor_order, an_input_may_die_while_its_call_is_queued) {
  const auto y = sorted_late();
  reuse_freed_memory();
  EXPECT_EQ(y.to_vector(), sorted);
}

TEST_P(tensor_order, the_stream_may_go_first) {
  const auto x = make({3, 1, 2}, on_stream);
  keep_busy(stream.get());
  auto y = sort(x, {}, on_stream);
  auto unused = make({1}, on_stream);
  EXPECT_NE(unused.data(), nullptr);
  stream.reset();
  unused = {};
  EXPECT_EQ(inclusive_scan(y).to_vector(), (ints{1, 3, 6}));
  EXPECT_EQ(y.to_vector(), sorted);
}

TEST_P(tensor_order, the_callers_own_work_on_its_stream_comes_before_a_read_and_the_free) {
  const auto copy = [&](tensor<int>& to, const tensor<int>& from) {
    keep_busy(stream.get());
    check_cuda(cudaMemcpyAsync(to.data(), from.data(), 3 * sizeof(int), cudaMemcpyDefault, stream.get()), "copy");
  };
  auto y = make({0, 0, 0}, on_stream);
  copy(y, make(sorted, on_stream));
  reuse_freed_memory();
  EXPECT_EQ(y.to_vector(), sorted);

  copy(y, make({4, 5, 6}, on_stream));
  stream.reset();
  reuse_freed_memory();
  EXPECT_EQ(y.to_vector(), (ints{4, 5, 6}));
}

TEST_P(tensor_order, views_and_options_keep_a_temporary) {
  const input values = sort(make({3, 1, 2}));
  const sort_options ragged{.descending = true, .offsets = make({0, 2, 3})};
  const auto last = sort(make({3, 1, 2})).slice(0, 2, 3);
  reuse_freed_memory();
  tensor<int> y({3}, location::cuda);
  sort(values, y, ragged);
  EXPECT_EQ(y.to_vector(), (ints{2, 1, 3}));
  EXPECT_EQ(last.to_vector(), ints{3});
}

TEST_P(tensor_order, a_result_made_in_a_capture_lasts_over_replays) {
  constexpr std::size_t length = 40000;  // with scratch
  auto x = make(ints(length), on_stream);
  tensor<int> y;
  const graph captured(stream.get(), [&] { y = inclusive_scan(sort(x, {}, on_stream), {}, on_stream); });
  for (const int value : {1, 2, 3}) {
    sort(make(ints(length, value)), x, {}, on_stream);
    keep_busy(stream.get());
    captured.launch();
    EXPECT_EQ(y.select(0, -1).to_vector()[0], value * static_cast<int>(length));
  }
}

TEST_P(tensor_order, the_callers_own_work_on_a_result_of_a_capture_comes_before_the_free) {
  const auto x = make({3, 1, 2});
  auto copy = make({0, 0, 0}, on_stream);
  tensor<int> y;
  graph(stream.get(), [&] { y = sort(x, {}, on_stream); }).launch();
  synchronize(on_stream);
  keep_busy(stream.get());
  check_cuda(cudaMemcpyAsync(copy.data(), y.data(), 3 * sizeof(int), cudaMemcpyDefault, stream.get()), "copy");
  y = {};
  EXPECT_EQ(x.broadcast({2, 3}).select(1, 0).to_vector(), (ints{3, 3}));
  reuse_freed_memory();
  EXPECT_EQ(copy.to_vector(), sorted);
}

TEST_P(tensor_order, a_graph_keeps_its_tensors_and_follows_their_earlier_writes) {
  const auto captured_on = make_stream();
  auto y = make({0, 0, 0});
  const graph captured(captured_on.get(), [&, late = sorted_late().view()] {
    inclusive_scan(late, y, {}, {.stream = captured_on.get()});
  });
  reuse_freed_memory();
  captured.launch();
  EXPECT_EQ(y.to_vector(), (ints{1, 3, 6}));
}

TEST_P(tensor_order, a_loop_that_runs_ahead_of_the_gpu_reuses_its_memory) {
  const auto x = make({3, 1, 2}, on_stream);
  std::set<const int*> addresses;
  keep_busy(stream.get());
  for (int step = 0; step < 50; ++step) addresses.insert(sort(x, {}, on_stream).data());
  // The emulator's pool makes no attempt to.
  if (!platform::is_emulated() || !GetParam()) {
    EXPECT_LE(addresses.size(), 2U);
  }
}

/// Lends at odd addresses, and wipes what it gets back, in stream order.
class wiping_allocator : public allocator {
 public:
  void* allocate(std::size_t bytes, CUstream_st* /*stream*/) override {
    void* data = nullptr;
    check_cuda(cudaMalloc(&data, bytes + 1), "allocate");
    blocks_.emplace_back(data, cudaFree);
    data = static_cast<char*>(data) + 1;
    lent[data] = bytes;
    return data;
  }

  void deallocate(void* data, std::size_t bytes, CUstream_st* stream) noexcept override {
    EXPECT_EQ(lent[data], bytes);
    lent.erase(data);
    EXPECT_EQ(cudaMemsetAsync(data, 0, bytes, stream), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  }

  std::map<void*, std::size_t> lent;

 private:
  std::vector<owned<void*>> blocks_;
};

TEST_P(tensor_order, a_contexts_allocator_makes_its_tensors_and_gets_them_back_in_order) {
  wiping_allocator source;
  for (CUstream_st* const home : {static_cast<CUstream_st*>(nullptr), stream.get()}) {
    auto x = make({3, 1, 2}, {.stream = home, .allocator = &source});
    auto y = inclusive_scan(x, {}, {.stream = home, .allocator = &source});
    EXPECT_EQ(source.lent.size(), 2U);
    keep_busy(stream.get());
    const auto late = sort(x, {}, on_stream);
    x = {};
    EXPECT_EQ(late.to_vector(), sorted);
    EXPECT_EQ(y.to_vector(), (ints{3, 4, 6}));
    y = {};
    EXPECT_TRUE(source.lent.empty());
  }
}

INSTANTIATE_TEST_SUITE_P(, tensor_order, testing::Bool(),
                         [](const auto& info) { return info.param ? "with_pools" : "without_pools"; });

}  // namespace
}  // namespace axiswise::test
