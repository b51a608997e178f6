#include "nccl.h"

#include <mpi.h>

#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

#include "emulator/streams.hpp"

// NOLINTBEGIN(readability-identifier-naming)

struct ncclComm {
  MPI_Comm ranks = MPI_COMM_NULL;
  int device = 0;
  bool blocking = true;
  /// What a non-blocking communicator has yet to put on its stream. Asking for its state does that.
  std::vector<std::pair<cudaStream_t, axiswise::emulator::work>> in_progress = {};
};

namespace {

void require(bool holds, const char* failure) {
  if (holds) return;
  std::fprintf(stderr, "emulated NCCL: %s\n", failure);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void require_same(std::int64_t value, MPI_Comm ranks) {
  std::int64_t extremes[] = {value, -value};
  MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT64_T, MPI_MAX, ranks);
  require(extremes[0] == -extremes[1], "the ranks differ in a collective, or in its size");
}

template <class Work>
ncclResult_t queue(ncclComm_t comm, cudaStream_t stream, const Work& work) {
  int device = 0;
  cudaGetDevice(&device);
  require(device == comm->device, "another GPU is current");
  require(comm->in_progress.empty(), "the last call is still in progress");
  comm->in_progress.emplace_back(stream, [work] { return work(), cudaSuccess; });
  ncclResult_t state = ncclInProgress;
  if (comm->blocking) ncclCommGetAsyncError(comm, &state);
  return state;
}

struct message {
  const void* from;
  void* to;
  int bytes;
  int peer;
};

struct {
  std::vector<message> messages;
  ncclComm_t comm;
  cudaStream_t stream;
} group;

ncclResult_t add_to_group(const message& added, ncclComm_t comm, cudaStream_t stream) {
  group.messages.push_back(added);
  group.comm = comm;
  group.stream = stream;
  return ncclSuccess;
}

void deliver(const std::vector<message>& messages, MPI_Comm ranks) {
  std::vector<MPI_Request> requests(messages.size());
  std::vector<MPI_Status> statuses(messages.size());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const auto& [from, to, bytes, peer] = messages[i];
    to != nullptr ? MPI_Irecv(to, bytes, MPI_BYTE, peer, 0, ranks, &requests[i])
                  : MPI_Isend(from, bytes, MPI_BYTE, peer, 0, ranks, &requests[i]);
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    int bytes = messages[i].bytes;
    if (messages[i].to != nullptr) MPI_Get_count(&statuses[i], MPI_BYTE, &bytes);
    require(bytes == messages[i].bytes, "a send and its receive differ in size");
  }
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t /*result*/) { return "no error"; }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  *id = {};
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int /*ranks*/, ncclUniqueId /*id*/, int /*rank*/,
                                    ncclConfig_t* config) {
  *comm = new ncclComm{.blocking = config->blocking != 0};
  MPI_Comm_dup(MPI_COMM_WORLD, &(*comm)->ranks);
  cudaGetDevice(&(*comm)->device);
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  MPI_Comm_free(&comm->ranks);
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  for (auto& [stream, work] : std::exchange(comm->in_progress, {})) {
    require(axiswise::emulator::enqueue(stream, std::move(work)) == cudaSuccess, "the stream refused a collective");
  }
  *state = ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) { return MPI_Comm_rank(comm->ranks, rank), ncclSuccess; }

ncclResult_t ncclCommCount(ncclComm_t comm, int* count) { return MPI_Comm_size(comm->ranks, count), ncclSuccess; }

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int* device) {
  *device = comm->device;
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t /*op*/,
                           ncclComm_t comm, cudaStream_t stream) {
  require(from == to && type == ncclInt64, "only sums of i64 in place are emulated");
  return queue(comm, stream, [=] {
    require_same(-static_cast<std::int64_t>(count), comm->ranks);
    MPI_Allreduce(MPI_IN_PLACE, to, static_cast<int>(count), MPI_INT64_T, MPI_SUM, comm->ranks);
  });
}

ncclResult_t ncclAllGather(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclComm_t comm,
                           cudaStream_t stream) {
  int rank = 0;
  ncclCommUserRank(comm, &rank);
  require(from == static_cast<char*>(to) + rank * count && type == ncclUint8, "only bytes in place are emulated");
  return queue(comm, stream, [=] {
    require_same(static_cast<std::int64_t>(count), comm->ranks);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, to, static_cast<int>(count), MPI_BYTE, comm->ranks);
  });
}

ncclResult_t ncclGroupStart() { return ncclSuccess; }

ncclResult_t ncclGroupEnd() {
  if (group.messages.empty()) return ncclSuccess;
  return queue(group.comm, group.stream,
               [messages = std::exchange(group.messages, {}), ranks = group.comm->ranks] { deliver(messages, ranks); });
}

ncclResult_t ncclSend(const void* from, std::size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return add_to_group({from, nullptr, static_cast<int>(count), peer}, comm, stream);
}

ncclResult_t ncclRecv(void* to, std::size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return add_to_group({nullptr, to, static_cast<int>(count), peer}, comm, stream);
}

// NOLINTEND(readability-identifier-naming)
