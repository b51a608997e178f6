// Data too large for the host's reference: patterns whose sorts and scans have closed forms, made and checked by
// kernels. Each `count_` function returns how many items are wrong.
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

}  // namespace axiswise::test
