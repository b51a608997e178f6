// The steps of a group_by that come after a sort of its ids.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/group_by/problem.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A search for each group, since any number of them may be empty.
struct find_group_start {
  group_problem problem;
  erased_rows sorted;

  AXISWISE_DEVICE void operator()(std::int64_t group) const {
    std::int64_t before = 0;
    for (std::int64_t choices = problem.length + 1; choices > 1; choices -= choices / 2) {
      if (static_cast<std::int64_t>(sorted.load(0, before + choices / 2 - 1)) < group) before += choices / 2;
    }
    problem.offsets.store(0, group, before);
  }
};

struct pad_and_invert {
  group_problem problem;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    const auto grouped = static_cast<std::int64_t>(problem.offsets.load(0, problem.groups()));
    std::uint64_t items[visited_batch::size];
    if (problem.inverse.present()) batch.load(problem.order, items);
    batch.for_each([&](int k) {
      const std::int64_t slot = batch.number(k);
      if (slot >= grouped) problem.order.store(0, slot, no_index);
      if (problem.inverse.present())
        problem.inverse.store(0, static_cast<std::int64_t>(items[k]), slot < grouped ? slot : no_index);
    });
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
