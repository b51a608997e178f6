#pragma once

#include "axiswise/view.hpp"
#include "runtime/cuda/stream.hpp"

namespace axiswise::detail::runtime {

/// The stream that last wrote, or else allocated, memory from `allocate_tensor`.
stream_identity last_writer_of(const storage& memory);

}  // namespace axiswise::detail::runtime
