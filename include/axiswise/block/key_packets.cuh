// Reading contiguous keys of any alignment 16 bytes at a time.
#pragma once

#include <cstdint>

#include "axiswise/block/span.cuh"

namespace axiswise::detail {

template <class Bits>
struct alignas(packet) key_packet {
  static constexpr int size = static_cast<int>(sizeof(packet) / sizeof(Bits));
  Bits keys[size];
};

/// A row cut along the packet boundaries of memory. Key i has place i + `lead()`, so the first and the last packet
/// may have places with no key.
template <class Bits>
class packet_row {
 public:
  static constexpr int size = key_packet<Bits>::size;

  AXISWISE_DEVICE packet_row(const Bits* keys, std::int64_t length)
      : keys_(keys),
        length_(length),
        lead_(static_cast<int>(reinterpret_cast<std::uintptr_t>(keys) % sizeof(packet) / sizeof(Bits))) {}

  [[nodiscard]] AXISWISE_DEVICE int lead() const { return lead_; }
  [[nodiscard]] AXISWISE_DEVICE std::int64_t end_place() const { return lead_ + length_; }
  [[nodiscard]] AXISWISE_DEVICE Bits at_place(std::int64_t place) const { return keys_[place - lead_]; }

  /// Reads packets first + k * stride. Places with no key get `filler`.
  template <int Count>
  AXISWISE_DEVICE void read(key_packet<Bits> (&packets)[Count], std::int64_t first, int stride, Bits filler) const {
    const bool inside = first * size >= lead_ && (first + (Count - 1) * stride + 1) * size <= end_place();
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const std::int64_t place = (first + k * stride) * size;
      if (inside) packets[k] = *reinterpret_cast<const key_packet<Bits>*>(keys_ + (place - lead_));
    }
    if (inside) return;
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const std::int64_t place = (first + k * stride) * size;
      if (place >= lead_ && place + size <= end_place()) {
        packets[k] = *reinterpret_cast<const key_packet<Bits>*>(keys_ + (place - lead_));
      } else {
#pragma unroll
        for (int j = 0; j < size; ++j)
          packets[k].keys[j] = place + j >= lead_ && place + j < end_place() ? at_place(place + j) : filler;
      }
    }
  }

 private:
  const Bits* keys_;
  std::int64_t length_;
  int lead_;
};

/// Calls `visit` on each of `count` keys, reading whole packets where it can.
template <class Bits, class Visit>
AXISWISE_DEVICE void for_each_key(const Bits* keys, int count, Visit visit) {
  constexpr int per_packet = key_packet<Bits>::size;
  constexpr int packets_in_flight = 4;
  const int head = lesser<int>(count, (0 - reinterpret_cast<std::uintptr_t>(keys)) % sizeof(packet) / sizeof(Bits));
  const int packets = (count - head) / per_packet;
  const auto* const aligned = reinterpret_cast<const key_packet<Bits>*>(keys + head);
  const int round = packets_in_flight * block_threads();
  const auto load = [&](int n) { return aligned[lesser(n, packets - 1)]; };
  if (thread_id() < packets) {
    // A packet's successor is requested before its keys are counted, so reads never pause.
    key_packet<Bits> loaded[packets_in_flight];
#pragma unroll
    for (int k = 0; k < packets_in_flight; ++k) loaded[k] = load(thread_id() + k * block_threads());
    for (int first = thread_id(); first < packets; first += round) {
#pragma unroll
      for (int k = 0; k < packets_in_flight; ++k) {
        const int n = first + k * block_threads();
        if (n >= packets) break;
        const key_packet<Bits> current = loaded[k];
        if (n + round < packets) loaded[k] = aligned[n + round];
#pragma unroll
        for (const Bits key : current.keys) visit(key);
      }
    }
  }
  const int edge = thread_id() < head ? thread_id() : thread_id() + packets * per_packet;
  if (edge < count) visit(keys[edge]);
}

}  // namespace axiswise::detail
