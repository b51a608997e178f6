#include <cstdint>
#include <vector>

#include "group_by/backends.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise::detail::host {

void group_by(const group_problem& problem) {
  const auto group_of = [&](std::int64_t item) {
    const std::int64_t group = problem.rule.position_of(problem.ids.load(0, item));
    if (group == index_rule::out_of_range) fail_for_bad_data(data_fault::id_beyond, item);
    return group >= 0 ? group : problem.groups();
  };
  std::vector<std::int64_t> next(problem.groups() + 2);
  for (std::int64_t item = 0; item < problem.length; ++item) ++next[group_of(item) + 1];
  for (std::int64_t group = 0; group <= problem.groups(); ++group) {
    problem.offsets.store(0, group, next[group]);
    next[group + 1] += next[group];
  }
  for (std::int64_t item = 0; item < problem.length; ++item) {
    const std::int64_t group = group_of(item);
    problem.place(item, group, next[group]++);
  }
}

}  // namespace axiswise::detail::host
