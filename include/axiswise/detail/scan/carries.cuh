// What comes before a thread's items in a scan.
//
// A row is a tree: items in threads, threads in warps, warps in tiles, and tiles in the look-back's levels. At each
// level a thread has a carry, the fold of the earlier siblings there, unless it is in the first. Carries are combined
// with a value from the innermost out: tile + (warp + (lane + value)). Each level folds its siblings from the left, so
// the last result of one sibling is, bit for bit, where the next one starts.
#pragma once

#include <type_traits>

#include "axiswise/detail/core/operators.hpp"
#include "axiswise/detail/scan/look_back.cuh"

namespace axiswise::detail {

/// What a part of a dense row passes on when offsets cut it: the fold of its last, unfinished ragged row.
template <class T>
struct open_run {
  T value;
  bits_of_size<alignof(T) < 8 ? 4 : 8> is_whole;  ///< it begins at its row's start, so nothing earlier counts
};

template <class Op>
struct join_runs {
  using state = open_run<typename Op::state>;
  static constexpr grouping groups = Op::groups;

  Op combine;

  AXISWISE_DEVICE state operator()(const state& earlier, const state& later) {
    if (later.is_whole != 0) return later;
    return {combine(earlier.value, later.value), earlier.is_whole};
  }
};

/// A row's carries from earlier tiles, in shared memory. Those of an exact operator are folded into one.
template <class Op>
class tile_carries {
 public:
  using state = typename Op::state;

  /// How many states a row needs.
  AXISWISE_HOST_DEVICE static int room_for(const status_tree& tree) {
    return Op::groups == grouping::any ? lesser(tree.depth(), 1) : tree.depth();
  }

  /// How many a tile has.
  AXISWISE_DEVICE static int count_for(const status_tree& tree, unsigned tile) {
    if (Op::groups == grouping::any) return tile != 0 ? 1 : 0;
    int count = 0;
#pragma unroll 1
    for (; tile != 0; tile >>= tree.lanes_log2) count += (tile & ((1U << tree.lanes_log2) - 1)) != 0 ? 1 : 0;
    return count;
  }

  /// Runs the look-back, whose arguments these are, and has one lane of each row write its carries to `carries`.
  AXISWISE_DEVICE static void find(state* carries, tile_status<state>* statuses, const status_tree& tree, unsigned tile,
                                   const state& total, Op& combine) {
    const bool writes = statuses != nullptr && (lane_id() & ((1 << tree.lanes_log2) - 1)) == 0;
    int count = 0;
    look_back(statuses, tree, tile, total, combine, [&](const state& carry) {
      if constexpr (Op::groups == grouping::any) {
        if (writes) *carries = count++ == 0 ? carry : combine(carry, *carries);
      } else {
        if (writes) carries[count++] = carry;
      }
    });
  }
};

/// All of one thread's carries.
template <class Op>
struct thread_carries {
  using state = typename Op::state;

  state within_tile[2];
  bool has[2] = {};
  const state* of_tiles = nullptr;
  int tile_count = 0;

  /// The row's state after `value`, the fold of the thread's own items.
  [[nodiscard]] AXISWISE_DEVICE state after(const state& value, Op& combine) const {
    return fold_into(value, /*is_present=*/true, combine);
  }

  /// The row's state before the thread's items. The first thread of a row has no carries, and gets `start`.
  [[nodiscard]] AXISWISE_DEVICE state before(const state& start, Op& combine) const {
    return fold_into(start, /*is_present=*/false, combine);
  }

 private:
  AXISWISE_DEVICE state fold_into(state value, bool is_present, Op& combine) const {
    const auto take = [&](const state& carry) {
      value = is_present ? combine(carry, value) : carry;
      is_present = true;
    };
    if (has[0]) take(within_tile[0]);
    if (has[1]) take(within_tile[1]);
#pragma unroll 1
    for (int level = 0; level < tile_count; ++level) take(of_tiles[level]);
    return value;
  }
};

/// A sum's carries, with as many in registers as all but the longest rows have. A missing one is -0, which changes
/// nothing.
template <class T>
class sum_carries {
 public:
  template <class Op>
  AXISWISE_DEVICE explicit sum_carries(const thread_carries<Op>& carries)
      : of_tiles_(carries.of_tiles), tile_count_(carries.tile_count) {
#pragma unroll
    for (int i = 0; i < 2; ++i) within_tile_[i] = carries.has[i] ? carries.within_tile[i] : -T{0};
#pragma unroll
    for (int i = 0; i < held; ++i) held_[i] = i < tile_count_ ? of_tiles_[i] : -T{0};
  }

  template <int Count>
  AXISWISE_DEVICE void add_to(T (&values)[Count]) const {
    const auto add = [&](T carry) {
#pragma unroll
      for (T& value : values) value = carry + value;
    };
#pragma unroll
    for (const T carry : within_tile_) add(carry);
    if (tile_count_ == 0) return;
#pragma unroll
    for (const T carry : held_) add(carry);
#pragma unroll 1
    for (int level = held; level < tile_count_; ++level) add(of_tiles_[level]);
  }

 private:
  static constexpr int held = std::is_integral_v<T> ? 1 : 3;

  T within_tile_[2];
  T held_[held];
  const T* of_tiles_;
  int tile_count_;
};

/// Scans a thread's items with a sum. A float's carries are added to each result; an integer's, once.
template <class T>
class nested_sum {
 public:
  /// `start` is the row's for its first thread, and otherwise -0.
  AXISWISE_DEVICE nested_sum(const thread_carries<sum_op<T>>& carries, T start, bool exclusive)
      : carries_(carries), own_(start), exclusive_(exclusive) {
    T before[] = {start};
    carries_.add_to(before);
    last_ = before[0];
    if (!is_nested) own_ = last_;
  }

  /// Replaces the next few items by their results.
  template <int Count>
  AXISWISE_DEVICE void scan(T (&values)[Count]) {
#pragma unroll
    for (T& value : values) value = own_ += value;
    if (is_nested) carries_.add_to(values);
    const T last = values[Count - 1];
    if (exclusive_) {
#pragma unroll
      for (int j = Count - 1; j > 0; --j) values[j] = values[j - 1];
      values[0] = last_;
    }
    last_ = last;
  }

  /// The latest inclusive result.
  [[nodiscard]] AXISWISE_DEVICE T last() const { return last_; }

 private:
  static constexpr bool is_nested = sum_op<T>::groups == grouping::nested;

  sum_carries<T> carries_;
  T own_;
  T last_;
  bool exclusive_;
};

}  // namespace axiswise::detail
