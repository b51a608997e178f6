// Decoupled look-back (Merrill and Garland, 2016), changed so that it gives the same bits on every run.
//
// A row's tiles are the leaves of a tree with one child for each lane that looks back. Every tile publishes its total,
// and the last tile under a node publishes the node's. A tile then has a carry from each of its ancestors: the fold of
// that one's earlier siblings. Which values are combined, and in what order, depends on the tile's number alone, and no
// tile waits for a chain of others longer than the tree is deep.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/warp_scan.cuh"

namespace axiswise::detail {

/// A value that one tile passes to later ones; all zero until then. Each 64-bit word has 32 bits of it and a flag, so
/// a reader that finds every flag has the whole value, without a fence.
template <class T>
struct tile_status {
  static constexpr int parts = (sizeof(T) + 3) / 4;

  std::uint64_t words[parts];

  AXISWISE_DEVICE void publish(const T& value) {
    std::uint32_t bits[parts] = {};
    memcpy(bits, &value, sizeof(T));
#pragma unroll
    for (int i = 0; i < parts; ++i) store_relaxed(words + i, std::uint64_t{1} << 32 | bits[i]);
  }

  AXISWISE_DEVICE bool try_read(T& value) const {
    std::uint32_t bits[parts];
    std::uint32_t flags = 1;
#pragma unroll
    for (int i = 0; i < parts; ++i) {
      const std::uint64_t word = load_relaxed(words + i);
      bits[i] = static_cast<std::uint32_t>(word);
      flags &= static_cast<std::uint32_t>(word >> 32);
    }
    memcpy(&value, bits, sizeof(T));
    return flags != 0;
  }
};

/// The statuses of one row, level after level. Nothing that holds the last tile is ever read, so it has none.
struct status_tree {
  unsigned leaves;  ///< the tiles of a row, less one
  int lanes_log2;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t size() const {
    std::int64_t nodes = 0;
    for (unsigned level_size = leaves; level_size > 0; level_size >>= lanes_log2) nodes += level_size;
    return nodes;
  }

  /// The most carries that a tile has.
  [[nodiscard]] AXISWISE_HOST_DEVICE int depth() const {
    int levels = 0;
    for (unsigned level_size = leaves; level_size > 0; level_size >>= lanes_log2) ++levels;
    return levels;
  }
};

/// Up to one status a lane, read early and waited for later.
template <class T>
class watched_statuses {
 public:
  watched_statuses() = default;

  /// The lanes of a group watch statuses [first, first + count) of their row, if they have one.
  AXISWISE_DEVICE watched_statuses(const tile_status<T>* statuses, unsigned first, unsigned count, unsigned member)
      : watches_(statuses != nullptr && member < count), index_(first + member), count_(count) {
    arrived_ = !watches_ || statuses[index_].try_read(value_);
  }

  [[nodiscard]] AXISWISE_DEVICE bool empty() const { return count_ == 0; }

  /// Waits for the values, and gives every lane of the group their fold.
  template <class Combine>
  AXISWISE_DEVICE T fold(const tile_status<T>* statuses, int lanes, Combine& combine) {
    while (warp_any(!arrived_)) {
      pause();
      if (!arrived_) arrived_ = statuses[index_].try_read(value_);
    }
    return shuffle(scan_lanes(value_, lanes, watches_, combine, count_), (lane_id() & -lanes) + count_ - 1);
  }

 private:
  T value_ = {};
  bool watches_ = false;
  bool arrived_ = true;
  unsigned index_ = 0;
  unsigned count_ = 0;
};

/// Publishes the total of `tile`, and calls `take` with each of its carries, from the innermost out. The whole warp
/// calls it: each group of lanes has its own row, or none if `statuses` is null, and every lane has its row's `total`.
/// Tile 0 has no carry.
template <class T, class Combine, class Take>
AXISWISE_DEVICE void look_back(tile_status<T>* statuses, const status_tree& tree, unsigned tile, const T& total,
                               Combine& combine, Take take) {
  // Upper levels are rarely late, so a few are read together and waited for in turn. More cost more in code and
  // registers than they save.
  constexpr int levels_at_once = sizeof(T) == 4 ? 3 : sizeof(T) <= 8 ? 2 : 1;
  const int shift = tree.lanes_log2;
  const unsigned lanes = 1U << shift;
  const unsigned member = lane_id() & (lanes - 1);
  const bool has_row = statuses != nullptr;
  bool completes_node = has_row && member == 0 && tile < tree.leaves;
  if (completes_node) statuses[tile].publish(total);

  // The parent's last sibling is published a round trip after its leaves, so those are read in its place.
  const bool reads_previous_leaves = (tile >> shift & (lanes - 1)) != 0;
  watched_statuses<T> previous_leaves(statuses, (tile & -lanes) - lanes, reads_previous_leaves ? lanes : 0, member);

  T through = total;  // of the node that the tile completes
  unsigned level_size = tree.leaves;
  unsigned level_begin = 0;
  for (unsigned node = tile, level = 0; node > 0; level += levels_at_once) {
    watched_statuses<T> siblings[levels_at_once];
    unsigned begin = level_begin;
#pragma unroll
    for (int up = 0; up < levels_at_once; ++up) {
      const unsigned ancestor = node >> (up * shift);
      const unsigned count = (ancestor & (lanes - 1)) - (level + up == 1 && reads_previous_leaves ? 1 : 0);
      siblings[up] = watched_statuses<T>(statuses, begin + (ancestor & -lanes), count, member);
      begin += level_size >> (up * shift);
    }
#pragma unroll
    for (int up = 0; up < levels_at_once; ++up) {
      const bool has_siblings = !siblings[up].empty();
      T carry = has_siblings ? siblings[up].fold(statuses, lanes, combine) : total;
      const bool has_previous_leaves = up == 1 % levels_at_once && level + up == 1 && reads_previous_leaves;
      if (has_previous_leaves) {
        const T last_sibling = previous_leaves.fold(statuses, lanes, combine);
        carry = has_row && has_siblings ? combine(carry, last_sibling) : last_sibling;
      }
      completes_node = completes_node && (node & (lanes - 1)) == lanes - 1;
      level_begin += level_size;
      level_size >>= shift;
      node >>= shift;
      if (completes_node) {
        through = combine(carry, through);
        statuses[level_begin + node].publish(through);
      }
      if (has_siblings || has_previous_leaves) take(carry);
    }
  }
}

}  // namespace axiswise::detail
