#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "linear_scan/recurrence_trial.hpp"

namespace axiswise::test {
namespace {

std::vector<any_case> recurrence_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) cases.emplace_back(any_recurrence(size, random));
  for (const raggedness& rows : example_offsets()) cases.emplace_back(any_recurrence(rows.flat_size(), random, rows));
  return cases;
}

const registered linear_scan_operation({
    .name = "linear_scan",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return recurrence_case{.size = rows_of(rows, length), .in_place = true};
    },
    .examples = recurrence_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      const auto rows = drawer.random.one_in(3) ? std::optional(drawer.ragged_axis()) : std::nullopt;
      const recurrence_case tested = any_recurrence(drawer.size, drawer.random, rows);
      return drawer.is_packed ? tested : with_any_layouts(tested, drawer.random);
    },
    .rare_sizes = {{60, {1, 3}, {200000, 1000000}}, {60, {2, 300}, {1025, 10000}}},
    .takes_thrust = false,
});

}  // namespace
}  // namespace axiswise::test
