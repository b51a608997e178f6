#pragma once

#include <cstdint>

#include "axiswise/detail/core/bad_data.hpp"
#include "axiswise/detail/device/item_batch.cuh"
#include "axiswise/detail/indexing/problem.hpp"

namespace axiswise::detail {

/// `position` is that of an index out of range, or -1. A report crosses to the host, so a warp makes only one.
AXISWISE_DEVICE void report_bad_index(const bad_data_reporter& bad_data, std::int64_t position,
                                      data_fault fault = data_fault::index_outside) {
  if (lowest_bit(ballot(position >= 0)) == lane_id()) bad_data.report(fault, position);
}

/// Reads a caller's indices, and reports those that are out of range.
struct index_reader {
  erased_rows indices;
  index_rule rule;
  bad_data_reporter bad_data;
  data_fault fault = data_fault::index_outside;

  /// Each item gets a position, or a negative number for none. The whole warp calls it.
  template <int Size>
  AXISWISE_DEVICE void read(const item_batch<Size>& batch, std::int64_t (&positions)[Size]) const {
    std::uint64_t bits[Size];
    batch.load(indices, bits);
    std::int64_t bad = -1;
#pragma unroll
    for (int k = 0; k < Size; ++k) {
      positions[k] = rule.position_of(bits[k]);
      if (positions[k] == index_rule::out_of_range) bad = batch.at(k).position;
    }
    report_bad_index(bad_data, bad, fault);
  }
};

}  // namespace axiswise::detail
