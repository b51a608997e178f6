// The kernel of every scatter by atomics. Each update becomes a word, which is combined into its position's word by an
// operator that gives one answer in any order.
//
// Atomics on one address take turns. So a block keeps the words of some positions in shared memory, and passes them on
// at its end. A slot goes to the first position that asks for it, which a crowded position is likely to be. A small y
// fits whole.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/indexing/index_reader.cuh"
#include "axiswise/detail/indexing/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

// A combiner has `word`, `identity()`, `in_shared(word*, word)` and `in_global(word*, word)`.

template <class Word>
struct add_words {
  using word = Word;

  AXISWISE_DEVICE static Word identity() { return 0; }
  AXISWISE_DEVICE static void in_shared(Word* to, Word value) { add_in_shared(to, value); }
  AXISWISE_DEVICE static void in_global(Word* to, Word value) { atomic_add(to, value); }
};

template <class Word>
struct multiply_words {
  using word = Word;

  AXISWISE_DEVICE static Word identity() { return 1; }
  AXISWISE_DEVICE static void in_shared(Word* to, Word value) { in_global(to, value); }
  AXISWISE_DEVICE static void in_global(Word* to, Word value) {
    for (Word expected = 1;;) {
      const Word seen = compare_and_swap(to, expected, expected * value);
      if (seen == expected || seen == 0) return;
      expected = seen;
    }
  }
};

/// Keeps the word that is greatest after an xor with `flip`, which is one of `extremum_op`'s four.
template <class Word>
struct keep_best_word {
  using word = Word;

  Word flip = 0;

  [[nodiscard]] AXISWISE_DEVICE Word identity() const { return flip; }
  [[nodiscard]] AXISWISE_DEVICE bool beats(Word a, Word b) const { return (a ^ flip) > (b ^ flip); }

  AXISWISE_DEVICE void in_shared(Word* to, Word value) const { in_global(to, value); }
  AXISWISE_DEVICE void in_global(Word* to, Word value) const {
    using with_sign = std::make_signed_t<Word>;
    const bool is_min = (flip & 1) != 0;
    if (flip == 0 || flip == ~Word{0}) return is_min ? atomic_min(to, value) : atomic_max(to, value);
    auto* const signed_to = reinterpret_cast<with_sign*>(to);
    is_min ? atomic_min(signed_to, static_cast<with_sign>(value))
           : atomic_max(signed_to, static_cast<with_sign>(value));
  }
};

/// The updates that a launch takes.
struct update_list {
  index_reader reader;
  item_numbering items;
  erased_rows values;            ///< absent if the words do not depend on them
  std::int64_t first_place = 0;  ///< along the caller's axis
  bool reports = true;           ///< bad indices; or else an earlier launch has, and the host may have heard it already

  static update_list of(const scatter_problem& problem, const bad_data_reporter& bad_data) {
    return {{problem.indices, problem.rule, bad_data},
            item_numbering::following(problem.updates.layout, problem.rows, problem.length),
            problem.updates};
  }
};

/// How a block's threads share rows. A thread keeps to one row, so it works out its addresses once.
struct update_walk {
  bool is_across;  ///< neighbouring threads take neighbouring rows
  int rows_log2;
  int places_log2;

  explicit update_walk(const item_numbering& items) : is_across(items.interleave > 1) {
    constexpr int threads_log2 = ceil_log2(combine_tuning::threads);
    const int wanted_places_log2 = lesser(ceil_log2(ceil_div(items.length, combine_tuning::batch)), threads_log2);
    const int across_log2 = ceil_log2(lesser<std::int64_t>(items.interleave, warp_size));
    places_log2 = lesser(wanted_places_log2, threads_log2 - across_log2);
    rows_log2 = threads_log2 - places_log2;
  }

  [[nodiscard]] AXISWISE_DEVICE int row() const {
    return is_across ? thread_id() & ((1 << rows_log2) - 1) : thread_id() >> places_log2;
  }
  [[nodiscard]] AXISWISE_DEVICE int place() const {
    return is_across ? thread_id() >> rows_log2 : thread_id() & ((1 << places_log2) - 1);
  }
};

/// Which of its rows' positions a block keeps in shared memory.
enum class kept_positions { none, some, all };

template <class Combiner, class Encode>
struct combine_parameters {
  update_list updates;
  erased_rows words;
  update_walk walk;
  std::int64_t steps;  ///< of a row, each a batch for every thread
  kept_positions kept;
  bool looks_first;  ///< most updates lose to one before them, and a load is cheaper than an atomic
  Combiner combiner;
  Encode encode;
};

template <class Word>
struct position_slots {
  static constexpr int size = 1 << combine_tuning::slots_log2;

  Word words[size];
  std::uint32_t
      owners[size];  ///< a position's number among those of the block's rows, plus one; 0 while the slot is free

  /// Null if another position has the slot. Blocks hash differently, so two crowded positions collide in few of them.
  AXISWISE_DEVICE Word* word_of(std::uint32_t number, std::uint32_t odd_salt) {
    const std::uint32_t slot = number * odd_salt >> (32 - combine_tuning::slots_log2);
    std::uint32_t owner = *static_cast<volatile std::uint32_t*>(owners + slot);
    if (owner == 0) owner = compare_and_swap(owners + slot, 0, number + 1);
    return owner == 0 || owner == number + 1 ? words + slot : nullptr;
  }
};

/// A failed swap is tried again, so lanes with one target first multiply among themselves. All but one are left with
/// none.
template <class Word>
AXISWISE_DEVICE void multiply_within_warp(Word& word, Word*& target) {
  const auto address = reinterpret_cast<std::uintptr_t>(target);
  const unsigned peers = matching_lanes(static_cast<unsigned>(address)) &
                         matching_lanes(static_cast<unsigned>(address >> 32)) & ballot(target != nullptr);
  Word product = 1;
  for (unsigned left = peers; warp_any(left != 0); left &= left - 1) {
    const Word factor = shuffle(word, greater(lowest_bit(left), 0));
    if (left != 0) product *= factor;
  }
  word = product;
  if (lowest_bit(peers) != lane_id()) target = nullptr;
}

template <class Combiner, class Encode>
class update_combiner {
 public:
  using word = typename Combiner::word;

  AXISWISE_DEVICE update_combiner(const combine_parameters<Combiner, Encode>& p, const row_grid& grid)
      : p_(p),
        slots_(*shared_memory<position_slots<word>>()),
        first_row_(grid.row() << p.walk.rows_log2),
        has_row_(first_row_ + p.walk.row() < p.updates.items.rows),
        salt_((static_cast<std::uint32_t>(grid.tile()) * 0x3c6ef372 + 0x9e3779b9) | 1) {
    const std::int64_t row = has_row_ ? first_row_ + p.walk.row() : first_row_;
    indices_ = p.updates.reader.indices.layout.offset(row);
    values_ = p.updates.values.layout.offset(row);
    words_ = p.words.layout.offset(row);
  }

  AXISWISE_DEVICE void clear_slots() const {
    for (int slot = thread_id(); slot < slot_count(); slot += block_threads()) {
      slots_.words[slot] = p_.combiner.identity();
      slots_.owners[slot] = 0;
    }
  }

  AXISWISE_DEVICE void combine(std::int64_t step) {
    const index_reader& reader = p_.updates.reader;
    const int apart_log2 = p_.walk.places_log2;
    const std::int64_t first = (step * size << apart_log2) + p_.walk.place();
    const auto count = static_cast<int>(
        has_row_ ? lesser<std::int64_t>(((p_.updates.items.length - 1 - first) >> apart_log2) + 1, size) : 0);
    const auto load = [&](const erased_rows& from, std::int64_t origin, auto& bits) {
      load_spaced(from, origin + first * from.layout.step, from.layout.step * (1 << apart_log2), count, bits);
    };
    std::uint64_t indices[size];
    word values[size] = {};
    load(reader.indices, indices_, indices);
    if constexpr (Encode::reads_values) load(p_.updates.values, values_, values);

    word* targets[size];
#pragma unroll
    for (int k = 0; k < size; ++k) {
      const std::int64_t place = first + (k << apart_log2);
      const std::int64_t position = k < count ? reader.rule.position_of(indices[k]) : index_rule::skipped;
      if (position == index_rule::out_of_range) bad_ = p_.updates.first_place + place;
      const std::int64_t offset = words_ + position * p_.words.layout.step;
      indices[k] = position;
      targets[k] = position >= 0 ? p_.words.template as<word>() + offset : nullptr;
      if (position >= 0) values[k] = p_.encode(values[k], place, offset);
      if constexpr (std::is_same_v<Combiner, multiply_words<word>>) multiply_within_warp(values[k], targets[k]);
    }
    const auto first_number = static_cast<std::uint32_t>(p_.walk.row() * reader.rule.length);
    if (p_.kept == kept_positions::all) {
#pragma unroll
      for (int k = 0; k < size; ++k) {
        if (targets[k] != nullptr)
          p_.combiner.in_shared(slots_.words + (first_number + static_cast<std::uint32_t>(indices[k])), values[k]);
      }
      return;
    }
    if (p_.kept == kept_positions::some) {
#pragma unroll
      for (int k = 0; k < size; ++k) {
        word* const held = targets[k] != nullptr
                               ? slots_.word_of(first_number + static_cast<std::uint32_t>(indices[k]), salt_)
                               : nullptr;
        if (held == nullptr) continue;
        p_.combiner.in_shared(held, values[k]);
        targets[k] = nullptr;
      }
    }
    combine_in_global(targets, values);
  }

  AXISWISE_DEVICE void finish() const {
    const index_reader& reader = p_.updates.reader;
    if (p_.updates.reports) report_bad_index(reader.bad_data, bad_);
    for (int slot = thread_id(); slot < slot_count(); slot += block_threads()) {
      if (slots_.words[slot] == p_.combiner.identity()) continue;
      const std::uint32_t number = p_.kept == kept_positions::all ? slot : slots_.owners[slot] - 1;
      const auto y_length = static_cast<std::uint32_t>(reader.rule.length);
      p_.combiner.in_global(
          p_.words.template as<word>() + p_.words.layout.offset(first_row_ + number / y_length, number % y_length),
          slots_.words[slot]);
    }
  }

 private:
  static constexpr int size = combine_tuning::batch;

  [[nodiscard]] AXISWISE_DEVICE int slot_count() const {
    if (p_.kept == kept_positions::all) return static_cast<int>(p_.updates.reader.rule.length << p_.walk.rows_log2);
    return p_.kept == kept_positions::some ? slots_.size : 0;
  }

  AXISWISE_DEVICE void combine_in_global(word* (&targets)[size], const word (&values)[size]) const {
    if constexpr (std::is_same_v<Combiner, keep_best_word<word>>) {
      if (p_.looks_first) {
        word seen[size];
#pragma unroll
        for (int k = 0; k < size; ++k) seen[k] = targets[k] != nullptr ? load_relaxed(targets[k]) : 0;
#pragma unroll
        for (int k = 0; k < size; ++k) targets[k] = p_.combiner.beats(values[k], seen[k]) ? targets[k] : nullptr;
      }
    }
#pragma unroll
    for (int k = 0; k < size; ++k) {
      if (targets[k] != nullptr) p_.combiner.in_global(in_global_memory(targets[k]), values[k]);
    }
  }

  const combine_parameters<Combiner, Encode>& p_;
  position_slots<word>& slots_;
  std::int64_t first_row_;
  bool has_row_;
  std::uint32_t salt_;
  // The offsets of the thread's row.
  std::int64_t indices_;
  std::int64_t values_;
  std::int64_t words_;
  std::int64_t bad_ = -1;
};

template <class Combiner, class Encode>
__global__ void __launch_bounds__(combine_tuning::threads, combine_tuning::blocks)
    combine_updates_kernel(row_grid grid, const __grid_constant__ combine_parameters<Combiner, Encode> p) {
  if (!grid.has_row()) return;
  update_combiner<Combiner, Encode> combiner(p, grid);
  combiner.clear_slots();
  sync_block();
  wait_for_previous_kernel();
  // From the end, since among claims the last wins.
#pragma unroll 1
  for (std::int64_t step = p.steps - 1 - grid.tile(); step >= 0; step -= grid.tiles()) combiner.combine(step);
  sync_block();
  combiner.finish();
}

/// `words` has a word for each position. `encode(an update's bits, its place along the axis, its word's offset)` makes
/// the update's word, which is no narrower than the update.
template <class Combiner, class Encode>
void combine_updates(const update_list& updates, const erased_rows& words, const Combiner& combiner,
                     const Encode& encode, const gpu_job& job) {
  using tuning = combine_tuning;
  using slots = position_slots<typename Combiner::word>;
  const item_numbering& items = updates.items;
  const update_walk walk(items);
  const std::int64_t y_length = updates.reader.rule.length;
  const bool can_number = y_length < std::numeric_limits<std::uint32_t>::max() >> walk.rows_log2;
  const bool are_crowded = items.length >= tuning::least_length_for_slots && can_number;
  const bool all_fit = can_number && y_length << walk.rows_log2 <= slots::size && y_length <= items.length;
  const kept_positions kept = all_fit ? kept_positions::all : are_crowded ? kept_positions::some : kept_positions::none;
  const std::int64_t groups = ceil_div(items.rows, 1 << walk.rows_log2);
  const std::int64_t steps = ceil_div(items.length, tuning::batch << walk.places_log2);
  const std::int64_t resident = tuning::blocks * job.gpu().multiprocessors;
  const std::int64_t blocks = lesser(steps, groups == 1 ? resident : ceil_div(tuning::waves * resident, groups));
  launch_overlapped(
      job, combine_updates_kernel<Combiner, Encode>, row_grid(groups, blocks),
      {tuning::threads, kept != kept_positions::none ? sizeof(slots) : 0},
      {updates, words, walk, steps, kept, items.length >= tuning::least_updates_to_look * y_length, combiner, encode});
}

/// The positions of a scatter's y, in its own order.
inline item_numbering positions_of(const scatter_problem& problem) {
  return item_numbering::following(problem.y.layout, problem.rows, problem.rule.length);
}

template <class Word>
erased_rows rows_of_words(Word* words, const item_numbering& positions) {
  return {reinterpret_cast<std::byte*>(words), sizeof(Word), positions.layout()};
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
