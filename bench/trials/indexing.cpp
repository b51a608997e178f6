#include <algorithm>

#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {
namespace {

/// The case's distribution is that of the indices, so the values are always normal.
item_array make_values(workload work, machine& on, slot which, random_stream stream) {
  work.data = distribution::normal;
  return make_items(work, on, which, stream);
}

index_map make_indices(const workload& work, machine& on) {
  const workload indexed = work.with_length(work.lookups);
  workload stored = indexed;
  stored.type = work.index_type();
  stored.below = work.length();
  if (work.broadcast) {
    stored.shape = {work.lookups};
    stored.axis = 0;
  }
  return {row_layout(work), row_layout(indexed), make_items(stored, on, slot::indices, random_stream::indices),
          work.broadcast};
}

input view_of_indices(const index_map& map, const workload& indexed, const machine& on) {
  if (!map.broadcast) return view_of(map.indices, indexed.shape, on);
  dims strides;
  for (std::size_t i = 0; i < indexed.shape.size(); ++i) strides.push_back(i == indexed.axis_from_front() ? 1 : 0);
  return {map.indices.data, map.indices.format.type, indexed.shape, strides, on.where()};
}

std::size_t bytes_of(const index_map& map) {
  return map.indices.bytes_for(map.broadcast ? map.indexed.length : map.indexed.items());
}

}  // namespace

trial make_gather_trial(const workload& work, machine& on) {
  const workload indexed = work.with_length(work.lookups);
  const gather_operands operands{make_indices(work, on), make_values(work, on, slot::input, random_stream::items),
                                 place(indexed, on, slot::output, work.type)};
  trial made;
  made.call = [options = gather_options{work.axis}, ctx = context{nullptr, work.backend},
               x = view_of(operands.x, work.shape, on), indices = view_of_indices(operands.by, indexed, on),
               y = view_of(operands.y, indexed.shape, on)] { gather(x, indices, y, options, ctx); };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = sums_to_zero(count_wrong_gathers{operands}, on);
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {memory_of(operands.y, indexed.items())};
  // Of x, only the items that are taken.
  made.bytes_moved = bytes_of(operands.by) + 2 * operands.y.bytes_for(indexed.items());
  return made;
}

trial make_scatter_trial(const workload& work, machine& on) {
  const workload indexed = work.with_length(work.lookups);
  const std::size_t tally_bytes = static_cast<std::size_t>(work.items()) * sizeof(update_tally);
  const scatter_operands operands{make_indices(work, on),
                                  work.op,
                                  make_values(work, on, slot::input, random_stream::items),
                                  make_values(indexed, on, slot::payload, random_stream::operands),
                                  place(work, on, slot::output, work.type),
                                  reinterpret_cast<update_tally*>(on.buffer(slot::reference, tally_bytes))};
  on.fill(operands.tallies, 0, tally_bytes);
  on.run(tally_updates{operands});

  trial made;
  scatter_options options{work.axis};
  if (work.op != operation::scatter) options.reduce = work.op == operation::scatter_sum ? op::sum : op::max;
  scatter_operands timed = operands;
  if (work.in_place) {
    made.prepare = restore(operands.y, operands.x, work.items(), on);
    timed.x = timed.y;
  }
  made.call = [options, ctx = context{nullptr, work.backend}, x = view_of(timed.x, work.shape, on),
               indices = view_of_indices(operands.by, indexed, on),
               updates = view_of(operands.updates, indexed.shape, on),
               y = view_of(operands.y, work.shape, on)] { scatter(x, indices, updates, y, options, ctx); };
  made.peers = on.peers_for(timed);
  made.outputs_are_right = sums_to_zero(count_wrong_scatters{operands}, on);
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {memory_of(operands.y, work.items())};
  made.bytes_moved = bytes_of(operands.by) + operands.updates.bytes_for(indexed.items()) +
                     (work.in_place ? operands.y.bytes_for(std::min(work.items(), indexed.items()))
                                    : 2 * operands.y.bytes_for(work.items()));
  return made;
}

trial make_group_trial(const workload& work, machine& on) {
  const std::int64_t length = work.items();
  const count_wrong_slots check{length, make_input(work, on), place(work, on, slot::indices, work.index_type()),
                                place(work, on, slot::counts, work.index_type(), work.below + 1)};
  trial made;
  made.call = [ctx = context{nullptr, work.backend}, ids = view_of(check.ids, work.shape, on),
               order = view_of(check.order, work.shape, on),
               offsets = view_of(check.offsets, {work.below + 1}, on)] { group_by(ids, order, offsets, {}, ctx); };
  made.outputs_are_right = sums_to_zero(check, on);
  made.outputs = {memory_of(check.order, length), memory_of(check.offsets, work.below + 1)};
  made.bytes_moved = check.ids.bytes_for(length) + check.order.bytes_for(length + work.below + 1);
  return made;
}

}  // namespace axiswise::bench
