// Streams and graphs, which only a real GPU has.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <future>
#include <numeric>
#include <optional>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "gpu/graph.hpp"
#include "harness/concurrent.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/operations.hpp"

namespace axiswise::test {
namespace {

bool allocates(const graph& captured) {
  std::size_t count = 0;
  check_cuda(cudaGraphGetNodes(captured.get(), nullptr, &count), "count the graph's nodes");
  std::vector<cudaGraphNode_t> nodes(count);
  check_cuda(cudaGraphGetNodes(captured.get(), nodes.data(), &count), "list the graph's nodes");
  return std::any_of(nodes.begin(), nodes.end(), [](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    check_cuda(cudaGraphNodeGetType(node, &type), "read a node's type");
    return type == cudaGraphNodeTypeMemAlloc;
  });
}

class streams : public backend_test {
 protected:
  void expect_replays(const any_case& tested, scratch_source scratch) {
    check_case(tested.description(), [&](std::uint64_t seed) {
      const auto stream = make_stream();
      const site on_stream{location::cuda, stream.get()};
      random_source data(seed);
      const auto made = tested.prepare(on_stream, data);
      trial& prepared = *made;
      prepared.upload();

      context given{.stream = stream.get(), .backend = requested()};
      const std::size_t bytes = explain([&] { prepared.call(given); }).workspace_bytes;
      std::optional<guarded_workspace> space;
      if (scratch == scratch_source::exact_workspace) given.workspace = space.emplace(on_stream, bytes).get();
      const graph captured(stream.get(), [&] { prepared.call(given); });
      require(!space || !allocates(captured), "the graph allocates though it has a workspace");
      prepared.check_nothing_written();
      check_replays(captured, prepared, 2, data);
      if (space) space->check_guards();
    });
  }

  /// Each replay has new data, and ragged rows' lengths in a new order.
  void expect_all_replay(scratch_source scratch) {
    for (const operation& which : all_operations()) {
      if (which.request_for(requested()) != requested()) continue;
      for (const any_case& tested : which.examples(random)) expect_replays(tested, scratch);
    }
  }
};

TEST_P(streams, a_graph_with_a_workspace_replays_and_allocates_nothing) {
  expect_all_replay(scratch_source::exact_workspace);
}

TEST_P(streams, a_graph_with_scratch_from_the_pool_replays) { expect_all_replay(scratch_source::pool); }

TEST_P(streams, a_graph_of_returning_forms_replays) {
  constexpr std::int64_t length = 50000;
  const auto stream = make_stream();
  const context given{.stream = stream.get(), .backend = requested()};
  tensor<std::int32_t> x({length}, location::cuda, given);
  tensor<std::int32_t> y({length}, location::cuda, given);
  const graph captured(stream.get(), [&] {
    const auto sorted = sort(x, {}, given);
    inclusive_scan(sorted, y, {}, given);
  });
  for (int replay = 0; replay < 2; ++replay) {
    std::vector<std::int32_t> items(length);
    for (std::int32_t& item : items) item = static_cast<std::int32_t>(random.below(1000));
    check_cuda(cudaMemcpyAsync(x.data(), items.data(), length * sizeof(std::int32_t), cudaMemcpyDefault, stream.get()),
               "write x");
    captured.launch();
    const auto result = y.to_vector();
    std::sort(items.begin(), items.end());
    std::partial_sum(items.begin(), items.end(), items.begin());
    EXPECT_EQ(result, items);
  }
}

TEST_P(streams, a_graph_reports_bad_data_at_each_replay_that_has_it) {
  const auto stream = make_stream();
  const context given{.stream = stream.get(), .backend = requested()};
  const auto logits = tensor<float>::from({0, 0}, {1, 2}, location::cuda, given);
  tensor<float> uniforms({1}, location::cuda, given);
  tensor<std::int32_t> tokens({1}, location::cuda, given);
  const graph captured(stream.get(), [&] { sample(logits, uniforms, tokens, {}, given); });
  for (const float uniform : {2.0F, 0.75F, -1.0F}) {
    check_cuda(cudaMemcpyAsync(uniforms.data(), &uniform, sizeof(float), cudaMemcpyDefault, stream.get()), "write");
    captured.launch();
    const bool is_bad = uniform != 0.75F;
    if (is_bad) {
      EXPECT_TRUE(refuses(errc::invalid_data, "sample: uniforms[0]", [&] { synchronize(given); }));
    }
    EXPECT_EQ(tokens.to_vector()[0], is_bad ? -1 : 1);
  }
}

TEST_P(streams, waiting_during_a_capture_is_refused_and_spoils_nothing) {
  const auto stream = make_stream();
  const context given{.stream = stream.get(), .backend = requested()};
  auto x = tensor<float>::from({3, 1, 2}, {3}, location::cuda, given);
  const graph captured(stream.get(), [&] {
    EXPECT_TRUE(refuses(errc::invalid_argument, "captured", [&] { synchronize(given); }));
    sort(x, x, {}, given);
  });
  captured.launch();
  EXPECT_EQ(x.to_vector(), (std::vector<float>{1, 2, 3}));
}

TEST_P(streams, a_tensor_from_before_a_capture_may_be_freed_in_it) {
  const auto stream = make_stream();
  const context given{.stream = stream.get(), .backend = requested()};
  auto x = tensor<float>::from({3, 1, 2}, {3}, location::cuda, given);
  auto older = sort(x, {}, given);
  const float* const address = older.data();
  synchronize(given);
  const graph captured(stream.get(), [&] {
    older = {};
    sort(x, x, {}, given);
  });
  captured.launch();
  EXPECT_EQ(x.to_vector(), (std::vector<float>{1, 2, 3}));

  // Once the pool has it back, it is handed out again.
  std::vector<tensor<float>> taken;
  do {
    taken.emplace_back(dims{3}, location::cuda, given);
  } while (taken.back().data() != address && taken.size() < 100000);
  EXPECT_EQ(taken.back().data(), address);
}

TEST_P(streams, a_tensor_of_the_default_stream_may_be_freed_while_a_blocking_stream_is_captured) {
  const auto stream = make_stream(cudaStreamDefault);
  const context given{.stream = stream.get(), .backend = requested()};
  auto x = tensor<float>::from({3, 1, 2}, {3}, location::cuda, given);
  tensor<float> of_default_stream({3}, location::cuda);
  const graph captured(stream.get(), [&] {
    of_default_stream = {};
    sort(x, x, {}, given);
  });
  captured.launch();
  EXPECT_EQ(x.to_vector(), (std::vector<float>{1, 2, 3}));
}

TEST_P(streams, another_thread_may_wait_for_its_own_stream_during_a_capture) {
  const auto stream = make_stream();
  const auto other_stream = make_stream();
  const context given{.stream = stream.get(), .backend = requested()};
  auto x = tensor<float>::from({3, 1, 2}, {3}, location::cuda, given);
  const graph captured(stream.get(), [&] {
    const auto sort_and_wait = [&] {
      const context other{.stream = other_stream.get(), .backend = requested()};
      return sort(tensor<float>::from({5, 4}, {2}, location::cuda, other), {}, other).to_vector();
    };
    EXPECT_EQ(std::async(std::launch::async, sort_and_wait).get(), (std::vector<float>{4, 5}));
    sort(x, x, {}, given);
  });
  captured.launch();
  EXPECT_EQ(x.to_vector(), (std::vector<float>{1, 2, 3}));
}

TEST_P(streams, reading_a_tensor_that_the_caller_wrote_leaves_another_threads_capture_alone) {
  const auto stream = make_stream();
  const auto other_stream = make_stream();
  auto x = tensor<float>::from({3, 1, 2}, {3}, location::cuda, {.stream = stream.get()});
  auto y = tensor<float>::from({5}, {1}, location::cuda, {.stream = other_stream.get()});
  keep_busy(other_stream.get());
  check_cuda(cudaMemsetAsync(y.data(), 0, sizeof(float), other_stream.get()), "clear y");
  const graph captured(stream.get(), [&] {
    EXPECT_EQ(std::async(std::launch::async, [&] { return y.to_vector(); }).get(), std::vector<float>{0});
    sort(x, x, {}, {.stream = stream.get(), .backend = requested()});
  });
  captured.launch();
  EXPECT_EQ(x.to_vector(), (std::vector<float>{1, 2, 3}));
}

TEST_P(streams, a_tensor_orders_the_branches_of_a_capture) {
  const auto stream = make_stream();
  const auto branch = make_stream();
  const auto join = [](cudaStream_t from, cudaStream_t to) {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreate(&event), "create an event");
    const owned<cudaEvent_t> owner(event, cudaEventDestroy);
    check_cuda(cudaEventRecord(event, from), "record an event");
    check_cuda(cudaStreamWaitEvent(to, event, 0), "wait for an event");
  };
  const auto x = tensor<int>::from({3, 1, 2}, {3}, location::cuda);
  tensor<int> y;
  const graph captured(stream.get(), [&] {
    join(stream.get(), branch.get());
    keep_busy(stream.get());
    const auto sorted = sort(x, {}, {.stream = stream.get(), .backend = requested()});
    y = inclusive_scan(sorted, {}, {.stream = branch.get(), .backend = requested()});
    join(branch.get(), stream.get());
  });
  captured.launch();
  EXPECT_EQ(y.to_vector(), (std::vector<int>{1, 3, 6}));
}

TEST_P(streams, an_error_that_the_caller_has_not_read_stays_the_callers) {
  const auto x = tensor<float>::from(std::vector<float>(50000, 1), {50000}, location::cuda);
  const cudaError_t theirs = cudaSetDevice(-1);
  ASSERT_NE(theirs, cudaSuccess);
  EXPECT_EQ(inclusive_scan(sort(x, {}, ctx()), {}, ctx()).to_vector().back(), 50000);
  EXPECT_EQ(inclusive_scan(x.reshape({2, -1}), {}, ctx()).to_vector().back(), 25000);
  EXPECT_EQ(cudaGetLastError(), theirs);
}

TEST_P(streams, a_host_view_of_gpu_memory_is_refused) {
  auto on_gpu = tensor<float>::from({3, 1, 2}, {3}, location::cuda);
  tensor<float> on_host({3}, location::host);
  const auto stray = host_view(on_gpu.data(), {3});
  EXPECT_TRUE(refuses(errc::invalid_argument, "sort: x is a host view", [&] { sort(stray, on_host); }));
  EXPECT_TRUE(refuses(errc::invalid_argument, "y is a host view", [&] { inclusive_scan(on_host, stray); }));
  EXPECT_TRUE(refuses(errc::invalid_argument, "GPU memory", [&] { (void)stray.to_vector(); }));

  for (const bool is_managed : {false, true}) {
    void* data = nullptr;
    check_cuda(is_managed ? cudaMallocManaged(&data, 8) : cudaMallocHost(&data, 8), "allocate");
    const owned<void*> memory(data, is_managed ? cudaFree : cudaFreeHost);
    std::fill_n(static_cast<int*>(data), 2, 4);
    EXPECT_EQ(inclusive_scan(host_view(static_cast<int*>(data), {2})).to_vector(), (std::vector<int>{4, 8}));
  }
}

TEST_P(streams, several_threads_each_with_its_own) {
  std::vector<owned<cudaStream_t>> own_streams;
  std::vector<site> sites;
  while (sites.size() < 4) sites.push_back({location::cuda, own_streams.emplace_back(make_stream()).get()});
  check_case("four threads", [&](std::uint64_t seed) { run_in_threads(sites, requested(), seed); });
}

AXISWISE_RUN_ON(streams, targets({backend::automatic, backend::thrust, backend::native, backend::mergesort}));

}  // namespace
}  // namespace axiswise::test
