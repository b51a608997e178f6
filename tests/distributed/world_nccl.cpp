#include <mpi.h>
#include <nccl.h>

#include <cstdlib>
#include <map>
#include <string>
#include <utility>

#include "distributed/world.hpp"
#include "gpu/stream.hpp"

namespace axiswise::test {
namespace {

/// By whether they block.
std::map<bool, ncclComm_t>& open_communicators() {
  static std::map<bool, ncclComm_t> open;
  return open;
}

/// NCCL refuses two ranks on one GPU, unless each seems to be on a host of its own.
void choose_gpu() {
  int gpus = 0;
  check_cuda(cudaGetDeviceCount(&gpus), "count the GPUs");
  check_cuda(cudaSetDevice(own_rank() % gpus), "choose a GPU");
  if (gpus >= rank_count()) return;
  setenv("NCCL_HOSTID", ("rank" + std::to_string(own_rank())).c_str(), 1);
  setenv("NCCL_SOCKET_IFNAME", "lo", 1);
}

}  // namespace

ncclComm* world_nccl(bool blocking) {
  if (default_location() != location::cuda) return nullptr;
  if (open_communicators().empty()) choose_gpu();
  ncclComm_t& comm = open_communicators()[blocking];
  if (comm != nullptr) return comm;
  ncclUniqueId id{};
  if (own_rank() == 0) ncclGetUniqueId(&id);
  MPI_Bcast(&id, sizeof(id), MPI_BYTE, 0, MPI_COMM_WORLD);
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = blocking ? 1 : 0;
  ncclResult_t state = ncclCommInitRankConfig(&comm, rank_count(), id, own_rank(), &config);
  if (!blocking) state = ncclInProgress;
  while (state == ncclInProgress) ncclCommGetAsyncError(comm, &state);
  require(state == ncclSuccess, std::string("NCCL did not start: ") + ncclGetErrorString(state));
  return comm;
}

void close_nccl() {
  for (const auto& [blocking, comm] : std::exchange(open_communicators(), {})) ncclCommDestroy(comm);
}

}  // namespace axiswise::test
