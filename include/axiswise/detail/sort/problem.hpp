// Checked calls, as the dispatch table and the backends receive them.
#pragma once

#include <cstdint>

#include "axiswise/core/rows.hpp"
#include "axiswise/core/words.hpp"
#include "axiswise/dtype.hpp"
#include "axiswise/scan.hpp"
#include "axiswise/sort.hpp"

namespace axiswise::detail {

/// What travels with the keys.
enum class payload_kind { none, indices, values };

/// The memory of a sort. Backends run only those with at least one row and one item.
struct sort_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  erased_rows keys;
  erased_rows sorted_keys;  ///< absent for argsort
  payload_kind payload = payload_kind::none;
  erased_rows values;          ///< for payload_kind::values
  erased_rows sorted_payload;  ///< indices of 4 or 8 bytes, or the sorted values
  bool keys_in_place = false;
  bool values_in_place = false;
};

/// The order of built-in keys.
struct key_ordering {
  dtype type = dtype::f32;
  bool descending = false;
  nan_order nans = nan_order::greatest;
};

/// The memory of a top-k, whose order is a `key_ordering` that descends for the largest. Backends run only those with
/// at least one row and 1 <= k <= length. With ragged rows, k may be greater, and the outputs have a row for each.
struct topk_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  std::int64_t k = 0;
  erased_rows keys;
  erased_rows values;      ///< rows of k items, or absent
  erased_rows indices;     ///< rows of k items of 4 or 8 bytes, or absent; never both
  bool in_place = false;   ///< `values` is `keys`, which it can be only if k == length
  std::uint64_t fill = 0;  ///< the key that pads a ragged row shorter than k

  /// Writes item `place` of a row's result, which was item `index` of the row.
  template <class Bits>
  AXISWISE_HOST_DEVICE void store(std::int64_t row, std::int64_t place, Bits key, std::int64_t index) const {
    if (values.present()) values.row<Bits>(row)[place * values.layout.step] = key;
    if (indices.present()) indices.store(row, place, index);
  }

  /// The sort with the same tensors, which is the same problem if k == length.
  [[nodiscard]] sort_problem as_sort() const {
    const payload_kind payload = indices.present() ? payload_kind::indices : payload_kind::none;
    return {rows, length, keys, values, payload, {}, indices, in_place, false};
  }
};

/// A value for each row: one checked number for all, or the unchecked items of a tensor.
template <class T>
struct row_values {
  bool is_tensor = false;
  T number{};
  const T* items = nullptr;
  std::int64_t stride = 0;

  [[nodiscard]] AXISWISE_HOST_DEVICE T of(std::int64_t row) const { return is_tensor ? items[row * stride] : number; }
};

/// Backends run only those with at least one row. The vocabulary may be empty: such rows have no mass.
struct sample_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< the vocabulary
  dtype type = dtype::f32;  ///< of the logits: f32, f16 or bf16
  erased_rows logits;
  erased_rows tokens;  ///< rows of one item of 4 or 8 bytes
  row_values<float> uniforms;
  row_values<float> temperature;
  row_values<std::int64_t> top_k;
  row_values<float> top_p;
};

/// The memory of a scan. A reverse scan arrives as a forward one over rows that start at their last item and step
/// backwards. Backends run only those with at least one row; rows may be empty if `totals` is present. y may be x.
struct scan_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  erased_rows x;
  erased_rows y;
  erased_rows totals;  ///< rows of one item, or absent
  bool exclusive = false;
};

/// The arithmetic of a scan of built-in types.
struct scan_arithmetic {
  dtype input = dtype::f32;
  dtype output = dtype::f32;
  axiswise::op op = axiswise::op::sum;
  scalar init;  ///< absent, or for an integer output a value that the output's type holds
};

}  // namespace axiswise::detail
