#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

std::vector<any_case> dense_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) cases.emplace_back(any_scan(size, random));
  cases.emplace_back(scan_case{rows_of(1, 100003), {dtype::i32}});
  return cases;
}

std::vector<any_case> ragged_examples(random_source& /*random*/) {
  std::vector<any_case> cases;
  for (const raggedness& rows : example_offsets()) {
    cases.emplace_back(scan_case{.size = rows.flat_size(), .totals = layout{}, .ragged = rows});
  }
  const raggedness of_features = by_offsets({700, 0, 3, 90}, 1, 2);
  cases.emplace_back(scan_case{.size = of_features.size_between(1, 9), .totals = layout{}, .ragged = of_features});
  return cases;
}

const registered scan_operation({
    .name = "scan",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return scan_case{
          .size = rows_of(rows, length), .data = distribution::small_integers, .totals = layout{}, .in_place = true};
    },
    .examples = dense_examples,
    .draw = [](case_drawer& drawer) -> any_case { return draw_scan(drawer, std::nullopt); },
    .rare_sizes =
        {
            {100, {1, 3}, {200000, 2000000}},  // a look-back over many tiles
            {100, {2, 300}, {1025, 20000}},
            {200, {1, 70}, {100, 40000}, 2},  // streamed sums
            {200, {1, 70}, {100, 40000}, 4},
            {200, {1, 70}, {100, 40000}, 8},
            {20, {65536, 140000}, {1, 12}},
            {300, {2, 3000}, {2, 1024}, 4},  // short rows
        },
    .weight = 7,
});

const registered ragged_scan_operation({
    .name = "ragged_scan",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      const raggedness ragged = halving_rows(rows, length);
      return scan_case{.size = ragged.flat_size(), .scan = {dtype::i32}, .in_place = true, .ragged = ragged};
    },
    .examples = ragged_examples,
    .draw = [](case_drawer& drawer) -> any_case { return draw_scan(drawer, drawer.ragged_axis()); },
    .rare_sizes =
        {
            {60, {2, 12}, {30000, 400000}},
        },
});

}  // namespace

}  // namespace axiswise::test
