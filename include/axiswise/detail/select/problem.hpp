// A checked top-k, as the backends receive it.
#pragma once

#include <cstdint>

#include "axiswise/detail/sort/problem.hpp"

namespace axiswise::detail {

/// The memory of a top-k. With ragged rows, k may exceed the length, and the outputs have a row for each ragged row.
struct topk_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  std::int64_t k = 0;
  erased_rows keys;
  erased_rows values;      ///< rows of k items, or absent
  erased_rows indices;     ///< rows of k items of 4 or 8 bytes, or absent; never both
  bool in_place = false;   ///< `values` is `keys`, which it can be only if k == length
  std::uint64_t fill = 0;  ///< the key that pads a ragged row shorter than k

  /// Writes item `ordinal` of a row's result, which was item `index` of the row.
  template <class Bits>
  AXISWISE_HOST_DEVICE void store(std::int64_t row, std::int64_t ordinal, Bits key, std::int64_t index) const {
    if (values.present()) values.row<Bits>(row)[ordinal * values.layout.step] = key;
    if (indices.present()) indices.store(row, ordinal, index);
  }

  /// The sort with the same tensors, which is the same problem if k == length.
  [[nodiscard]] sort_problem as_sort() const {
    const payload_kind payload = indices.present() ? payload_kind::indices : payload_kind::none;
    return {rows, length, keys, values, payload, {}, indices, in_place, false};
  }
};

struct topk_call : topk_problem {
  key_ordering ordering;    ///< descends for the largest
  ragged_rows ragged = {};  ///< absent for dense rows

  [[nodiscard]] bool has_work() const { return (ragged.present() ? ragged.count : rows) != 0 && k != 0; }
};

/// Writes item `ordinal` of a ragged top-k's result.
AXISWISE_HOST_DEVICE void write_selected_item(const topk_problem& problem, std::int64_t row, std::int64_t ordinal,
                                              std::uint64_t key, std::uint64_t index) {
  if (problem.values.present()) problem.values.store(row, ordinal, key);
  if (problem.indices.present()) problem.indices.store(row, ordinal, index);
}

}  // namespace axiswise::detail
