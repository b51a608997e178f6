#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

std::vector<any_case> reduce_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) cases.emplace_back(as_reduction(any_scan(size, random)));
  for (const raggedness& rows : example_offsets()) {
    for (const std::int64_t inner : {1, 3})
      cases.emplace_back(as_reduction({.size = rows.size_between(1, inner), .ragged = rows}));
  }
  return cases;
}

const registered reduce_operation({
    .name = "reduce",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return as_reduction({.size = rows_of(rows, length), .data = distribution::small_integers});
    },
    .examples = reduce_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      return as_reduction(
          draw_scan(drawer, drawer.random.one_in(3) ? std::optional(drawer.ragged_axis()) : std::nullopt));
    },
    .rare_sizes = {{100, {1, 3}, {200000, 2000000}}, {100, {2, 300}, {1025, 20000}}},
    .weight = 4,
});

}  // namespace
}  // namespace axiswise::test
