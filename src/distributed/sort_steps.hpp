// The steps of a sort that are not public calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/core/rows.hpp"

namespace axiswise::detail::sharded {

/// How many of the numbers below `count` hold, where those that do come first.
template <class Holds>
AXISWISE_HOST_DEVICE std::int64_t count_leading(std::int64_t count, const Holds& holds) {
  std::int64_t low = 0;
  while (low < count) {
    const std::int64_t middle = low + (count - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// Contiguous keys in order. A key's code is its rank in the library's order: here "rank" means a process.
struct sorted_keys {
  const std::byte* data;
  std::size_t key_bytes;
  std::int64_t length;
  any_key_order order;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t code(std::int64_t i) const {
    return order.rank(load_bits(data, key_bytes, i));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t count_below(std::uint64_t limit) const {
    if (length == 0 || code(length - 1) < limit) return length;  // as for all leading digits of narrow keys
    return count_leading(length, [&](std::int64_t i) { return code(i) < limit; });
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t count_up_to(std::uint64_t limit) const {
    return limit == ~std::uint64_t{0} ? length : count_below(limit + 1);
  }
};

/// Splitter j is the code at which the shares of ranks 0 to j end: the greatest that has no more items below it than
/// they hold. It is found a digit at a time, from the highest.
struct splitter_search {
  static constexpr int digit_bits = 8;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int first_shift = 64 - digit_bits;

  int splitters;
  std::uint64_t* codes;  ///< with the digits found so far
  /// For each splitter and next digit, the items below that code. Digit 0 needs no count, and has the target instead.
  std::int64_t* counts;
  int shift = first_shift;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t code_with(std::int64_t splitter, std::int64_t digit) const {
    return (shift == first_shift ? 0 : codes[splitter]) | static_cast<std::uint64_t>(digit) << shift;
  }
};

/// This rank's part of the counts.
struct count_digits {
  splitter_search search;
  sorted_keys keys;
  int rank;

  [[nodiscard]] std::int64_t count() const { return std::int64_t{search.splitters} * splitter_search::digits; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const std::int64_t splitter = number / splitter_search::digits;
    const std::int64_t digit = number % splitter_search::digits;
    const std::int64_t part_of_target = rank <= splitter ? keys.length : 0;
    search.counts[number] = digit == 0 ? part_of_target : keys.count_below(search.code_with(splitter, digit));
  }
};

/// From the counts of all ranks.
struct choose_digits {
  splitter_search search;

  [[nodiscard]] std::int64_t count() const { return search.splitters; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t splitter) const {
    const std::int64_t* const counts = search.counts + splitter * splitter_search::digits;
    const std::int64_t digit =
        count_leading(splitter_search::digits - 1, [&](std::int64_t i) { return counts[i + 1] <= counts[0]; });
    search.codes[splitter] = search.code_with(splitter, digit);
  }
};

/// Where the keys that equal a splitter lie in a sorted run.
struct tie_range {
  std::int64_t begin;
  std::int64_t end;
};

struct locate_splitters {
  splitter_search search;
  sorted_keys keys;
  tie_range* ties;

  [[nodiscard]] std::int64_t count() const { return search.splitters; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t splitter) const {
    const std::uint64_t code = search.codes[splitter];
    ties[splitter] = {keys.count_below(code), keys.count_up_to(code)};
  }
};

/// The items that an argsort received from one rank.
struct received_run {
  std::int64_t begin;        ///< among the received items
  std::int64_t first_index;  ///< of that rank's share, in the whole tensor
  std::size_t index_bytes;   ///< of their indices within that share

  /// In bytes, of those indices. Ranks may differ in their width, so each run has room for the widest.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::size_t offset() const { return begin * sizeof(std::int64_t); }
};

/// Some runs, as a kernel's own parameters. A copy from the host's memory would need a wait.
struct write_runs {
  static constexpr int capacity = 16;

  received_run runs[capacity];
  int run_count;
  received_run* to;

  [[nodiscard]] std::int64_t count() const { return run_count; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t i) const { to[i] = runs[i]; }
};

/// Turns positions among the received items into indices in the whole tensor.
struct number_through_ranks {
  /// A visit takes items that are far apart, so that neighbouring visits take neighbours, and its loads overlap.
  static constexpr int visit_items = 4;

  erased_rows indices;
  std::int64_t length;
  const received_run* runs;
  int ranks;
  const std::byte* indices_in_shares;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t count() const { return ceil_div(length, visit_items); }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t first) const {
    const auto index_at = [&](int j) -> std::int64_t& {
      return indices.as<std::int64_t>()[(first + j * count()) * indices.layout.step];
    };
    const auto has = [&](int j) { return first + j * count() < length; };
    std::int64_t found[visit_items];
    for (int j = 0; j < visit_items; ++j) found[j] = has(j) ? index_at(j) : 0;
    for (std::int64_t& position : found) {
      const received_run& run =
          runs[count_leading(ranks, [&](std::int64_t r) { return runs[r].begin <= position; }) - 1];
      position = run.first_index + load_index(indices_in_shares + run.offset(), run.index_bytes, position - run.begin);
    }
    for (int j = 0; j < visit_items; ++j) {
      if (has(j)) index_at(j) = found[j];
    }
  }
};

}  // namespace axiswise::detail::sharded
