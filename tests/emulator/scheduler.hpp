#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <optional>
#include <string>

namespace axiswise::emulator {

/// Runs a launch of a legal shape to its end. Returns why it failed, if it did.
std::optional<std::string> run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& kernel);

/// The same for one of its blocks, picked at random.
std::optional<std::string> run_one_block(const cudaLaunchConfig_t& config, const std::function<void()>& kernel);

}  // namespace axiswise::emulator
