#include <cstdint>
#include <vector>

#include "harness/random_problems.hpp"
#include "quantile/trials.hpp"

namespace axiswise::test {
namespace {

std::vector<any_case> kth_examples(random_source& /*random*/) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) cases.emplace_back(kth_case{.size = size, .type = dtype::f64});
  return cases;
}

std::vector<any_case> quantile_examples(random_source& /*random*/) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) cases.emplace_back(quantile_case{size, {0.9, 0.1, 0.5}, dtype::f64});
  return cases;
}

const std::vector<rare_size> long_rows{{150, {1, 5}, {60000, 1000000}}, {100, {2, 300}, {1025, 10000}}};

const registered kth_operation({
    .name = "kth_value",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case { return kth_case{rows_of(rows, length)}; },
    .examples = kth_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      const extents size = drawer.size.length() == 0 ? drawer.size.with_length(1) : drawer.size;
      const kth_case tested = any_kth(size, drawer.any_type(), drawer.random);
      return drawer.is_packed ? tested : with_any_layouts(tested, drawer.random);
    },
    .rare_sizes = long_rows,
});

const registered quantile_operation({
    .name = "quantile",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case { return quantile_case{rows_of(rows, length)}; },
    .examples = quantile_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      const quantile_case tested = any_quantiles(drawer.size, drawer.any_type(), drawer.random);
      return drawer.is_packed ? tested : with_any_layouts(tested, drawer.random);
    },
    .rare_sizes = long_rows,
});

}  // namespace
}  // namespace axiswise::test
