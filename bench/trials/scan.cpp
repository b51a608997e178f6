#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {

trial make_scan_trial(const workload& work, machine& on) {
  const dtype sum_type = work.output_type.value_or(work.type);
  scan_operands operands{make_layout(work, on), work.op == operation::exclusive_scan, make_input(work, on),
                         place(work, on, slot::output, sum_type), work.scan.reverse};
  const std::int64_t rows = operands.layout.rows;
  if (work.scan.totals) operands.totals = place(work, on, slot::totals, sum_type, rows);
  chunked_scan reference(operands);
  const std::size_t reference_bytes = static_cast<std::size_t>(reference.chunks()) * sizeof(reference_sum);
  reference.sums = reinterpret_cast<reference_sum*>(on.buffer(slot::reference, reference_bytes));
  on.run(sum_chunks{reference});
  on.run(carry_chunks{reference});

  trial made;
  if (work.in_place) {
    made.prepare = [&on, x = operands.x, y = operands.y, items = work.items()] {
      on.copy(y.data, x.data, x.bytes_for(items));
    };
    operands.x = operands.y;
  }
  scan_options options{work.axis};
  options.reverse = operands.reverse;
  options.totals = view_of(operands.totals, work.shape_without_axis(), on);
  options.offsets = offsets_of(operands.layout, on);
  made.call = [exclusive = operands.exclusive, options, ctx = context{nullptr, work.backend},
               x = view_of(operands.x, work.shape, on), y = view_of(operands.y, work.shape, on)] {
    if (exclusive) {
      exclusive_scan(x, y, options, ctx);
    } else {
      inclusive_scan(x, y, options, ctx);
    }
  };
  made.peers = on.peers_for(operands);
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

}  // namespace axiswise::bench
