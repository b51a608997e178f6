// All that the algorithms ask of NCCL or MPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "axiswise/context.hpp"

namespace axiswise::detail::sharded {

/// What this rank sends to one other, and receives from it.
struct transfer {
  const std::byte* from;
  std::size_t sent_bytes;
  std::byte* to;
  std::size_t received_bytes;
};

/// NCCL queues each on the stream. MPI has no use for one, and returns when this rank's part is done.
class collectives {
 public:
  virtual ~collectives() = default;

  /// Replaces each word by its sum over the ranks.
  virtual void sum(std::int64_t* words, int count, CUstream_st* stream) = 0;

  /// `parts` has `bytes` for each rank. This rank's own are filled in, and it gets the others.
  virtual void gather(std::byte* parts, std::size_t bytes, CUstream_st* stream) = 0;

  /// There is a transfer for each rank, this one too.
  virtual void exchange(const std::vector<transfer>& transfers, CUstream_st* stream) = 0;
};

}  // namespace axiswise::detail::sharded
