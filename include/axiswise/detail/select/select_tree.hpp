#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/device/tuning.hpp"
#include "axiswise/detail/select/problem.hpp"
#include "axiswise/detail/select/tuning.hpp"

namespace axiswise::detail {

/// How `tree_select` cuts a top-k. Each level above the keys holds the least rank of each group of the level below.
struct select_tree : tree_tuning {
  static constexpr int max_levels = 8;

  int group_log2 = 0;
  int levels = 0;
  std::int64_t sizes[max_levels + 1] = {};  ///< the most entries a row has in each level; level 0 is the keys
  int entries = 0;                          ///< the most that a block selects among
  int list_slots = 0;                       ///< for the k chosen entries, and if there is room a few more
  int threads = 0;
  std::size_t shared_bytes = 0;
  bool block_reads_row = false;  ///< and makes the one level itself, in shared memory

  select_tree(const topk_problem& problem, const gpu_description& gpu) {
    const auto per_packet = static_cast<std::int64_t>(16 / problem.keys.item_bytes);
    const int least_group_log2 = ceil_log2(greater<std::int64_t>(per_packet, 4));
    // With one level, groups of sqrt(length / k) make the two selections equal, and their sum least.
    group_log2 =
        lesser(greater((ceil_log2(problem.length / problem.k) + 1) / 2, least_group_log2), ceil_log2(32 * per_packet));
    // Rows that are short, or short for their k, go to the block whole.
    if (problem.length <= greater<std::int64_t>(cheap_entries, cheap_entries_per_result * problem.k) &&
        cut(problem, gpu, max_entries))
      return;
    for (; group_log2 >= least_group_log2; --group_log2) {
      if (cut(problem, gpu, lesser(greater<std::int64_t>(2 * problem.k << group_log2, cheap_entries), max_entries)))
        return;
      if (cut(problem, gpu, problem.k << group_log2)) return;
    }
    threads = 0;
  }

  /// With more rows than this, a tree of one level always has `block_reads_row`.
  static std::int64_t most_rows_with_level_in_scratch(const gpu_description& gpu) {
    return busy_threads / least_threads * gpu.multiprocessors - 1;
  }

  /// Whether one block can hold what it has to select among.
  [[nodiscard]] bool fits() const { return threads != 0; }

  static constexpr std::size_t selector_header_room = 2048;

  /// Where the bins, the two lists of chosen entries, and the entries start in shared memory. The final sort has its
  /// counters in place of the bins, and its order after its keys.
  [[nodiscard]] AXISWISE_HOST_DEVICE static std::size_t lists_offset(int threads) {
    return radix_counter_bytes(threads / 32) + selector_header_room;
  }

 private:
  static int padded(std::int64_t k) { return static_cast<int>(ceil_div(k, radix_batch_items) * radix_batch_items); }

  bool cut(const topk_problem& problem, const gpu_description& gpu, std::int64_t top_limit) {
    const std::size_t key_bytes = problem.keys.item_bytes;
    sizes[0] = problem.length;
    // The keys' groups follow the packets of memory, so a row may straddle one more.
    for (levels = 0; sizes[levels] > top_limit; ++levels) {
      if (levels == max_levels) return false;
      sizes[levels + 1] = ceil_div(sizes[levels], std::int64_t{1} << group_log2) + (levels == 0 ? 1 : 0);
    }
    const std::int64_t most = greater(sizes[levels], levels > 0 ? problem.k << group_log2 : 0);
    if (most > max_entries || problem.length > 0x7fffffff) return false;
    entries = static_cast<int>(most);
    // Few rows get more threads, for latency.
    const std::int64_t per_thread =
        problem.rows <= gpu.multiprocessors ? entries_per_thread_of_few_rows : entries_per_thread;
    threads = 1 << ceil_log2(
                  lesser<std::int64_t>(greater<std::int64_t>(ceil_div(most, per_thread), least_threads), max_threads));
    // That needs rows enough to keep memory busy. It pays if one wave's reading hides another's selecting, or if the
    // level is large.
    const std::int64_t threads_per_multiprocessor = problem.rows * threads / gpu.multiprocessors;
    block_reads_row =
        levels == 1 &&
        threads_per_multiprocessor >= (group_log2 <= small_group_log2 ? busy_threads_for_small_groups : busy_threads);
    for (const std::int64_t listed : {lesser(problem.k + problem.k / 4 + 16, most), problem.k}) {
      list_slots = padded(listed);
      shared_bytes = lists_offset(threads) + 2 * sizeof(std::uint32_t) * list_slots +
                     greater(entries * key_bytes, list_slots * (key_bytes + 2));
      if (shared_bytes <= gpu.shared_bytes_per_block) return true;
    }
    return false;
  }
};

}  // namespace axiswise::detail
