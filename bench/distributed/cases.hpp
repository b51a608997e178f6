// The calls that axiswise_distributed_bench times, with their checks. Each item is a function of its place in the whole
// tensor, so a rank can check its results without the others' data.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "axiswise/distributed.hpp"

namespace axiswise::bench {

struct sharded_trial {
  std::function<void()> call;
  std::function<void()> call_on_share;  ///< the one-GPU call, on this rank's share alone
  std::function<bool()> is_right;       ///< a collective, about the last `call`
};

struct sharded_case {
  std::string name;
  std::function<sharded_trial(const distributed::communicator&, const context&)> prepare;
};

/// Sorts and scans have `length` items a rank. A top-k's vocabulary is shared out.
std::vector<sharded_case> sharded_cases(std::int64_t length);

}  // namespace axiswise::bench
