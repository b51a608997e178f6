// Where the sorts take their samples. Tests build data to fool them.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/portable.hpp"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {

/// Of a sort by ranges of keys.
AXISWISE_HOST_DEVICE int range_sample_position(int number, int length) {
  return number * length / key_range_tuning::samples + number % (length / key_range_tuning::samples);
}

/// Of a split: a short burst of keys from each of many equal stretches of the row. Where in its stretch is a hash, so
/// that periodic data is sampled fairly.
class burst_positions {
 public:
  AXISWISE_HOST_DEVICE burst_positions(std::int64_t length, int samples)
      : stretch_((length << 16) / (samples / split_tuning::burst)) {}

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t start_of(std::uint32_t burst) const {
    constexpr std::uint32_t golden_ratio = 0x9e3779b9;
    const std::uint32_t mixed = burst * golden_ratio;
    const std::uint32_t hash = (mixed ^ mixed >> 15) * golden_ratio;
    const auto choices = static_cast<std::uint32_t>(stretch_ >> 16) - split_tuning::burst + 1;
    return (burst * stretch_ >> 16) + static_cast<std::int64_t>(std::uint64_t{hash} * choices >> 32);
  }

 private:
  std::int64_t stretch_;  // in 2^-16 items
};

/// Every block that samples a row reads the `common` keys, and its share of the `own`.
struct split_samples {
  AXISWISE_HOST_DEVICE explicit split_samples(std::int64_t length)
      : blocks(split_tuning::samplers(length)),
        common(length, split_tuning::common_samples_in_all),
        own(length, blocks * split_tuning::block_samples) {}

  int blocks;
  burst_positions common;
  burst_positions own;
};

}  // namespace axiswise::detail
