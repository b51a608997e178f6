// Every position is written to the next free slot, which moves on only past a nonzero item. So no branch depends on
// the mask.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "host/index_line.hpp"
#include "host/panels.hpp"
#include "search/backends.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t items_per_thread = 1 << 16;

template <class Bits>
struct mask_line {
  line items;
  std::uint64_t value_bits;

  bool operator[](std::int64_t i) const { return (items.load<Bits>(i) & value_bits) != 0; }
};

/// Lists the nonzero items of `positions` from `slot` on, short of `end_slot`. Returns the next free slot.
template <class Bits>
std::int64_t list_positions(mask_line<Bits> mask, share positions, index_line indices, std::int64_t slot,
                            std::int64_t end_slot) {
  for (std::int64_t i = positions.begin; i < positions.end && slot < end_slot; ++i) {
    indices.store(slot, i);
    slot += mask[i];
  }
  return slot;
}

template <class Bits>
void list_row(const nonzero_problem& problem, std::int64_t row) {
  const mask_line<Bits> mask{line::along(problem.mask, row), problem.value_bits()};
  const index_line indices(problem.indices, row);
  const std::int64_t count = list_positions(mask, {0, 0, problem.length}, indices, 0, problem.length);
  indices.pad(count, problem.length);
  index_line(problem.counts, row).store(0, count);
}

/// Threads count their shares first, to learn where each one's positions go.
template <class Bits>
void list_shared_row(const nonzero_problem& problem, std::int64_t row, int threads) {
  const mask_line<Bits> mask{line::along(problem.mask, row), problem.value_bits()};
  const index_line indices(problem.indices, row);
  std::vector<std::int64_t> slots(threads + 1);
  for_each_share(threads, problem.length, [&](share mine) noexcept {
    std::int64_t count = 0;
    for (std::int64_t i = mine.begin; i < mine.end; ++i) count += mask[i];
    slots[mine.number + 1] = count;
  });
  std::partial_sum(slots.begin(), slots.end(), slots.begin());
  for_each_share(threads, problem.length, [&](share mine) noexcept {
    list_positions(mask, mine, indices, slots[mine.number], slots[mine.number + 1]);
    indices.pad(std::max(mine.begin, slots.back()), mine.end);
  });
  index_line(problem.counts, row).store(0, slots.back());
}

/// A row's next free slot is never beyond the position being read, so that position can be padded first.
template <class Bits>
void list_panel(const nonzero_problem& problem, panel rows) {
  std::array<std::int64_t, max_panel_width> counts;
  std::fill_n(counts.data(), rows.width, 0);
  rows.for_each_strip(0, problem.length, [&](strip items) {
    const mask_line<Bits> mask{items.in(problem.mask), problem.value_bits()};
    const strip_rows indices(items, problem.indices);
    const std::size_t index_bytes = problem.indices.item_bytes;
    index_line(problem.indices, items).pad(0, items.count);
    for (std::int64_t i = 0; i < items.count; ++i) {
      const bool is_set = mask[i];
      store_bits(indices.row(i).item(counts[i]), index_bytes, 0, is_set ? items.position : -1);
      counts[i] += is_set;
    }
  });
  for (std::int64_t i = 0; i < rows.width; ++i) index_line(problem.counts, rows.first_row + i).store(0, counts[i]);
}

}  // namespace

void nonzero(const nonzero_problem& problem) {
  const int threads = threads_for(problem.rows * problem.length, items_per_thread);
  const int threads_in_row = threads_for(problem.length, items_per_thread);
  const panel_grid panels(problem.rows, {&problem.mask, &problem.indices}, threads);
  with_bits_of_size(problem.mask.item_bytes, [&](auto zero) {
    using Bits = decltype(zero);
    if (panels.max_width() == 1 && threads_in_row > problem.rows) {
      for (std::int64_t row = 0; row < problem.rows; ++row) list_shared_row<Bits>(problem, row, threads_in_row);
      return;
    }
    panels.share_out([&](int /*thread*/, panel rows) noexcept {
      rows.width == 1 ? list_row<Bits>(problem, rows.first_row) : list_panel<Bits>(problem, rows);
    });
  });
}

}  // namespace axiswise::detail::host
