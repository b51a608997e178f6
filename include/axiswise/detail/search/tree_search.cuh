// searchsorted of many queries in one row. A binary search reads a memory sector for nearly every bit of the answer;
// a tree with eight ranks to a node gets three bits from each. Level 0 is the row itself, each level above holds every
// eighth entry of the one below, and the top level is bisected in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/search/problem.hpp"
#include "axiswise/detail/search/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

inline constexpr int search_node_log2 = 3;
inline constexpr int search_node_size = 1 << search_node_log2;

template <class Entry>
struct alignas(lesser(search_node_size * sizeof(Entry), sizeof(packet))) search_node {
  Entry entries[search_node_size];
};

template <class Bits>
struct search_tree {
  using rank_type = typename key_order<Bits>::rank_type;

  search_problem problem;
  key_order<Bits> by;
  int top_level;
  search_node<rank_type>* nodes;  ///< the top level first, down to level 1

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t entries_of(int level) const {
    return problem.sorted_length >> (search_node_log2 * level);
  }

  /// A search that passes every entry of the level above still has a node to read.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t nodes_of(int level) const { return entries_of(level + 1) + 1; }

  /// Beyond the row's end, its last key again.
  [[nodiscard]] AXISWISE_DEVICE Bits key_at(std::int64_t position) const {
    return problem.sorted.as<const Bits>()[lesser(position, problem.sorted_length - 1) * problem.sorted.layout.step];
  }

  /// Builds the tree: writes the entry with this number among all levels'.
  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    int level = top_level;
    std::int64_t entry = number;
    for (; entry >= nodes_of(level) * search_node_size; --level) entry -= nodes_of(level) * search_node_size;
    reinterpret_cast<rank_type*>(nodes)[number] = by.rank(key_at(((entry + 1) << (search_node_log2 * level)) - 1));
  }
};

/// A bisection's early probes are a power of two apart, and would all be in one bank.
AXISWISE_DEVICE int spread_over_banks(int entry) { return entry ^ ((entry >> 5 ^ entry >> 10) & (warp_size - 1)); }

/// `before` counts the entries of a level that precede each query. This takes it down to the next, given the ranks in
/// each query's node there.
template <class Bits, class Entry, class Rank, int Size, class RankOf>
AXISWISE_DEVICE void descend(const search_tree<Bits>& tree, int level, const search_node<Entry> (&nodes)[Size],
                             RankOf rank_of, const Rank (&wanted)[Size], std::int64_t (&before)[Size]) {
#pragma unroll
  for (int k = 0; k < Size; ++k) {
    int in_node = 0;
#pragma unroll
    for (int j = 0; j + 1 < search_node_size; ++j)
      in_node += tree.problem.precedes(rank_of(nodes[k].entries[j]), wanted[k]);
    before[k] = lesser(before[k] * search_node_size + in_node, tree.entries_of(level));
  }
}

template <class Bits>
struct tree_search_parameters {
  search_tree<Bits> tree;
  item_numbering queries;
  std::int64_t whole_leaves;  ///< the nodes of level 0 that can be read as aligned packets
};

template <class Bits>
__global__ void __launch_bounds__(tree_search_tuning::threads)
    tree_search_kernel(row_grid grid, const __grid_constant__ tree_search_parameters<Bits> p) {
  using rank_type = typename key_order<Bits>::rank_type;
  constexpr int size = tree_search_tuning::queries;
  const search_tree<Bits>& tree = p.tree;
  const search_problem& problem = tree.problem;
  auto* const top = shared_memory<rank_type>();
  const auto top_entries = static_cast<int>(tree.entries_of(tree.top_level));
  wait_for_previous_kernel();
  for (int i = thread_id(); i < top_entries; i += block_threads()) {
    top[spread_over_banks(i)] =
        tree.top_level == 0 ? tree.by.rank(tree.key_at(i)) : reinterpret_cast<const rank_type*>(tree.nodes)[i];
  }
  sync_block();

  for (std::int64_t tile = grid.tile(); tile * size * block_threads() < p.queries.count(); tile += grid.tiles()) {
    const item_batch<size> batch(p.queries, tile);
    rank_type wanted[size];
    int in_top[size] = {};
#pragma unroll
    for (int k = 0; k < size; ++k) {
      wanted[k] =
          problem.queries.as<const Bits>()[problem.queries.layout.offset(batch.at(k).row, batch.at(k).position)];
    }
#pragma unroll
    for (rank_type& query : wanted) query = tree.by.rank(static_cast<Bits>(query));
    for (int choices = top_entries + 1; choices > 1; choices -= choices >> 1) {
      const int half = choices >> 1;
#pragma unroll
      for (int k = 0; k < size; ++k) {
        in_top[k] += problem.precedes(top[spread_over_banks(in_top[k] + half - 1)], wanted[k]) ? half : 0;
      }
    }

    std::int64_t before[size];
#pragma unroll
    for (int k = 0; k < size; ++k) before[k] = in_top[k];
    const search_node<rank_type>* level_nodes = tree.nodes;
    for (int level = tree.top_level - 1; level > 0; --level) {
      level_nodes += tree.nodes_of(level + 1);
      search_node<rank_type> nodes[size];
#pragma unroll
      for (int k = 0; k < size; ++k) nodes[k] = level_nodes[before[k]];
      descend(tree, level, nodes, [](rank_type rank) { return rank; }, wanted, before);
    }
    if (tree.top_level > 0) {
      search_node<Bits> leaves[size];
#pragma unroll
      for (int k = 0; k < size; ++k) {
        if (before[k] < p.whole_leaves) {
          leaves[k] = problem.sorted.as<const search_node<Bits>>()[before[k]];
        } else {
#pragma unroll
          for (int j = 0; j + 1 < search_node_size; ++j)
            leaves[k].entries[j] = tree.key_at(before[k] * search_node_size + j);
        }
      }
      descend(tree, 0, leaves, [&](Bits key) { return tree.by.rank(key); }, wanted, before);
    }
    batch.for_each([&](int k) { problem.positions.store(batch.at(k).row, batch.at(k).position, before[k]); });
  }
}

/// All rows of the problem share one sorted row, which is not empty.
template <class Bits>
void tree_search(const search_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  using tuning = tree_search_tuning;
  using rank_type = typename key_order<Bits>::rank_type;
  search_tree<Bits> tree{problem, by, 0, nullptr};
  const auto top_bytes = [&] {
    return ceil_div(tree.entries_of(tree.top_level), warp_size) * warp_size * sizeof(rank_type);
  };
  std::int64_t nodes = 0;
  while (top_bytes() > lesser(tuning::top_bytes, job.gpu().shared_bytes_per_block))
    nodes += tree.nodes_of(++tree.top_level);
  tree.nodes = job.take<search_node<rank_type>>(nodes);
  for_each_number(job, nodes * search_node_size, tree);

  const bool is_aligned = problem.sorted.layout.step == 1 &&
                          reinterpret_cast<std::uintptr_t>(problem.sorted.data) % alignof(search_node<Bits>) == 0;
  const item_numbering queries = problem.items();
  const std::int64_t blocks =
      lesser<std::int64_t>(ceil_div(queries.count(), tuning::queries * tuning::threads), job.gpu().multiprocessors);
  launch_overlapped(job, tree_search_kernel<Bits>, row_grid(1, blocks), {tuning::threads, top_bytes()},
                    {tree, queries, is_aligned ? tree.entries_of(1) : 0});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
