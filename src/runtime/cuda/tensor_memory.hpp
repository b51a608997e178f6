#pragma once

#include <cstddef>
#include <memory>

#include "axiswise/view.hpp"
#include "runtime/cuda/stream.hpp"

namespace axiswise::detail::runtime {

/// `allocate_tensor`, less the upkeep that may wait for the GPU.
std::shared_ptr<storage> allocate_ordered(std::size_t bytes, std::size_t alignment, cudaStream_t stream,
                                          allocator* source);

/// The stream that last wrote, or else allocated, memory from `allocate_tensor`.
stream_identity last_writer_of(const storage& memory);

}  // namespace axiswise::detail::runtime
