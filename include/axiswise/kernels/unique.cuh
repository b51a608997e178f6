// The steps of unique around its sort and scans.
#pragma once

#include <cstdint>

#include "axiswise/block/marks.cuh"
#include "axiswise/core/key_order.hpp"
#include "axiswise/core/search_problem.hpp"
#include "axiswise/kernels/for_each.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

AXISWISE_DEVICE std::int64_t index_at(const erased_rows& indices, std::int64_t position) {
  return static_cast<std::int64_t>(indices.load(0, position));
}

struct mark_run_heads {
  unique_runs runs;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    const std::int64_t last = runs.problem.length - 1;
    std::uint64_t items[visited_batch::size];
    std::uint64_t earlier[visited_batch::size];
    batch.load(runs.sorted, items, [&](int k) { return lesser(batch.number(k), last); });
    batch.load(runs.sorted, earlier,
               [&](int k) { return lesser(greater<std::int64_t>(batch.number(k) - 1, 0), last); });
#pragma unroll
    for (int k = 0; k < visited_batch::size; ++k) {
      set_mark(runs.heads, batch, k, batch.number(k) == 0 || runs.by.rank(items[k]) != runs.by.rank(earlier[k]));
    }
  }
};

/// Notes where each run starts and, if that sets the order, where in x it first appears.
struct list_run_heads {
  unique_runs runs;
  std::uint32_t* first_bits;  ///< zeroed, or null

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    ranked_mark heads[visited_batch::size];
    read_marks(runs.heads, heads, [&](int k) { return batch.number(k); });
    batch.for_each([&](int k) {
      if (!heads[k].marked) return;
      runs.starts.store(0, heads[k].before, batch.number(k));
      if (first_bits == nullptr) return;
      const std::int64_t origin = index_at(runs.origins, batch.number(k));
      atomic_or(first_bits + origin / warp_size, 1U << origin % warp_size);
    });
  }
};

struct mark_from_bits {
  const std::uint32_t* bits;
  marks to;

  AXISWISE_DEVICE void operator()(std::int64_t group) const {
    to.bits.store(0, group, bits[group]);
    to.counts.store(0, group, count_bits(bits[group]));
  }
};

/// Writing the inverse through the sort's permutation scatters over all of it. But where the keys' ranks span less than
/// x's length, as identifiers do, `places` can be indexed by rank, and each item of x then looks its own place up.
struct rank_table {
  std::uint64_t least;
  bool applies;

  AXISWISE_DEVICE explicit rank_table(const unique_runs& runs) : least(runs.by.rank(runs.sorted.load(0, 0))) {
    const unique_problem& problem = runs.problem;
    const std::uint64_t span = runs.by.rank(runs.sorted.load(0, problem.length - 1)) - least;
    applies = span < static_cast<std::uint64_t>(problem.length) && problem.values.data != problem.x.data;
  }

  [[nodiscard]] AXISWISE_DEVICE std::int64_t entry_of(const unique_runs& runs, std::uint64_t key) const {
    return static_cast<std::int64_t>(runs.by.rank(key) - least);
  }
};

struct write_run {
  unique_runs runs;
  marks firsts;

  AXISWISE_DEVICE void operator()(std::int64_t run) const {
    const unique_problem& problem = runs.problem;
    const std::int64_t run_count = index_at(problem.num_unique, 0);
    if (run >= run_count) return;
    const std::int64_t start = index_at(runs.starts, run);
    const std::int64_t end = run + 1 < run_count ? index_at(runs.starts, run + 1) : problem.length;
    const std::uint64_t key = runs.sorted.load(0, start);
    const std::int64_t origin = problem.first.present() || !problem.sorted ? index_at(runs.origins, start) : 0;
    ranked_mark place[] = {{true, run}};
    if (!problem.sorted) read_marks(firsts, place, [&](int) { return origin; });

    problem.values.store(0, place->before, key);
    if (problem.first.present()) problem.first.store(0, place->before, origin);
    if (problem.counts.present()) problem.counts.store(0, place->before, end - start);
    if (!problem.inverse.present()) return;
    const rank_table table(runs);
    runs.places.store(0, table.applies ? table.entry_of(runs, key) : run, place->before);
  }
};

struct write_inverse {
  unique_runs runs;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    const erased_rows& inverse = runs.problem.inverse;
    const rank_table table(runs);
    std::uint64_t places[visited_batch::size];
    if (table.applies) {
      std::uint64_t keys[visited_batch::size];
      batch.load(runs.problem.x, keys);
      batch.load(runs.places, places, [&](int k) { return table.entry_of(runs, keys[k]); });
      batch.for_each([&](int k) { inverse.store(0, batch.number(k), places[k]); });
    } else {
      std::uint64_t origins[visited_batch::size];
      ranked_mark heads[visited_batch::size];
      batch.load(runs.origins, origins);
      read_marks(runs.heads, heads, [&](int k) { return batch.number(k); });
      batch.load(runs.places, places, [&](int k) { return heads[k].before - (heads[k].marked ? 0 : 1); });
      batch.for_each([&](int k) { inverse.store(0, static_cast<std::int64_t>(origins[k]), places[k]); });
    }
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
