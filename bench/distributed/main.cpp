// Times the calls across ranks: each rank's own work, what it sends, and with a GPU for each rank the whole call.
//
//   mpirun -n 8 axiswise_distributed_bench [items a rank]
#include <mpi.h>
#include <nccl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "cases.hpp"
#include "turns.hpp"

namespace axiswise::bench {
namespace {

double greatest_of_ranks(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

/// Of the slowest rank's medians.
template <class Measure>
double typical(const Measure& measure) {
  std::vector<double> runs(5);
  std::generate(runs.begin(), runs.end(), measure);
  std::sort(runs.begin(), runs.end());
  return greatest_of_ranks(runs[runs.size() / 2]);
}

/// Returns whether any ranks share a GPU. NCCL allows that only if each seems to be on a host of its own.
bool choose_gpu(int rank) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  int rank_here = 0;
  MPI_Comm_rank(machine, &rank_here);
  MPI_Comm_free(&machine);
  int gpus = 0;
  check_cuda(cudaGetDeviceCount(&gpus), "count the GPUs");
  check_cuda(cudaSetDevice(rank_here % gpus), "choose a GPU");
  if (greatest_of_ranks(rank_here >= gpus ? 1 : 0) == 0) return false;
  setenv("NCCL_HOSTID", ("rank" + std::to_string(rank)).c_str(), 1);
  setenv("NCCL_SOCKET_IFNAME", "lo", /*overwrite=*/0);
  return true;
}

ncclComm_t start_nccl(int rank, int size) {
  ncclUniqueId id{};
  if (rank == 0) ncclGetUniqueId(&id);
  MPI_Bcast(&id, sizeof(id), MPI_BYTE, 0, MPI_COMM_WORLD);
  ncclComm_t comm = nullptr;
  if (const ncclResult_t status = ncclCommInitRank(&comm, size, id, rank); status != ncclSuccess) {
    throw std::runtime_error(std::string("NCCL did not start: ") + ncclGetErrorString(status));
  }
  return comm;
}

/// By the host's clock, with the network.
double wall_us(const sharded_trial& trial, const context& ctx) {
  synchronize(ctx);
  MPI_Barrier(MPI_COMM_WORLD);
  const auto began = std::chrono::steady_clock::now();
  trial.call();
  synchronize(ctx);
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count();
}

bool run_cases(ncclComm_t comm, bool share_gpus, std::int64_t length) {
  const auto ranks = distributed::communicator::from_nccl(comm);
  const context ctx{cudaStreamPerThread};
  turn_timer timer(ranks.rank(), ranks.size(), ctx.stream);
  timed_collectives::install(ranks, timer);
  if (ranks.rank() == 0) {
    std::printf("%d ranks%s. Times are in us, of the slowest rank.\n", ranks.size(),
                share_gpus ? " that share GPUs, so whole calls are not timed" : "");
    std::printf("%-32s %12s %12s %12s %12s %12s\n", "case", "share alone", "local", "bytes sent", "collectives",
                "whole call");
  }

  bool all_right = true;
  for (const sharded_case& next : sharded_cases(length)) {
    const sharded_trial trial = next.prepare(ranks, ctx);
    trial.call_on_share();
    const double alone_us = typical([&] { return timer.measure(trial.call_on_share).local_us; });
    trial.call();
    rank_costs last;
    const double local_us = typical([&] { return (last = timer.measure(trial.call)).local_us; });
    const double sent_bytes = greatest_of_ranks(last.sent_bytes);
    const std::string whole =
        share_gpus ? "" : std::to_string(std::lround(typical([&] { return wall_us(trial, ctx); })));
    const bool is_right = greatest_of_ranks(trial.is_right() ? 0 : 1) == 0;
    all_right = all_right && is_right;
    if (ranks.rank() != 0) continue;
    std::printf("%-32s %12.1f %12.1f %12.0f %12d %12s%s\n", next.name.c_str(), alone_us, local_us, sent_bytes,
                last.collectives, whole.c_str(), is_right ? "" : "  WRONG");
    std::fflush(stdout);
  }
  return all_right;
}

}  // namespace
}  // namespace axiswise::bench

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  char* end = nullptr;
  const std::int64_t length = argc > 1 ? std::strtoll(argv[1], &end, 10) : 1 << 26;
  if (length < 1 || argc > 2 || (end != nullptr && *end != '\0')) {
    throw std::invalid_argument("usage: mpirun -n <ranks> axiswise_distributed_bench [items a rank, at least 1]");
  }
  if (axiswise::default_location() != axiswise::location::cuda) throw std::runtime_error("this benchmark needs a GPU");
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const bool share_gpus = axiswise::bench::choose_gpu(rank);
  ncclComm_t comm = axiswise::bench::start_nccl(rank, size);
  const bool all_right = axiswise::bench::run_cases(comm, share_gpus, length);
  ncclCommDestroy(comm);
  MPI_Finalize();
  return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}
