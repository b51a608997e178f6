#include <algorithm>

#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {

trial make_nonzero_trial(const workload& work, machine& on) {
  const row_layout layout(work);
  const nonzero_operands operands{layout, make_input(work, on), place(work, on, slot::indices, work.index_type()),
                                  place(work, on, slot::counts, work.index_type(), layout.rows)};
  trial made;
  made.call = [options = nonzero_options{work.axis}, ctx = context{nullptr, work.backend},
               mask = view_of(operands.mask, work.shape, on), indices = view_of(operands.indices, work.shape, on),
               counts = view_of(operands.counts, work.shape_without_axis(), on)] {
    nonzero(mask, indices, counts, options, ctx);
  };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = sums_to_zero(sum_nonzero_faults{operands}, on);
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {padded_memory_of(operands.indices, work.items()), memory_of(operands.counts, layout.rows)};
  made.bytes_moved = operands.mask.bytes_for(work.items()) + operands.indices.bytes_for(work.items() + layout.rows);
  return made;
}

trial make_unique_trial(const workload& work, machine& on) {
  const std::int64_t items = work.items();
  const std::int64_t rows = items / work.length();
  const unique_operands operands{row_layout(work),
                                 make_input(work, on),
                                 place(work, on, slot::output, work.type),
                                 place(work, on, slot::totals, work.index_type(), rows),
                                 place(work, on, slot::indices, work.index_type()),
                                 place(work, on, slot::counts, work.index_type())};
  trial made;
  unique_options options;
  options.inverse = view_of(operands.inverse, work.shape, on);
  options.counts = view_of(operands.counts, work.shape, on);
  made.call = [options, ctx = context{nullptr, work.backend}, x = view_of(operands.x, work.shape, on),
               values = view_of(operands.values, work.shape, on),
               num_unique = view_of(operands.num_unique, work.shape_without_axis(), on)] {
    unique(x, values, num_unique, options, ctx);
  };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = sums_to_zero(sum_unique_faults{operands}, on);
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {memory_of(operands.values, items), memory_of(operands.num_unique, rows),
                  memory_of(operands.inverse, items), memory_of(operands.counts, items)};
  // The values and counts may be few, and are left out.
  made.bytes_moved = operands.x.bytes_for(items) + operands.inverse.bytes_for(items);
  return made;
}

trial make_search_trial(const workload& work, machine& on) {
  const workload asked = work.with_length(work.lookups);
  const search_operands operands{row_layout(work), row_layout(asked), make_input(work, on),
                                 make_items(asked, on, slot::payload, random_stream::operands),
                                 place(asked, on, slot::indices, work.index_type())};
  const output sorted = view_of(operands.sorted, work.shape, on);
  sort(sorted, sorted);

  trial made;
  made.call = [sorted, ctx = context{nullptr, work.backend}, queries = view_of(operands.queries, asked.shape, on),
               positions = view_of(operands.positions, asked.shape, on)] {
    searchsorted(sorted, queries, positions, {}, ctx);
  };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = sums_to_zero(count_wrong_positions{operands}, on);
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {memory_of(operands.positions, asked.items())};
  // Few queries leave most of a long row unread.
  made.bytes_moved = operands.sorted.bytes_for(std::min(work.items(), asked.items())) +
                     operands.queries.bytes_for(asked.items()) + operands.positions.bytes_for(asked.items());
  return made;
}

}  // namespace axiswise::bench
