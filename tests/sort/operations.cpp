#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "sort/composed_trials.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {
namespace {

sort_case draw_sort(case_drawer& drawer, const std::optional<raggedness>& ragged) {
  sort_case sorted = any_sort(drawer.size, drawer.any_type(), drawer.random);
  if (sorted.has_values()) sorted.form.payload = drawer.random.pick(all_types);
  sorted.ragged = ragged;
  sorted.keys_in_place = sorted.has_sorted_keys() && drawer.random.one_in(3);
  sorted.values_in_place = drawer.random.one_in(3);
  sorted.keys = drawer.read(sorted.keys_in_place);
  sorted.values = drawer.read(sorted.values_in_place);
  sorted.sorted_keys = drawer.written();
  sorted.sorted_payload = drawer.written();
  return sorted;
}

std::vector<any_case> dense_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) {
    for (const dtype type : {dtype::f32, dtype::i64, random.pick(all_types)}) {
      sort_case sorted = any_sort(size, type, random);
      sorted.keys_in_place = sorted.has_sorted_keys() && random.one_in(2);
      cases.emplace_back(sorted);
    }
  }
  cases.emplace_back(
      sort_case{.size = rows_of(1, 50000), .type = dtype::u32, .form = {sort_call::sort}, .keys_in_place = true});
  return cases;
}

std::vector<any_case> ragged_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const raggedness& rows : example_offsets()) {
    cases.emplace_back(
        sort_case{.size = rows.flat_size(), .type = random.pick({dtype::f16, dtype::f32}), .ragged = rows});
  }
  const raggedness rows = example_lengths();
  cases.emplace_back(sort_case{.size = rows_of(std::ssize(rows.lengths), 2000), .ragged = rows});
  return cases;
}

const registered sort_operation({
    .name = "sort",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return sort_case{.size = rows_of(rows, length), .keys_in_place = true};
    },
    .examples = dense_examples,
    .draw = [](case_drawer& drawer) -> any_case { return draw_sort(drawer, std::nullopt); },
    .rare_sizes =
        {
            {200, {1, 4}, {20481, 400000}},      // radix
            {40, {1, 20}, {10240, 32768}, 4},    // ranges of keys
            {6, {1, 3}, {3000000, 9000000}, 8},  // a split
            {6, {30, 40}, {262145, 400000}, 4},
            {30, {17, 24}, {32769, 131072}, 4},  // rows for a few blocks each
            {20, {17, 24}, {20481, 81920}, 8},
            {30, {1056, 1200}, {1025, 2048}, 4},  // the longest networks
            {100, {8, 80}, {1025, 2048}, 4},      // the same on a small card
            {40, {133, 600}, {100, 5000}},        // more rows than multiprocessors
            {20, {65536, 140000}, {1, 12}},       // more rows than the grid has in y
        },
    .weight = 7,
});

const registered ragged_sort_operation({
    .name = "ragged_sort",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      const raggedness ragged = halving_rows(rows, length);
      return sort_case{.size = ragged.flat_size(), .keys_in_place = true, .ragged = ragged};
    },
    .examples = ragged_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      return draw_sort(drawer, drawer.ragged_rows(drawer.random.one_in(2)));
    },
    .rare_sizes =
        {
            {100, {2, 12}, {30000, 150000}},   // rows for several blocks
            {15, {30, 60}, {150000, 300000}},  // enough of them for a split
        },
});

const registered argsort_by_operation({
    .name = "argsort_by",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return columns_case{rows_of(rows, length), {{{dtype::u8}}, {{dtype::f32, true}}}};
    },
    .examples =
        [](random_source& random) {
          return std::vector<any_case>{any_columns(rows_of(30, 50), 3, random),
                                       any_columns(rows_of(1, 50000), 2, random)};
        },
    .draw = [](case_drawer& drawer) -> any_case {
      columns_case sorted = any_columns(drawer.size, drawer.random.pick({1, 2, 2, 3, 4}), drawer.random);
      for (column_case& column : sorted.columns) column.placement = drawer.read();
      sorted.indices = drawer.written();
      return sorted;
    },
    .weight = 1,
});

const registered record_sort_operation({
    .name = "record_sort",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return records_case{{.size = rows_of(rows, length),
                           .form = {sort_call::sort_by_key, dtype::u8},
                           .keys_in_place = true,
                           .values_in_place = true}};
    },
    .examples =
        [](random_source& random) {
          return std::vector<any_case>{any_records(rows_of(30, 50), 6, random),
                                       any_records(rows_of(1, 50000), 3, random)};
        },
    .draw = [](case_drawer& drawer) -> any_case {
      std::optional<raggedness> ragged;
      if (drawer.random.one_in(3)) ragged = drawer.ragged_rows(drawer.random.one_in(2));
      sort_case sorted = draw_sort(drawer, ragged);
      if (sorted.size.shape.size() == max_rank) return sorted;  // no axis is left for the fields
      sorted.form = {sort_call::sort_by_key, drawer.random.pick(all_types)};
      return records_case{sorted, drawer.random.pick({1, 2, 3, 4, 7})};
    },
    .weight = 1,
});

}  // namespace

}  // namespace axiswise::test
