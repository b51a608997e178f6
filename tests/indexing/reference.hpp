// The right gather and scatter, from plain loops.
#pragma once

#include <cstdint>
#include <optional>

#include "axiswise/indexing.hpp"
#include "harness/items.hpp"
#include "harness/layout.hpp"

namespace axiswise::test {

/// Indices, and the tensor that they point into.
struct addressing {
  extents x_size;
  extents index_size;
  dtype index_type = dtype::i32;
  negative_index negative = negative_index::error;
  item_rows indices;
};

/// An index that is out of range counts as skipped, here and in `check_scatter`.
item_rows gathered(const item_rows& x, const addressing& through, std::uint64_t fill);

/// Throws `wrong_result` unless `y` is that scatter. Float sums and products may be as far from float64 as a serial
/// loop's; everything else must have the right bits.
void check_scatter(dtype type, std::optional<op> reduce, const item_rows& x, const addressing& through,
                   const item_rows& updates, const item_rows& y);

}  // namespace axiswise::test
