#include <cstdint>
#include <vector>

#include "group_by/group_trial.hpp"
#include "harness/random_problems.hpp"

namespace axiswise::test {
namespace {

const registered group_operation({
    .name = "group_by",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return group_case{{rows_of(1, rows * length), 5000}};
    },
    .examples = [](random_source& random) -> std::vector<any_case> {
      return {any_groups(300, 8, random), any_groups(9001, 256, random), any_groups(3001, 70000, random)};
    },
    .draw = [](case_drawer& drawer) -> any_case {
      return any_groups(drawer.size.items(), any_length(3000, drawer.random), drawer.random);
    },
    .rare_sizes = {{50, {1, 2}, {100000, 1000000}}},
});

}  // namespace
}  // namespace axiswise::test
