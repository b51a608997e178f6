// Asks `explain` about many packed cases, without making data for each.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "axiswise/tensor.hpp"
#include "support/sample_trial.hpp"
#include "support/scan_trial.hpp"
#include "support/sort_trial.hpp"
#include "support/topk_trial.hpp"

namespace axiswise::test {

class planner {
 public:
  /// With room for no items the tensors are null, and plans are for the worst case.
  planner(location where, backend requested, std::int64_t max_items);

  plan operator()(const sort_case& sorted);
  plan operator()(const scan_case& scanned);
  plan operator()(const topk_case& selected);
  plan operator()(const sample_case& sampled);

 private:
  raw_tensor tensor_in(std::size_t buffer, const extents& size);

  location where_;
  context context_;
  std::array<tensor<std::uint64_t>, 4> buffers_;
};

/// Each n below `most` whose plan differs from that of n + 1, in its algorithm, its reason or its need of scratch.
std::vector<std::int64_t> find_limits(const std::function<plan(std::int64_t)>& plan_for, std::int64_t most);

}  // namespace axiswise::test
