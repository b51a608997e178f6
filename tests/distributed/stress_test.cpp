// Opt-in, as the other stress tests are: memory that runs out or must not grow.
#include <malloc.h>
#include <mpi.h>

#include <cstdint>
#include <vector>

#include "distributed/world.hpp"
#include "gpu/stream.hpp"

namespace axiswise::test {
namespace {

class stress : public across_ranks {
 protected:
  void call_each(std::int64_t length) {
    const auto x = make(std::vector<float>(length, static_cast<float>(-own_rank())));
    EXPECT_EQ(distributed::argsort(ranks(), x).to_vector()[0], (rank_count() - 1 - own_rank()) * length);
    EXPECT_EQ(distributed::topk(ranks(), x, 1 + length / 2).indices.to_vector().back(), length / 2);
    EXPECT_EQ(distributed::inclusive_scan(ranks(), x, {.op = op::min}).to_vector().back(), -own_rank());
  }
};

TEST_P(stress, calls_of_changing_sizes_do_not_grow_the_heap) {
  const int rounds = is_on_gpu() ? 60 : 3000;
  const auto run_rounds = [&] {
    for (int round = 0; round < rounds; ++round) call_each(2 + round * 7919 % 3000);
    return mallinfo2().uordblks;
  };
  const std::size_t settled = run_rounds();
  EXPECT_LE(run_rounds(), settled + (64 << 10));
}

TEST_P(stress, a_full_gpu_stops_a_sort_on_all_ranks) {
  if (!is_on_gpu() || rank_count() == 1) GTEST_SKIP() << "this needs a GPU, and another rank";
  call_each(1000);  // NCCL takes its own memory on first use
  const std::vector<float> items(own_rank() == 0 ? 1 << 26 : 1000, 1);
  tensor<float> x = make(items);
  std::vector<void*> ballast;
  MPI_Barrier(MPI_COMM_WORLD);
  for (std::size_t bytes = std::size_t{1} << 36; own_rank() == 0 && bytes >= (1 << 20); bytes /= 2) {
    for (void* block = nullptr; cudaMalloc(&block, bytes) == cudaSuccess;) ballast.push_back(block);
    cudaGetLastError();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_TRUE(refuses(errc::out_of_memory, "distributed::sort", [&] { distributed::sort(ranks(), x, x); }));
  for (void* block : ballast) cudaFree(block);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(x.to_vector(), items);
  call_each(1000);
}

AXISWISE_RUN_ACROSS_BOTH(stress);

}  // namespace
}  // namespace axiswise::test
