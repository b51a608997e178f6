// Scatter by a thread for each line, which applies the line's updates in order.
#pragma once

#include <cstdint>

#include "axiswise/block/index_reader.cuh"
#include "axiswise/core/update_math.hpp"
#include "axiswise/kernels/for_each.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Acc>
struct walk_line {
  index_reader reader;
  erased_rows updates;
  erased_rows y;
  std::int64_t length;
  bool reduces;
  update_math<Acc> math;

  AXISWISE_DEVICE void operator()(std::int64_t row) const {
    const erased_rows& indices = reader.indices;
    const std::byte* const line_indices = indices.item(row, 0);
    const std::byte* const line_updates = updates.item(row, 0);
    const std::int64_t line = y.layout.offset(row);
    std::int64_t bad = -1;
    for (std::int64_t i = 0; i < length; ++i) {
      const std::uint64_t update = load_bits(line_updates, updates.item_bytes, i * updates.layout.step);
      const std::int64_t position =
          reader.rule.position_of(load_index(line_indices, indices.item_bytes, i * indices.layout.step));
      if (position == index_rule::out_of_range) bad = i;
      if (position < 0) continue;
      auto* const item = y.as<std::byte>(line + position * y.layout.step);
      reduces ? math.apply(item, math.read(update)) : store_bits(item, y.item_bytes, 0, update);
    }
    if (bad >= 0) reader.bad_data.report(data_fault::index_outside, bad);
  }
};

/// It takes no scratch.
inline void line_walk(const scatter_problem& problem, const bad_data_reporter& bad_data, const gpu_job& job) {
  with_accumulator(problem.type, [&](auto zero) {
    using accumulator = decltype(zero);
    for_each_number(job, problem.rows,
                    walk_line<accumulator>{{problem.indices, problem.rule, bad_data},
                                           problem.updates,
                                           problem.y,
                                           problem.length,
                                           problem.reduce.has_value(),
                                           update_math<accumulator>(problem)});
  });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
