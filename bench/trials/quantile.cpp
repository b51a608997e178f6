#include <vector>

#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {

trial make_kth_trial(const workload& work, machine& on) {
  const row_layout layout(work);
  const sum_kth_faults check{layout, (layout.length - 1) / 2, make_input(work, on),
                             place(work, on, slot::output, work.type, layout.rows),
                             place(work, on, slot::indices, work.index_type(), layout.rows)};
  trial made;
  made.call = [k = check.k, options = kth_options{work.axis}, ctx = context{nullptr, work.backend},
               x = view_of(check.x, work.shape, on), values = view_of(check.values, work.shape_without_axis(), on),
               indices = view_of(check.indices, work.shape_without_axis(), on)] {
    kth_value(x, k, values, indices, options, ctx);
  };
  made.outputs_are_right = sums_to_zero(check, on);
  made.outputs = {memory_of(check.values, layout.rows), memory_of(check.indices, layout.rows)};
  made.bytes_moved = check.x.bytes_for(work.items() + layout.rows) + check.indices.bytes_for(layout.rows);
  return made;
}

trial make_quantile_trial(const workload& work, machine& on) {
  const workload result = work.with_length(work.k);
  const output x = view_of(make_input(work, on), work.shape, on);
  const count_wrong_quantiles check{row_layout(work), row_layout(result), place(work, on, slot::reference, work.type),
                                    place(result, on, slot::output, is_float(work.type) ? work.type : dtype::f64)};
  sort(x, view_of(check.sorted, work.shape, on), {work.axis});
  std::vector<double> q(work.k);
  for (std::int64_t i = 0; i < work.k; ++i) q[i] = even_quantile(i, work.k);

  trial made;
  made.call = [x, q, options = quantile_options{work.axis}, ctx = context{nullptr, work.backend},
               y = view_of(check.y, result.shape, on)] { quantile(x, q, y, options, ctx); };
  made.outputs_are_right = sums_to_zero(check, on);
  // The usual poison is a NaN, which some rows' quantiles are.
  made.outputs = {padded_memory_of(check.y, result.items())};
  made.bytes_moved = check.sorted.bytes_for(work.items()) + check.y.bytes_for(result.items());
  return made;
}

}  // namespace axiswise::bench
