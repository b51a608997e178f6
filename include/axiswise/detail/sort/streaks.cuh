// Finds the stable order of keys in shared memory that come in a few streaks of equal ones, as pieces of sorted runs
// do when the keys take few values. The streaks are ranked by counting, and move whole.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/sort/bin_share.cuh"

namespace axiswise::detail {

/// Each warp takes `Items` rounds of 32 keys. If the streaks are short or too many, it returns false and has written
/// only the sums of the reductions. Otherwise it ends with a barrier.
template <int Items, class Bits>
AXISWISE_DEVICE bool order_streaks(const block_sort_memory<Bits>& memory, int length, const key_order<Bits>& by) {
  constexpr int most = bin_tuning::most_streaks;
  const auto slot = [](int round) { return (warp_id() * Items + round) * warp_size + lane_id(); };

  const int last = thread_id() * Items + Items - 1;
  if (!sync_block_any(last < length && memory.keys[last] == memory.keys[last + 1 - Items])) return false;

  unsigned heads = 0;  // lane r has those of round r
#pragma unroll 4
  for (int round = 0; round < Items; ++round) {
    const int i = slot(round);
    const unsigned found = ballot(i < length && (i == 0 || memory.keys[i] != memory.keys[i - 1]));
    if (lane_id() == round) heads = found;
  }
  const auto sums = block_prefix_sum<std::uint32_t>(count_bits(heads), memory.reductions().sums);
  const auto count = static_cast<int>(sums.total);
  if (count > lesser(most, block_threads())) return false;

  struct streak_list {
    Bits ranks[most];
    std::uint16_t starts[most + 1];
    std::int16_t moves[most];
  };
  static_assert(radix_counter_bytes(0) + sizeof(streak_list) <= radix_counter_bytes(radix_least_warps));
  auto& list = *reinterpret_cast<streak_list*>(&memory.reductions());
  sync_block();
  auto number = static_cast<int>(sums.before);
  for (unsigned rest = heads; rest != 0; rest &= rest - 1, ++number) {
    const int start = (warp_id() * Items + lane_id()) * warp_size + lowest_bit(rest);
    list.starts[number] = static_cast<std::uint16_t>(start);
    list.ranks[number] = by.rank(memory.keys[start]);
  }
  if (thread_id() == 0) list.starts[count] = static_cast<std::uint16_t>(length);
  sync_block();

  if (const int mine = thread_id(); mine < count) {
    const Bits rank = list.ranks[mine];
    int move = -list.starts[mine];
#pragma unroll 4
    for (int other = 0; other < count; ++other) {
      const bool is_before = (list.ranks[other] < rank) | ((list.ranks[other] == rank) & (other < mine));
      move += is_before ? list.starts[other + 1] - list.starts[other] : 0;
    }
    list.moves[mine] = static_cast<std::int16_t>(move);
  }
  sync_block();

#pragma unroll 4
  for (int round = 0; round < Items; ++round) {
    const int through_lane = count_bits(shuffle(heads, round) << (warp_size - 1 - lane_id()));
    const int streak = static_cast<int>(shuffle(sums.before, round)) + through_lane - 1;
    if (slot(round) < length) memory.order[slot(round) + list.moves[streak]] = static_cast<std::uint16_t>(slot(round));
  }
  sync_block();
  return true;
}

}  // namespace axiswise::detail
