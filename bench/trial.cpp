#include "trial.hpp"

#include <fstream>
#include <stdexcept>
#include <utility>

#include "axiswise/axiswise.hpp"

namespace axiswise::bench {
namespace {

item_array place(const workload& work, machine& on, slot which, dtype type) {
  const std::size_t shift = work.unaligned ? size_of(type) : 0;
  return {on.buffer(which, static_cast<std::size_t>(work.items()) * size_of(type) + shift) + shift, item_format(type)};
}

item_array make_input(const workload& work, machine& on) {
  const item_array items = place(work, on, slot::input, work.type);
  if (work.file.empty()) {
    on.run(generate_items(items, row_layout(work), work.data));
    return items;
  }
  std::vector<char> bytes(items.bytes_for(work.items()));
  if (!std::ifstream(work.file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    throw std::runtime_error("could not read " + work.file);
  }
  on.copy(items.data, bytes.data(), bytes.size());
  return items;
}

output view_of(const item_array& items, const workload& work, const machine& on) {
  return items.present() ? output(items.data, items.format.type, work.shape, on.where()) : output();
}

std::function<void()> sort_call(const sort_operands& operands, const workload& work, const machine& on) {
  return [op = work.op, options = sort_options{work.axis, work.descending}, ctx = context{nullptr, work.backend},
          keys = view_of(operands.keys, work, on), payload = view_of(operands.payload, work, on),
          sorted_keys = view_of(operands.sorted_keys, work, on),
          sorted_payload = view_of(operands.sorted_payload, work, on)] {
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

trial make_sort_trial(const workload& work, machine& on) {
  const bool writes_indices = work.op == operation::sort || work.op == operation::argsort;
  const bool writes_keys = work.op != operation::argsort;
  const bool reads_payload = work.op == operation::sort_by_key;

  // Peers have no argsort: they get the indices ready made as a payload, and somewhere to put the sorted keys.
  sort_operands operands{row_layout(work), work.descending, make_input(work, on)};
  operands.sorted_keys = place(work, on, slot::output, work.type);
  if (writes_indices || reads_payload) {
    const dtype payload_type = work.output_type.value_or(dtype::i32);
    operands.payload = place(work, on, slot::payload, payload_type);
    operands.sorted_payload = place(work, on, slot::output_payload, payload_type);
    on.run(generate_positions(operands.payload, operands.layout));
  }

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
  made.outputs = {operands.sorted_keys};
  if (operands.sorted_payload.present()) made.outputs.push_back(operands.sorted_payload);
  made.bytes_moved = (writes_keys ? 2 : 1) * operands.keys.bytes_for(work.items()) +
                     (reads_payload ? 2 : 1) * operands.payload.bytes_for(work.items());
  return made;
}

trial make_scan_trial(const workload& work, machine& on) {
  const scan_operands operands{row_layout(work), work.op == operation::exclusive_scan, make_input(work, on),
                               place(work, on, slot::output, work.output_type.value_or(work.type))};
  chunked_scan reference(operands);
  const std::size_t reference_bytes = static_cast<std::size_t>(reference.chunks()) * sizeof(reference_sum);
  reference.sums = reinterpret_cast<reference_sum*>(on.buffer(slot::reference, reference_bytes));
  on.run(sum_chunks{reference});
  on.run(carry_chunks{reference});

  trial made;
  made.call = [exclusive = operands.exclusive, options = scan_options{work.axis}, ctx = context{nullptr, work.backend},
               x = view_of(operands.x, work, on), y = view_of(operands.y, work, on)] {
    if (exclusive) {
      exclusive_scan(x, y, options, ctx);
    } else {
      inclusive_scan(x, y, options, ctx);
    }
  };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = [&on, reference] { return on.run(count_wrong_sums{reference}) == 0; };
  made.outputs = {operands.y};
  made.bytes_moved = operands.x.bytes_for(work.items()) + operands.y.bytes_for(work.items());
  return made;
}

}  // namespace

trial make_trial(const workload& work, machine& on) {
  return work.is_scan() ? make_scan_trial(work, on) : make_sort_trial(work, on);
}

}  // namespace axiswise::bench
