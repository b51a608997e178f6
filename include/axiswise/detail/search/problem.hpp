// Checked calls of nonzero, unique and searchsorted. Index outputs have items of 4 or 8 bytes.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/item_numbering.hpp"
#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/core/rows.hpp"

namespace axiswise::detail {

/// Rows may be empty.
struct nonzero_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  dtype type = dtype::boolean;
  erased_rows mask;
  erased_rows indices;
  erased_rows counts;  ///< rows of one item

  [[nodiscard]] bool has_work() const { return rows != 0; }

  /// The bits of which any makes an item nonzero: all but a float's sign.
  [[nodiscard]] std::uint64_t value_bits() const {
    return ~std::uint64_t{0} >> (64 - 8 * size_of(type) + (is_float(type) ? 1 : 0));
  }
};

/// Rows may be empty: `num_unique` is still written. `values` may be x.
struct unique_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  dtype type = dtype::f32;
  bool sorted = true;
  erased_rows x;
  erased_rows values;
  erased_rows num_unique;
  // These three may be absent.
  erased_rows first;
  erased_rows inverse;
  erased_rows counts;

  [[nodiscard]] bool has_work() const { return rows != 0; }
  [[nodiscard]] AXISWISE_HOST_DEVICE item_numbering items() const { return {rows, length}; }
};

/// The rows of `sorted` may be empty.
struct search_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< of `queries` and `positions`
  std::int64_t sorted_length = 0;
  erased_rows sorted;  ///< a rank-1 tensor has one level of stride 0
  erased_rows queries;
  erased_rows positions;
  bool right = false;

  [[nodiscard]] bool has_work() const { return rows != 0 && length != 0; }

  [[nodiscard]] bool rows_share_sorted() const {
    return rows == 1 || (sorted.layout.levels == 1 && sorted.layout.stride[0] == 0);
  }

  [[nodiscard]] item_numbering items() const { return item_numbering::following(positions.layout, rows, length); }

  /// Whether a sorted item counts towards a query's position, given the ranks of both.
  template <class Rank>
  [[nodiscard]] AXISWISE_HOST_DEVICE bool precedes(Rank item, Rank query) const {
    return item < query || (right && item == query);
  }
};

struct search_call : search_problem {
  key_ordering ordering;
};

}  // namespace axiswise::detail
