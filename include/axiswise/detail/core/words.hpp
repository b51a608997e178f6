// Items whose type is erased move as unsigned words.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/portable.hpp"
#include "axiswise/dtype.hpp"

namespace axiswise::detail {

/// Reads a word of 1, 2 or 4 bytes.
AXISWISE_HOST_DEVICE std::uint32_t load_word(const std::byte* address, int bytes) {
  if (bytes == 4) return *reinterpret_cast<const std::uint32_t*>(address);
  if (bytes == 2) return *reinterpret_cast<const std::uint16_t*>(address);
  return *reinterpret_cast<const std::uint8_t*>(address);
}

AXISWISE_HOST_DEVICE void store_word(std::byte* address, int bytes, std::uint32_t word) {
  if (bytes == 4) {
    *reinterpret_cast<std::uint32_t*>(address) = word;
  } else if (bytes == 2) {
    *reinterpret_cast<std::uint16_t*>(address) = static_cast<std::uint16_t>(word);
  } else {
    *reinterpret_cast<std::uint8_t*>(address) = static_cast<std::uint8_t>(word);
  }
}

/// Item `offset` of an array of items of 1, 2, 4 or 8 bytes, zero-extended.
AXISWISE_HOST_DEVICE std::uint64_t load_bits(const std::byte* items, std::size_t bytes, std::int64_t offset) {
  const std::byte* const address = items + offset * static_cast<int>(bytes);
  return bytes == 8 ? *reinterpret_cast<const std::uint64_t*>(address) : load_word(address, static_cast<int>(bytes));
}

/// Extends the sign of a zero-extended integer. `sign_bit` is that of its type, or 0 for an unsigned one.
AXISWISE_HOST_DEVICE std::int64_t sign_extended(std::uint64_t bits, std::uint64_t sign_bit) {
  return static_cast<std::int64_t>((bits ^ sign_bit) - sign_bit);
}

constexpr std::uint64_t sign_bit_of(dtype type) {
  return is_signed_integer(type) ? std::uint64_t{1} << (8 * size_of(type) - 1) : 0;
}

constexpr std::uint64_t all_bits_of(dtype type) { return ~std::uint64_t{0} >> (64 - 8 * size_of(type)); }

constexpr dtype unsigned_type_of(std::size_t bytes) {
  return bytes == 1 ? dtype::u8 : bytes == 2 ? dtype::u16 : bytes == 4 ? dtype::u32 : dtype::u64;
}

/// A signed integer of 4 or 8 bytes.
AXISWISE_HOST_DEVICE std::int64_t load_index(const std::byte* items, std::size_t bytes, std::int64_t offset) {
  return bytes == 8 ? reinterpret_cast<const std::int64_t*>(items)[offset]
                    : reinterpret_cast<const std::int32_t*>(items)[offset];
}

AXISWISE_HOST_DEVICE void store_bits(std::byte* items, std::size_t bytes, std::int64_t offset, std::uint64_t bits) {
  std::byte* const address = items + offset * static_cast<int>(bytes);
  if (bytes == 8) {
    *reinterpret_cast<std::uint64_t*>(address) = bits;
  } else {
    store_word(address, static_cast<int>(bytes), static_cast<std::uint32_t>(bits));
  }
}

/// Copies an item of any size, in the widest words that both addresses allow.
AXISWISE_HOST_DEVICE void copy_item_bytes(const std::byte* from, std::byte* to, std::size_t bytes) {
  if (from == to) return;
  const std::uintptr_t bits = reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to) | bytes | 8;
  const std::size_t word_bytes = bits & (0 - bits);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (std::size_t done = 0; done < bytes; done += word_bytes) {
    store_bits(to + done, word_bytes, 0, load_bits(from + done, word_bytes, 0));
  }
}

}  // namespace axiswise::detail
