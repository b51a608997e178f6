// Finds the first k items of a row's stable order without sorting the row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "axiswise/detail/core/key_order.hpp"
#include "host/line.hpp"
#include "host/parallel.hpp"
#include "host/record_sort.hpp"

namespace axiswise::detail::host {

/// Collects the items that beat a threshold, and whenever its buffer fills, cuts them back to k and tightens the
/// threshold. The buffer holds at least 2k, so the work is linear on any input. Only the constructor allocates.
template <class Bits>
class row_selector {
 public:
  using record = positioned_rank<std::uint64_t>;

  row_selector(const key_ordering& ordering, std::int64_t length, std::int64_t greatest_k)
      : order_(ordering),
        length_(length),
        records_(uninitialised_array<record>(capacity_for(greatest_k))),
        spare_(uninitialised_array<record>(capacity_for(greatest_k))),
        tally_(uninitialised_array<radix_tally>(1)) {}

  /// For the rows from now on, which are no longer than the constructor was told.
  void set_length(std::int64_t length) noexcept { length_ = length; }

  /// The first k, for k from 1 to the length, in the order of their positions.
  record* select(line keys, std::int64_t k) noexcept {
    const key_order<Bits> order = order_;  // a copy that no store can alias stays in registers
    const std::int64_t length = length_;
    const std::int64_t capacity = capacity_for(k);
    record* const records = records_.get();
    const auto record_at = [&](std::int64_t i) {
      return record{order.rank(keys.load<Bits>(i)), static_cast<std::uint64_t>(i)};
    };

    std::int64_t next = 0;
    for (; next < capacity; ++next) records[next] = record_at(next);
    for (std::int64_t count = capacity; count > k;) {
      const std::uint64_t threshold = cut_back(count, k);
      for (count = k; count < capacity && next < length; ++next) {
        // An equal rank comes later than the k-th, so it loses.
        if (const record candidate = record_at(next); candidate.rank < threshold) records[count++] = candidate;
      }
    }
    return records;
  }

  /// Sorts the first `count` records of what `select` returned, which it spoils.
  const record* sort(std::int64_t count) noexcept {
    return repays_radix<Bits>(count) ? radix_sort(records_.get(), spare_.get(), count, tally_.get(), 1)
                                     : merge_sort(records_.get(), spare_.get(), count);
  }

 private:
  [[nodiscard]] std::int64_t capacity_for(std::int64_t k) const {
    constexpr std::int64_t least_room = 24;
    return std::min(length_, 2 * k + least_room);
  }

  /// Keeps the first k of `count` records, still in the order of their positions, and returns the k-th's rank.
  std::uint64_t cut_back(std::int64_t count, std::int64_t k) {
    const auto precedes = [](const record& a, const record& b) {
      return a.rank != b.rank ? a.rank < b.rank : a.position < b.position;
    };
    record* const spare = spare_.get();
    std::nth_element(spare, spare + k - 1, std::copy_n(records_.get(), count, spare), precedes);
    const record last = spare[k - 1];
    record* kept = records_.get();
    for (std::int64_t i = 0; i < count; ++i) {
      if (!precedes(last, records_[i])) *kept++ = records_[i];
    }
    return last.rank;
  }

  key_order<Bits> order_;
  std::int64_t length_;
  std::unique_ptr<record[]> records_;
  std::unique_ptr<record[]> spare_;
  std::unique_ptr<radix_tally[]> tally_;
};

/// Makes a `Worker(arguments...)` for each thread, and has one of them `run` each row.
template <class Worker, class... Arguments>
void share_rows(std::int64_t rows, std::int64_t length, const Arguments&... arguments) {
  constexpr std::int64_t items_per_thread = 1 << 15;
  const auto threads = static_cast<int>(std::min<std::int64_t>(threads_for(rows * length, items_per_thread), rows));
  std::vector<Worker> workers;
  workers.reserve(threads);
  for (int i = 0; i < threads; ++i) workers.emplace_back(arguments...);
  for_each_share(threads, rows, [&](share mine) noexcept {
    for (std::int64_t row = mine.begin; row < mine.end; ++row) workers[mine.number].run(row);
  });
}

}  // namespace axiswise::detail::host
