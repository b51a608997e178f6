// Decoupled look-back that gives the same bits on every run. A tile's carry is always the left-to-right fold of the
// totals of the tiles before it. Starting that fold from any finished tile's inclusive value gives the same result,
// so it does not matter which one a block finds.
#pragma once

#include <cstdint>

#include "axiswise/core/hardware.cuh"

namespace axiswise::detail {

enum class tile_state : std::uint32_t { empty, total, inclusive };

/// A value that one tile passes to later ones. Each 64-bit word has 32 bits of it and the state, so a reader that
/// finds the same state in all words has the whole value, without a fence.
template <class T>
struct tile_status {
  static constexpr int parts = (sizeof(T) + 3) / 4;

  std::uint64_t words[parts];

  AXISWISE_DEVICE void publish(tile_state state, const T& value) {
    std::uint32_t bits[parts] = {};
    memcpy(bits, &value, sizeof(T));
#pragma unroll
    for (int i = 0; i < parts; ++i) store_relaxed(words + i, static_cast<std::uint64_t>(state) << 32 | bits[i]);
  }

  AXISWISE_DEVICE tile_state read(T& value) const {
    std::uint64_t seen[parts];
#pragma unroll
    for (int i = 0; i < parts; ++i) seen[i] = load_relaxed(words + i);
    std::uint32_t bits[parts];
    bool whole = true;
#pragma unroll
    for (int i = 0; i < parts; ++i) {
      bits[i] = static_cast<std::uint32_t>(seen[i]);
      whole = whole && seen[i] >> 32 == seen[0] >> 32;
    }
    memcpy(&value, bits, sizeof(T));
    return whole ? static_cast<tile_state>(seen[0] >> 32) : tile_state::empty;
  }
};

/// The statuses of one row's tiles.
template <class T>
struct status_chain {
  tile_status<T>* first;
  std::int64_t stride;

  AXISWISE_DEVICE tile_status<T>& operator[](std::int64_t tile) const { return first[tile * stride]; }
};

/// Returns the carry into `tile`, which is not the first. The whole warp calls it; each group of `lanes` lanes has
/// its own row, or none if it is not `active`.
template <class T, class Combine>
AXISWISE_DEVICE T look_back(const status_chain<T>& chain, std::int64_t tile, int lanes, int window, bool active, Combine& combine) {
  // The group watches a window of tiles; entry e is tile - 1 - e, and lane e % lanes holds it.
  constexpr int max_depth = sizeof(T) <= 8 ? 4 : 1;
  const int depth = lesser(max_depth, window / lanes);
  const int member = lane_id() & (lanes - 1);
  const int leader = lane_id() - member;
  const unsigned members = ~0U >> (warp_size - lanes);

  T values[max_depth] = {};
  int nearest_inclusive = -1;
  for (;; pause()) {
    const bool searching = active && nearest_inclusive < 0;
    tile_state states[max_depth];
#pragma unroll
    for (int d = 0; d < max_depth; ++d) {
      const std::int64_t earlier = tile - 1 - (d * lanes + member);
      states[d] = searching && d < depth && earlier >= 0 ? chain[earlier].read(values[d]) : tile_state::empty;
    }
    bool blocked = !searching;
#pragma unroll
    for (int d = 0; d < max_depth; ++d) {
      const unsigned not_totals = ballot(states[d] != tile_state::total) >> leader & members;
      const unsigned inclusives = ballot(states[d] == tile_state::inclusive) >> leader;
      if (blocked || not_totals == 0) continue;
      blocked = true;
      if ((inclusives >> lowest_bit(not_totals) & 1) != 0) nearest_inclusive = d * lanes + lowest_bit(not_totals);
    }
    if (!warp_any(active && nearest_inclusive < 0)) break;
  }

  const int farthest = warp_max(nearest_inclusive);
  T carry = {};
#pragma unroll
  for (int d = max_depth - 1; d >= 0; --d) {
#pragma unroll 4
    for (int lane = lesser(lanes - 1, farthest - d * lanes); lane >= 0; --lane) {
      const T value = shuffle(values[d], leader + lane);
      const int entry = d * lanes + lane;
      if (entry <= nearest_inclusive) carry = entry == nearest_inclusive ? value : combine(carry, value);
    }
  }
  return carry;
}

}  // namespace axiswise::detail
