#include "trial.hpp"

#include <algorithm>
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

std::int64_t draw_length(row_lengths kind, std::uint64_t random) {
  constexpr std::uint64_t longest = 1 << 20;
  if (kind == row_lengths::power_law)
    return static_cast<std::int64_t>((longest << 20) / (longest + random % ((longest - 1) << 20)));
  return static_cast<std::int64_t>(random % (kind == row_lengths::to_32 ? 33 : 1001));
}

row_layout make_layout(const workload& work, machine& on) {
  row_layout layout(work);
  if (work.rows == row_lengths::dense) return layout;
  std::vector<int> offsets{0};
  while (offsets.back() < work.items()) {
    offsets.push_back(
        static_cast<int>(std::min(offsets.back() + draw_length(work.rows, mix(~offsets.size())), work.items())));
  }
  std::byte* const memory = on.buffer(slot::offsets, offsets.size() * sizeof(int));
  on.copy(memory, offsets.data(), offsets.size() * sizeof(int));
  layout.offsets = reinterpret_cast<const int*>(memory);
  layout.ragged_rows = static_cast<int>(offsets.size()) - 1;
  return layout;
}

input offsets_of(const row_layout& layout, const machine& on) {
  return layout.is_ragged() ? input(layout.offsets, dtype::i32, {layout.ragged_rows + 1}, on.where()) : input();
}

output view_of(const item_array& items, const workload& work, const machine& on) {
  return items.present() ? output(items.data, items.format.type, work.shape, on.where()) : output();
}

written_memory memory_of(const item_array& items, std::int64_t count) { return {items.data, items.bytes_for(count)}; }

std::function<void()> sort_call(const sort_operands& operands, const workload& work, const machine& on) {
  return [op = work.op,
          options = sort_options{work.axis, work.descending, nan_order::greatest, offsets_of(operands.layout, on)},
          ctx = context{nullptr, work.backend}, keys = view_of(operands.keys, work, on),
          payload = view_of(operands.payload, work, on), sorted_keys = view_of(operands.sorted_keys, work, on),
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

/// Peers have no argsort: they get the indices ready made as a payload, and somewhere to put the sorted keys.
sort_operands make_sort_operands(const workload& work, machine& on) {
  sort_operands operands{make_layout(work, on), work.descending, make_input(work, on)};
  operands.sorted_keys = place(work, on, slot::output, work.type);
  if (work.op != operation::sort_keys && work.op != operation::comparator_sort) {
    const dtype payload_type = work.output_type.value_or(dtype::i32);
    operands.payload = place(work, on, slot::payload, payload_type);
    operands.sorted_payload = place(work, on, slot::output_payload, payload_type);
    on.run(generate_positions(operands.payload, operands.layout));
  }
  return operands;
}

trial make_sort_trial(const workload& work, machine& on) {
  const bool writes_indices = work.op == operation::sort || work.op == operation::argsort;
  const bool writes_keys = work.op != operation::argsort;
  const bool reads_payload = work.op == operation::sort_by_key;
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
                     (reads_payload ? 2 : 1) * operands.payload.bytes_for(work.items());
  return made;
}

trial make_scan_trial(const workload& work, machine& on) {
  const scan_operands operands{make_layout(work, on), work.op == operation::exclusive_scan, make_input(work, on),
                               place(work, on, slot::output, work.output_type.value_or(work.type))};
  chunked_scan reference(operands);
  const std::size_t reference_bytes = static_cast<std::size_t>(reference.chunks()) * sizeof(reference_sum);
  reference.sums = reinterpret_cast<reference_sum*>(on.buffer(slot::reference, reference_bytes));
  on.run(sum_chunks{reference});
  on.run(carry_chunks{reference});

  trial made;
  scan_options options{work.axis};
  options.offsets = offsets_of(operands.layout, on);
  made.call = [exclusive = operands.exclusive, options, ctx = context{nullptr, work.backend},
               x = view_of(operands.x, work, on), y = view_of(operands.y, work, on)] {
    if (exclusive) {
      exclusive_scan(x, y, options, ctx);
    } else {
      inclusive_scan(x, y, options, ctx);
    }
  };
  made.peers = on.peers_for(operands);
  made.outputs_are_right = [&on, reference] { return on.run(count_wrong_sums{reference}) == 0; };
  made.peer_outputs_are_right = made.outputs_are_right;
  made.outputs = {memory_of(operands.y, work.items())};
  made.bytes_moved = operands.x.bytes_for(work.items()) + operands.y.bytes_for(work.items());
  return made;
}

/// What a top-k and a sample share. Their peers sort whole rows, with indices, and are not charged for the rest. They
/// sort upwards, which costs the same and is compiled for more types. Thrust's sort is CUB's, with more work around it.
trial with_sorting_peers(const sort_operands& ascending, machine& on) {
  trial made;
  made.peers = on.peers_for(ascending);
  const auto is_thrust = [](const peer& other) { return other.from == library::thrust; };
  made.peers.erase(std::remove_if(made.peers.begin(), made.peers.end(), is_thrust), made.peers.end());
  made.peer_outputs_are_right = [&on, ascending] { return on.run(count_wrong_indices{ascending, true}) == 0; };
  const std::int64_t items = ascending.layout.items();
  made.outputs = {memory_of(ascending.sorted_keys, items), memory_of(ascending.sorted_payload, items)};
  made.bytes_moved = ascending.keys.bytes_for(items);
  return made;
}

trial make_topk_trial(const workload& work, machine& on) {
  sort_operands sort = make_sort_operands(work, on);
  trial made = with_sorting_peers(sort, on);
  sort.descending = true;
  workload result = work;
  result.shape[work.axis_from_front()] = work.k;

  made.call = [k = work.k, options = topk_options{work.axis}, ctx = context{nullptr, work.backend},
               x = view_of(sort.keys, work, on), values = view_of(sort.sorted_keys, result, on),
               indices = view_of(sort.sorted_payload, result, on)] { topk(x, k, values, indices, options, ctx); };
  made.outputs_are_right = [&on, operands = topk_operands{sort, row_layout(result)}] {
    return on.run(count_wrong_selections{operands}) == 0 &&
           on.run(count_leading_items{operands}) == static_cast<std::uint64_t>(operands.result.items());
  };
  made.bytes_moved += sort.sorted_keys.bytes_for(result.items()) + sort.sorted_payload.bytes_for(result.items());
  return made;
}

trial make_sample_trial(const workload& work, machine& on) {
  sort_operands sort = make_sort_operands(work, on);
  trial made = with_sorting_peers(sort, on);
  sort.descending = true;
  const std::int64_t rows = sort.layout.rows;
  workload item_a_row = work;
  item_a_row.shape = {rows};
  const item_array uniforms = place(item_a_row, on, slot::uniforms, dtype::f32);
  const item_array tokens = place(item_a_row, on, slot::tokens, sort.payload.format.type);
  on.run(generate_uniforms{uniforms.as<float>(), rows});

  const sampling& settings = work.settings;
  made.call = [options = sample_options{settings.temperature, settings.top_k, settings.top_p},
               ctx = context{nullptr, work.backend},
               logits = input(sort.keys.data, work.type, {rows, work.length()}, on.where()),
               uniforms = view_of(uniforms, item_a_row, on),
               tokens = view_of(tokens, item_a_row, on)] { sample(logits, uniforms, tokens, options, ctx); };

  workload sorting = work;
  sorting.op = operation::sort;
  sorting.descending = true;
  made.outputs_are_right = [&on, sort_logits = sort_call(sort, sorting, on),
                            check = count_wrong_tokens{sort, settings, uniforms.as<float>(), tokens}] {
    sort_logits();
    return on.run(count_wrong_indices{check.sorted, true}) == 0 && on.run(check) == 0;
  };
  made.outputs.push_back(memory_of(tokens, rows));
  return made;
}

}  // namespace

trial make_trial(const workload& work, machine& on) {
  if (work.op == operation::topk) return make_topk_trial(work, on);
  if (work.op == operation::sample) return make_sample_trial(work, on);
  return work.is_scan() ? make_scan_trial(work, on) : make_sort_trial(work, on);
}

}  // namespace axiswise::bench
