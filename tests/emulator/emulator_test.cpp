// The emulator must run right kernels right, and expose each kind of wrong one.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "address_sanitizer.hpp"
#include "axiswise/detail/device/grid.cuh"

namespace axiswise::detail {
namespace {

using testing::Each;
using testing::HasSubstr;

struct shape {
  dim3 grid = 1;
  unsigned threads = 32;
  std::size_t shared_bytes = 0;
};

__global__ void call(const std::function<void()>* body) { (*body)(); }

/// The launch's error, or "no error".
std::string run(const shape& size, const std::function<void()>& body, const emulator::settings& settings = {}) {
  emulator::configure(settings);
  const cudaLaunchConfig_t config{size.grid, size.threads, size.shared_bytes, nullptr, nullptr, 0};
  return cudaGetErrorString(cudaLaunchKernelEx(&config, call, &body));
}

/// Each thread reads what the thread `distance` along wrote, with `between` in between. Returns how many saw it.
int count_handovers(unsigned threads, int distance, void (*between)()) {
  int seen = 0;
  run({8, threads, threads * sizeof(int)}, [&] {
    int* slots = shared_memory<int>();
    slots[thread_id()] = thread_id();
    between();
    seen += slots[thread_id() ^ distance] == (thread_id() ^ distance) ? 1 : 0;
  });
  return seen;
}

/// A chain of blocks, each of which waits for the tile before its own.
std::string run_chain(const std::function<std::uint64_t()>& take_tile) {
  std::vector<std::uint64_t> finished(64);
  return run({64}, [&] {
    if (thread_id() != 0) return;
    const std::uint64_t tile = take_tile();
    while (tile > 0 && load_relaxed(&finished[tile - 1]) == 0) pause();
    store_relaxed(&finished[tile], 1);
  });
}

std::vector<std::uint32_t> atomic_ranks(const emulator::settings& settings) {
  std::vector<std::uint32_t> ranks(4 * warp_size);
  const auto body = [&] {
    auto* counter = shared_memory<std::uint32_t>();
    if (lane_id() == 0) *counter = 0;
    sync_warp();
    for (int item = 0; item < 4; ++item) ranks[item * warp_size + lane_id()] = atomic_add(counter, 1);
  };
  run({1, 32, sizeof(std::uint32_t)}, body, settings);
  return ranks;
}

TEST(emulator, runs_every_thread_of_a_2d_grid_once) {
  std::vector<int> visits(3 * 5 * 64);
  EXPECT_EQ(run({{3, 5}, 64}, [&] { ++visits[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x]; }),
            "no error");
  EXPECT_THAT(visits, Each(1));
}

TEST(emulator, warp_operations_match_cuda) {
  const auto body = [] {
    const int lane = lane_id();
    EXPECT_EQ(shuffle(lane * 1.5, 7), 10.5);
    EXPECT_EQ(shuffle_up(lane, 3), lane < 3 ? lane : lane - 3);
    EXPECT_EQ(shuffle_down(lane, 3), lane > 28 ? lane : lane + 3);
    EXPECT_EQ(shuffle_xor(thread_id(), 5), thread_id() ^ 5);
    EXPECT_EQ(ballot(lane % 4 == 1), 0x22222222U);
    EXPECT_EQ(matching_lanes(lane / 8), 0xffU << (lane / 8 * 8));
    EXPECT_TRUE(sync_block_any(thread_id() == 40));
    EXPECT_FALSE(sync_block_any(false));
  };
  EXPECT_EQ(run({1, 64}, body), "no error");
}

TEST(emulator, exposes_a_missing_barrier) {
  EXPECT_EQ(count_handovers(128, 32, sync_block), 8 * 128);
  EXPECT_LT(count_handovers(128, 32, sync_warp), 8 * 128);
  EXPECT_EQ(count_handovers(32, 1, sync_warp), 8 * 32);
  EXPECT_LT(count_handovers(32, 1, [] {}), 8 * 32);
}

TEST(emulator, a_copy_lands_only_at_the_wait) {
  const int source = 42;
  const auto body = [&] {
    int* slot = shared_memory<int>() + thread_id();
    *slot = source;
    start_copy(slot, &source);
    EXPECT_NE(*slot, source);
    finish_copies();
    EXPECT_EQ(*slot, source);
  };
  EXPECT_EQ(run({1, 32, 32 * sizeof(int)}, body), "no error");
}

TEST(emulator, refuses_a_misaligned_copy) {
  alignas(16) const int source[8] = {};
  EXPECT_THAT(run({1, 32, 16}, [&] { __pipeline_memcpy_async(shared_memory<int>(), source + 1, 16); }),
              HasSubstr("misaligned"));
}

TEST(emulator, reports_a_deadlock_and_recovers) {
  EXPECT_THAT(run({}, [] { lane_id() == 3 ? sync_block() : sync_warp(); }), HasSubstr("deadlock"));
  EXPECT_THAT(run({}, [] { lane_id() == 3 ? ballot(true) : shuffle(1U, 0); }), HasSubstr("different operations"));
  EXPECT_EQ(count_handovers(64, 32, sync_block), 8 * 64);
}

TEST(emulator, reports_a_livelock_where_tiles_are_not_taken_by_ticket) {
  std::uint64_t tickets = 0;
  EXPECT_EQ(run_chain([&] { return atomic_add(&tickets, 1); }), "no error");
  EXPECT_THAT(run_chain([] { return blockIdx.x; }), HasSubstr("livelock"));
}

TEST(emulator, orders_colliding_atomics_as_asked) {
  std::vector<std::uint32_t> in_order(4 * warp_size);
  std::iota(in_order.begin(), in_order.end(), 0U);
  EXPECT_EQ(atomic_ranks({1, emulator::atomic_order::by_lane}), in_order);
  const auto shuffled = atomic_ranks({1, emulator::atomic_order::shuffled});
  EXPECT_NE(shuffled, in_order);
  EXPECT_THAT(shuffled, testing::UnorderedElementsAreArray(in_order));
  EXPECT_EQ(atomic_ranks({1, emulator::atomic_order::shuffled}), shuffled);
  EXPECT_NE(atomic_ranks({2, emulator::atomic_order::shuffled}), shuffled);
}

#ifndef AXISWISE_ADDRESS_SANITIZER  // which stops the program at the write
TEST(emulator, reports_a_write_outside_shared_memory) {
  EXPECT_THAT(run({1, 32, 100}, [] { shared_memory<char>()[100] = 1; }), HasSubstr("outside the shared memory"));
  EXPECT_THAT(run({1, 32, 100}, [] { shared_memory<char>()[-1] = 1; }), HasSubstr("outside the shared memory"));
}
#endif

TEST(emulator, refuses_illegal_launches) {
  const auto nothing = [] {};
  EXPECT_THAT(run({{1, 65536}}, nothing), HasSubstr("limits"));
  EXPECT_THAT(run({0}, nothing), HasSubstr("limits"));
  EXPECT_THAT(run({{1, 1, 2}}, nothing), HasSubstr("2D"));
  EXPECT_THAT(run({1, 48}, nothing), HasSubstr("whole warps"));
  EXPECT_THAT(run({1, 32, 64 << 10}, nothing), HasSubstr("opted in"));
  EXPECT_NE(cudaFuncSetAttribute(call, cudaFuncAttributeMaxDynamicSharedMemorySize, 228 << 10), cudaSuccess);
  EXPECT_EQ(cudaFuncSetAttribute(call, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10), cudaSuccess);
  EXPECT_EQ(run({1, 32, 64 << 10}, nothing), "no error");
  EXPECT_THAT(run({1, 32, (64 << 10) + 1}, nothing), HasSubstr("opted in"));
  EXPECT_EQ(cudaFuncSetAttribute(call, cudaFuncAttributeMaxDynamicSharedMemorySize, 48 << 10), cudaSuccess);
}

__global__ void count_visits(row_grid grid, int* visits) {
  if (grid.has_row() && thread_id() == 0) ++visits[grid.row() * grid.tiles() + grid.tile()];
}

// No sort or scan that is small enough for the emulator has this many rows of blocks.
TEST(row_grid, folds_more_rows_than_cuda_allows_in_y) {
  const row_grid grid(65537, 2);
  std::vector<int> visits(grid.rows() * grid.tiles());
  launch(gpu_job({}, nullptr, nullptr), count_visits, grid, {warp_size, 0}, visits.data());
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), visits.size());
}

struct early_access {
  int* word;
  bool writes;
  bool waits_first;
};

__global__ void access_word(row_grid /*grid*/, early_access access) {
  if (access.waits_first) wait_for_previous_kernel();
  if (thread_id() == 7 && access.writes) *access.word = 5;
  if (thread_id() == 7 && !access.writes) *shared_memory<volatile int>() = *access.word;
  wait_for_previous_kernel();
}

TEST(emulator, fails_an_overlapped_kernel_that_touches_memory_before_it_waits) {
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, sizeof(int)), cudaSuccess);
  int* const word = static_cast<int*>(memory);
  const gpu_job job({}, nullptr, nullptr);
  for (const bool writes : {false, true}) {
    *word = 0;
    const auto launch_it = [&](bool waits_first) {
      launch_overlapped(job, access_word, row_grid(1, 3), {warp_size, sizeof(int)}, {word, writes, waits_first});
    };
    EXPECT_THAT([&] { launch_it(false); }, testing::ThrowsMessage<error>(HasSubstr("before it waits")));
    launch_it(true);
    EXPECT_EQ(*word, writes ? 5 : 0);
    EXPECT_NO_THROW(launch(job, access_word, row_grid(1, 3), {warp_size, sizeof(int)}, {word, writes, false}));
  }
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
}

TEST(emulator, tells_whether_the_order_of_atomics_mattered) {
  atomic_ranks({});
  EXPECT_GT(emulator::adds_to_shared(), 0U);
  count_handovers(64, 1, sync_block);
  EXPECT_EQ(emulator::adds_to_shared(), 0U);
}

TEST(emulator, serves_several_host_threads) {
  std::vector<int> seen(4);
  std::vector<std::thread> threads;
  threads.reserve(seen.size());
  for (int& count : seen) threads.emplace_back([&count] { count = count_handovers(256, 128, sync_block); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(seen, Each(8 * 256));
}

}  // namespace
}  // namespace axiswise::detail
