// Comparators and operators of <axiswise/custom.cuh>, on structs from 3 to 2,000 bytes.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "custom/trials.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::test {
namespace {

/// The emulated program has the host too, because a build without CUDA has these calls nowhere else.
std::vector<target> custom_targets() {
  std::vector<target> chosen = targets({backend::native});
  chosen.emplace_back();
  return chosen;
}

/// Keeps a case's memory to a few megabytes.
std::int64_t most_items(std::size_t item_bytes) { return std::min<std::int64_t>(70000, 10000000 / item_bytes); }

class custom : public backend_test {
 protected:
  custom_sort_case any_sort(const custom_sort_call& call, const extents& size) {
    return any_custom_sort(call, size, random);
  }
  custom_scan_case any_scan(const custom_scan_call& call, const extents& size) {
    return any_custom_scan(call, size, random);
  }

  /// A third of the lengths around tiles, but all of the short ones.
  std::vector<extents> some_sizes(std::size_t item_bytes) {
    std::vector<extents> sizes;
    for (const std::int64_t length : lengths_around_tiles(most_items(item_bytes))) {
      const std::int64_t rows = std::min(any_row_count(length, random), 1 + most_items(item_bytes) / 8 / length);
      if (length <= 33 || random.one_in(3)) sizes.push_back(rows_of(rows, length));
    }
    return sizes;
  }

  template <class Make>
  void sweep_layouts(std::size_t item_bytes, const Make& case_of_size) {
    for (const extents& size : rank_3_size_classes()) {
      if (size.rows() * size.length() > most_items(item_bytes) / 4 && item_bytes > 32) continue;
      for (const bool in_place : {false, true}) {
        auto tested = case_of_size(size);
        tested.in_place = in_place;
        tested.from = {in_place ? random.pick(output_arrangements) : random.pick(input_arrangements),
                       random.pick({0, 1})};
        tested.to = {random.pick(output_arrangements), random.pick({0, 1})};
        expect_right(tested);
      }
    }
    for (const extents& size : {rows_of(0, 5), rows_of(5, 0)}) expect_right(case_of_size(size));
  }
};

TEST_P(custom, sorts_are_stable_at_every_length) {
  for (const custom_sort_call& call : custom_sort_calls()) {
    for (const extents& size : some_sizes(call.keys.bytes() + call.payload_bytes)) expect_right(any_sort(call, size));
  }
}

TEST_P(custom, sorts_take_any_layout) {
  for (const custom_sort_call& call : custom_sort_calls()) {
    sweep_layouts(call.keys.bytes() + call.payload_bytes, [&](const extents& size) { return any_sort(call, size); });
  }
}

TEST_P(custom, sorts_take_records) {
  for (const custom_sort_call& call : custom_sort_calls()) {
    if (call.form != custom_sort_call::kind::sort_by_key) continue;
    for (const bool in_place : {false, true}) {
      custom_sort_case tested = any_sort(call, columns_of(3, 200));
      tested.values_as_records = true;
      tested.in_place = in_place;
      expect_right(tested);
      tested.ragged = by_offsets({0, 33, 7}, 5, 4);
      tested.size = tested.ragged->flat_size();
      expect_right(tested);
    }
  }
}

TEST_P(custom, scans_keep_their_operands_in_order_at_every_length) {
  for (const custom_scan_call& call : custom_scan_calls()) {
    for (const extents& size : some_sizes(call.items.bytes())) expect_right(any_scan(call, size));
    expect_right(any_scan(call, columns_of(35, most_items(call.items.bytes()) / 35)));
  }
}

TEST_P(custom, scans_take_any_layout) {
  for (const custom_scan_call& call : custom_scan_calls()) {
    sweep_layouts(call.items.bytes(), [&](const extents& size) { return any_scan(call, size); });
  }
}

TEST_P(custom, ragged_sorts_compare_only_items_that_are_in_rows) {
  for (const custom_sort_call& call : custom_sort_calls()) {
    const std::int64_t longest = std::min<std::int64_t>(most_items(call.keys.bytes() + call.payload_bytes) / 4, 2500);
    for (const raggedness& rows : {by_offsets({0, 1, 33, longest, 2, 0, 7}, 5, 40), by_offsets({0, 0}, 3, 3),
                                   by_lengths({0, 3, 40, 39, 1, 17})}) {
      custom_sort_case tested = any_sort(call, rows.by_offsets ? rows.flat_size() : columns_of(6, 40));
      tested.ragged = rows;
      tested.in_place = random.one_in(2);
      tested.from = {random.pick(output_arrangements)};
      expect_right(tested);
    }
    // Short rows share a tile, in which full ones lie next to empty ones.
    expect_right(custom_sort_case{.sort = call, .size = rows_of(8, 2), .ragged = by_lengths({0, 0, 0, 0, 2, 2, 2, 2})});
  }
}

TEST_P(custom, ragged_scans_start_each_row_from_the_identity) {
  for (const custom_scan_call& call : custom_scan_calls()) {
    const std::int64_t longest = std::min<std::int64_t>(most_items(call.items.bytes()) / 4, 60000 / call.items.bytes());
    for (const raggedness& rows : {by_offsets(joined({longest, 0}, uniform_lengths(50, 9, random)), 70, 3),
                                   by_offsets({longest, 1, 64}), by_offsets({0, 0}, 3, 3), by_offsets({0})}) {
      custom_scan_case tested = any_scan(call, rows.flat_size());
      tested.ragged = rows;
      tested.in_place = random.one_in(2);
      expect_right(tested);
    }
    for (const raggedness& rows : {by_offsets({30, 0, 7}, 2, 3), by_offsets({1100, 0, 7}, 2, 3)}) {
      custom_scan_case tested = any_scan(call, random.one_in(2) ? rows.size_between(2, 1) : rows.size_between(1, 2));
      tested.ragged = rows;
      expect_right(tested);
    }
  }
}

void expect_sum_of_ones(int length, location where) {
  std::vector<int> items(length, 1);
  auto x = tensor<int>::from(items, {length}, where);
  auto saw_garbage = tensor<int>::from({0}, {1}, where);
  auto one_row = tensor<int>::from({0, length}, {2}, where);
  auto y = tensor<int>({length}, where);
  checked_sum(x.view(), y.view(), length, saw_garbage.data(), {.offsets = one_row}, {});
  checked_sum(x.view(), x.view(), length, saw_garbage.data(), {}, {});
  std::iota(items.begin(), items.end(), 1);
  EXPECT_EQ(x.to_vector(), items);
  EXPECT_EQ(y.to_vector(), items);
  auto ones = tensor<int>::from(std::vector<int>(2 * items.size(), 1), {2, length}, where);
  auto both = tensor<int>({2, length}, where);
  checked_sum(ones.view(), both.view(), length, saw_garbage.data(), {.offsets = one_row}, {});
  EXPECT_EQ(both.select(0, 1).to_vector(), items);
  EXPECT_EQ(saw_garbage.to_vector()[0], 0) << length;
}

TEST_P(custom, an_operator_sees_only_real_items) {
  for (const int length : {1, 33, 1000, 50001}) expect_sum_of_ones(length, where());
}

AXISWISE_RUN_ON(custom, custom_targets());

class custom_on_device : public backend_test {
 protected:
  void expect_hand_written(const trial& prepared, backend expected) {
    for (const backend request : {backend::automatic, backend::prefer_thrust, backend::native, backend::mergesort}) {
      EXPECT_EQ(explain([&] { prepared.call({.backend = request}); }).backend, expected) << name_of(request);
    }
    EXPECT_TRUE(refuses(errc::unsupported, "thrust", [&] { prepared.call({.backend = backend::thrust}); }));
  }
};

TEST_P(custom_on_device, a_plan_names_the_scan_that_runs) {
  for (const custom_scan_call& call : custom_scan_calls()) {
    const bool is_tiled = call.items.bytes() <= 128;
    const raggedness rows = by_offsets({3, 5});
    custom_scan_trial dense({.scan = call, .size = rows_of(2, 100)}, place);
    custom_scan_trial ragged({.scan = call, .size = rows.flat_size(), .ragged = rows}, place);
    dense.generate(random);
    ragged.generate(random);
    EXPECT_EQ(explain([&] { dense.call({}); }).algorithm, is_tiled ? "single_pass_scan" : "serial_scan");
    EXPECT_EQ(explain([&] { ragged.call({}); }).algorithm, is_tiled ? "segmented_scan" : "serial_scan");
  }
}

TEST_P(custom_on_device, thrust_refuses_and_the_hand_written_kernels_step_in) {
  custom_sort_trial sorting({custom_sort_calls()[0], rows_of(2, 100)}, place);
  sorting.generate(random);
  expect_hand_written(sorting, backend::mergesort);
  custom_scan_trial scanning({custom_scan_calls()[0], rows_of(2, 100)}, place);
  scanning.generate(random);
  expect_hand_written(scanning, backend::native);
}

TEST_P(custom_on_device, large_items_fit_a_card_with_64_kib) {
  const detail::scoped_gpu_description turing({40, 64 << 10});
  for (const std::int64_t length : {32, 4500}) {
    for (const custom_sort_call& call : custom_sort_calls()) expect_right(custom_sort_case{call, rows_of(1, length)});
    for (const custom_scan_call& call : custom_scan_calls()) expect_right(custom_scan_case{call, rows_of(1, length)});
  }
}

AXISWISE_RUN_ON(custom_on_device, targets({backend::native}));

using sanitize_custom = sanitize_test;

TEST_P(sanitize_custom, every_kernel) {
  std::size_t covered_key_bytes = 0;
  for (const custom_sort_call& call : custom_sort_calls()) {
    if (call.form == custom_sort_call::kind::argsort ||
        std::exchange(covered_key_bytes, call.keys.bytes()) == call.keys.bytes())
      continue;
    // Just over one tile: structs of 9 to 32 bytes have smaller ones.
    const std::int64_t length = call.keys.bytes() > 8 && call.keys.bytes() <= 32 ? 2100 : 4200;
    for (const bool descending : {false, true}) {
      expect_right(custom_sort_case{call, rows_of(3, 20), descending});
      expect_right(custom_sort_case{call, rows_of(1, length), descending});
    }
    const raggedness rows = by_offsets({2100, 0, 7}, 2, 3);
    expect_right(custom_sort_case{.sort = call, .size = rows.flat_size(), .ragged = rows});
  }
  for (const custom_scan_call& call : custom_scan_calls()) {
    expect_right(
        custom_scan_case{.scan = call, .size = columns_of(20, call.items.bytes() > 100 ? 5 : 300), .totals = true});
    const raggedness rows = by_offsets({300, 0, 7}, 2, 3);
    expect_right(custom_scan_case{.scan = call, .size = rows.flat_size(), .totals = true, .ragged = rows});
    expect_right(custom_scan_case{.scan = call, .size = rows.size_between(1, 2), .totals = true, .ragged = rows});
  }
  expect_sum_of_ones(100, where());
}

AXISWISE_RUN_ON(sanitize_custom, targets({backend::native}));

}  // namespace
}  // namespace axiswise::test
