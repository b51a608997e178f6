#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {

namespace {

chunked_scan make_reference(const scan_operands& operands, machine& on) {
  chunked_scan reference(operands);
  const std::size_t reference_bytes = static_cast<std::size_t>(reference.chunks()) * sizeof(reference_sum);
  reference.sums = reinterpret_cast<reference_sum*>(on.buffer(slot::reference, reference_bytes));
  on.run(sum_chunks{reference});
  on.run(carry_chunks{reference});
  return reference;
}

}  // namespace

trial make_scan_trial(const workload& work, machine& on) {
  const dtype sum_type = work.output_type.value_or(work.type);
  scan_operands operands{make_layout(work, on), work.op == operation::exclusive_scan, make_input(work, on),
                         place(work, on, slot::output, sum_type), work.scan.reverse};
  const std::int64_t rows = operands.layout.rows;
  if (work.scan.totals) operands.totals = place(work, on, slot::totals, sum_type, rows);
  operands.transposed = work.scan.transposed;
  chunked_scan reference = make_reference(operands, on);

  trial made;
  if (work.in_place) {
    made.prepare = restore(operands.y, operands.x, work.items(), on);
    operands.x = operands.y;
  }
  scan_options options{work.axis};
  options.reverse = operands.reverse;
  options.totals = view_of(operands.totals, work.shape_without_axis(), on);
  options.offsets = offsets_of(operands.layout, on);
  const output y = operands.transposed ? output(operands.y.data, sum_type, work.shape, {1, work.shape[0]}, on.where())
                                       : view_of(operands.y, work.shape, on);
  made.call = [exclusive = operands.exclusive, options, ctx = context{nullptr, work.backend},
               x = view_of(operands.x, work.shape, on), y] {
    if (exclusive) {
      exclusive_scan(x, y, options, ctx);
    } else {
      inclusive_scan(x, y, options, ctx);
    }
  };
  if (!operands.transposed) made.peers = on.peers_for(operands);
  made.outputs_are_right = sums_to_zero(count_wrong_sums{reference}, on);
  // Peers are not charged for totals.
  reference.scan.totals = {};
  made.peer_outputs_are_right = sums_to_zero(count_wrong_sums{reference}, on);
  made.outputs = {memory_of(operands.y, work.items())};
  if (work.scan.totals) made.outputs.push_back(memory_of(operands.totals, rows));
  made.bytes_moved =
      operands.x.bytes_for(work.items()) + operands.y.bytes_for(work.items()) + operands.totals.bytes_for(rows);
  return made;
}

trial make_reduce_trial(const workload& work, machine& on) {
  reduce_operands operands{{make_layout(work, on), /*exclusive=*/false, make_input(work, on)}};
  const row_layout& layout = operands.layout;
  const dims shape = layout.is_ragged() ? work.with_length(layout.ragged_rows).shape : work.shape_without_axis();
  operands.totals = place(work, on, slot::totals, work.output_type.value_or(work.type), items_in(shape));
  operands.fold = work.fold;
  constexpr op operators[] = {op::sum, op::max, op::logsumexp};

  trial made;
  made.call = [options = reduce_options{work.axis, operators[static_cast<int>(work.fold)], {}, offsets_of(layout, on)},
               ctx = context{nullptr, work.backend}, x = view_of(operands.x, work.shape, on),
               y = view_of(operands.totals, shape, on)] { reduce(x, y, options, ctx); };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = made.peer_outputs_are_right =
      sums_to_zero(count_wrong_sums{make_reference(operands, on)}, on);
  made.outputs = {memory_of(operands.totals, items_in(shape))};
  made.bytes_moved = operands.x.bytes_for(work.items()) + operands.totals.bytes_for(items_in(shape));
  return made;
}

trial make_recurrence_trial(const workload& work, machine& on) {
  const recurrence_operands operands{make_layout(work, on), place(work, on, slot::payload, work.type),
                                     make_input(work, on), place(work, on, slot::output, work.type)};
  on.run(generate_factors{operands.a, work.items()});
  linear_scan_options options{work.axis};
  options.offsets = offsets_of(operands.layout, on);

  trial made;
  made.call = [options, ctx = context{nullptr, work.backend}, a = view_of(operands.a, work.shape, on),
               b = view_of(operands.b, work.shape, on),
               h = view_of(operands.h, work.shape, on)] { linear_scan(a, b, h, options, ctx); };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = made.peer_outputs_are_right = sums_to_zero(count_wrong_states{operands}, on);
  made.outputs = {memory_of(operands.h, work.items())};
  made.bytes_moved = 3 * operands.h.bytes_for(work.items());
  return made;
}

}  // namespace axiswise::bench
