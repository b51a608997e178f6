#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "indexing/gather_trial.hpp"
#include "indexing/scatter_trial.hpp"

namespace axiswise::test {
namespace {

std::vector<index_input> example_indices() {
  const std::int64_t scale = platform::is_emulated() ? 1 : 20;
  return {{rows_of(25 * scale, 20), 9},
          {rows_of(1, 5001 * scale), 400 * scale},
          {rows_of(2, 1500), 70000},
          {.size = columns_of(platform::is_emulated() ? 9 : 64, 35 * scale),
           .positions = 50,
           .placement = {arrangement::same_rows}}};
}

std::vector<any_case> gather_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const index_input& indices : example_indices()) cases.emplace_back(any_gather(indices, random));
  return cases;
}

std::vector<any_case> scatter_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const index_input& indices : example_indices()) {
    cases.emplace_back(any_scatter(indices, random.pick({dtype::f32, dtype::i64}), std::nullopt, random));
    cases.emplace_back(any_scatter(indices, random.pick({dtype::f32, dtype::i64}), op::sum, random));
  }
  return cases;
}

const registered gather_operation({
    .name = "gather",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return gather_case{{rows_of(rows, length), length}};
    },
    .examples = gather_examples,
    .draw = [](case_drawer& drawer) -> any_case { return random_gather(drawer.items(), drawer.random); },
    .takes_thrust = false,
});

const registered scatter_operation({
    .name = "scatter",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return scatter_case{
          .indices = {rows_of(rows, length), length / 4}, .type = dtype::i32, .reduce = op::sum, .in_place = true};
    },
    .examples = scatter_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      random_source& random = drawer.random;
      if (drawer.rare == nullptr) return random_scatter(drawer.items(), random);
      return any_scatter(any_indices(drawer.size, any_length(drawer.size.length(), random), random), random);
    },
    .rare_sizes =
        {
            {15, {67584, 70000}, {33, 36}},  // enough lines to walk long ones
        },
});

}  // namespace

}  // namespace axiswise::test
