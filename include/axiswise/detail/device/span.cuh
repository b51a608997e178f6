#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/hardware.cuh"

namespace axiswise::detail {

/// The widest unit of a memory access.
struct alignas(16) packet {
  std::uint32_t words[4];
};

inline constexpr int cache_line_bytes = 128;

/// Where the first byte of a span lands in `buffer`: shifted, so that whole packets or cache lines line up.
template <int Alignment = sizeof(packet)>
AXISWISE_DEVICE std::byte* span_start(packet* buffer, const std::byte* source) {
  return reinterpret_cast<std::byte*>(buffer) + reinterpret_cast<std::uintptr_t>(source) % Alignment;
}

/// Starts copying contiguous bytes of any alignment into `buffer`, which has room for `Alignment` bytes more, and
/// returns their `span_start`. `finish_copies` and a barrier must follow.
template <int Alignment = sizeof(packet)>
AXISWISE_DEVICE std::byte* start_loading_span(packet* buffer, const std::byte* source, int bytes) {
  constexpr int packet_bytes = sizeof(packet);
  const auto shift = static_cast<int>(reinterpret_cast<std::uintptr_t>(source) % Alignment);
  std::byte* const destination = reinterpret_cast<std::byte*>(buffer) + shift;
  const int head = lesser(bytes, -shift & (packet_bytes - 1));
  const int packets = static_cast<unsigned>(bytes - head) / packet_bytes;
  const int skipped = Alignment == packet_bytes ? 0 : static_cast<unsigned>(shift + head) / packet_bytes;
  constexpr int batch = 4;  // a warp's are neighbours, so their addresses differ by constants
#pragma unroll 1
  for (int first = warp_id() * batch * warp_size + lane_id() - skipped; first < packets;
       first += batch * block_threads()) {
    packet* const to = reinterpret_cast<packet*>(destination + head) + first;
    const packet* const from = reinterpret_cast<const packet*>(source + head) + first;
#pragma unroll
    for (int i = 0; i < batch * warp_size; i += warp_size) {
      if (static_cast<unsigned>(first + i) < static_cast<unsigned>(packets)) start_copy(to + i, from + i);
    }
  }
  const int edge_byte = thread_id() < head ? thread_id() : thread_id() + packets * packet_bytes;
  if (edge_byte < bytes) destination[edge_byte] = source[edge_byte];
  return destination;
}

/// Copies contiguous items from shared memory, as whole packets if both sides are shifted alike.
template <class T>
AXISWISE_DEVICE void store_span(T* destination, const T* source, int count) {
  constexpr int packet_items = sizeof(packet) >> ceil_log2(sizeof(T));
  const auto address = reinterpret_cast<std::uintptr_t>(destination);
  const bool lines_up = (address - reinterpret_cast<std::uintptr_t>(source)) % sizeof(packet) == 0;
  const int head = lines_up ? lesser(count, static_cast<int>((0 - address) % sizeof(packet) / sizeof(T))) : count;
  const int packets = (count - head) / packet_items;
#pragma unroll 4
  for (int i = thread_id(); i < packets; i += block_threads()) {
    reinterpret_cast<packet*>(destination + head)[i] = reinterpret_cast<const packet*>(source + head)[i];
  }
#pragma unroll 2
  for (int i = thread_id(); i < count - packets * packet_items; i += block_threads()) {
    const int item = i < head ? i : i + packets * packet_items;
    destination[item] = source[item];
  }
}

/// Asks for the whole packets among contiguous bytes to be brought into L2, ahead of a load. One thread is enough.
AXISWISE_DEVICE void prefetch_span(const std::byte* source, int bytes) {
  const auto head = static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(source)) % sizeof(packet));
  const int whole = (bytes - head) & -static_cast<int>(sizeof(packet));
  if (whole > 0) prefetch(source + head, whole);
}

}  // namespace axiswise::detail
