// Stable sorts of records by their unsigned `rank`. Each moves them between two arrays, and returns the one that holds
// the result.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "host/parallel.hpp"

namespace axiswise::detail::host {

template <class Word>
struct bare_rank {
  static constexpr bool has_position = false;
  Word rank;
};

template <class Word>
struct positioned_rank {
  static constexpr bool has_position = true;
  Word rank;
  Word position;
};

/// Unlike a vector's, its items are not cleared, so each page is first touched by the thread that uses it.
template <class T>
std::unique_ptr<T[]> uninitialised_array(std::int64_t count) {
  return std::unique_ptr<T[]>(count == 0 ? nullptr : new T[static_cast<std::size_t>(count)]);
}

template <class Record>
void insertion_sort(Record* records, std::int64_t count) {
  for (std::int64_t i = 1; i < count; ++i) {
    const Record record = records[i];
    std::int64_t hole = i;
    for (; hole > 0 && record.rank < records[hole - 1].rank; --hole) records[hole] = records[hole - 1];
    records[hole] = record;
  }
}

/// Merges [left, middle) and [middle, end). Unlike std::merge, it has no branch that depends on the ranks.
template <class Record>
void merge_runs(const Record* left, const Record* middle, const Record* end, Record* merged) {
  const Record* right = middle;
  while (left != middle && right != end) {
    const bool take_right = right->rank < left->rank;
    *merged++ = *(take_right ? right : left);
    right += take_right;
    left += !take_right;
  }
  std::copy(right, end, std::copy(left, middle, merged));
}

template <class Record>
Record* merge_sort(Record* records, Record* spare, std::int64_t count) {
  constexpr std::int64_t first_run = 16;
  for (std::int64_t begin = 0; begin < count; begin += first_run) {
    insertion_sort(records + begin, std::min(first_run, count - begin));
  }
  for (std::int64_t run = first_run; run < count; run *= 2) {
    for (std::int64_t begin = 0; begin < count; begin += 2 * run) {
      merge_runs(records + begin, records + std::min(begin + run, count), records + std::min(begin + 2 * run, count),
                 spare + begin);
    }
    std::swap(records, spare);
  }
  return records;
}

inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;

/// A radix pass has a fixed cost of 256 counters, which few records for each byte of key do not repay.
template <class Bits>
bool repays_radix(std::int64_t count) {
  constexpr std::int64_t least_count_per_key_byte = 16;
  return count >= least_count_per_key_byte * static_cast<std::int64_t>(sizeof(Bits));
}

/// What one thread of a radix sort knows about its share. Aligned so that no two threads write one cache line.
struct alignas(64) radix_tally {
  std::uint64_t varying_bits;
  std::array<std::int64_t, digit_values> by_digit;  ///< first counts, then where the next such record goes
};

/// The bits in which some two ranks differ.
template <class Record>
std::uint64_t varying_bits(const Record* records, std::int64_t count, radix_tally* tallies, int threads) {
  for_each_share(threads, count, [=](share mine) noexcept {
    decltype(Record::rank) varying = 0;
    for (std::int64_t i = mine.begin; i < mine.end; ++i) varying |= records[i].rank ^ records[0].rank;
    tallies[mine.number].varying_bits = varying;
  });
  std::uint64_t varying = 0;
  for (int thread = 0; thread < threads; ++thread) varying |= tallies[thread].varying_bits;
  return varying;
}

/// A counting sort by the digit at `shift`. Within a digit, shares keep their order, so it is stable.
template <class Record>
void sort_by_digit(const Record* from, Record* to, std::int64_t count, int shift, radix_tally* tallies, int threads) {
  const auto digit_of = [shift](const Record& record) { return (record.rank >> shift) % digit_values; };
  for_each_share(threads, count, [=](share mine) noexcept {
    auto& counts = tallies[mine.number].by_digit;
    counts.fill(0);
    for (std::int64_t i = mine.begin; i < mine.end; ++i) ++counts[digit_of(from[i])];
  });
  std::int64_t slot = 0;
  for (int digit = 0; digit < digit_values; ++digit) {
    for (int thread = 0; thread < threads; ++thread) slot += std::exchange(tallies[thread].by_digit[digit], slot);
  }
  for_each_share(threads, count, [=](share mine) noexcept {
    auto& slots = tallies[mine.number].by_digit;
    for (std::int64_t i = mine.begin; i < mine.end; ++i) {
      const Record record = from[i];
      to[slots[digit_of(record)]++] = record;
    }
  });
}

/// Least significant digit first. Each digit starts at a bit that varies, so constant ones cost nothing.
/// `tallies` has one for each thread.
template <class Record>
Record* radix_sort(Record* records, Record* spare, std::int64_t count, radix_tally* tallies, int threads) {
  std::uint64_t unsorted_bits = varying_bits(records, count, tallies, threads);
  for (int shift = 0; unsorted_bits != 0; shift += digit_bits, unsorted_bits >>= digit_bits) {
    for (; unsorted_bits % 2 == 0; unsorted_bits >>= 1) ++shift;
    sort_by_digit(records, spare, count, shift, tallies, threads);
    std::swap(records, spare);
  }
  return records;
}

}  // namespace axiswise::detail::host
