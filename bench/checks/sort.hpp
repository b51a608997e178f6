// Tasks that check a sort without sorting. Each sums to zero when the output is right.
#pragma once

#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

struct sort_operands {
  row_layout layout;
  bool descending = false;
  item_array keys = {};
  item_array payload = {};  ///< from generate_positions; absent when the sort has keys only
  item_array sorted_keys = {};
  item_array sorted_payload = {};
  bool reads_payload = false;    ///< otherwise a call may make the positions itself
  item_array first_column = {};  ///< of an `argsort_by`, which counts for more than the keys
  std::int64_t leading = 0;      ///< as in the workload
  bool sliced = false;
  int key_bits = 0;  ///< unless 0, no key has a higher bit

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_left_out(std::int64_t position) const {
    return leading != 0 && position >= leading;
  }

  /// Whether a stable sort may put `key` straight after `previous_key`.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool in_order(std::uint64_t previous_key, std::uint64_t key,
                                                   bool positions_rise) const {
    if (keys.format.less(previous_key, key)) return !descending;
    if (keys.format.less(key, previous_key)) return descending;
    return positions_rise;
  }
};

/// For sorts that write indices. Strictly rising (key, index) pairs cannot repeat an index, so indices in range are
/// a permutation, and the only stable one.
struct count_wrong_indices {
  sort_operands sort;
  bool with_values;

  [[nodiscard]] std::int64_t count() const { return sort.layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const { return is_right(i) ? 0 : 1; }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_right(std::int64_t i) const {
    const std::int64_t stride = sort.layout.stride;
    const std::int64_t position = sort.layout.position_of(i);
    const auto item_of = [&](std::uint64_t index) {
      return i + (static_cast<std::int64_t>(index) - position) * stride;
    };
    const auto key_at = [&](std::uint64_t index) { return sort.keys.load(item_of(index)); };
    if (sort.sliced && sort.is_left_out(position)) return true;
    const std::uint64_t index = sort.sorted_payload.load(i);
    const auto length = static_cast<std::uint64_t>(sort.layout.length_at(i));
    if (index >= length) return false;
    const std::uint64_t key = key_at(index);
    if (with_values && sort.sorted_keys.load(i) != key) return false;
    if (sort.is_left_out(position) || sort.is_left_out(static_cast<std::int64_t>(index)))
      return index == static_cast<std::uint64_t>(position);
    if (position == 0) return true;
    const std::uint64_t previous = sort.sorted_payload.load(i - stride);
    if (previous >= length) return false;
    if (sort.first_column.present()) {
      const std::int64_t rise =
          sort.first_column.integer(item_of(index)) - sort.first_column.integer(item_of(previous));
      if (rise != 0) return rise > 0;
    }
    return sort.in_order(key_at(previous), key, previous < index);
  }
};

/// For the other sorts, together with sum_hash_changes.
struct count_inversions {
  sort_operands sort;

  [[nodiscard]] std::int64_t count() const { return sort.layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t position = sort.layout.position_of(i);
    if (sort.is_left_out(position)) return sort.sliced || sort.sorted_keys.load(i) == sort.keys.load(i) ? 0 : 1;
    if (position == 0) return 0;
    const std::int64_t previous = i - sort.layout.stride;
    const bool stable = !sort.payload.present() || sort.sorted_payload.load(previous) <= sort.sorted_payload.load(i);
    return sort.in_order(sort.sorted_keys.load(previous), sort.sorted_keys.load(i), stable) ? 0 : 1;
  }
};

/// The hashes of (row, key, payload) cancel when each row still holds the items it had.
struct sum_hash_changes {
  sort_operands sort;

  [[nodiscard]] std::int64_t count() const { return sort.layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    if (sort.is_left_out(sort.layout.position_of(i))) return 0;
    const std::uint64_t row = mix(i - sort.layout.position_of(i) * sort.layout.stride);
    const auto hash = [&](const item_array& keys, const item_array& payload) {
      return mix(mix(row ^ keys.load(i)) ^ (payload.present() ? payload.load(i) : 0));
    };
    return hash(sort.keys, sort.payload) - hash(sort.sorted_keys, sort.sorted_payload);
  }
};

}  // namespace axiswise::bench
