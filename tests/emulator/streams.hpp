#pragma once

#include <cuda_runtime.h>

#include <functional>

namespace axiswise::emulator {

using work = std::function<cudaError_t()>;

/// Does it now, keeps it for when the stream is waited for, or adds it to the stream's graph.
cudaError_t enqueue(cudaStream_t stream, work next);

bool is_captured(cudaStream_t stream);

/// Does all that has been put off, on streams that are destroyed too.
cudaError_t finish_all_streams();

}  // namespace axiswise::emulator
