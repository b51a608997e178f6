#include <nccl.h>

#include <string>
#include <thread>

#include "axiswise/detail/device/cuda_check.cuh"
#include "distributed/rank_group.hpp"

namespace axiswise {
namespace detail::sharded {
namespace {

/// `what` completes "NCCL could not ...".
void check_nccl(ncclResult_t status, const char* what) {
  if (status == ncclSuccess) return;
  throw error(errc::communication, std::string("NCCL could not ") + what + ": " + ncclGetErrorString(status));
}

class nccl_collectives final : public collectives {
 public:
  nccl_collectives(ncclComm_t comm, int rank) : comm_(comm), rank_(rank) {}

  void sum(std::int64_t* words, int count, cudaStream_t stream) override {
    finish_queueing(ncclAllReduce(words, words, count, ncclInt64, ncclSum, comm_, stream), "add up the ranks' counts");
  }

  void gather(std::byte* parts, std::size_t bytes, cudaStream_t stream) override {
    finish_queueing(ncclAllGather(parts + rank_ * bytes, parts, bytes, ncclUint8, comm_, stream),
                    "gather the ranks' messages");
  }

  void exchange(const std::vector<transfer>& transfers, cudaStream_t stream) override {
    // NCCL would give this copy only as many threads as it gives a link.
    if (const transfer& own = transfers[rank_]; own.sent_bytes != 0) {
      check_cuda(cudaMemcpyAsync(own.to, own.from, own.sent_bytes, cudaMemcpyDefault, stream), "copy on the GPU");
    }
    check_nccl(ncclGroupStart(), "begin an exchange");
    ncclResult_t posted = ncclSuccess;  // the group must end even after an error
    const auto note = [&](ncclResult_t status) {
      if (status != ncclSuccess && status != ncclInProgress) posted = status;
    };
    for (int peer = 0; peer < static_cast<int>(transfers.size()); ++peer) {
      const transfer& with = transfers[peer];
      if (peer == rank_) continue;
      if (with.sent_bytes != 0) note(ncclSend(with.from, with.sent_bytes, ncclUint8, peer, comm_, stream));
      if (with.received_bytes != 0) note(ncclRecv(with.to, with.received_bytes, ncclUint8, peer, comm_, stream));
    }
    finish_queueing(ncclGroupEnd(), "exchange the items");
    check_nccl(posted, "exchange the items");
  }

 private:
  /// A non-blocking communicator returns before its work is on the stream.
  void finish_queueing(ncclResult_t status, const char* what) const {
    while (status == ncclInProgress) {
      std::this_thread::yield();
      check_nccl(ncclCommGetAsyncError(comm_, &status), what);
    }
    check_nccl(status, what);
  }

  ncclComm_t comm_;
  int rank_;
};

rank_group group_over(ncclComm_t comm) {
  if (comm == nullptr) throw error(errc::invalid_argument, "the communicator is null");
  int rank = 0;
  int size = 0;
  int gpu = 0;
  check_nccl(ncclCommUserRank(comm, &rank), "give this rank's number");
  check_nccl(ncclCommCount(comm, &size), "count the ranks");
  check_nccl(ncclCommCuDevice(comm, &gpu), "name this rank's GPU");
  return {rank, size, std::make_unique<nccl_collectives>(comm, rank), gpu_processor(gpu, reserve_bytes(size))};
}

}  // namespace
}  // namespace detail::sharded

distributed::communicator distributed::communicator::from_nccl(ncclComm* comm) {
  return detail::sharded::make_communicator("from_nccl", [&] { return detail::sharded::group_over(comm); });
}

}  // namespace axiswise
