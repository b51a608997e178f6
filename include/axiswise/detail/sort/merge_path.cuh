// Merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012): stable merging of two sorted runs in shared memory. Each
// thread finds where its share of the output starts by a binary search along a diagonal of the merge path, then merges
// serially. On ties the first run wins.
#pragma once

#include "axiswise/detail/sort/transposition.cuh"

namespace axiswise::detail {

/// A merge may read and compare this many slots past its runs, so they must hold real keys.
inline constexpr int merge_overrun_slots = 2 * warp_size;

/// Fills `run` with items [diagonal, diagonal + Items) of the merge of a and b, as far as there are any. Its origins
/// are the slots those items now have.
template <class Key, class Padding, int Items, bool Tracked, class Less>
AXISWISE_DEVICE void merge_share(slot_array<Key, Padding> keys, slot_range a, slot_range b, int diagonal, Less& less,
                                 thread_run<Key, Items, Tracked>& run) {
  const int last_b = b.begin + a.begin + diagonal - 1;  // a slot of a plus the slot of b that it faces
  int low = a.begin + greater(0, diagonal - b.size());
  int high = a.begin + lesser(diagonal, a.size());
  while (low < high) {
    const int middle = (low + high) >> 1;
    if (less(keys[last_b - middle], keys[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }

  int next_a = low;
  int next_b = last_b + 1 - low;
  Key key_a = keys[next_a];
  Key key_b = keys[next_b];
#pragma unroll
  for (int j = 0; j < Items; ++j) {
    const bool b_is_less = less(key_b, key_a);
    const bool take_b = (b_is_less | (next_a >= a.end)) & (next_b < b.end);
    run.keys[j] = take_b ? key_b : key_a;
    run.origins[j] = take_b ? next_b : next_a;
    if (take_b) key_b = keys[++next_b];
    if (!take_b) key_a = keys[++next_a];
  }
}

/// One level of merges by the whole block, in place: thread t's share lands in the slots from t * Items. If
/// `HasOrder`, the order so far is carried along; otherwise this level starts it. Barriers: one must come before, and
/// one comes at the end.
template <int Items, bool Tracked, bool HasOrder, class Key, class Padding, class Less>
AXISWISE_DEVICE void merge_level(const tile_sort_storage<Key, Padding>& shared, slot_range a, slot_range b,
                                 int diagonal, Less& less) {
  thread_run<Key, Items, Tracked> run;
  const bool has_share = diagonal < a.size() + b.size();
  if (has_share) {
    merge_share(shared.keys, a, b, diagonal, less, run);
    if constexpr (Tracked && HasOrder) {
#pragma unroll
      for (int& origin : run.origins) origin = shared.order[origin];
    }
  }
  sync_block();
  if (has_share) run.store(shared);
  sync_block();
}

}  // namespace axiswise::detail
