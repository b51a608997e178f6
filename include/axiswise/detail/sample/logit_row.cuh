// A row of logits, read by warps a chunk at a time.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/block_sum.cuh"
#include "axiswise/detail/device/key_packets.cuh"
#include "axiswise/detail/sample/problem.hpp"
#include "axiswise/detail/sample/tuning.hpp"

namespace axiswise::detail {

inline constexpr int logit_round_packets = logit_packets_in_flight * warp_size;

template <class Bits>
class logit_row {
 public:
  static constexpr int per_packet = key_packet<Bits>::size;

  AXISWISE_DEVICE logit_row(const sample_problem& problem, std::int64_t row, const key_order<Bits>& by,
                            int rounds_per_chunk)
      : logits_(problem.logits.row<const Bits>(row), problem.length),
        by_(by),
        type_(problem.type),
        rounds_(rounds_per_chunk) {}

  [[nodiscard]] AXISWISE_DEVICE float logit_of(std::uint32_t rank) const { return logit_value(by_.key(rank), type_); }

  /// Rounds to the logits' type.
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t rank_of(float logit) const {
    if constexpr (sizeof(Bits) == 4) {
      return by_.rank(bit_cast<Bits>(logit));
    } else {
      return by_.rank(type_ == dtype::f16 ? narrow_to_f16(logit) : narrow_to_bf16(logit));
    }
  }

  /// The index of a chunk's first logit; negative for the first chunk of an unaligned row.
  [[nodiscard]] AXISWISE_DEVICE int first_index(int chunk) const {
    return chunk * rounds_ * logit_round_packets * per_packet - logits_.lead();
  }

  /// One thread asks for a chunk to be brought into L2.
  AXISWISE_DEVICE void prefetch(int chunk) const {
    logits_.prefetch(chunk * rounds_ * logit_round_packets, rounds_ * logit_round_packets);
  }

  /// NaN outside the row.
  [[nodiscard]] AXISWISE_DEVICE float at(int index) const {
    const int slot = index + logits_.lead();
    return index >= 0 && slot < logits_.end_slot() ? logit_value(logits_.at_slot(slot), type_) : NAN;
  }

  /// This warp calls `visit(logit)` on a chunk, with NaN for the slots outside the row.
  template <class Visit>
  AXISWISE_DEVICE void for_each(int chunk, Visit visit) const {
    for_each_packet(chunk, [&](const key_packet<Bits>& loaded) {
#pragma unroll
      for (int j = 0; j < per_packet; ++j) visit(logit_value(loaded[j], type_));
    });
  }

  /// This warp calls `visit(rank, logit)` on the logits of a chunk whose rank the range holds. Comparing floats is
  /// cheaper than ranking them.
  template <class Visit>
  AXISWISE_DEVICE void for_each_in(int chunk, rank_range<std::uint32_t> range, Visit visit) const {
    const float greatest = logit_of(range.low);
    const float least = logit_of(range.high);
    const auto holds = [&](Bits bits) {
      const float logit = logit_value(bits, type_);
      return (logit >= least) & (logit <= greatest);
    };
    for_each_packet(chunk, [&](const key_packet<Bits>& loaded) {
      bool any = false;
#pragma unroll
      for (int j = 0; j < per_packet; ++j) any |= holds(loaded[j]);
      if (!any) return;
#pragma unroll
      for (int j = 0; j < per_packet; ++j) {
        if (holds(loaded[j])) visit(by_.rank(loaded[j]), logit_value(loaded[j], type_));
      }
    });
  }

 private:
  template <class Visit>
  AXISWISE_DEVICE void for_each_packet(int chunk, Visit visit) const {
    constexpr auto nan = static_cast<Bits>(~Bits{0});
#pragma unroll 1
    for (int round = chunk * rounds_; round < (chunk + 1) * rounds_; ++round) {
      key_packet<Bits> packets[logit_packets_in_flight];
      logits_.read(packets, round * logit_round_packets + lane_id(), warp_size, nan);
#pragma unroll
      for (const key_packet<Bits>& loaded : packets) visit(loaded);
    }
  }

  packet_row<Bits> logits_;
  const key_order<Bits>& by_;
  dtype type_;
  int rounds_;
};

}  // namespace axiswise::detail
