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

/// Either output may be null.
template <class Bits>
void sort_rows(const erased_rows& keys, const item_numbering& items, dtype type, Bits* sorted, std::int64_t* sources) {
  const payload_kind payload = sources != nullptr ? payload_kind::indices : payload_kind::none;
  sort({{items.rows, items.length, keys, as_row(sorted, items.length), payload, {}, as_row(sources, items.length)},
        {type}});
}

struct groups {
  std::int64_t count = 0;
  positions starts;  ///< among the sorted items of all rows, followed by their number
};

template <class Bits>
groups find_groups(const Bits* sorted, const item_numbering& items, dtype type) {
  const std::int64_t length = items.count();
  const key_order<Bits> order({type});
  const auto leads = uninitialised_array<bool>(length);
  for_each_below(length, [&](std::int64_t i) { leads[i] = i == 0 || order(sorted[i - 1], sorted[i]); });
  for (std::int64_t row = 1; row < items.rows; ++row) leads[row * items.length] = true;
  groups found{0, uninitialised_array<std::int64_t>(length + 1)};
  nonzero({1, length, dtype::boolean, as_row(leads.get(), length), as_row(found.starts.get(), length),
           as_row(&found.count, 1)});
  found.starts[found.count] = length;
  return found;
}

/// Each group's ordinal among those of all rows, in the order of first appearance.
positions ordinals_by_appearance(const groups& found, const item_numbering& items, const std::int64_t* sources) {
  const auto firsts = uninitialised_array<std::int64_t>(found.count);
  const auto in_order = uninitialised_array<std::int64_t>(found.count);
  for_each_below(found.count, [&](std::int64_t group) {
    const std::int64_t start = found.starts[group];
    firsts[group] = items.number({items.locate(start).row, sources[start]});
  });
  sort_rows<std::uint64_t>(as_row(firsts.get(), found.count), {1, found.count}, dtype::i64, nullptr, in_order.get());
  auto ordinals = uninitialised_array<std::int64_t>(found.count);
  for_each_below(found.count, [&](std::int64_t ordinal) { ordinals[in_order[ordinal]] = ordinal; });
  return ordinals;
}

template <class Bits>
void write_distinct(const unique_problem& problem) {
  const item_numbering items = problem.items();
  const bool needs_sources = !problem.sorted || problem.first.present() || problem.inverse.present();
  const auto sorted = uninitialised_array<Bits>(items.count());
  const auto sources = uninitialised_array<std::int64_t>(needs_sources ? items.count() : 0);
  sort_rows(problem.x, items, problem.type, sorted.get(), sources.get());
  const groups found = find_groups(sorted.get(), items, problem.type);
  const std::int64_t* const starts = found.starts.get();
  const auto group_at = [&](std::int64_t item) {
    return std::upper_bound(starts, starts + found.count + 1, item) - starts - 1;
  };
  const auto first_groups = uninitialised_array<std::int64_t>(items.rows + 1);
  for_each_below(items.rows + 1, [&](std::int64_t row) { first_groups[row] = group_at(row * items.length); });
  for_each_below(items.rows, [&](std::int64_t row) {
    problem.num_unique.store(row, 0, first_groups[row + 1] - first_groups[row]);
  });
  const positions ordinals = problem.sorted ? nullptr : ordinals_by_appearance(found, items, sources.get());
  const auto ordinal_of = [&](std::int64_t row, std::int64_t group) {
    return (ordinals ? ordinals[group] : group) - first_groups[row];
  };

  for_each_below(found.count, [&](std::int64_t group) {
    const std::int64_t row = items.locate(starts[group]).row;
    const std::int64_t ordinal = ordinal_of(row, group);
    line::along(problem.values, row).store(ordinal, sorted[starts[group]]);
    if (problem.first.present()) index_line(problem.first, row).store(ordinal, sources[starts[group]]);
    if (problem.counts.present()) index_line(problem.counts, row).store(ordinal, starts[group + 1] - starts[group]);
  });
  if (!problem.inverse.present()) return;
  // Shared by items, since one group may hold most of them.
  for_each_share(threads_for(items.count(), items_per_thread), items.count(), [&](share mine) noexcept {
    std::int64_t group = group_at(mine.begin);
    for (std::int64_t i = mine.begin, row = items.locate(i).row; i < mine.end; ++row) {
      const index_line inverse(problem.inverse, row);
      for (const std::int64_t end = std::min(mine.end, (row + 1) * items.length); i < end; ++i) {
        group += i == starts[group + 1];
        inverse.store(sources[i], ordinal_of(row, group));
      }
    }
  });
}

}  // namespace

void unique(const unique_problem& problem) {
  if (problem.length == 0)
    return for_each_below(problem.rows, [&](std::int64_t row) { problem.num_unique.store(row, 0, 0); });
  with_bits_of_size(problem.x.item_bytes, [&](auto zero) { write_distinct<decltype(zero)>(problem); });
}

}  // namespace axiswise::detail::host
