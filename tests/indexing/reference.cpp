#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "harness/folds.hpp"
#include "indexing/reference.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

constexpr std::int64_t nowhere = -1;

/// The row of x that has the same coordinates as this row of the indices.
std::int64_t row_in_x(const addressing& through, std::int64_t row) {
  const dims inner = through.index_size.without_axis();
  const dims outer = through.x_size.without_axis();
  std::int64_t x_row = 0;
  std::int64_t rows_a_step = 1;
  for (std::size_t d = inner.size(); d-- > 0;) {
    x_row += row % inner[d] * rows_a_step;
    row /= inner[d];
    rows_a_step *= outer[d];
  }
  return x_row;
}

std::vector<std::int64_t> positions_in_row(const addressing& through, std::int64_t row) {
  const std::int64_t length = through.x_size.length();
  std::vector<std::int64_t> positions(static_cast<std::size_t>(through.indices.length()));
  for (std::int64_t i = 0; i < through.indices.length(); ++i) {
    std::int64_t index = decode_signed(through.index_type, through.indices.bits(row, i));
    if (index < 0 && through.negative == negative_index::wrap) index += length;
    positions[i] = index >= 0 && index < length ? index : nowhere;
  }
  return positions;
}

/// Calls `visit(row, position, operands)` for each position of x that has updates. The operands are x's item, and then
/// the updates in order.
template <class Visit>
void for_each_touched(const item_rows& x, const addressing& through, const item_rows& updates, const Visit& visit) {
  std::vector<std::int64_t> first_update(static_cast<std::size_t>(x.length()), nowhere);
  std::vector<std::int64_t> next_update(static_cast<std::size_t>(updates.length()));
  std::vector<std::uint64_t> operands;
  for (std::int64_t row = 0; row < updates.rows(); ++row) {
    const std::int64_t x_row = row_in_x(through, row);
    const std::vector<std::int64_t> positions = positions_in_row(through, row);
    for (std::int64_t i = updates.length(); i-- > 0;) {
      if (positions[i] != nowhere) next_update[i] = std::exchange(first_update[positions[i]], i);
    }
    for (const std::int64_t position : positions) {
      if (position == nowhere || first_update[position] == nowhere) continue;
      operands.assign(1, x.bits(x_row, position));
      for (std::int64_t i = std::exchange(first_update[position], nowhere); i != nowhere; i = next_update[i]) {
        operands.push_back(updates.bits(row, i));
      }
      visit(x_row, position, operands);
    }
  }
}

/// The first NaN, or else the first of the least or greatest.
std::uint64_t extreme_of(std::span<const std::uint64_t> operands, dtype type, op reduce) {
  const item_order best_first{type, reduce == op::max, reduce == op::max ? nan_order::greatest : nan_order::least};
  std::uint64_t best = operands.front();
  for (const std::uint64_t bits : operands) {
    if (best_first.before(bits, best)) best = bits;
  }
  const bool is_narrow_nan = is_float(type) && size_of(type) == 2 && std::isnan(decode_float(type, best));
  return is_narrow_nan ? 0x7fff : best;
}

}  // namespace

item_rows gathered(const item_rows& x, const addressing& through, std::uint64_t fill) {
  item_rows y(x.item_bytes(), through.indices.rows(), through.indices.length());
  for (std::int64_t row = 0; row < y.rows(); ++row) {
    const std::int64_t x_row = row_in_x(through, row);
    const std::vector<std::int64_t> positions = positions_in_row(through, row);
    for (std::int64_t i = 0; i < y.length(); ++i) {
      y.set_bits(row, i, positions[i] == nowhere ? fill : x.bits(x_row, positions[i]));
    }
  }
  return y;
}

void check_scatter(dtype type, std::optional<op> reduce, const item_rows& x, const addressing& through,
                   const item_rows& updates, const item_rows& y) {
  item_rows expected = x;
  if (reduce == op::sum || reduce == op::product) {
    with_fold({type, type, *reduce}, sum_bound::of_scatter, [&](const auto& empty) {
      for_each_touched(x, through, updates, [&](std::int64_t row, std::int64_t position, const auto& operands) {
        auto fold = empty;
        for (const std::uint64_t bits : operands) fold.add(bits);
        const std::uint64_t actual = y.bits(row, position);
        if (!fold.accepts(actual)) throw wrong_result(item_name("y", row, position) + " is " + fold.compare(actual));
        expected.set_bits(row, position, actual);
      });
    });
  } else {
    for_each_touched(x, through, updates, [&](std::int64_t row, std::int64_t position, const auto& operands) {
      expected.set_bits(row, position, reduce ? extreme_of(operands, type, *reduce) : operands.back());
    });
  }
  check_same_bits("y", y, expected);
}

}  // namespace axiswise::test
