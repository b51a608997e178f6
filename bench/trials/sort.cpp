#include <utility>

#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {

std::function<void()> sort_call(const sort_operands& operands, const workload& work, const machine& on) {
  return
      [op = work.op,
       options = sort_options{work.axis, work.descending, nan_order::greatest, offsets_of(operands.layout, on)},
       ctx = context{nullptr, work.backend}, keys = view_of(operands.keys, work.shape, on),
       payload = view_of(operands.payload, work.shape, on), sorted_keys = view_of(operands.sorted_keys, work.shape, on),
       sorted_payload = view_of(operands.sorted_payload, work.shape, on)] {
        if (op == operation::sort) {
          sort_with_indices(keys, sorted_keys, sorted_payload, options, ctx);
        } else if (op == operation::argsort) {
          argsort(keys, sorted_payload, options, ctx);
        } else if (op == operation::sort_by_key) {
          sort_by_key(keys, payload, sorted_keys, sorted_payload, options, ctx);
        } else {
          sort(keys, sorted_keys, options, ctx);
        }
      };
}

sort_operands make_sort_operands(const workload& work, machine& on) {
  sort_operands operands{make_layout(work, on), work.descending, make_input(work, on)};
  operands.sorted_keys = place(work, on, slot::output, work.type);
  if (work.op != operation::sort_keys && work.op != operation::comparator_sort) {
    const dtype payload_type = work.index_type();
    operands.payload = place(work, on, slot::payload, payload_type);
    operands.sorted_payload = place(work, on, slot::output_payload, payload_type);
    operands.reads_payload = work.op == operation::sort_by_key;
    on.run(generate_positions(operands.payload, operands.layout));
  }
  return operands;
}

trial make_sort_trial(const workload& work, machine& on) {
  const bool writes_indices = work.has_indices();
  const bool writes_keys = work.op != operation::argsort;
  const sort_operands operands = make_sort_operands(work, on);

  trial made;
  if (work.op == operation::comparator_sort) {
    comparator_calls calls = on.comparator_sorts(operands, work);
    made.call = std::move(calls.ours);
    made.peers = std::move(calls.peers);
  } else {
    made.call = sort_call(operands, work, on);
    made.peers = on.peers_for(operands);
  }
  made.outputs_are_right = [&on, operands, writes_indices, writes_keys] {
    if (writes_indices) return on.run(count_wrong_indices{operands, writes_keys}) == 0;
    return on.run(count_inversions{operands}) == 0 && on.run(sum_hash_changes{operands}) == 0;
  };
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {memory_of(operands.sorted_keys, work.items())};
  if (operands.sorted_payload.present()) made.outputs.push_back(memory_of(operands.sorted_payload, work.items()));
  made.bytes_moved = (writes_keys ? 2 : 1) * operands.keys.bytes_for(work.items()) +
                     (operands.reads_payload ? 2 : 1) * operands.payload.bytes_for(work.items());
  return made;
}

}  // namespace axiswise::bench
