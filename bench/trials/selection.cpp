#include <algorithm>

#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {
namespace {

/// What a top-k and a sample share. Their peers sort whole rows, with indices, and are not charged for the rest. They
/// sort upwards, which costs the same and is compiled for more types. Thrust's sort is CUB's, with more work around it.
trial with_sorting_peers(const sort_operands& ascending, machine& on) {
  trial made;
  made.peers = on.peers_for(ascending);
  const auto is_thrust = [](const peer& other) { return other.from == library::thrust; };
  made.peers.erase(std::remove_if(made.peers.begin(), made.peers.end(), is_thrust), made.peers.end());
  made.peer_outputs_are_right = sums_to_zero(count_wrong_indices{ascending, true}, on);
  const std::int64_t items = ascending.layout.items();
  made.outputs = {memory_of(ascending.sorted_keys, items), memory_of(ascending.sorted_payload, items)};
  made.bytes_moved = ascending.keys.bytes_for(items);
  return made;
}

}  // namespace

trial make_topk_trial(const workload& work, machine& on) {
  sort_operands sort = make_sort_operands(work, on);
  trial made = with_sorting_peers(sort, on);
  sort.descending = true;
  const workload result = work.with_length(work.k);

  made.call = [k = work.k, options = topk_options{work.axis}, ctx = context{nullptr, work.backend},
               x = view_of(sort.keys, work.shape, on), values = view_of(sort.sorted_keys, result.shape, on),
               indices = view_of(sort.sorted_payload, result.shape, on)] { topk(x, k, values, indices, options, ctx); };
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
  const item_array uniforms = place(work, on, slot::uniforms, dtype::f32, rows);
  const item_array tokens = place(work, on, slot::tokens, work.index_type(), rows);
  on.run(generate_uniforms{uniforms.as<float>(), rows});

  const sampling& settings = work.settings;
  made.call = [options = sample_options{settings.temperature, settings.top_k, settings.top_p},
               ctx = context{nullptr, work.backend},
               logits = input(sort.keys.data, work.type, {rows, work.length()}, on.where()),
               uniforms = view_of(uniforms, {rows}, on),
               tokens = view_of(tokens, {rows}, on)] { sample(logits, uniforms, tokens, options, ctx); };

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

}  // namespace axiswise::bench
