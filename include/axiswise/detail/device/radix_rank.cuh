// One counting sort of a tile by an 8-bit digit. The keys stay where they were loaded; only their 16-bit slots move.
//
// Each warp takes a contiguous share of the tile, counts its digits, and after a block-wide prefix sum claims a
// position for each item with a shared-memory atomicAdd. That is stable only if colliding lanes are served in lane
// order, which CUDA does not promise. So callers check the order they get, and sort again with `exact` if it is wrong.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/device/tile.cuh"
#include "axiswise/detail/device/tuning.hpp"
#include "axiswise/detail/device/warp_scan.cuh"

namespace axiswise::detail {

inline constexpr int radix_batch_per_lane = radix_batch_items / warp_size;

template <class Rank>
AXISWISE_DEVICE unsigned digit_of(Rank rank, int digit_index) {
  return byte_of(static_cast<std::uint32_t>(sizeof(Rank) == 8 && digit_index >= 4 ? std::uint64_t{rank} >> 32 : rank),
                 digit_index & 3);
}

/// Calls f with a function from a key to its digit at `digit_index`. Integers get one that is a quarter of the work.
template <class Bits, class F>
AXISWISE_DEVICE auto with_digit_reader(const key_order<Bits>& by, int digit_index, F f) {
  using rank_type = typename key_order<Bits>::rank_type;
  const unsigned flip = digit_of(by.rank(0), digit_index);
  if (by.is_integer()) return f([=](Bits key) { return digit_of(rank_type{key}, digit_index) ^ flip; });
  return f([&by, digit_index](Bits key) { return digit_of(by.rank(key), digit_index); });
}

/// A warp's share of a tile, in batches of 128 slots.
template <int MaxBatches>
class warp_share {
 public:
  AXISWISE_DEVICE warp_share(int items, int threads) {
    const int batches = (items + radix_batch_items - 1) / radix_batch_items;
    const small_divisor by_warps(threads / warp_size);
    const int first_batch = by_warps.quotient(warp_id() * batches);
    first_slot_ = first_batch * radix_batch_items;
    batches_ = by_warps.quotient((warp_id() + 1) * batches) - first_batch;
  }

  [[nodiscard]] AXISWISE_DEVICE int first_slot() const { return first_slot_; }

  [[nodiscard]] AXISWISE_DEVICE int end_slot() const { return first_slot_ + batches_ * radix_batch_items; }

  /// At the top of a loop, stops the compiler from working out every slot's address before it, and spilling them.
  AXISWISE_DEVICE void forget_addresses() { hide_from_optimizer(first_slot_); }

  /// The slot of this lane's item j of a batch.
  [[nodiscard]] AXISWISE_DEVICE int slot(int batch, int j) const {
    return first_slot_ + lane_id() + batch * radix_batch_items + j * warp_size;
  }

  /// Unrolled, so that `visit` can index registers by batch.
  template <class Visit>
  AXISWISE_DEVICE void for_each_batch(Visit visit) const {
#pragma unroll
    for (int batch = 0; batch < MaxBatches; ++batch) {
      if (batch >= batches_) break;
      visit(batch);
    }
  }

 private:
  int first_slot_;
  int batches_;
};

/// A lane's digits, a batch to a register.
class packed_digits {
 public:
  AXISWISE_DEVICE void set(int batch, const unsigned (&digits)[radix_batch_per_lane]) {
    words_[batch] = digits[0] + (digits[1] << 8) + (digits[2] << 16) + (digits[3] << 24);
    hide_from_optimizer(words_[batch]);
  }

  [[nodiscard]] AXISWISE_DEVICE unsigned get(int batch, int j) const { return byte_of(words_[batch], j); }

 private:
  std::uint32_t words_[radix_max_batches] = {};
};

/// The counters of one counting sort, in `radix_counter_bytes` of shared memory.
class digit_sorter {
 public:
  AXISWISE_DEVICE digit_sorter(std::byte* memory, int threads)
      : threads_(threads),
        group_sums_(reinterpret_cast<std::uint32_t*>(memory)),
        counters_(reinterpret_cast<std::uint32_t*>(memory + radix_counter_bytes(0))),
        mine_(counters_ + warp_id() * radix_digits) {}

  /// The first of 24 words of that memory that the sorter leaves alone.
  AXISWISE_DEVICE static std::uint32_t* spare_word(std::byte* memory) {
    return reinterpret_cast<std::uint32_t*>(memory) + radix_digits / warp_size;
  }

  /// Step 1. `digit_at(batch, j)` gives the digit of an item of this lane.
  template <class Share, class DigitAt>
  AXISWISE_DEVICE void count(const Share& share, DigitAt digit_at) {
#pragma unroll
    for (int half = 0; half < 2; ++half) reinterpret_cast<packet*>(mine_)[half * warp_size + lane_id()] = {};
    sync_warp();
    share.for_each_batch([&](int batch) {
      unsigned digits[radix_batch_per_lane];
#pragma unroll
      for (int j = 0; j < radix_batch_per_lane; ++j) digits[j] = digit_at(batch, j);
#pragma unroll
      for (const unsigned digit : digits) atomic_add(mine_ + digit, 1);
      digits_.set(batch, digits);
    });
    sync_block();
  }

  /// Step 2. Turns counts into each warp's first position for each digit. The first threads take `PerThread` digits
  /// each, and call `on_total(digit, count)` and then `on_start(digit, position)` as soon as those are known.
  template <int PerThread, class OnTotal, class OnStart>
  AXISWISE_DEVICE void sum_counts(OnTotal on_total, OnStart on_start) {
    struct alignas(PerThread * sizeof(std::uint32_t)) counts {
      std::uint32_t of[PerThread];
    };
    [[maybe_unused]] constexpr int warps_at_once = 16 / PerThread;
    constexpr int summing_threads = radix_digits / PerThread;
    const int warps = threads_ / warp_size;
    counts* const column = reinterpret_cast<counts*>(counters_) + thread_id();
    counts totals = {};
    std::uint32_t position = 0;
    if (thread_id() < summing_threads) {
#pragma unroll warps_at_once
      for (int warp = 0; warp < warps; ++warp) {
        const counts of_warp = column[warp * summing_threads];
#pragma unroll
        for (int j = 0; j < PerThread; ++j) totals.of[j] += of_warp.of[j];
      }
      std::uint32_t sum = 0;
#pragma unroll
      for (int j = 0; j < PerThread; ++j) {
        on_total(thread_id() * PerThread + j, totals.of[j]);
        sum += totals.of[j];
      }
      const std::uint32_t through = warp_inclusive_sum(sum);
      position = through - sum;
      if (lane_id() == warp_size - 1) group_sums_[warp_id()] = through;
    }
    sync_block();
    if (thread_id() < summing_threads) {
#pragma unroll
      for (int group = 0; group + 1 < summing_threads / warp_size; ++group)
        position += group < warp_id() ? group_sums_[group] : 0;
      counts next;
#pragma unroll
      for (int j = 0; j < PerThread; ++j) {
        next.of[j] = position;
        on_start(thread_id() * PerThread + j, position);
        position += totals.of[j];
      }
#pragma unroll warps_at_once
      for (int warp = 0; warp < warps; ++warp) {
        const counts of_warp = column[warp * summing_threads];
        column[warp * summing_threads] = next;
#pragma unroll
        for (int j = 0; j < PerThread; ++j) next.of[j] += of_warp.of[j];
      }
    }
    sync_block();
  }

  /// Step 3. Writes `origin_at(batch, j)` of each item to its position in `order`. A barrier must follow.
  template <class Share, class OriginAt>
  AXISWISE_DEVICE void scatter(const Share& share, bool exact, std::uint16_t* order, OriginAt origin_at) {
    const auto scatter_by = [&](auto claim) {
      share.for_each_batch([&](int batch) {
        std::uint32_t positions[radix_batch_per_lane];
#pragma unroll
        for (int j = 0; j < radix_batch_per_lane; ++j) {
          positions[j] = claim(digits_.get(batch, j));
          sync_warp();
        }
#pragma unroll
        for (int j = 0; j < radix_batch_per_lane; ++j) {
          order[positions[j]] = static_cast<std::uint16_t>(origin_at(batch, j));
        }
      });
    };
    if (exact || is_crowded()) {
      scatter_by([&](unsigned digit) { return claim_with_peers(digit); });
    } else {
      scatter_by([&](unsigned digit) { return atomic_add(mine_ + digit, 1); });
    }
  }

 private:
  /// Atomics cost a cycle for each lane on one address, and finding peers two for each distinct digit. So peers win
  /// when two digits cover nearly all of the warp's first items.
  [[nodiscard]] AXISWISE_DEVICE bool is_crowded() const {
    constexpr int most_others = 5;
    const unsigned digit = digits_.get(0, 0);
    const unsigned others = ballot(digit != shuffle(digit, 0));
    return count_bits(others & ballot(digit != shuffle(digit, lowest_bit(others) & (warp_size - 1)))) <= most_others;
  }

  /// One lane claims positions for all that share its digit, so no atomics collide.
  AXISWISE_DEVICE std::uint32_t claim_with_peers(unsigned digit) {
    const unsigned peers = matching_lanes(digit);
    const int leader = highest_bit(peers);
    const int below = count_bits(peers & lanes_below());
    std::uint32_t first = 0;
    if (lane_id() == leader) first = atomic_add(mine_ + digit, below + 1);
    return shuffle(first, leader) + below;
  }

  int threads_;
  std::uint32_t* group_sums_;  // of each summing warp
  std::uint32_t* counters_;    // [warp][digit]
  std::uint32_t* mine_;
  packed_digits digits_;
};

}  // namespace axiswise::detail
