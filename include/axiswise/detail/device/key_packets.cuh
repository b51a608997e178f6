// Reading contiguous keys of any alignment 16 bytes at a time.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/span.cuh"

namespace axiswise::detail {

/// Narrow keys stay packed in their words until they are used, or each would take a register.
template <class Bits>
struct alignas(packet) key_packet {
  static constexpr int size = static_cast<int>(sizeof(packet) / sizeof(Bits));
  using word = bits_of_size<greater<std::size_t>(sizeof(Bits), 4)>;
  static constexpr int per_word = greater(size / 4, 1);

  word words[size / per_word];

  AXISWISE_DEVICE Bits operator[](int j) const { return static_cast<Bits>(words[j / per_word] >> shift(j)); }

  /// For a key that is zero so far.
  AXISWISE_DEVICE void set(int j, Bits key) { words[j / per_word] |= word{key} << shift(j); }

  AXISWISE_DEVICE static int shift(int j) { return j % per_word * 8 * static_cast<int>(sizeof(Bits)); }
};

/// A row of under 2^31 keys, cut along the packet boundaries of memory. Key i has slot i + `lead()`, so the first and
/// the last packet may have slots with no key.
template <class Bits>
class packet_row {
 public:
  static constexpr int size = key_packet<Bits>::size;

  AXISWISE_DEVICE packet_row(const Bits* keys, std::int64_t length)
      : lead_(static_cast<int>(reinterpret_cast<std::uintptr_t>(keys) % sizeof(packet) / sizeof(Bits))),
        end_slot_(static_cast<std::uint32_t>(lead_ + length)),
        slots_(keys - lead_) {}

  [[nodiscard]] AXISWISE_DEVICE int lead() const { return static_cast<int>(lead_); }
  [[nodiscard]] AXISWISE_DEVICE std::int64_t end_slot() const { return end_slot_; }
  [[nodiscard]] AXISWISE_DEVICE Bits at_slot(std::uint32_t slot) const { return slots_[slot]; }

  /// Reads packets first + k * stride. Slots with no key get `filler`.
  template <int Count>
  AXISWISE_DEVICE void read(key_packet<Bits> (&packets)[Count], std::uint32_t first, int stride, Bits filler) const {
    const auto* const mine = reinterpret_cast<const key_packet<Bits>*>(slots_) + first;
    if (are_whole(first, first + (Count - 1) * stride)) {
#pragma unroll
      for (int k = 0; k < Count; ++k) packets[k] = mine[k * stride];
      return;
    }
#pragma unroll
    for (int k = 0; k < Count; ++k) packets[k] = read_one(first + k * stride, filler);
  }

  [[nodiscard]] AXISWISE_DEVICE key_packet<Bits> read_one(std::uint32_t number, Bits filler) const {
    if (are_whole(number, number)) return reinterpret_cast<const key_packet<Bits>*>(slots_)[number];
    return read_edge(number * size, filler);
  }

  /// A bit for each slot with a key, in the packet that starts at `slot`.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t held_from(std::uint32_t slot) const {
    const auto below = [&](std::uint32_t end) {
      return (1U << lesser<std::uint32_t>(greater(end, slot) - slot, size)) - 1;
    };
    return below(end_slot_) & ~below(lead_);
  }

  /// One thread asks for `count` packets to be brought into L2, as far as the row has them.
  AXISWISE_DEVICE void prefetch(std::uint32_t first, std::uint32_t count) const {
    const std::uint32_t begin = greater(first * size, lead_);
    const std::uint32_t end = lesser((first + count) * size, end_slot_);
    if (begin < end)
      prefetch_span(reinterpret_cast<const std::byte*>(slots_ + begin), static_cast<int>((end - begin) * sizeof(Bits)));
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE bool are_whole(std::uint32_t first, std::uint32_t last) const {
    return first * size >= lead_ && (last + 1) * size <= end_slot_;
  }

  [[nodiscard]] AXISWISE_DEVICE key_packet<Bits> read_edge(std::uint32_t slot, Bits filler) const {
    key_packet<Bits> edge{};
#pragma unroll
    for (int j = 0; j < size; ++j) edge.set(j, slot + j >= lead_ && slot + j < end_slot_ ? at_slot(slot + j) : filler);
    return edge;
  }

  std::uint32_t lead_;
  std::uint32_t end_slot_;
  const Bits* slots_;
};

/// Calls `visit_packet` on each whole packet among `count` keys, and `visit` on each key at either end.
template <class Bits, class VisitPacket, class Visit>
AXISWISE_DEVICE void for_each_packet(const Bits* keys, int count, VisitPacket visit_packet, Visit visit) {
  constexpr int per_packet = key_packet<Bits>::size;
  constexpr int packets_in_flight = 4;
  const int head = lesser<int>(count, (0 - reinterpret_cast<std::uintptr_t>(keys)) % sizeof(packet) / sizeof(Bits));
  const int packets = (count - head) / per_packet;
  const auto* const aligned = reinterpret_cast<const key_packet<Bits>*>(keys + head);
  const int round = packets_in_flight * block_threads();
  const auto load = [&](int n) { return aligned[lesser(n, packets - 1)]; };
  if (thread_id() < packets) {
    // A round is requested before the one before it is visited, so reads never pause.
    key_packet<Bits> next[packets_in_flight];
    const auto request = [&](int first) {
#pragma unroll
      for (int k = 0; k < packets_in_flight; ++k) next[k] = load(first + k * block_threads());
    };
    request(thread_id());
#pragma unroll 1
    for (int first = thread_id(); first < packets; first += round) {
      key_packet<Bits> current[packets_in_flight];
#pragma unroll
      for (int k = 0; k < packets_in_flight; ++k) current[k] = next[k];
      if (first + round < packets) request(first + round);
#pragma unroll
      for (int k = 0; k < packets_in_flight; ++k) {
        if (first + k * block_threads() < packets) visit_packet(current[k]);
      }
    }
  }
  const int edge = thread_id() < head ? thread_id() : thread_id() + packets * per_packet;
  if (edge < count) visit(keys[edge]);
}

template <class Bits, class Visit>
AXISWISE_DEVICE void for_each_key(const Bits* keys, int count, Visit visit) {
  const auto visit_packet = [&](const key_packet<Bits>& some) {
#pragma unroll
    for (int j = 0; j < key_packet<Bits>::size; ++j) visit(some[j]);
  };
  for_each_packet(keys, count, visit_packet, visit);
}

}  // namespace axiswise::detail
