// Batcher's sorting networks (1968), over 32-bit words in registers. Lanes hold `Items` consecutive words each.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

AXISWISE_DEVICE void order_pair(std::uint32_t& low, std::uint32_t& high) {
  const std::uint32_t least = lesser(low, high);
  high = greater(low, high);
  low = least;
}

/// One level of Batcher's odd-even mergesort: joins sorted runs of `Run` words. Pairs beyond `Items` are left out,
/// as if the missing words were greatest.
template <int Run, int Gap = Run, int Items>
AXISWISE_DEVICE void merge_runs_in_lane(std::uint32_t (&words)[Items]) {
#pragma unroll
  for (int i = 0; i + Gap < Items; ++i) {
    const bool is_low = (i / Gap) % 2 == (Gap == Run ? 0 : 1);
    if (is_low && i / (2 * Run) == (i + Gap) / (2 * Run)) order_pair(words[i], words[i + Gap]);
  }
  if constexpr (Gap > 1) merge_runs_in_lane<Run, Gap / 2>(words);
}

/// Sorts each group of `group` words of a lane; `group` is a power of two.
template <int Run = 1, int Items>
AXISWISE_DEVICE void sort_in_lane(std::uint32_t (&words)[Items], int group) {
  if constexpr (Run < Items) {
    if (Run >= group) return;
    merge_runs_in_lane<Run>(words);
    sort_in_lane<2 * Run>(words, group);
  }
}

/// Sorts each bitonic sequence of `Size` words: a power of two, or three or five times one.
template <int Size, int Items>
AXISWISE_DEVICE void sort_bitonic_in_lane(std::uint32_t (&words)[Items]) {
  if constexpr (Size == 3) {
#pragma unroll
    for (int i = 0; i < Items; i += 3) {
      order_pair(words[i], words[i + 2]);
      order_pair(words[i], words[i + 1]);
      order_pair(words[i + 1], words[i + 2]);
    }
  } else if constexpr (Size == 5) {
#pragma unroll
    for (int i = 0; i < Items; i += 5) {
      // The least comes first, and two half-cleaners sort the other four.
#pragma unroll
      for (int other = 1; other < 5; ++other) order_pair(words[i], words[i + other]);
      order_pair(words[i + 1], words[i + 3]);
      order_pair(words[i + 2], words[i + 4]);
      order_pair(words[i + 1], words[i + 2]);
      order_pair(words[i + 3], words[i + 4]);
    }
  } else if constexpr (Size > 1) {
#pragma unroll
    for (int i = 0; i < Items; ++i) {
      if (i % Size < Size / 2) order_pair(words[i], words[i + Size / 2]);
    }
    sort_bitonic_in_lane<Size / 2>(words);
  }
}

/// Joins the sorted lanes of each group of `lanes`, a power of two, by bitonic merges. The loops over lanes stay
/// rolled, so one copy of the code serves every row length.
template <int Items>
AXISWISE_DEVICE void merge_lanes(std::uint32_t (&words)[Items], int lanes) {
  const auto keep = [](bool high, std::uint32_t mine, std::uint32_t other) {
    return high ? greater(mine, other) : lesser(mine, other);
  };
#pragma unroll 1
  for (int half = 1; half < lanes; half *= 2) {
    const bool in_upper_half = (lane_id() & half) != 0;
#pragma unroll
    for (int i = 0; i < Items / 2; ++i) {
      const int mirror = Items - 1 - i;
      const std::uint32_t facing_i = shuffle_xor(words[mirror], 2 * half - 1);
      const std::uint32_t facing_mirror = shuffle_xor(words[i], 2 * half - 1);
      words[i] = keep(in_upper_half, words[i], facing_i);
      words[mirror] = keep(in_upper_half, words[mirror], facing_mirror);
    }
#pragma unroll 1
    for (int gap = half / 2; gap > 0; gap /= 2) {
      const bool is_high = (lane_id() & gap) != 0;
#pragma unroll
      for (std::uint32_t& word : words) word = keep(is_high, word, shuffle_xor(word, gap));
    }
    sort_bitonic_in_lane<Items>(words);
  }
}

}  // namespace axiswise::detail
