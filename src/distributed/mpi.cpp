#include <mpi.h>

#include <string>
#include <vector>

#include "distributed/rank_group.hpp"

namespace axiswise {
namespace detail::sharded {
namespace {

/// `what` completes "MPI could not ...". MPI itself ends the job, unless the caller asked it to return errors.
void check_mpi(int status, const char* what) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw error(errc::communication, std::string("MPI could not ") + what + ": " + text);
}

/// Datatypes for ranges of bytes. Before MPI 4 counts and offsets are ints, but those within a datatype are not.
class byte_ranges {
 public:
  byte_ranges() = default;
  byte_ranges(const byte_ranges&) = delete;
  byte_ranges& operator=(const byte_ranges&) = delete;
  ~byte_ranges() {
    for (MPI_Datatype& type : made_) MPI_Type_free(&type);
  }

  /// Its extent is `bytes`.
  MPI_Datatype make(MPI_Aint offset, std::size_t bytes) {
    constexpr int block_bytes = 1 << 20;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (made_.empty()) {
      check_mpi(MPI_Type_contiguous(block_bytes, MPI_BYTE, &type), "make a datatype");
      made_.push_back(type);
    }
    const std::size_t rest = bytes % block_bytes;
    const int counts[] = {static_cast<int>(bytes / block_bytes), static_cast<int>(rest)};
    const MPI_Aint offsets[] = {offset, offset + static_cast<MPI_Aint>(bytes - rest)};
    const MPI_Datatype parts[] = {made_[0], MPI_BYTE};
    check_mpi(MPI_Type_create_struct(2, counts, offsets, parts, &type), "make a datatype");
    check_mpi(MPI_Type_commit(&made_.emplace_back(type)), "make a datatype");
    return made_.back();
  }

 private:
  std::vector<MPI_Datatype> made_;  ///< the first is a block
};

/// Only collectives, which cannot be mistaken for the caller's own messages.
class mpi_collectives final : public collectives {
 public:
  explicit mpi_collectives(MPI_Comm comm) : comm_(comm) {}

  void sum(std::int64_t* words, int count, CUstream_st* /*stream*/) override {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_SUM, comm_), "add up the ranks' counts");
  }

  void gather(std::byte* parts, std::size_t bytes, CUstream_st* /*stream*/) override {
    byte_ranges types;
    check_mpi(MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, parts, 1, types.make(0, bytes), comm_),
              "gather the ranks' messages");
  }

  void exchange(const std::vector<transfer>& transfers, CUstream_st* /*stream*/) override {
    const transfer& first = transfers[0];
    byte_ranges types;
    std::vector<MPI_Datatype> sent;
    std::vector<MPI_Datatype> received;
    for (const transfer& with : transfers) {
      sent.push_back(types.make(with.from - first.from, with.sent_bytes));
      received.push_back(types.make(with.to - first.to, with.received_bytes));
    }
    const std::vector<int> ones(transfers.size(), 1);
    const std::vector<int> zeros(transfers.size(), 0);
    check_mpi(MPI_Alltoallw(first.from, ones.data(), zeros.data(), sent.data(), first.to, ones.data(), zeros.data(),
                            received.data(), comm_),
              "exchange the items");
  }

 private:
  MPI_Comm comm_;
};

rank_group group_over(MPI_Comm comm) {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun == 0 || has_ended != 0) throw error(errc::invalid_argument, "MPI is not initialised");
  if (comm == MPI_COMM_NULL) throw error(errc::invalid_argument, "the communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  check_mpi(MPI_Comm_test_inter(comm, &joins_two_groups), "describe the communicator");
  if (joins_two_groups != 0) throw error(errc::invalid_argument, "the communicator is an intercommunicator");
  int rank = 0;
  int size = 0;
  check_mpi(MPI_Comm_rank(comm, &rank), "give this rank's number");
  check_mpi(MPI_Comm_size(comm, &size), "count the ranks");
  return {rank, size, std::make_unique<mpi_collectives>(comm), host_processor(reserve_bytes(size))};
}

}  // namespace
}  // namespace detail::sharded

distributed::communicator distributed::communicator::from_mpi(MPI_Comm comm) {
  return detail::sharded::make_communicator("from_mpi", [&] { return detail::sharded::group_over(comm); });
}

}  // namespace axiswise
