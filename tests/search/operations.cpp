#include <cstdint>
#include <optional>
#include <vector>

#include "axiswise/detail/search/tuning.hpp"
#include "harness/random_problems.hpp"
#include "search/nonzero_trial.hpp"
#include "search/search_trial.hpp"
#include "search/unique_trial.hpp"

namespace axiswise::test {
namespace {

std::vector<any_case> nonzero_examples(random_source& /*random*/) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) cases.emplace_back(nonzero_case{size});
  if (!platform::is_emulated()) cases.emplace_back(nonzero_case{rows_of(1, 300003)});
  return cases;
}

std::vector<any_case> unique_examples(random_source& /*random*/) {
  std::vector<any_case> cases;
  for (const std::int64_t length : {900, platform::is_emulated() ? 3000 : 100003}) {
    cases.emplace_back(unique_case{.length = length, .data = distribution::short_mantissas});
    cases.emplace_back(unique_case{.length = length, .type = dtype::i32, .span = length / 2, .sorted = false});
  }
  return cases;
}

std::vector<any_case> search_examples(random_source& /*random*/) {
  return {search_case{rows_of(5, 3001), 777, /*one_sorted_row=*/false},
          search_case{rows_of(1, detail::tree_search_min_queries), 40001}};
}

const registered nonzero_operation({
    .name = "nonzero",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case { return nonzero_case{rows_of(rows, length)}; },
    .examples = nonzero_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      const nonzero_case masked = any_nonzero(drawer.size, drawer.random);
      return drawer.is_packed ? masked : with_any_layouts(masked, drawer.random);
    },
});

const registered unique_operation({
    .name = "unique",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return unique_case{.length = rows * length, .data = distribution::short_mantissas, .in_place = true};
    },
    .examples = unique_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      const bool is_one_row = drawer.random.one_in(2);
      unique_case tested = any_unique(is_one_row ? drawer.size.items() : drawer.size.length(), drawer.random);
      if (!is_one_row) tested.rows = drawer.size.rows();
      return with_any_layouts(tested, drawer.random);
    },
});

const registered searchsorted_operation({
    .name = "searchsorted",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return search_case{rows_of(rows, length), length};
    },
    .examples = search_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      if (drawer.rare == nullptr) return random_search(drawer.items(), drawer.random);
      const extents queries = rows_of(drawer.size.rows(), drawer.size.length());
      const search_case searching =
          any_search(queries, any_length(4 * drawer.size.length(), drawer.random), drawer.random);
      return drawer.is_packed ? searching : with_any_layouts(searching, drawer.random);
    },
    .rare_sizes =
        {
            {100, {1, 2}, {131072, 200000}},  // tree_search
        },
    .takes_thrust = false,
});

}  // namespace

}  // namespace axiswise::test
