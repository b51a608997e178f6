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

/// What the kernels that plan a row's split tell each other. All of this starts as zero.
struct alignas(packet) split_row {
  std::uint32_t cell_counts[split_tuning::cells];
  std::uint32_t samplers_done;
  std::uint32_t counters_done;
  split_kind proposed;
};

template <class Bits>
struct split_parameters {
  radix_parameters<Bits> sort;
  split_row* rows;
  /// [row][bucket], zero at first. One that overflows makes the row's total come out wrong.
  std::uint16_t* bucket_counts;
  bucket_extent* boundaries;  ///< [row][slice], and one for the row's end
  std::int64_t counted_per_block = 0;

  [[nodiscard]] AXISWISE_DEVICE const Bits* keys_of(std::int64_t row) const {
    return sort.buffers.source.keys.template row<const Bits>(row);
  }

  [[nodiscard]] AXISWISE_DEVICE bucket_extent* boundaries_of(std::int64_t row) const {
    return boundaries + row * (sort.split.slices + 1);
  }
};

/// True in the last of a row's blocks to call it, which then sees all that the others wrote.
AXISWISE_DEVICE bool is_last_block(std::uint32_t* done, std::int64_t blocks) {
  sync_block();
  bool is_last = false;
  if (thread_id() == 0) {
    // The barriers extend these fences to the block's other threads.
    fence();
    is_last = atomic_add(done, 1) + 1 == blocks;
    fence();
  }
  return sync_block_any(is_last);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
