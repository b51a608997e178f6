// The right nonzero, unique and searchsorted, from plain loops.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/index_tensors.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {

position_lists nonzero_positions(const item_rows& mask, dtype type);

struct distinct_values {
  std::vector<std::int64_t> first;
  std::vector<std::int64_t> counts;
  std::vector<std::int64_t> inverse;
};

distinct_values find_distinct(const item_rows& x, dtype type, bool sorted);

/// `sorted` has one row, or as many as `queries`.
position_lists insertion_points(const item_rows& sorted, const item_rows& queries, const item_order& order, bool right);

}  // namespace axiswise::test
