#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "sample/sample_trial.hpp"

namespace axiswise::test {
namespace {

std::vector<any_case> examples(random_source& random) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) {
    cases.emplace_back(any_sample(size.rows(), size.length(), random));
    cases.emplace_back(sample_case{size.rows(), size.length(), dtype::f32, by_row, by_row, by_row, by_row});
  }
  return cases;
}

const registered sample_operation({
    .name = "sample",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return sample_case{rows, length, dtype::f32, by_row, by_row, by_row, by_row};
    },
    .examples = examples,
    .draw = [](case_drawer& drawer) -> any_case {
      sample_case sampled = any_sample(drawer.size.rows(), drawer.size.length(), drawer.random);
      if (sampled.data && drawer.random.one_in(2)) sampled.data = drawer.random.pick(logit_distributions);
      sampled.logits = drawer.read();
      sampled.row_inputs = drawer.read();
      sampled.tokens = drawer.written();
      return sampled;
    },
    .rare_sizes =
        {
            {60, {1, 8}, {30000, 260000}},  // vocabularies
            {40, {2048, 4000}, {1, 256}},   // sort_and_draw
        },
});

}  // namespace

}  // namespace axiswise::test
