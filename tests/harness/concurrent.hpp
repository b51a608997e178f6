#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "harness/trial.hpp"

namespace axiswise::test {

/// Runs `body` on `count` threads at once, and rethrows the first failure.
void on_threads(int count, const std::function<void(int thread)>& body);

/// Runs sorts and scans of every size class at once, one host thread a site.
void run_in_threads(const std::vector<site>& sites, backend requested, std::uint64_t seed);

}  // namespace axiswise::test
