// The short cut for 64-bit keys. Once a row is sorted by enough leading digits, the keys that share them form small
// groups, and one streaming pass puts each key in its place within its group.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/sort/onesweep_state.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct choice_parameters {
  radix_parameters<std::uint64_t> sort;
  int max_passes;
};

/// One warp a row picks the leading digits, estimating group sizes as if digits were independent. A wrong estimate
/// costs time only.
template <class Tuning>
__global__ void __launch_bounds__(warp_size)
    choose_leading_digits_kernel(row_grid grid, const __grid_constant__ choice_parameters p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row()) return;
  const auto length = static_cast<float>(p.sort.length);
  float collision_chance[max_digits];
#pragma unroll
  for (int digit_index = 0; digit_index < max_digits; ++digit_index) {
    const float squares =
        p.sort.histograms.with_counts(p.sort.histogram_of(grid.row(), digit_index), [&](const auto* counts) {
          float sum = 0;
#pragma unroll
          for (int digit = 0; digit < radix_digits; digit += warp_size) {
            const auto count = static_cast<float>(counts[digit + lane_id()]);
            sum += count * count;
          }
          return sum;
        });
    collision_chance[digit_index] = warp_reduce(squares, [](float a, float b) { return a + b; }) / (length * length);
  }
  if (lane_id() != 0) return;

  radix_row& row = p.sort.rows[grid.row()];
  unsigned leading = 0;
  float group = length;
#pragma unroll
  for (int digit_index = max_digits - 1; digit_index >= 0; --digit_index) {
    // In place, an odd number of passes ends in the spare buffer, where the finish reads.
    const bool wants_more =
        group > Tuning::wanted_group || leading == 0 || (p.sort.in_place && count_bits(leading) % 2 == 0);
    if (!wants_more || (row.varying_digits >> digit_index & 1) == 0) continue;
    // A later digit with only two or three values is most likely the sign again.
    if (leading == 0 || collision_chance[digit_index] < 0.3F) group *= collision_chance[digit_index];
    leading |= 1U << digit_index;
  }
  const int passes = count_bits(leading);
  if (passes <= p.max_passes && passes + 1 < count_bits(row.varying_digits)) row.leading_digits = leading;
}

template <class Tuning>
struct finish_storage {
  static constexpr int head_words = Tuning::window / warp_size;

  std::uint64_t ranks[Tuning::window];
  std::uint32_t heads[head_words + 1];  ///< a bit a slot: a group starts here

  /// The slots of the group that holds `slot`. Slot 0 and the slot after the window count as heads.
  [[nodiscard]] AXISWISE_DEVICE slot_range group_of(int slot) const {
    const unsigned through_slot = ~0U >> (warp_size - 1 - slot % warp_size);
    int first_word = slot / warp_size;
    int last_word = first_word;
    std::uint32_t below = heads[first_word] & through_slot;
    std::uint32_t above = heads[last_word] & ~through_slot;
    // The search may stop early once the group is known to be too large.
    constexpr int reach = Tuning::max_group / warp_size + 2;
    for (int step = 0; below == 0 && step < reach; ++step) below = heads[--first_word];
    for (int step = 0; above == 0 && step < reach; ++step) above = heads[++last_word];
    return {first_word * warp_size + highest_bit(below), last_word * warp_size + lowest_bit(above)};
  }
};

/// It may read three words more than `count`.
AXISWISE_DEVICE int count_below(const std::uint64_t* words, int count, std::uint64_t limit) {
  int below = 0;
#pragma unroll 1
  for (; count > 0; count -= 4, words += 4) {
#pragma unroll
    for (int i = 0; i < 4; ++i) below += ((words[i] < limit) & (i < count)) ? 1 : 0;
  }
  return below;
}

template <class Tuning>
AXISWISE_DEVICE void finish_tile(const radix_parameters<std::uint64_t>& p, std::int64_t row, std::int64_t tile) {
  constexpr int items = Tuning::window_items;
  auto& shared = *shared_memory<finish_storage<Tuning>>();
  const sort_buffer& from = p.buffers.spare;
  const sort_buffer& to = p.buffers.finished;
  const std::uint64_t* const source = from.keys.row<const std::uint64_t>(row);
  const std::int64_t window_begin = tile * Tuning::tile_items - Tuning::max_group;
  const auto slot_at = [](int k) { return k * Tuning::threads + thread_id(); };
  const slot_range row_slots{tile == 0 ? Tuning::max_group : 0,
                             static_cast<int>(lesser<std::int64_t>(Tuning::window, p.length - window_begin))};
  const auto in_row = [&](int slot) { return slot >= row_slots.begin && slot < row_slots.end; };
  const auto in_tile = [&](int slot) {
    return slot >= Tuning::max_group && slot < lesser(row_slots.end, Tuning::window - Tuning::max_group);
  };

  std::uint64_t keys[items];
#pragma unroll
  for (int k = 0; k < items; ++k) keys[k] = in_row(slot_at(k)) ? source[window_begin + slot_at(k)] : 0;
#pragma unroll
  for (int k = 0; k < items; ++k) shared.ranks[slot_at(k)] = p.by.rank(keys[k]);
  if (thread_id() == 0) shared.heads[shared.head_words] = 1;
  sync_block();

  const std::uint64_t leading_mask = ~std::uint64_t{0} << (8 * lowest_bit(p.rows[row].leading_digits));
  unsigned descents = 0;
#pragma unroll
  for (int k = 0; k < items; ++k) {
    const int slot = slot_at(k);
    const std::uint64_t rank = shared.ranks[slot];
    const std::uint64_t before = shared.ranks[greater(slot - 1, 0)];
    const bool is_head = slot <= row_slots.begin || slot >= row_slots.end || ((rank ^ before) & leading_mask) != 0;
    const unsigned heads = ballot(is_head);
    if (lane_id() == 0) shared.heads[slot / warp_size] = heads;
    if (!is_head && rank < before) descents |= 1U << k;
  }
  sync_block();

  // A group shares its top byte, so that byte can make way for the position in the group, which breaks ties.
  std::uint32_t groups[items];  // begin, and above it the size
#pragma unroll
  for (int k = 0; k < items; ++k) {
    const slot_range group = shared.group_of(slot_at(k));
    shared.ranks[slot_at(k)] = (shared.ranks[slot_at(k)] << 8) + (slot_at(k) - group.begin);
    groups[k] = group.begin + (group.size() << 16);
    hide_from_optimizer(groups[k]);
  }
  sync_block();

  std::uint64_t* const sorted = to.keys.row<std::uint64_t>(row) + window_begin;
  int targets[items];
  bool unfinished = false;
#pragma unroll
  for (int k = 0; k < items; ++k) {
    targets[k] = in_tile(slot_at(k)) ? slot_at(k) : -1;
    if (targets[k] < 0) continue;
    const auto size = static_cast<int>(groups[k] >> 16);
    if (size > Tuning::max_group) {
      unfinished |= (descents >> k & 1) != 0;
    } else {
      targets[k] = static_cast<int>(groups[k] & 0xffff);
      targets[k] += count_below(shared.ranks + targets[k], size, shared.ranks[slot_at(k)]);
    }
    sorted[targets[k]] = keys[k];
  }
  if (warp_any(unfinished) && lane_id() == 0) store_relaxed(&p.rows[row].unfinished, 1U);

  if (p.payload == payload_kind::none) return;
  const std::byte* const values = from.payload.item(row, window_begin);
  std::byte* const sorted_values = to.payload.item(row, window_begin);
  std::uint64_t payload[items];
#pragma unroll
  for (int k = 0; k < items; ++k)
    payload[k] = targets[k] >= 0 ? load_bits(values, from.payload.item_bytes, slot_at(k)) : 0;
#pragma unroll
  for (int k = 0; k < items; ++k) {
    if (targets[k] >= 0) store_bits(sorted_values, to.payload.item_bytes, targets[k], payload[k]);
  }
}

template <class Tuning>
__global__ void __launch_bounds__(Tuning::threads, 4)
    radix_finish_kernel(row_grid grid, const __grid_constant__ radix_parameters<std::uint64_t> p) {
  wait_for_previous_kernel();
  let_next_kernel_start();
  if (!grid.has_row() || p.rows[grid.row()].leading_digits == 0) return;
#pragma unroll 1
  for (std::int64_t tile = grid.tile(); tile * Tuning::tile_items < p.length; tile += grid.tiles()) {
    finish_tile<Tuning>(p, grid.row(), tile);
    sync_block();
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
