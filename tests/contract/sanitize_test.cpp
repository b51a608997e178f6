// The fewest and smallest cases that launch every kernel, for compute-sanitizer. For the hand-written kernels,
// emulator/kernel_coverage.cmake checks that none is missed.
#include <cstdint>

#include "axiswise/detail/search/tuning.hpp"
#include "axiswise/detail/sort/tuning.hpp"
#include "group_by/group_trial.hpp"
#include "harness/fixture.hpp"
#include "indexing/gather_trial.hpp"
#include "indexing/scatter_trial.hpp"
#include "linear_scan/recurrence_trial.hpp"
#include "nms/nms_trial.hpp"
#include "quantile/trials.hpp"
#include "runtime/runtime.hpp"
#include "sample/sample_trial.hpp"
#include "scan/scan_trial.hpp"
#include "search/nonzero_trial.hpp"
#include "search/search_trial.hpp"
#include "search/unique_trial.hpp"
#include "select/topk_trial.hpp"
#include "sort/composed_trials.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {
namespace {

using sanitize_sorts = sanitize_test;
using sanitize_scans = sanitize_test;
using sanitize_selections = sanitize_test;

/// This card, on other multiprocessors.
detail::gpu_description card_of(int multiprocessors, bool with_clusters) {
  detail::gpu_description card = detail::current_gpu_description();
  card.multiprocessors = multiprocessors;
  if (!with_clusters) card.cluster_blocks = 1;
  return card;
}

TEST_P(sanitize_sorts, columns_and_records) {
  expect_right(any_columns(rows_of(2, 1500), 3, random));
  const raggedness rows = by_offsets({30, 0, 200}, 2, 3);
  records_case records = any_records(rows.flat_size(), 3, random);
  records.sort.ragged = rows;
  expect_right(records);
}

TEST_P(sanitize_sorts, every_kernel) {
  constexpr std::int64_t many_rows = 150;  // more than a card has multiprocessors
  constexpr sort_form keys_only{sort_call::sort};
  constexpr sort_form with_indices{sort_call::sort_with_indices, dtype::i64};
  constexpr sort_form by_key{sort_call::sort_by_key, dtype::f64};
  // Only the hand-written sorts need a row this long to use several blocks.
  const std::int64_t long_row = requested() == backend::native ? 33001 : 9001;
  for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
    expect_right(sort_case{rows_of(3, 21), type, by_key});
    expect_right(sort_case{rows_of(many_rows, 21), type, keys_only});
    expect_right(sort_case{rows_of(many_rows, 17), type, with_indices, distribution::masked});
    expect_right(sort_case{rows_of(many_rows, 250), type, by_key, distribution::crowded_with_outliers});
    expect_right(sort_case{columns_of(3, 600), type, with_indices});
    expect_right(sort_case{columns_of(2, 1100), type, with_indices});
    expect_right(sort_case{rows_of(1, 1500), type, by_key, distribution::half_nan});
    expect_right(sort_case{rows_of(1, long_row), type, type == dtype::f16 ? keys_only : with_indices});
  }
  if (requested() == backend::native) {
    // On a card this small, passes that will probably be idle get fewer blocks than tiles.
    const detail::scoped_gpu_description small_card({1, std::size_t{64} << 10});
    expect_right(sort_case{rows_of(1, 33001), dtype::f64, with_indices, distribution::half_nan});
    expect_right(sort_case{rows_of(1, 37001), dtype::f32, with_indices});
    expect_right(sort_case{rows_of(2, 9217), dtype::f32, with_indices, distribution::sixteen_values});
    expect_right(sort_case{rows_of(2, 1500), dtype::f32, keys_only, distribution::crowded});
  }
  if (requested() == backend::native &&
      detail::current_gpu_description().shared_bytes_per_block >= detail::double_network_shared_bytes) {
    const detail::scoped_gpu_description roomier_card({1, detail::double_network_shared_bytes});
    for (const std::int64_t length : {1100, 1300})
      expect_right(sort_case{columns_of(8, length), dtype::f32, with_indices});
    for (const dtype type : {dtype::f32, dtype::i64}) expect_right(sort_case{rows_of(2, 7000), type, by_key});
  }
  if (const std::size_t bytes = detail::current_gpu_description().shared_bytes_per_block;
      requested() == backend::native) {
    {
      const detail::scoped_gpu_description wide_card({18, bytes});
      expect_right(sort_case{rows_of(1, 10240), dtype::f32, with_indices});
      expect_right(sort_case{rows_of(1, 33001), dtype::f32, with_indices});
    }
    const detail::scoped_gpu_description card_that_splits({1, bytes});
    expect_right(sort_case{rows_of(1, 131073), dtype::f32, keys_only});
    expect_right(sort_case{rows_of(1, 81921), dtype::i64, with_indices});
  }
  // Thrust has paths of its own for plain u32 keys, and for narrow keys whose row number and position need 64 bits.
  if (requested() != backend::thrust) return;
  for (const std::int64_t length : {100, 9001}) {
    expect_right(sort_case{rows_of(1, length), dtype::u32, keys_only});
    expect_right(sort_case{.size = rows_of(1, length),
                           .type = dtype::f64,
                           .form = by_key,
                           .keys_in_place = true,
                           .values_in_place = true});
  }
  expect_right(sort_case{rows_of(1, 9001), dtype::i64, keys_only});
  expect_right(sort_case{rows_of(30, 3000), dtype::f16, with_indices});
}

AXISWISE_RUN_ON(sanitize_sorts, targets({backend::thrust, backend::native, backend::mergesort}));

TEST_P(sanitize_scans, every_kernel) {
  for (const dtype type : {dtype::u32, dtype::i64, dtype::f32, dtype::f64}) {
    for (const op operation : all_ops) {
      if (operation == op::min || !is_allowed(type, type, operation)) continue;  // max has the same kernels
      expect_right(any_scan(rows_of(2, 300), type, type, operation, random));
    }
    expect_right(scan_case{rows_of(1, 20001), {type}});
    expect_right(scan_case{rows_of(1, 100), {.input = type, .exclusive = true}});
    expect_right(scan_case{.size = columns_of(20, 600), .scan = {dtype::i8, type}, .totals = layout{}});
    expect_right(scan_case{.size = rows_of(50, 3), .scan = {.input = type, .reverse = true}});
    expect_right(scan_case{.size = rows_of(3, 0), .scan = {type}, .totals = layout{}});
  }
  for (const dtype type : {dtype::f16, dtype::bf16}) expect_right(scan_case{{{5, 41, 3}, 1}, {type}});
  expect_right(scan_case{rows_of(1, 40001), {dtype::f16}});
  expect_right(scan_case{columns_of(40, 1100), {dtype::bf16}});
  expect_right(scan_case{columns_of(3, 5000), {.reverse = true}});
}

TEST_P(sanitize_scans, every_kernel_of_reduce_and_of_ragged_columns) {
  const raggedness rows = by_offsets({0, 1, 4200, 70}, 3, 4);
  for (const dtype type : {dtype::u32, dtype::i64, dtype::f32, dtype::f64}) {
    for (const op operation : all_ops) {
      if (operation == op::min || !is_allowed(type, type, operation)) continue;
      scan_case tested = any_scan(rows.size_between(1, 8), type, type, operation, random);
      tested.ragged = rows;
      tested.x = {};
      expect_right(tested);
      expect_right(as_reduction(tested));
      expect_right(as_reduction(any_scan(columns_of(3, 700), type, type, operation, random)));
      expect_right(as_reduction(any_scan(rows_of(2, 8200), type, type, operation, random)));
    }
  }
  for (const dtype type : {dtype::f16, dtype::bf16, dtype::i32, dtype::i64, dtype::f32, dtype::f64}) {
    expect_right(as_reduction({rows_of(2, 601), {type}, distribution::small_integers}));
    expect_right(as_reduction({rows_of(2, 33), {type}, distribution::small_integers}));
  }
  expect_right(as_reduction({rows_of(1, 17001)}));
  expect_right(as_reduction({.size = rows.flat_size(), .scan = {dtype::bf16}, .ragged = rows}));
}

AXISWISE_RUN_ON(sanitize_scans, targets({backend::thrust, backend::native}));

TEST_P(sanitize_selections, every_topk_kernel) {
  for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
    // A tournament has a kernel for each number of lanes.
    for (const std::int64_t length : {7, 15, 30, 60, 800})
      expect_right(topk_case{.size = rows_of(5, length), .k = 3, .type = type, .sorted = length == 800});
    expect_right(topk_case{columns_of(9, 200), 8, type});
    if (requested() == backend::native) expect_right(topk_case{rows_of(1, 33001), 9000, type});
    expect_right(topk_case{.size = rows_of(1, 9001), .k = 50, .type = type, .index_type = dtype::i64});
    expect_right(topk_case{rows_of(2, 5001), 1500, type, distribution::sorted});
  }
}

TEST_P(sanitize_selections, every_way_to_make_a_tree) {
  if (requested() != backend::native) GTEST_SKIP() << "only the hand-written top-k has trees";
  {
    const detail::scoped_gpu_description card(card_of(4, /*with_clusters=*/true));
    expect_right(topk_case{rows_of(1, 16501), 50});
  }
  const detail::scoped_gpu_description card(card_of(4, /*with_clusters=*/false));
  const raggedness rows = by_offsets(joined({0, 5, 2100, 16385, 131073}, uniform_lengths(12, 9, random)), 3, 4);
  for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
    const std::int64_t length = type == dtype::i64 ? 66001 : 164001 / static_cast<std::int64_t>(size_of(type));
    expect_right(topk_case{rows_of(1, length), 7, type, distribution::two_values});
    expect_right(topk_case{columns_of(5, 2101), 17, type});
    expect_right(topk_case{.size = rows.flat_size(), .k = 9, .type = type, .ragged = rows});
  }
}

TEST_P(sanitize_selections, every_topk_kernel_with_options) {
  const raggedness windows = by_lengths({8350, 7});
  if (requested() == backend::native) {
    for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64})
      expect_right(topk_case{.size = columns_of(2, 8400), .k = 8200, .type = type, .ragged = windows, .sorted = false});
    expect_right(
        topk_case{.size = rows_of(2, 8400), .k = 8200, .ragged = windows, .starts = window_starts{}, .fill = 0});
  }
  expect_right(topk_case{.size = rows_of(2, 30),
                         .k = 9,
                         .ragged = by_lengths({20, 7}),
                         .starts = window_starts{},
                         .sorted = false,
                         .ids = layout{}});
}

TEST_P(sanitize_selections, every_kernel_of_kth_value_and_quantile) {
  for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64})
    expect_right(kth_case{rows_of(2, 1100), 700, type, distribution::two_values});
  expect_right(kth_case{rows_of(3, 50)});
  expect_right(quantile_case{
      rows_of(3, 50), {0.1, 0.5}, dtype::f32, distribution::half_nan, interpolation::linear, /*skip_nans=*/true});
  expect_right(quantile_case{rows_of(1, 33001), {0.1, 0.5}, dtype::f64});
  expect_right(kth_case{rows_of(1, 33001), 9000, dtype::f64, distribution::constant});
}

TEST_P(sanitize_selections, every_sampling_kernel) {
  for (const dtype type : {dtype::bf16, dtype::f32}) {
    expect_right(mixed_sample(5, 200, type));
    expect_right(sample_case{1, 9001, type, distribution::normal, 1.0F, 0, 0.9F});
    expect_right(sample_case{1, 9001, type, distribution::peaked, 0.7F, 40});
    expect_right(sample_case{1, 30001, type, distribution::normal, 1.0F, 0, 0.9F});
    expect_right(mixed_sample(300, 5, type));
    sample_case seeded = mixed_sample(3, 2001, type);
    seeded.source = randomness::seed_by_row;
    seeded.draws = 3;
    expect_right(seeded);
  }
}

TEST_P(sanitize_selections, every_team_that_samples_a_row) {
  if (requested() != backend::native) GTEST_SKIP() << "only the hand-written sampler has teams";
  for (const dtype type : logit_types) {
    const auto expect_right_on = [&](const detail::gpu_description& gpu, std::int64_t row_bytes) {
      const detail::scoped_gpu_description card(gpu);
      const std::int64_t vocabulary = row_bytes / static_cast<std::int64_t>(size_of(type)) + 1;
      expect_right(sample_case{1, vocabulary, type, distribution::normal, 1.0F, 0, 0.9F});
      expect_right(sample_case{1, vocabulary, type, distribution::peaked, 0.7F, 40});
    };
    expect_right_on(card_of(2, /*with_clusters=*/false), 8 << 10);    // one block
    expect_right_on(card_of(2, /*with_clusters=*/true), 32 << 10);    // a cluster
    expect_right_on(card_of(2, /*with_clusters=*/false), 128 << 10);  // a launch a step
  }
}

AXISWISE_RUN_ON(sanitize_selections, targets({backend::thrust, backend::native, backend::mergesort}));

using sanitize_ragged = sanitize_test;

TEST_P(sanitize_ragged, every_sort_and_topk_kernel) {
  // On this card a shorter row needs several blocks.
  const detail::scoped_gpu_description small_card({1, std::size_t{64} << 10});
  const raggedness rows = by_offsets({0, 1, 5, 30, 200, 1100, requested() == backend::native ? 15401 : 2}, 3, 4);
  for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
    const sort_form form = type == dtype::f16 ? sort_form{sort_call::sort_by_key, dtype::i64} : sort_form{};
    expect_right(sort_case{.size = rows.flat_size(), .type = type, .form = form, .ragged = rows});
  }
  const raggedness few = by_offsets({0, 9, 2});
  expect_right(topk_case{.size = few.flat_size(), .k = 4, .ragged = few});
  expect_right(topk_case{.size = rows_of(3, 100), .k = 4, .ragged = by_lengths({0, 100, 2})});
  // One block checks fewer bounds than these.
  expect_right(topk_case{.size = rows_of(1025, 2), .ragged = by_lengths(uniform_lengths(1025, 2, random))});
}

TEST_P(sanitize_ragged, the_kernels_of_a_split) {
  if (requested() != backend::native) GTEST_SKIP() << "only the hand-written sort splits rows";
  const detail::scoped_gpu_description card({1, detail::current_gpu_description().shared_bytes_per_block});
  for (const dtype type : {dtype::f32, dtype::i64}) {
    const raggedness rows = by_offsets({type == dtype::f32 ? 60001 : 22001, 7}, 3);
    expect_right(sort_case{.size = rows.flat_size(), .type = type, .ragged = rows});
  }
}

TEST_P(sanitize_ragged, every_scan_kernel) {
  for (const dtype type : {dtype::u32, dtype::i64, dtype::f32, dtype::f64}) {
    for (const op operation : all_ops) {
      if (operation == op::min || !is_allowed(type, type, operation)) continue;  // max has the same kernels
      const raggedness rows = by_offsets({0, 1, 70, operation == op::sum ? 9001 : 5}, 3, 4);
      scan_case tested = any_scan(rows.flat_size(), type, type, operation, random);
      tested.ragged = rows;
      tested.totals = layout{};
      expect_right(tested);
    }
  }
}

AXISWISE_RUN_ON(sanitize_ragged, targets({backend::thrust, backend::native, backend::mergesort}));

using sanitize_operators = sanitize_test;

TEST_P(sanitize_operators, every_scatter_kernel) {
  constexpr negative_index skip = negative_index::skip;
  const index_input short_lines{.size = rows_of(5, 9), .positions = 4, .negative = skip};
  const index_input long_row{.size = rows_of(1, 600), .positions = 300, .negative = skip};
  const index_input whole_rows{.size = columns_of(19, 70), .positions = 5, .placement = {arrangement::same_rows}};
  for (const dtype type : {dtype::i8, dtype::i64, dtype::f32, dtype::f64}) {
    for (const index_input& indices : {short_lines, long_row, whole_rows})
      expect_right(scatter_case{indices, type, op::sum});
  }
  for (const dtype type : {dtype::f32, dtype::f64}) {
    for (const index_input& indices : {long_row, whole_rows}) expect_right(scatter_case{indices, type, op::product});
  }
  expect_right(scatter_case{whole_rows, dtype::f16, op::max});
  expect_right(scatter_case{short_lines, dtype::i64});
  expect_right(scatter_case{{rows_of(2, 600), 30}, dtype::f32, op::sum});
  for (const dtype type : {dtype::i32, dtype::u64}) {
    for (const op reduce : {op::product, op::min}) expect_right(any_scatter(long_row, type, reduce, random));
  }
  for (const dtype type : {dtype::f32, dtype::f64}) expect_right(scatter_case{long_row, type, op::max});
  expect_right(scatter_case{{.size = columns_of(3, 70), .positions = 5, .placement = {arrangement::same_rows}}});
  for (const index_input& indices : {long_row, whole_rows, index_input{rows_of(2, 40), 400}}) {
    expect_right(scatter_case{indices});
    expect_reported(scatter_case{with_each_bad_index(indices).front()}, "scatter: the index");
  }
}

TEST_P(sanitize_operators, every_kernel_of_nonzero_unique_and_nms) {
  expect_right(nonzero_case{rows_of(2, 700)});
  expect_right(nonzero_case{.size = columns_of(9, 40), .type = dtype::f64, .indices = {dtype::i64}});
  expect_right(unique_case{.length = 700});
  expect_right(unique_case{.length = 700, .type = dtype::i64, .span = 300, .sorted = false});
  expect_right(unique_case{.length = 0});
  expect_right(unique_case{.length = 40, .sorted = false, .rows = 3});
  expect_right(group_case{{rows_of(1, 2100), 40}});
  expect_right(group_case{{rows_of(1, 300), 2000}});
  expect_right(nms_case{.shape = {2700}, .limit = 100, .rule = {0.1F}});
  {
    const detail::scoped_gpu_description card(card_of(1, /*with_clusters=*/false));
    expect_right(nms_case{.shape = {1, 16, 2048}, .rule = {.score_threshold = 2.5F}});
  }
  expect_right(nms_case{.shape = {2, 300}, .limit = 300, .classes = class_input{}});
  expect_right(nms_case{.shape = {600}, .limit = 40, .box_data = scene::tiles, .box_type = dtype::f16, .packed = true});
}

AXISWISE_RUN_ON(sanitize_operators, targets({backend::thrust, backend::native, backend::mergesort}));

using sanitize_lookups = sanitize_test;

TEST_P(sanitize_lookups, every_gather_and_search_kernel) {
  // On this card a shorter row has a tree above it.
  const detail::scoped_gpu_description small_card({2, std::size_t{64} << 10});
  for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
    expect_right(gather_case{{.size = rows_of(3, 50), .positions = 20, .negative = negative_index::skip}, type});
    const std::int64_t length = type == dtype::i64 ? 66003 : 17003;
    expect_right(
        search_case{.size = rows_of(1, detail::tree_search_min_queries), .sorted_length = length, .order = {type}});
  }
  for (const std::int64_t width : {4, 12})
    expect_right(gather_case{{.size = columns_of(width, 7), .positions = 5, .placement = {arrangement::same_rows}}});
  expect_right(
      gather_case{{.size = columns_of(37, 7), .positions = 5, .placement = {arrangement::same_rows}}, dtype::f16});
  expect_reported(gather_case{{.size = rows_of(3, 50), .positions = 20, .bad = 20}}, "gather: the index");
  expect_right(search_case{.size = rows_of(3, 50), .sorted_length = 21, .one_sorted_row = false});
}

TEST_P(sanitize_lookups, every_recurrence_kernel) {
  for (const dtype type : float_types) {
    for (const std::int64_t length : {7, 1025})
      expect_right(recurrence_case{.size = rows_of(3, length), .a_type = type, .b_type = type, .h_type = type});
  }
  const raggedness rows = by_offsets({0, 1, 8300, 70}, 3, 4);
  for (const dtype type : {dtype::f32, dtype::f64}) {
    expect_right(recurrence_case{.size = rows.flat_size(), .a_type = type, .initial = layout{}, .ragged = rows});
    expect_right(recurrence_case{.size = columns_of(3, 300), .a_type = dtype::bf16, .h_type = type});
    const raggedness few = by_offsets({0, 1, 600, 70}, 3, 4);
    expect_right(recurrence_case{.size = few.size_between(1, 9), .a_type = type, .initial = layout{}, .ragged = few});
  }
}

AXISWISE_RUN_ON(sanitize_lookups, targets({backend::native}));

}  // namespace
}  // namespace axiswise::test
