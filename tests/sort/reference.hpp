// The right order, from std::stable_sort.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/sort.hpp"
#include "harness/items.hpp"

namespace axiswise::test {

/// The library's one order, on the bits of two items.
struct item_order {
  dtype type = dtype::f32;
  bool descending = false;
  nan_order nans = nan_order::greatest;

  [[nodiscard]] bool before(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] bool same(std::uint64_t a, std::uint64_t b) const { return !before(a, b) && !before(b, a); }
};

/// Each row's stable argsort, as items of `index_bytes`.
item_rows stable_order(const item_rows& keys, dtype type, bool descending, nan_order nans, std::size_t index_bytes);

item_rows permuted(const item_rows& items, const item_rows& order);

}  // namespace axiswise::test
