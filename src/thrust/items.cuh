// Work on single items, on the way into CUB and out of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/portable.hpp"
#include "axiswise/detail/core/rows.hpp"
#include "axiswise/detail/device/for_each.cuh"

namespace axiswise::detail::thrust_backend {

/// An item of 1, 2, 4 or 8 bytes, zero-extended.
AXISWISE_HOST_DEVICE std::uint64_t load_bits(const std::byte* item, std::size_t bytes) {
  std::uint64_t bits = 0;
  with_bits_of_size(bytes, [&](auto zero) { bits = *reinterpret_cast<const decltype(zero)*>(item); });
  return bits;
}

/// Stores the low 1, 2, 4 or 8 bytes.
AXISWISE_HOST_DEVICE void store_bits(std::byte* item, std::size_t bytes, std::uint64_t bits) {
  with_bits_of_size(bytes, [&](auto zero) {
    using item_type = decltype(zero);
    *reinterpret_cast<item_type*>(item) = static_cast<item_type>(bits);
  });
}

}  // namespace axiswise::detail::thrust_backend
