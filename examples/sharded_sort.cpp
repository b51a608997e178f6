// Sorts an array that is shared out among MPI ranks, and checks the result.
//
//   mpirun -n 4 axiswise_sharded_sort [items a rank]
//
// With a GPU for each rank, NCCL moves the items. Otherwise they stay on the host, and MPI does.
#include <mpi.h>

#include <axiswise/distributed.hpp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#ifdef WITH_NCCL
#include <cuda_runtime.h>
#include <nccl.h>
#endif

namespace ax = axiswise;

namespace {

/// Item i of the whole array. There are few values, so most of the order rests on stability.
float item_at(std::int64_t i) { return static_cast<float>(static_cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15 >> 54); }

bool holds_on_all(bool holds) {
  MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_CXX_BOOL, MPI_LAND, MPI_COMM_WORLD);
  return holds;
}

bool sort_and_check(const ax::distributed::communicator& ranks, ax::location where, std::int64_t length) {
  std::vector<float> share(length);
  for (std::int64_t i = 0; i < length; ++i) share[i] = item_at(ranks.rank() * length + i);
  const auto x = ax::tensor<float>::from(share, {length}, where);

  const std::vector<float> values = ax::distributed::sort(ranks, x).to_vector();
  const std::vector<std::int64_t> indices = ax::distributed::argsort(ranks, x).to_vector();

  // If (item, index) rises all the way, and the indices are in range, they are the stable order of the whole array.
  std::int64_t before = -1;
  const int next = ranks.rank() + 1 < ranks.size() ? ranks.rank() + 1 : MPI_PROC_NULL;
  const int previous = ranks.rank() > 0 ? ranks.rank() - 1 : MPI_PROC_NULL;
  MPI_Sendrecv(&indices.back(), 1, MPI_INT64_T, next, 0, &before, 1, MPI_INT64_T, previous, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  bool is_right = true;
  for (std::int64_t i = 0; i < length; before = indices[i++]) {
    const std::int64_t index = indices[i];
    const bool rises = before < 0 || std::pair(item_at(before), before) < std::pair(item_at(index), index);
    is_right = is_right && rises && index >= 0 && index < ranks.size() * length && values[i] == item_at(index);
  }
  std::printf("rank %d, on the %s: %lld items, from %g to %g\n", ranks.rank(),
              where == ax::location::host ? "host" : "GPU", static_cast<long long>(length), values.front(),
              values.back());
  return holds_on_all(is_right);
}

#ifdef WITH_NCCL
/// Null unless every rank has a GPU. Ranks can share one if each has its own NCCL_HOSTID.
ncclComm_t start_nccl(int rank, int size) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  int rank_here = 0;
  MPI_Comm_rank(machine, &rank_here);
  MPI_Comm_free(&machine);
  int gpus = 0;
  const bool has_gpus = cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0;
  if (!holds_on_all(has_gpus && (rank_here < gpus || std::getenv("NCCL_HOSTID") != nullptr))) return nullptr;

  cudaSetDevice(rank_here % gpus);
  ncclUniqueId id{};
  if (rank == 0) ncclGetUniqueId(&id);
  MPI_Bcast(&id, sizeof(id), MPI_BYTE, 0, MPI_COMM_WORLD);
  ncclComm_t comm = nullptr;
  if (const ncclResult_t status = ncclCommInitRank(&comm, size, id, rank); status != ncclSuccess) {
    throw std::runtime_error(std::string("NCCL did not start: ") + ncclGetErrorString(status));
  }
  return comm;
}
#endif

bool run(std::int64_t length) {
  const auto on_host = ax::distributed::communicator::from_mpi(MPI_COMM_WORLD);
#ifdef WITH_NCCL
  if (ncclComm_t comm = start_nccl(on_host.rank(), on_host.size())) {
    const bool is_right = sort_and_check(ax::distributed::communicator::from_nccl(comm), ax::location::cuda, length);
    ncclCommDestroy(comm);
    return is_right;
  }
#endif
  return sort_and_check(on_host, ax::location::host, length);
}

}  // namespace

int main(int argc, char** argv) try {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  char* end = nullptr;
  const std::int64_t length = argc > 1 ? std::strtoll(argv[1], &end, 10) : 1000000;
  if (length < 1 || argc > 2 || (end != nullptr && *end != '\0')) {
    throw std::invalid_argument("usage: mpirun -n <ranks> axiswise_sharded_sort [items a rank, at least 1]");
  }
  const bool is_right = run(length);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::puts(is_right ? "sorted, and stable across ranks" : "WRONG");
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}
