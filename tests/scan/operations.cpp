#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

scan_case draw_scan(case_drawer& drawer, const std::optional<raggedness>& ragged) {
  const dtype type = drawer.any_type();
  scan_case scanned = drawer.has_width() ? any_scan(drawer.size, type, type, op::sum, drawer.random)
                                         : any_scan(drawer.size, drawer.random);
  scanned.ragged = ragged;
  scanned.in_place = scanned.scan.input == scanned.scan.output && drawer.random.one_in(3);
  // A long product of one repeated factor overflows.
  scanned.x = scanned.scan.op == op::product ? drawer.written() : drawer.read(scanned.in_place);
  scanned.y = drawer.written();
  // Streaming needs x and y to run the same way.
  if (scanned.x.order <= arrangement::mirrored && drawer.random.one_in(2)) scanned.y.order = scanned.x.order;
  if (scanned.totals) scanned.totals = drawer.written();
  return scanned;
}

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
    .draw = [](case_drawer& drawer) -> any_case { return draw_scan(drawer, drawer.ragged_rows(/*has_offsets=*/true)); },
    .rare_sizes =
        {
            {60, {2, 12}, {30000, 400000}},
        },
});

}  // namespace

}  // namespace axiswise::test
