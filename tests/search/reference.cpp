#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/reference.hpp"

namespace axiswise::test {

position_lists nonzero_positions(const item_rows& mask, dtype type) {
  position_lists positions(static_cast<std::size_t>(mask.rows()));
  for (std::int64_t row = 0; row < mask.rows(); ++row) {
    for (std::int64_t i = 0; i < mask.length(); ++i) {
      const std::uint64_t bits = mask.bits(row, i);
      if (is_float(type) ? decode_float(type, bits) != 0 : bits != 0) positions[row].push_back(i);
    }
  }
  return positions;
}

distinct_values find_distinct(const item_rows& x, dtype type, bool sorted) {
  const item_rows order = stable_order(x, type, /*descending=*/false, nan_order::greatest, sizeof(std::int64_t));
  const auto length = static_cast<std::size_t>(x.length());
  distinct_values found{{}, {}, std::vector<std::int64_t>(length)};
  std::vector<std::int64_t> first_of_item(length);
  for (std::int64_t rank = 0; rank < x.length(); ++rank) {
    const auto i = static_cast<std::int64_t>(order.bits(0, rank));
    if (rank == 0 || !item_order{type}.same(x.bits(0, found.first.back()), x.bits(0, i))) found.first.push_back(i);
    first_of_item[i] = found.first.back();
  }
  if (!sorted) std::sort(found.first.begin(), found.first.end());

  for (std::int64_t value = 0; value < std::ssize(found.first); ++value) found.inverse[found.first[value]] = value;
  found.counts.resize(found.first.size());
  for (std::size_t i = 0; i < length; ++i) {
    found.inverse[i] = found.inverse[first_of_item[i]];
    ++found.counts[found.inverse[i]];
  }
  return found;
}

position_lists insertion_points(const item_rows& sorted, const item_rows& queries, const item_order& order,
                                bool right) {
  position_lists positions(static_cast<std::size_t>(queries.rows()));
  const auto before = [&](std::uint64_t a, std::uint64_t b) { return order.before(a, b); };
  std::vector<std::uint64_t> items(static_cast<std::size_t>(sorted.length()));
  for (std::int64_t row = 0; row < queries.rows(); ++row) {
    for (std::int64_t i = 0; row < sorted.rows() && i < sorted.length(); ++i) items[i] = sorted.bits(row, i);
    for (std::int64_t i = 0; i < queries.length(); ++i) {
      const std::uint64_t query = queries.bits(row, i);
      const auto found = right ? std::upper_bound(items.begin(), items.end(), query, before)
                               : std::lower_bound(items.begin(), items.end(), query, before);
      positions[row].push_back(found - items.begin());
    }
  }
  return positions;
}

}  // namespace axiswise::test
