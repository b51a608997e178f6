// Work in which every item of the output stands alone: a copy, a gather, and the check of indices.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "host/index_line.hpp"
#include "host/panels.hpp"
#include "indexing/backends.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t items_per_thread = 1 << 15;

template <class Bits>
void copy_items(line from, line to, std::int64_t count) {
  if (from.is_array_of<Bits>() && to.is_array_of<Bits>()) {
    std::memcpy(to.item(0), from.item(0), count * sizeof(Bits));
  } else {
    for (std::int64_t i = 0; i < count; ++i) to.store(i, from.load<Bits>(i));
  }
}

template <class Bits>
void gather_strip(const gather_problem& problem, strip items) {
  const index_line indices(problem.indices, items);
  const strip_rows x(items, problem.x);
  const line y = items.in(problem.y);
  const index_rule rule = problem.rule;
  const auto fill = static_cast<Bits>(problem.fill);
  if (items.is_across && indices.repeats()) {
    const std::int64_t position = rule.position_of(indices.load(0));
    if (position >= 0) return copy_items<Bits>(line::across(problem.x, items.row, position), y, items.count);
  }
  for (std::int64_t i = 0; i < items.count; ++i) {
    const std::int64_t position = rule.position_of(indices.load(i));
    y.store(i, position >= 0 ? x.row(i).load<Bits>(position) : fill);
  }
}

/// Drops the levels along which rows repeat, and returns how many rows are left.
std::int64_t drop_repeated_rows(row_layout& layout, std::int64_t rows) {
  std::int64_t distinct = 1;
  int kept = 0;
  for (int level = 0; level < layout.levels; ++level) {
    const std::int64_t extent = level + 1 < layout.levels ? layout.extent[level] : rows;
    rows /= extent;
    if (layout.stride[level] == 0) continue;
    layout.extent[kept] = extent;
    layout.stride[kept++] = layout.stride[level];
    distinct *= extent;
  }
  layout.levels = std::max(kept, 1);
  return distinct;
}

}  // namespace

void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length) {
  with_bits_of_size(to.item_bytes, [&](auto zero) {
    share_strips(threads_for(rows * length, items_per_thread), rows, length, {&to}, {&from},
                 [&](int /*thread*/, strip items) noexcept {
                   copy_items<decltype(zero)>(items.in(from), items.in(to), items.count);
                 });
  });
}

void check_indices(const erased_rows& indices, std::int64_t rows, std::int64_t length, const index_rule& rule) {
  erased_rows distinct = indices;
  rows = drop_repeated_rows(distinct.layout, rows);
  const int threads = threads_for(rows * length, items_per_thread);
  std::vector<std::int64_t> least(threads, length);
  share_strips(threads, rows, length, {&distinct}, {}, [&](int thread, strip items) noexcept {
    const index_line given(distinct, items);
    std::int64_t i = 0;
    while (i < items.count && rule.position_of(given.load(i)) != index_rule::out_of_range) ++i;
    if (i < items.count) least[thread] = std::min(least[thread], items.position_of(i));
  });
  const std::int64_t position = *std::min_element(least.begin(), least.end());
  if (position < length) fail_for_bad_data(data_fault::index_outside, position);
}

void gather(const gather_problem& problem) {
  with_bits_of_size(problem.y.item_bytes, [&](auto zero) {
    share_strips(threads_for(problem.rows * problem.length, items_per_thread), problem.rows, problem.length,
                 {&problem.y}, {&problem.indices, &problem.x},
                 [&](int /*thread*/, strip items) noexcept { gather_strip<decltype(zero)>(problem, items); });
  });
}

}  // namespace axiswise::detail::host
