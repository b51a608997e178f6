#include <utility>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {

namespace {

/// The part of an array that the sort is given.
output sorted_part(const item_array& items, const workload& work, const machine& on) {
  output whole = view_of(items, work.shape, on);
  if (!items.present() || !work.sliced) return whole;
  return {items.data, items.format.type, work.with_length(work.leading).shape, whole.strides(), on.where()};
}

input make_lengths(const workload& work, machine& on) {
  if (work.leading == 0 || work.sliced) return {};
  const std::vector<std::int64_t> lengths(work.items() / work.length(), work.leading);
  const item_array placed = place(work, on, slot::offsets, dtype::i64, static_cast<std::int64_t>(lengths.size()));
  on.copy(placed.data, lengths.data(), lengths.size() * sizeof(lengths[0]));
  return view_of(placed, work.shape_without_axis(), on);
}

}  // namespace

std::function<void()> sort_call(const sort_operands& operands, const workload& work, machine& on) {
  return [op = work.op,
          options = sort_options{work.axis, work.descending, nan_order::greatest, offsets_of(operands.layout, on),
                                 make_lengths(work, on)},
          ctx = context{nullptr, work.backend},
          keys = sorted_part(work.in_place ? operands.sorted_keys : operands.keys, work, on),
          first_column = sorted_part(operands.first_column, work, on),
          payload = sorted_part(operands.payload, work, on), sorted_keys = sorted_part(operands.sorted_keys, work, on),
          sorted_payload = sorted_part(operands.sorted_payload, work, on)] {
    if (op == operation::sort) {
      sort_with_indices(keys, sorted_keys, sorted_payload, options, ctx);
    } else if (op == operation::argsort) {
      argsort(keys, sorted_payload, options, ctx);
    } else if (op == operation::argsort_by) {
      argsort_by({{first_column}, {keys, options.descending}}, sorted_payload, {options.axis}, ctx);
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
  if (work.op == operation::argsort_by) {
    operands.first_column = place(work, on, slot::indices, dtype::i32);
    on.run(
        generate_bounded(operands.first_column, operands.layout, distribution::uniform, random_stream::indices, 1000));
  }
  operands.leading = work.leading;
  operands.sliced = work.sliced;
  if (work.below != 0) operands.key_bits = detail::ceil_log2(work.below);
  if (work.data == distribution::tiles) operands.key_bits = 32 + detail::ceil_log2(screen_tiles);
  return operands;
}

trial make_sort_trial(const workload& work, machine& on) {
  const bool writes_indices = work.has_indices();
  const bool writes_keys = work.op != operation::argsort && work.op != operation::argsort_by;
  const sort_operands operands = make_sort_operands(work, on);

  trial made;
  if (work.op == operation::comparator_sort) {
    comparator_calls calls = on.comparator_sorts(operands, work);
    made.call = std::move(calls.ours);
    made.peers = std::move(calls.peers);
  } else {
    made.call = sort_call(operands, work, on);
    if (work.op != operation::argsort_by && work.leading == 0) made.peers = on.peers_for(operands);
  }
  if (work.in_place) {
    made.prepare = [&on, operands] {
      on.copy(operands.sorted_keys.data, operands.keys.data, operands.keys.bytes_for(operands.layout.items()));
    };
  }
  made.outputs_are_right = [&on, operands, writes_indices, writes_keys] {
    if (writes_indices) return on.run(count_wrong_indices{operands, writes_keys}) == 0;
    return on.run(count_inversions{operands}) == 0 && on.run(sum_hash_changes{operands}) == 0;
  };
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {memory_of(operands.sorted_keys, work.items())};
  if (operands.sorted_payload.present()) made.outputs.push_back(memory_of(operands.sorted_payload, work.items()));
  const std::int64_t moved =
      work.sliced || (work.in_place && work.leading != 0) ? work.with_length(work.leading).items() : work.items();
  made.bytes_moved = (writes_keys ? 2 : 1) * operands.keys.bytes_for(moved) + operands.first_column.bytes_for(moved) +
                     (operands.reads_payload ? 2 : 1) * operands.payload.bytes_for(moved);
  return made;
}

}  // namespace axiswise::bench
