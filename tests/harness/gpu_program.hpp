// What a test program does without a GPU, and the frame of those that nvcc compiles, which cannot use the C++20
// fixtures.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

#include "axiswise/context.hpp"

namespace axiswise::test {

/// What CTest is told to show as skipped.
inline constexpr int skipped_status = 77;

inline bool is_gpu_required() {
  const char* setting = std::getenv("AXISWISE_REQUIRE_GPU");
  return setting != nullptr && std::string_view(setting) == "1";
}

inline void expect(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error(claim);
  std::printf("right: %s\n", claim.c_str());
}

/// The program's exit status.
inline int run_on_gpu(void (*checks)()) try {
  if (default_location() != location::cuda) {
    std::puts("no usable GPU");
    return is_gpu_required() ? EXIT_FAILURE : skipped_status;
  }
  checks();
  return EXIT_SUCCESS;
} catch (const std::exception& failure) {
  std::printf("FAILED: %s\n", failure.what());
  return EXIT_FAILURE;
}

}  // namespace axiswise::test
