// A stable sort brings equal items together in groups, each led by its first appearance. x is not read after that.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "axiswise/detail/core/key_order.hpp"
#include "host/index_line.hpp"
#include "host/parallel.hpp"
#include "host/record_sort.hpp"
#include "search/backends.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t items_per_thread = 1 << 15;

using positions = std::unique_ptr<std::int64_t[]>;

/// Absent for null.
template <class T>
erased_rows as_row(T* items, std::int64_t length) {
  return {reinterpret_cast<std::byte*>(items), items == nullptr ? 0 : sizeof(T), row_layout::packed(length)};
}

template <class Visit>
void for_each_below(std::int64_t count, const Visit& visit) {
  for_each_share(threads_for(count, items_per_thread), count, [&](share mine) noexcept {
    for (std::int64_t i = mine.begin; i < mine.end; ++i) visit(i);
  });
}

/// Sorts a row. Either output may be null.
template <class Bits>
void sort_row(const erased_rows& keys, std::int64_t length, dtype type, Bits* sorted, std::int64_t* sources) {
  const payload_kind payload = sources != nullptr ? payload_kind::indices : payload_kind::none;
  sort({{1, length, keys, as_row(sorted, length), payload, {}, as_row(sources, length)}, {type}});
}

struct groups {
  std::int64_t count = 0;
  positions starts;  ///< in the sorted row, followed by its length
};

template <class Bits>
groups find_groups(const Bits* sorted, std::int64_t length, dtype type) {
  const key_order<Bits> order({type});
  const auto leads = uninitialised_array<bool>(length);
  for_each_below(length, [&](std::int64_t i) { leads[i] = i == 0 || order(sorted[i - 1], sorted[i]); });
  groups found{0, uninitialised_array<std::int64_t>(length + 1)};
  nonzero({1, length, dtype::boolean, as_row(leads.get(), length), as_row(found.starts.get(), length),
           as_row(&found.count, 1)});
  found.starts[found.count] = length;
  return found;
}

/// Each group's ordinal in the order of first appearance.
positions ordinals_by_appearance(const groups& found, const std::int64_t* sources) {
  const auto firsts = uninitialised_array<std::int64_t>(found.count);
  const auto in_order = uninitialised_array<std::int64_t>(found.count);
  for_each_below(found.count, [&](std::int64_t group) { firsts[group] = sources[found.starts[group]]; });
  sort_row<std::uint64_t>(as_row(firsts.get(), found.count), found.count, dtype::i64, nullptr, in_order.get());
  auto ordinals = uninitialised_array<std::int64_t>(found.count);
  for_each_below(found.count, [&](std::int64_t ordinal) { ordinals[in_order[ordinal]] = ordinal; });
  return ordinals;
}

template <class Bits>
std::int64_t write_distinct(const unique_problem& problem) {
  const std::int64_t length = problem.length;
  const bool needs_sources = !problem.sorted || problem.first.present() || problem.inverse.present();
  const auto sorted = uninitialised_array<Bits>(length);
  const auto sources = uninitialised_array<std::int64_t>(needs_sources ? length : 0);
  sort_row(problem.x, length, problem.type, sorted.get(), sources.get());
  const groups found = find_groups(sorted.get(), length, problem.type);
  const std::int64_t* const starts = found.starts.get();
  const positions ordinals = problem.sorted ? nullptr : ordinals_by_appearance(found, sources.get());
  const auto ordinal_of = [&](std::int64_t group) { return ordinals ? ordinals[group] : group; };

  for_each_below(found.count, [&](std::int64_t group) {
    const std::int64_t ordinal = ordinal_of(group);
    line::along(problem.values, 0).store(ordinal, sorted[starts[group]]);
    if (problem.first.present()) index_line(problem.first, 0).store(ordinal, sources[starts[group]]);
    if (problem.counts.present()) index_line(problem.counts, 0).store(ordinal, starts[group + 1] - starts[group]);
  });
  if (!problem.inverse.present()) return found.count;
  // Shared by items, since one group may hold most of them.
  for_each_share(threads_for(length, items_per_thread), length, [&](share mine) noexcept {
    const index_line inverse(problem.inverse, 0);
    std::int64_t group = std::upper_bound(starts, starts + found.count, mine.begin) - starts - 1;
    for (std::int64_t i = mine.begin; i < mine.end; ++i) {
      group += i == starts[group + 1];
      inverse.store(sources[i], ordinal_of(group));
    }
  });
  return found.count;
}

}  // namespace

void unique(const unique_problem& problem) {
  std::int64_t count = 0;
  if (problem.length != 0) {
    with_bits_of_size(problem.x.item_bytes, [&](auto zero) { count = write_distinct<decltype(zero)>(problem); });
  }
  index_line(problem.num_unique, 0).store(0, count);
}

}  // namespace axiswise::detail::host
