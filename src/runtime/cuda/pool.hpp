// Where the library's own GPU memory comes from, and goes back to.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/cuda/stream.hpp"

namespace axiswise::detail::runtime {

struct memory_block {
  void* data = nullptr;  ///< null for an empty tensor
  std::size_t bytes = 0;
  device_state* device = nullptr;
  int generation = 0;  ///< a reset takes the blocks of a card without memory pools
};

/// The library's work on some memory, as far as it was queued on one stream.
struct stream_use {
  stream_identity stream;
  std::shared_ptr<const event> last_use;
  std::shared_ptr<const event> last_write = {};
};

/// A block that nothing will be queued on again, but that may still be in use.
struct retired_block {
  memory_block block;
  std::vector<stream_use> uses;  ///< none captured; the latest is last
  /// Streams on which the caller may have queued work of its own, which no event of ours follows.
  std::vector<stream_identity> unseen;
  std::vector<stream_use> captured_uses;  ///< kept only until their events may be destroyed
};

/// In order on `stream`. `bytes` is not 0. In a capture it takes a memory pool, and the block is the graph's.
memory_block allocate_block(std::size_t bytes, cudaStream_t stream);

/// Keeps a block until a stream that may free it is passed to the library again. It makes no CUDA call.
void retire(retired_block retired) noexcept;

/// Frees, in order on `stream`, the retired blocks that were waiting for it.
void free_retired(cudaStream_t stream, const stream_identity& identity);

/// Waits for the GPU if many retired blocks are waiting for streams that do not come again, as `stream` has.
void bound_retired(cudaStream_t stream);

}  // namespace axiswise::detail::runtime
