// The sorts that are made of other sorts, written once for the host and the GPU. `Steps` has:
//   take(items, item_bytes)   scratch rows that last for the call
//   for_each(count, visit)    calls `visit` with each number
//   sort(call)                a plain sort, whose own scratch the next may use again
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "axiswise/detail/sort/permutation.hpp"
#include "axiswise/detail/sort/problem.hpp"

namespace axiswise::detail {

struct sort_column {
  erased_rows keys;
  key_ordering ordering;
};

/// An argsort by one or more columns, of which the first counts most.
struct columns_call {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  std::vector<sort_column> columns;
  erased_rows indices;

  [[nodiscard]] bool has_work() const { return rows != 0 && length != 0; }
};

/// The payload of a sort whose own problem has none.
struct record_payload {
  record_rows values;
  record_rows sorted_values;
  bool in_place = false;
};

/// Stable sorts from the last column to the first. Each takes its column in the order so far, and carries that order.
template <class Steps>
void sort_each_column(const columns_call& call, Steps& steps) {
  const auto items = item_numbering::following(call.indices.layout, call.rows, call.length);
  std::size_t widest = 0;
  for (std::size_t i = 0; i + 1 < call.columns.size(); ++i) widest = greater(widest, call.columns[i].keys.item_bytes);
  erased_rows gathered = steps.take(items, widest);
  // The order passes to and fro, and ends in the output.
  const erased_rows orders[] = {call.indices, steps.take(items, widest == 0 ? 0 : call.indices.item_bytes)};

  for (std::size_t i = call.columns.size(); i-- > 0;) {
    const sort_column& column = call.columns[i];
    sort_call step{{call.rows, call.length, column.keys, {}, payload_kind::indices, {}, orders[i % 2]},
                   column.ordering};
    if (i + 1 < call.columns.size()) {
      gathered.item_bytes = column.keys.item_bytes;
      step.keys = gathered;
      step.payload = payload_kind::values;
      step.values = orders[(i + 1) % 2];
      const permute_words gather(call.rows, call.length, {column.keys}, step.values, {gathered});
      steps.for_each(gather.count(), gather);
    }
    steps.sort(step);
  }
}

/// Sorts the keys with their positions, then moves each record once.
template <class Steps>
void sort_with_records(sort_call call, const record_payload& payload, Steps& steps) {
  const auto items = item_numbering::following(payload.sorted_values.first_fields.layout, call.rows, call.length);
  const erased_rows origins = steps.take(items, index_bytes_for(call.length));
  record_rows sorted = payload.sorted_values;
  if (payload.in_place) sorted = record_rows::split(steps.take(items, sorted.record_bytes()), sorted.fields);

  call.payload = payload_kind::indices;
  call.sorted_payload = origins;
  // Indices would count from each ragged row's own start.
  if (call.ragged.by_offsets) {
    call.payload = payload_kind::values;
    call.values = steps.take(items, origins.item_bytes);
    steps.for_each(items.count(), number_positions{items, call.values});
  }
  steps.sort(call);

  const permute_words permute(call.rows, call.length, payload.values, origins, sorted);
  steps.for_each(permute.count(), permute);
  if (!payload.in_place) return;
  const permute_words copy_back(call.rows, call.length, sorted, {}, payload.sorted_values);
  steps.for_each(copy_back.count(), copy_back);
}

}  // namespace axiswise::detail
