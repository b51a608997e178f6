#pragma once

#include <cuda_runtime.h>

#include <string>

namespace axiswise::emulator {

/// Records an error for cudaGetLastError and cudaGetErrorString, and returns its code.
cudaError_t report(cudaError_t status, const std::string& why);

}  // namespace axiswise::emulator
