#pragma once

#include <cstdint>
#include <vector>

#include "support/trial.hpp"

namespace axiswise::test {

/// Runs sorts and scans of every size class at once, one host thread a site, and rethrows the first failure.
void run_in_threads(const std::vector<site>& sites, backend requested, std::uint64_t seed);

}  // namespace axiswise::test
