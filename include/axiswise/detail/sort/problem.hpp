// A checked sort, as the backends receive it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/core/ragged.hpp"

namespace axiswise::detail {

/// What travels with the keys.
enum class payload_kind { none, indices, values };

/// The memory of a sort.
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

  [[nodiscard]] bool has_work() const { return rows != 0 && length != 0; }
};

/// Bytes of payload an item between passes. Indices stay narrow until the last.
inline std::size_t carried_bytes(const sort_problem& problem) {
  if (problem.payload != payload_kind::indices) return problem.values.item_bytes;
  return problem.length <= (std::int64_t{1} << 32) ? 4 : 8;
}

/// A slot that holds a key, or later a whole item of that payload.
inline std::size_t carried_slot_bytes(const sort_problem& problem) {
  return greater(problem.keys.item_bytes, carried_bytes(problem));
}

/// The part of each sorted row that is written: its front, or any single item.
struct kept_items {
  std::int64_t first;
  std::int64_t count;
};

/// A sort of built-in keys.
struct sort_call : sort_problem {
  key_ordering ordering;
  ragged_rows ragged = {};  ///< absent for dense rows
};

/// Writes every output of a sort at `position` of a dense row, for the item that was at `origin`.
AXISWISE_HOST_DEVICE void write_sorted_item(const sort_problem& problem, std::int64_t dense_row, std::int64_t position,
                                            std::int64_t origin, std::int64_t index) {
  const auto move = [&](const erased_rows& from, const erased_rows& to) {
    copy_item_bytes(from.item(dense_row, origin), to.item(dense_row, position), from.item_bytes);
  };
  const erased_rows& payload = problem.sorted_payload;
  if (problem.sorted_keys.present()) move(problem.keys, problem.sorted_keys);
  if (problem.payload == payload_kind::values) move(problem.values, payload);
  if (problem.payload == payload_kind::indices) payload.store(dense_row, position, index);
}

}  // namespace axiswise::detail
