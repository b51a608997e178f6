// A split is Onesweep's short cut for long rows of 32- and 64-bit keys. One or two passes sort the keys by the number
// of a bucket, and blocks then finish slices of whole buckets on chip. A sample proposes the buckets and an exact count
// checks them, before anything moves. A row that fails either test takes the digit passes.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/onesweep_state.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The bucket that holds the position where a slice would start if buckets could be cut.
struct alignas(8) bucket_extent {
  std::uint32_t begin;
  std::uint32_t end;
};

/// What the kernels that plan splits tell each other, besides `radix_row`.
struct split_arrays {
  std::uint32_t* cell_counts;  ///< zero at first; used only by rows that several blocks sample
  /// Zero at first. One that overflows makes the row's total come out wrong.
  std::uint16_t* bucket_counts;
  bucket_extent* boundaries;  ///< for each slice, and one for the row's end

  [[nodiscard]] AXISWISE_DEVICE split_arrays from(std::int64_t cell, std::int64_t bucket, std::int64_t boundary) const {
    return {cell_counts + cell, bucket_counts + bucket, boundaries + boundary};
  }
};

/// One row, dense or ragged, and its part of the arrays.
template <class Bits>
struct split_row : split_arrays {
  std::int64_t number;  ///< among the rows that have histograms
  const Bits* keys;
  std::int64_t length;
  split_plan plan;
};

/// Of dense rows.
template <class Bits>
struct split_parameters {
  radix_parameters<Bits> sort;
  split_arrays arrays;

  [[nodiscard]] AXISWISE_DEVICE split_row<Bits> row(std::int64_t number) const {
    const split_plan& plan = sort.split;
    return {arrays.from(number * split_tuning::cells, number * plan.buckets(), number * (plan.slices + 1)), number,
            sort.buffers.source.keys.template row<const Bits>(number), sort.length, plan};
  }
};

/// Notes that this block has done `parts` of a row's work. True in the block that completes it, which then sees all
/// that the others wrote.
AXISWISE_DEVICE bool is_last_block(std::uint32_t* done, std::uint32_t parts, std::int64_t all_parts) {
  sync_block();
  bool is_last = false;
  if (thread_id() == 0) {
    // The barriers extend these fences to the block's other threads.
    fence();
    is_last = atomic_add(done, parts) + parts == all_parts;
    fence();
  }
  return sync_block_any(is_last);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
