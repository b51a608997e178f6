// Sort, top-k and scan of rows given by offsets or lengths.
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "axiswise/detail/sort/tuning.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "runtime/runtime.hpp"
#include "scan/scan_trial.hpp"
#include "select/topk_trial.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {
namespace {

class ragged : public backend_test {
 protected:
  /// The emulator is slow, and a real GPU needs more to fill it.
  static std::int64_t scaled(std::int64_t count) { return platform::is_emulated() ? count : 16 * count; }

  layout any_layout() { return {random.pick(output_arrangements), random.pick({0, 1})}; }

  /// The same rows, with the type and the layout of their bounds left to chance.
  raggedness stored_anyhow(raggedness rows) {
    rows.type = random.pick({dtype::i32, dtype::i64, dtype::u32, dtype::u64});
    if (random.one_in(2)) rows.placement = any_layout();
    return rows;
  }

  template <class Case>
  Case with_rows(Case tested, const raggedness& rows) {
    tested.ragged = stored_anyhow(rows);
    return tested;
  }

  sort_case sort_of(const raggedness& rows, const extents& size, dtype type) {
    sort_case tested = with_rows(any_sort(size, type, random), rows);
    tested.keys_in_place = tested.has_sorted_keys() && random.one_in(3);
    tested.values_in_place = random.one_in(2);
    return tested;
  }

  topk_case topk_of(const raggedness& rows, const extents& size, std::int64_t k) {
    return with_rows(any_topk(size, k, random.pick(all_types), random), rows);
  }

  scan_case scan_of(const raggedness& rows) {
    scan_case tested = with_rows(any_scan(rows.flat_size(), random), rows);
    tested.in_place = tested.scan.input == tested.scan.output && random.one_in(2);
    if (random.one_in(2)) tested.totals = any_layout();
    return tested;
  }

  void expect_all_right(const raggedness& rows) {
    expect_right(sort_of(rows, rows.flat_size(), random.pick(all_types)));
    expect_right(topk_of(rows, rows.flat_size(), 1 + random.below(12)));
    if (requested() != backend::mergesort) expect_right(scan_of(rows));
  }

  /// A row on each side of every limit between the kernels, and one of several tiles.
  void check_size_classes(std::size_t key_bytes, const sort_form& form) {
    detail::sort_problem problem;
    problem.keys.item_bytes = key_bytes;
    if (form.call == sort_call::sort_by_key) problem.payload = detail::payload_kind::values;
    const std::int64_t limit = detail::block_sort_max_length(problem, detail::current_gpu_description());
    std::vector<std::int64_t> lengths{limit, limit + 1};
    for (std::int64_t length = 1; length < limit; length *= 2) lengths.insert(lengths.end(), {length, length + 1});
    const raggedness rows = by_offsets(lengths, random.below(4));
    sort_case tested = sort_of(rows, rows.flat_size(), random.pick(types_of_width(key_bytes)));
    tested.form = form;
    tested.keys_in_place = tested.keys_in_place && tested.has_sorted_keys();
    expect_right(tested);
  }
};

TEST_P(ragged, a_small_example) {
  const auto x = tensor<int>::from({9, 3, 1, 2, 8, 7, 5}, {7}, where());
  const auto offsets = tensor<int>::from({1, 4, 4, 6}, {4}, where());
  const auto sorted = sort_with_indices(x, {.offsets = offsets}, ctx());
  EXPECT_EQ(sorted.values.to_vector(), (std::vector<int>{9, 1, 2, 3, 7, 8, 5}));
  EXPECT_EQ(sorted.indices.to_vector(), (std::vector<std::int64_t>{-1, 1, 2, 0, 1, 0, -1}));

  const auto top = topk(x, 3, {.offsets = offsets}, ctx());
  EXPECT_TRUE(top.values.shape() == (dims{3, 3}));
  constexpr int last = std::numeric_limits<int>::min();
  EXPECT_EQ(top.values.to_vector(), (std::vector<int>{3, 2, 1, last, last, last, 8, 7, last}));
  EXPECT_EQ(top.indices.to_vector(), (std::vector<std::int64_t>{0, 2, 1, -1, -1, -1, 0, 1, -1}));

  tensor<int> totals({3}, where());
  const auto sums = exclusive_scan(x, {.reverse = true, .init = 10, .offsets = offsets, .totals = totals}, ctx());
  EXPECT_EQ(sums.to_vector(), (std::vector<int>{9, 13, 12, 10, 17, 10, 5}));
  EXPECT_EQ(totals.to_vector(), (std::vector<int>{16, 10, 25}));

  const auto three = tensor<int>::from({3}, {1}, where());
  EXPECT_EQ(argsort(x, {.lengths = three}, ctx()).to_vector(), (std::vector<std::int64_t>{2, 1, 0, 3, 4, 5, 6}));
  const auto all = three.broadcast({2});
  EXPECT_EQ(topk(x.broadcast({2, 7}), 1, {.largest = false, .lengths = all}, ctx()).values.to_vector(),
            (std::vector<int>{1, 1}));
}

TEST_P(ragged, empty_rows_and_no_rows) {
  for (const raggedness& rows :
       {by_offsets({}), by_offsets({}, 4, 5), by_offsets({0, 0, 0}), by_offsets({0, 0}, 300, 1), by_offsets({1}),
        by_offsets(joined({1, 2, 70}, std::vector<std::int64_t>(9000)))}) {
    for (int repeat = 0; repeat < 2; ++repeat) expect_all_right(rows);
    expect_right(topk_of(rows, rows.flat_size(), 0));
  }
  for (const extents& size : {rows_of(0, 5), rows_of(3, 0), rows_of(3, 4)}) {
    const raggedness rows = by_lengths(std::vector<std::int64_t>(size.rows()));
    expect_right(sort_of(rows, size, dtype::f32));
    expect_right(topk_of(rows, size, 2));
  }
}

TEST_P(ragged, rows_that_cover_part_of_the_tensor) {
  for (const std::int64_t before : {0, 1, 64, 8192, 8300}) {
    for (const std::int64_t after : {0, 3, 9000})
      expect_all_right(by_offsets(uniform_lengths(20, 60, random), before, after));
  }
}

TEST_P(ragged, many_short_rows) {
  for (const std::int64_t longest : {1, 3, 9, 32, 100, 1024}) {
    expect_all_right(by_offsets(uniform_lengths(scaled(40000) / (longest + 3), longest, random)));
  }
}

TEST_P(ragged, short_rows_keep_ties_in_order) {
  for (const distribution data : sort_distributions) {
    const raggedness rows = by_offsets(joined(uniform_lengths(40, 20, random), uniform_lengths(5, 700, random)));
    sort_case tested = sort_of(rows, rows.flat_size(), random.pick({dtype::f32, dtype::f64, dtype::i32}));
    tested.data = data;
    expect_right(tested);
  }
}

TEST_P(ragged, one_giant_row_among_many_tiny) {
  expect_all_right(by_offsets(joined({scaled(70001)}, uniform_lengths(scaled(5000), 3, random))));
}

TEST_P(ragged, offsets_into_any_layout) {
  const raggedness rows = by_offsets(joined({1100}, uniform_lengths(30, 50, random)), 2, 3);
  for (const arrangement order : input_arrangements) {
    for (const sort_form form : {sort_form{sort_call::argsort, dtype::i64}, random.pick(all_sort_forms)}) {
      expect_right(with_rows(sort_case{.size = rows.flat_size(),
                                       .form = form,
                                       .keys = {order},
                                       .sorted_keys = any_layout(),
                                       .values = any_layout(),
                                       .sorted_payload = any_layout()},
                             rows));
    }
    expect_right(with_rows(
        topk_case{.size = rows.flat_size(), .k = 5, .x = {order}, .values = any_layout(), .indices = any_layout()},
        rows));
    scan_case scanned = scan_of(rows);
    scanned.in_place = false;
    scanned.x = {order, 1};
    scanned.y = any_layout();
    expect_right(scanned);
  }
}

TEST_P(ragged, lengths_along_any_axis) {
  std::vector<extents> sizes = rank_3_size_classes();
  sizes.insert(sizes.end(), {rows_of(70, 7), rows_of(1, 777), rows_of(3, 9001)});
  for (const extents& size : sizes) {
    raggedness rows = by_lengths(uniform_lengths(size.rows(), size.length(), random));
    rows.lengths[0] = size.length() - random.below(2);
    sort_case sorted = sort_of(rows, size, random.pick(all_types));
    if (random.one_in(2)) sorted.keys = sorted.sorted_payload = any_layout();
    expect_right(sorted);
    topk_case selected = topk_of(rows, size, any_k(size.length(), random));
    if (random.one_in(2)) selected.x = selected.indices = any_layout();
    expect_right(selected);
  }
}

TEST_P(ragged, topk_tells_the_last_keys_from_those_beyond_a_length) {
  for (const distribution data : {distribution::extremes, distribution::half_nan, distribution::masked}) {
    for (const std::int64_t k : {3, 39, 40, 41, 100}) {
      topk_case tested = topk_of(by_lengths({0, 2, 3, 20, 39, 40}), rows_of(6, 40), k);
      tested.data = data;
      tested.in_place = k == 40 && tested.has_values();
      expect_right(tested);
    }
  }
}

TEST_P(ragged, bad_offsets_are_reported_and_cause_no_stray_access) {
  constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();
  const struct {
    bad_bound fault;
    const char* words;
  } faults[] = {{{0, -1}, "offsets[0] = -1 is negative"},
                {{4, 1112}, "offsets[4] = 1112 is beyond"},
                {{2, 0}, "offsets[2] = 0 is less than the offset before"},
                {{2, greatest}, "offsets["},
                {{2, -greatest - 1}, "offsets[2] = -9223372036854775808 is negative"},
                {{4, (std::int64_t{1} << 32) + 1111}, "offsets[4]"}};
  for (const auto& [fault, words] : faults) {
    raggedness rows = by_offsets({1100, 3, 0, 7}, 1);
    rows.fault = fault;
    rows.type = fault.value == static_cast<std::int32_t>(fault.value) ? dtype::i32 : dtype::i64;
    const extents size = rows.flat_size();
    expect_reported(sort_case{.size = size, .keys_in_place = random.one_in(2), .ragged = rows},
                    std::string("sort_with_indices: ") + words);
    expect_reported(topk_case{.size = size, .k = 2, .ragged = rows}, std::string("topk: ") + words);
    expect_reported(scan_case{.size = size, .scan = {.reverse = random.one_in(2)}, .totals = layout{}, .ragged = rows},
                    std::string("inclusive_scan: ") + words);
  }
  raggedness no_items = by_offsets({0});
  no_items.fault = {1, 1};
  expect_reported(sort_case{.size = no_items.flat_size(), .ragged = no_items}, "offsets[1]");
}

TEST_P(ragged, bad_lengths_are_reported_and_cause_no_stray_access) {
  for (const std::int64_t length : {-1, 11, std::numeric_limits<std::int32_t>::max()}) {
    raggedness rows = by_lengths({1, 2, 3, 0, 10, 10});
    rows.fault = {4, length};
    const extents size{{2, 10, 3}, 1};
    const std::string words =
        "lengths[4] = " + std::to_string(length) + (length < 0 ? " is negative" : " is longer than the axis");
    expect_reported(sort_case{.size = size, .keys = {arrangement::transposed}, .ragged = rows}, words);
    expect_reported(topk_case{.size = size, .k = 2, .ragged = rows}, words);
  }
}

AXISWISE_RUN_ON(ragged, all_targets());

using ragged_kernels = ragged;

TEST_P(ragged_kernels, both_sides_of_every_size_class) {
  for (const std::size_t width : all_widths) {
    for (const sort_form form : main_sort_forms) check_size_classes(width, form);
  }
}

TEST_P(ragged_kernels, size_classes_on_a_card_with_64_kib) {
  const detail::scoped_gpu_description turing({2, 64 << 10});
  for (const std::size_t width : all_widths) {
    for (const sort_form form : main_sort_forms) check_size_classes(width, form);
  }
  for (const dtype type : {dtype::f32, dtype::f64}) {
    const raggedness rows = by_offsets({9000, 5});
    expect_right(with_rows(any_scan(rows.flat_size(), type, random), rows));
  }
}

TEST_P(ragged_kernels, long_rows_in_every_form) {
  const detail::scoped_gpu_description small_card({1, 64 << 10});
  const raggedness rows = by_offsets({15401, 15500, 2}, 1, 1);
  for (const sort_form form : all_sort_forms) {
    sort_case tested = sort_of(rows, rows.flat_size(), random.pick(all_types));
    tested.form = form;
    tested.keys_in_place = tested.keys_in_place && tested.has_sorted_keys();
    expect_right(tested);
  }
}

AXISWISE_RUN_ON(ragged_kernels, targets({backend::native}));

using ragged_scans = ragged;

TEST_P(ragged_scans, of_rows_that_end_at_and_around_tiles) {
  for (const std::int64_t length : {32, 64, 4096, 8192}) {
    for (const std::int64_t before : {0, 1}) {
      expect_right(scan_of(by_offsets(std::vector<std::int64_t>(24576 / length, length), before)));
    }
  }
  // More tiles than one warp looks back over.
  const raggedness rows = by_offsets({scaled(290000), 9000, 1, 0});
  expect_right(with_rows(any_scan(rows.flat_size(), dtype::i64, random), rows));
}

TEST_P(ragged_scans, with_every_operator_and_option) {
  for (int repeat = 0; repeat < 60; ++repeat) {
    expect_right(scan_of(by_offsets(joined({random.below(12000)}, uniform_lengths(100, 40, random)), random.below(3))));
  }
}

AXISWISE_RUN_ON(ragged_scans, scan_targets());

using repeatable_ragged_scans = ragged;

TEST_P(repeatable_ragged_scans, give_the_same_bits_on_every_run) {
  const raggedness rows = by_offsets(joined({scaled(30000)}, uniform_lengths(100, 300, random)));
  scan_trial prepared({.size = rows.flat_size(), .ragged = rows}, place);
  prepared.generate(random);
  item_rows first;
  for (int repeat = 0; repeat < 4; ++repeat) {
    run(prepared, requested(), scratch_source::pool, random.bits());
    if (repeat == 0) first = prepared.result();
    check_same_bits("y", prepared.result(), first);
  }
}

AXISWISE_RUN_ON(repeatable_ragged_scans, targets({backend::host, backend::automatic, backend::native}));

}  // namespace
}  // namespace axiswise::test
