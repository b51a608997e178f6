// Data too large for the host's reference: patterns whose results have closed forms or can be checked item by item,
// made and checked by kernels. Each `count_` function returns how many items are wrong.
#pragma once

#include <cstdint>

#include "axiswise/tensor.hpp"

namespace axiswise::test {

/// Item i is 37 i + shift, mod 256: each run of 256 holds every value once.
void fill_with_cycle(tensor<std::uint8_t>& x, int shift);
std::uint64_t count_unlike_cycle(const tensor<std::uint8_t>& x, int shift);
/// `length` is a multiple of 256.
std::uint64_t count_unlike_sorted_cycle(const tensor<std::uint8_t>& x, std::int64_t length);

/// Each row is 0, 1, 2, ...
void fill_with_positions(tensor<std::int64_t>& x, std::int64_t length);
std::uint64_t count_unlike_summed_positions(const tensor<std::int64_t>& x, std::int64_t length);

// Noise is a hash of an item's number, so an offset that wraps at 2^32 finds other items. In bytes, the greatest values
// are rare. The checks take rows along the last axis, and compute the noise again. T is std::uint8_t or std::uint32_t.

template <class T>
void fill_with_noise(tensor<T>& x);

/// Items below the one before them, plus one if a checksum shows that some row has other items than it had.
template <class T>
std::uint64_t count_unlike_sorted_noise(const tensor<T>& y);

/// For the first indices of a stable, descending sort of bytes in rows of `length`. Items left out count too.
std::uint64_t count_unlike_top_of_noise(const tensor<std::int64_t>& indices, std::int64_t length);

template <class T>
std::uint64_t count_unlike_summed_noise(const tensor<std::uint32_t>& y);

/// first, first + step, ...
struct progression {
  std::int64_t first;
  std::int64_t step;
};

void fill_with_progression(tensor<std::int64_t>& x, progression numbers);

/// Row r of y has the noise from the r-th of `starts` on.
std::uint64_t count_unlike_picked_noise(const tensor<std::uint8_t>& y, progression starts);

/// Noise at the places of a falling progression, and zero between them.
std::uint64_t count_unlike_sieved_noise(const tensor<std::uint8_t>& y, progression places);

/// Every third item is zero, from the first on.
void fill_with_thirds(tensor<std::uint8_t>& mask);
std::uint64_t count_unlike_nonzero_thirds(const tensor<std::int64_t>& indices);

}  // namespace axiswise::test
