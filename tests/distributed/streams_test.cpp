// What only a GPU has: waits, graphs, and bad data that arrives late.
#include <mpi.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

#include "distributed/world.hpp"
#include "gpu/graph.hpp"

namespace axiswise::test {
namespace {

/// Holds up a stream until it is opened, or for ten seconds.
class gate {
 public:
  explicit gate(cudaStream_t stream) : stream_(stream) {
    const auto hold = [](void* self) {
      gate& held = *static_cast<gate*>(self);
      for (int i = 0; i < 10000 && !held.is_open_; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      held.is_passed_ = true;
    };
    check_cuda(cudaLaunchHostFunc(stream, hold, this), "hold up a stream");
  }

  /// Returns whether the stream was still held up.
  bool open() {
    const bool was_held = !is_passed_;
    is_open_ = true;
    check_cuda(cudaStreamSynchronize(stream_), "finish the stream's work");
    return was_held;
  }

 private:
  cudaStream_t stream_;
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> is_passed_ = false;
};

/// Logits that are large enough for a second collective.
class streams : public across_ranks {
 protected:
  static constexpr std::int64_t rows = 1000;
  static constexpr std::int64_t length = 8;

  void SetUp() override {
    across_ranks::SetUp();
    if (IsSkipped()) return;
    stream = make_stream();
    ctx = {.stream = stream.get()};
    x = tensor<float>({rows, length}, where(), ctx);
    sums = tensor<float>({rows, length}, where(), ctx);
    best = tensor<std::int64_t>({rows, 2}, where(), ctx);
  }

  /// Each item is `scale` times one more than its rank.
  void fill(float scale) {
    const std::vector<float> items(rows * length, scale * static_cast<float>(own_rank() + 1));
    check_cuda(cudaMemcpyAsync(x.data(), items.data(), items.size() * sizeof(float), cudaMemcpyDefault, stream.get()),
               "fill x");
    synchronize(ctx);
  }

  void select_and_scan(const distributed::communicator& over) {
    distributed::topk(over, x, 2, {}, best, {}, ctx);
    distributed::inclusive_scan(over, x, sums, {}, ctx);
  }

  void expect_results(float scale) {
    EXPECT_EQ(best.to_vector(ctx).back(), (scale > 0 ? (rank_count() - 1) * length : 0) + 1);
    const std::int64_t units = length * (own_rank() + 1) * (own_rank() + 2) / 2;
    EXPECT_EQ(sums.to_vector(ctx).back(), scale * static_cast<float>(units));
  }

  owned<cudaStream_t> stream{nullptr, cudaStreamDestroy};
  context ctx;
  tensor<float> x;
  tensor<float> sums;
  tensor<std::int64_t> best;
};

TEST_P(streams, top_k_and_scan_do_not_wait) {
  fill(1);
  select_and_scan(ranks());  // CUDA loads kernels, and NCCL connects, on first use
  fill(-2);
  gate held(stream.get());
  select_and_scan(ranks());
  EXPECT_TRUE(held.open());
  expect_results(-2);
}

TEST_P(streams, top_k_and_scan_replay_on_new_data) {
  for (const bool has_workspace : {false, true}) {
    tensor<std::uint8_t> space({explain([&] { select_and_scan(ranks()); }).workspace_bytes}, where(), ctx);
    if (has_workspace) ctx.workspace = {space.data(), static_cast<std::size_t>(space.size())};
    // The graph needs nothing of the communicator but NCCL's own.
    const graph captured(stream.get(), [&] { select_and_scan(distributed::communicator::from_nccl(world_nccl())); });
    for (const float scale : {1.0F, -3.0F, 5.0F}) {
      fill(scale);
      captured.launch();
      expect_results(scale);
    }
  }
}

TEST_P(streams, a_non_blocking_communicator_serves_too) {
  const auto over = distributed::communicator::from_nccl(world_nccl(/*blocking=*/false));
  fill(2);
  select_and_scan(over);
  expect_results(2);
  const auto sorted = distributed::sort(over, x.select(0, 0), {.descending = true}, ctx);
  EXPECT_EQ(sorted.to_vector()[0], 2 * (rank_count() - own_rank()));
}

TEST_P(streams, a_tensor_from_another_stream_is_waited_for) {
  fill(1);
  const auto other = make_stream();
  keep_busy(other.get());
  const auto doubled = inclusive_scan(x.slice(0, 0, 2), {.axis = 0}, {.stream = other.get()});
  const auto products = distributed::inclusive_scan(ranks(), doubled.slice(1, 0, 1), {.op = op::product}, ctx);
  float expected = 1;
  for (int rank = 0; rank <= own_rank(); ++rank) expected *= static_cast<float>(2 * (rank + 1));
  EXPECT_EQ(products.to_vector()[1], expected);
}

TEST_P(streams, a_sort_that_one_rank_captures_fails_on_all) {
  if (rank_count() == 1) GTEST_SKIP() << "this needs another rank";
  fill(1);
  const auto row = x.select(0, 0);
  const auto sort_row = [&] { distributed::sort(ranks(), row, row, {}, ctx); };
  EXPECT_TRUE(refuses(errc::invalid_argument, "cannot be captured",
                      [&] { own_rank() == 1 ? void(graph(stream.get(), sort_row)) : sort_row(); }));
}

TEST_P(streams, a_graph_reports_a_rank_that_failed_in_its_capture) {
  if (rank_count() == 1) GTEST_SKIP() << "this needs another rank";
  fill(1);
  auto status = make(std::vector<std::int32_t>{0});
  ctx.status = status.data();
  const auto scan_row = [&] {
    distributed::inclusive_scan(ranks(), x.select(0, 0), own_rank() == 0 ? output() : sums.select(0, 0), {}, ctx);
  };
  const graph captured(stream.get(),
                       [&] { own_rank() == 0 ? void(refuses(errc::invalid_argument, "", scan_row)) : scan_row(); });
  captured.launch();
  synchronize(ctx);
  EXPECT_EQ(status.to_vector()[0] != 0, own_rank() != 0);
}

TEST_P(streams, one_rank_s_earlier_bad_data_stops_a_sort_on_all) {
  fill(1);
  if (own_rank() == 0) {
    gather(x.select(0, 0), make(std::vector<int>{99}), sums.select(0, 0).slice(0, 0, 1), {}, ctx);
    check_cuda(cudaStreamSynchronize(stream.get()), "finish the stream's work");
  }
  const auto row = x.select(0, 0);
  EXPECT_TRUE(refuses(errc::invalid_data, "an earlier call had bad data: gather",
                      [&] { distributed::sort(ranks(), row, row, {}, ctx); }));
  distributed::sort(ranks(), row, row, {}, ctx);
  synchronize(ctx);
}

TEST_P(streams, bad_data_that_is_heard_late_causes_no_more) {
  fill(1);
  int errors = 0;
  for (int round = 0; round < 4; ++round) {
    try {
      distributed::topk(ranks(), x, round == 0 && own_rank() == 0 ? -1 : 2, {}, best, {}, ctx);
    } catch (const error&) {
      ++errors;
    }
    check_cuda(cudaStreamSynchronize(stream.get()), "finish the stream's work");
  }
  EXPECT_EQ(errors, 1);
  EXPECT_EQ(best.to_vector(ctx).back(), (rank_count() - 1) * length + 1);
}

AXISWISE_RUN_ACROSS(streams, location::cuda);

// Nothing can call off a collective that is queued, so this ends the ranks' GPU contexts, where NCCL would hang.
TEST(fatal, large_messages_of_different_sizes) {
  if (world_nccl() == nullptr) GTEST_SKIP() << "no usable GPU";
  const auto over = distributed::communicator::from_nccl(world_nccl());
  const auto x = tensor<float>::from({1, 2, 3}, {3});
  EXPECT_TRUE(refuses(errc::cuda, "assert", [&] {
    (void)distributed::topk(over, x.broadcast({900, 3}), 1 + own_rank()).values.to_vector();
  }));
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Abort(MPI_COMM_WORLD, EXIT_SUCCESS);  // NCCL cannot be closed
}

}  // namespace
}  // namespace axiswise::test
