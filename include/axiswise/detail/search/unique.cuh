// The steps of unique around its sort and scans.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/search/marks.cuh"
#include "axiswise/detail/search/problem.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// What the steps of unique share. A run is a range of equal sorted items, and its head the first.
struct unique_runs {
  unique_problem problem;
  any_key_order by;
  erased_rows sorted;
  erased_rows origins;  ///< where in x each sorted item was; absent if only values and counts in order are wanted
  marks heads;
  erased_rows starts;    ///< of each run
  erased_rows ordinals;  ///< of each run among the outputs, for the inverse
};

AXISWISE_DEVICE std::int64_t index_at(const erased_rows& indices, std::int64_t row, std::int64_t position) {
  return static_cast<std::int64_t>(indices.load(row, position));
}

struct is_run_head {
  static constexpr bool marks_first = true;

  any_key_order by;

  template <class Bits>
  AXISWISE_DEVICE bool operator()(const Bits* sorted, std::int64_t offset) const {
    return by.rank(sorted[offset]) != by.rank(sorted[greater<std::int64_t>(offset - 1, 0)]);
  }
};

/// Sets the bit of the item of x at which a run's value first appears.
struct note_first_appearance {
  unique_runs runs;
  std::uint32_t* bits;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [row, run] = runs.problem.items().locate(number);
    if (run >= index_at(runs.problem.num_unique, row, 0)) return;
    const std::int64_t origin = index_at(runs.origins, row, index_at(runs.starts, row, run));
    atomic_or(bits + row * runs.heads.groups.length + origin / marks::group_size, 1U << origin % marks::group_size);
  }
};

struct mark_from_bits {
  const std::uint32_t* bits;
  marks to;

  AXISWISE_DEVICE void operator()(std::int64_t group) const { set_marks(to, group, bits[group]); }
};

/// Writing the inverse through the sort's permutation scatters over all of it. But where the keys' ranks span less than
/// x's length, as identifiers do, `ordinals` can be indexed by rank, and each item of x then looks its own up.
/// Several rows are each short enough to scatter over.
struct rank_table {
  std::uint64_t least;
  bool applies;

  AXISWISE_DEVICE explicit rank_table(const unique_runs& runs) : least(runs.by.rank(runs.sorted.load(0, 0))) {
    const unique_problem& problem = runs.problem;
    const std::uint64_t span = runs.by.rank(runs.sorted.load(0, problem.length - 1)) - least;
    applies =
        problem.rows == 1 && span < static_cast<std::uint64_t>(problem.length) && problem.values.data != problem.x.data;
  }

  [[nodiscard]] AXISWISE_DEVICE std::int64_t entry_of(const unique_runs& runs, std::uint64_t key) const {
    return static_cast<std::int64_t>(runs.by.rank(key) - least);
  }
};

/// With `OneRow` the compiler drops the walks through layouts, which saves a fifth of the time.
template <bool OneRow>
struct write_run {
  unique_runs runs;
  marks firsts;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const unique_problem& problem = runs.problem;
    const auto [row, run] = OneRow ? item_coordinates{0, number} : problem.items().locate(number);
    const std::int64_t run_count = index_at(problem.num_unique, row, 0);
    if (run >= run_count) return;
    const std::int64_t start = index_at(runs.starts, row, run);
    const std::int64_t end = run + 1 < run_count ? index_at(runs.starts, row, run + 1) : problem.length;
    const std::uint64_t key = runs.sorted.load(row, start);
    const std::int64_t origin = problem.first.present() || !problem.sorted ? index_at(runs.origins, row, start) : 0;
    const std::int64_t ordinal = problem.sorted ? run : marks_through(firsts, row, origin) - 1;

    problem.values.store(row, ordinal, key);
    if (problem.first.present()) problem.first.store(row, ordinal, origin);
    if (problem.counts.present()) problem.counts.store(row, ordinal, end - start);
    if (!problem.inverse.present()) return;
    const rank_table table(runs);
    runs.ordinals.store(row, table.applies ? table.entry_of(runs, key) : run, ordinal);
  }
};

struct write_inverse {
  unique_runs runs;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    const erased_rows& inverse = runs.problem.inverse;
    const rank_table table(runs);
    std::uint64_t ordinals[visited_batch::size];
    if (table.applies) {
      std::uint64_t keys[visited_batch::size];
      batch.load(runs.problem.x, keys);
      load_together(runs.ordinals, ordinals, [&](int k) { return table.entry_of(runs, keys[k]); });
      batch.for_each([&](int k) { inverse.store(0, batch.number(k), ordinals[k]); });
    } else {
      std::uint64_t origins[visited_batch::size];
      batch.load(runs.origins, origins);
      load_together(runs.ordinals, ordinals, [&](int k) {
        const item_coordinates& at = batch.at(k);
        return at.row * runs.problem.length + marks_through(runs.heads, at.row, at.position) - 1;
      });
      batch.for_each(
          [&](int k) { inverse.store(batch.at(k).row, static_cast<std::int64_t>(origins[k]), ordinals[k]); });
    }
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
