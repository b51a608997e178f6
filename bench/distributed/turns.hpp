// Times what one rank does between its collectives. The ranks take turns, so that the time is right even if they share
// a GPU.
#pragma once

#include <cuda_runtime.h>
#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "axiswise/detail/device/cuda_check.cuh"
#include "distributed/rank_group.hpp"

namespace axiswise::bench {

using detail::check_cuda;

/// Of one call, on one rank.
struct rank_costs {
  double local_us = 0;
  double sent_bytes = 0;  ///< handed to collectives, but for the items that a rank keeps
  int collectives = 0;
};

class turn_timer {
 public:
  turn_timer(int rank, int ranks, cudaStream_t stream) : rank_(rank), ranks_(ranks), stream_(stream) {
    check_cuda(cudaEventCreate(&began_), "create an event");
    check_cuda(cudaEventCreate(&ended_), "create an event");
  }
  turn_timer(const turn_timer&) = delete;
  turn_timer& operator=(const turn_timer&) = delete;
  ~turn_timer() {
    cudaEventDestroy(began_);
    cudaEventDestroy(ended_);
  }

  template <class Call>
  rank_costs measure(const Call& call) {
    costs_ = {};
    begin_turn(/*flushes=*/true);
    call();
    end_turn();
    is_measuring_ = false;
    return costs_;
  }

  template <class Collective>
  void pause_for(std::size_t sent_bytes, const Collective& collective) {
    if (!is_measuring_) return collective();
    costs_.sent_bytes += static_cast<double>(sent_bytes);
    ++costs_.collectives;
    end_turn();
    collective();
    begin_turn(/*flushes=*/false);
  }

 private:
  void begin_turn(bool flushes) {
    is_measuring_ = true;
    check_cuda(cudaStreamSynchronize(stream_), "finish the stream's work");
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_ > 0) MPI_Recv(nullptr, 0, MPI_BYTE, rank_ - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    // The host gets ahead of the GPU, as it is in a program that does not stop at each collective.
    const auto hold = [](void*) { std::this_thread::sleep_for(std::chrono::microseconds(500)); };
    check_cuda(cudaLaunchHostFunc(stream_, hold, nullptr), "hold up the stream");
    check_cuda(cudaMemsetAsync(larger_than_l2_.data(), 0, flushes ? larger_than_l2_.size() : 1, stream_), "flush L2");
    check_cuda(cudaEventRecord(began_, stream_), "record an event");
  }

  void end_turn() {
    check_cuda(cudaEventRecord(ended_, stream_), "record an event");
    check_cuda(cudaStreamSynchronize(stream_), "finish the stream's work");
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, began_, ended_), "read a time");
    costs_.local_us += 1000.0 * milliseconds;
    if (rank_ + 1 < ranks_) MPI_Send(nullptr, 0, MPI_BYTE, rank_ + 1, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
  }

  int rank_;
  int ranks_;
  cudaStream_t stream_;
  tensor<std::uint8_t> larger_than_l2_{{256 << 20}, location::cuda, {stream_}};
  cudaEvent_t began_ = nullptr;
  cudaEvent_t ended_ = nullptr;
  bool is_measuring_ = false;
  rank_costs costs_;
};

class timed_collectives final : public detail::sharded::collectives {
 public:
  /// Puts the timer between a communicator and NCCL.
  static void install(const distributed::communicator& ranks, turn_timer& timer) {
    auto& links = detail::sharded::communicator_access::group_of(ranks).links;
    links = std::make_unique<timed_collectives>(std::move(links), ranks.rank(), timer);
  }

  timed_collectives(std::unique_ptr<collectives> real, int rank, turn_timer& timer)
      : real_(std::move(real)), rank_(rank), timer_(timer) {}

  void sum(std::int64_t* words, int count, cudaStream_t stream) override {
    timer_.pause_for(count * sizeof(*words), [&] { real_->sum(words, count, stream); });
  }

  void gather(std::byte* parts, std::size_t bytes, cudaStream_t stream) override {
    timer_.pause_for(bytes, [&] { real_->gather(parts, bytes, stream); });
  }

  void exchange(const std::vector<detail::sharded::transfer>& transfers, cudaStream_t stream) override {
    std::size_t bytes = 0;
    for (const auto& with : transfers) bytes += with.sent_bytes;
    timer_.pause_for(bytes - transfers[rank_].sent_bytes, [&] { real_->exchange(transfers, stream); });
  }

 private:
  std::unique_ptr<collectives> real_;
  int rank_;
  turn_timer& timer_;
};

}  // namespace axiswise::bench
