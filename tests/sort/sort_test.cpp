// Every sort, on every backend, against std::stable_sort. Each test sweeps one thing and leaves the rest to chance.
#include <cstdint>
#include <functional>
#include <vector>

#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {
namespace {

class sorts : public backend_test {
 protected:
  dtype any_type(std::size_t width) { return random.pick(types_of_width(width)); }

  void sweep_lengths(std::size_t width) {
    for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 17)) {
      for (int repeat = 0; repeat < (length < 10000 ? 2 : 1); ++repeat) {
        sort_case tested = any_sort(rows_of(any_row_count(length, random), length), any_type(width), random);
        if (repeat == 1) tested.form = {sort_call::sort};
        expect_right(tested);
      }
    }
  }

  void sweep_distributions(const std::vector<dtype>& types) {
    for (const dtype type : types) {
      for (const distribution data : sort_distributions) {
        for (const extents& size :
             {rows_of(40, 32), rows_of(5, 300), rows_of(2, 1024), rows_of(1, 7001), rows_of(1, 50001)}) {
          sort_case tested = any_sort(size, type, random);
          tested.data = data;
          expect_right(tested);
        }
      }
    }
  }

  /// Runs both sides of each limit that the dispatch table has along `size_for(n)`.
  void sweep_limits(planner& plan_of, std::size_t width, sort_form form, std::int64_t most,
                    const std::function<extents(std::int64_t)>& size_for) {
    sort_case tested = any_sort({}, any_type(width), random);
    tested.form = form;
    const auto resized = [&](std::int64_t n) {
      tested.size = size_for(n);
      return tested;
    };
    for (const sort_case& sized : cases_around_limits(plan_of, most, resized)) expect_right(sized);
  }
};

TEST_P(sorts, every_type_direction_and_nan_order) {
  for (const dtype type : all_types) {
    for (const bool descending : {false, true}) {
      for (const nan_order nans : {nan_order::greatest, nan_order::least}) {
        if (nans == nan_order::least && !is_float(type)) continue;
        for (const extents& size : size_classes()) {
          for (const distribution data : {distribution::random_bits, distribution::extremes}) {
            if (platform::is_emulated() && size.length() > 10000 && (data == distribution::extremes) == descending)
              continue;
            expect_right(sort_case{size, type, random.pick(main_sort_forms), data, descending, nans});
          }
        }
      }
    }
  }
}

TEST_P(sorts, every_form_out_of_place_and_in_place) {
  for (const std::size_t width : all_widths) {
    for (const sort_form form : all_sort_forms) {
      for (const extents& size : size_classes()) {
        sort_case tested = any_sort(size, any_type(width), random);
        tested.form = form;
        expect_right(tested);
        if (!tested.has_sorted_keys()) continue;
        tested.values_in_place = tested.has_values() && !random.one_in(3);
        tested.keys_in_place = !tested.values_in_place || random.one_in(2);
        expect_right(tested);
      }
    }
  }
}

TEST_P(sorts, values_of_every_type) {
  for (const dtype payload : all_types) {
    sort_case tested = any_sort(rows_of(3, 200), random);
    tested.form = {sort_call::sort_by_key, payload};
    expect_right(tested);
  }
}

TEST_P(sorts, distributions_of_narrow_keys) { sweep_distributions({dtype::i8, dtype::f16}); }
TEST_P(sorts, distributions_of_32_bit_keys) { sweep_distributions({dtype::f32, dtype::i32}); }
TEST_P(sorts, distributions_of_64_bit_keys) { sweep_distributions({dtype::f64, dtype::i64}); }

TEST_P(sorts, lengths_of_8_bit_keys) { sweep_lengths(1); }
TEST_P(sorts, lengths_of_16_bit_keys) { sweep_lengths(2); }
TEST_P(sorts, lengths_of_32_bit_keys) { sweep_lengths(4); }
TEST_P(sorts, lengths_of_64_bit_keys) { sweep_lengths(8); }

TEST_P(sorts, both_sides_of_each_dispatch_limit) {
  constexpr std::int64_t most = max_small_items / 2;
  planner plan_of(where(), requested(), most);
  for (const std::size_t width : all_widths) {
    for (const sort_form form : main_sort_forms) {
      sweep_limits(plan_of, width, form, most, [](std::int64_t n) { return rows_of(1, n); });
    }
    const auto any_form = [&] { return random.pick(all_sort_forms); };
    sweep_limits(plan_of, width, any_form(), most / 5, [](std::int64_t n) { return rows_of(5, n); });
    sweep_limits(plan_of, width, any_form(), most / 9, [](std::int64_t n) { return columns_of(9, n); });
    for (const std::int64_t length : {600, 5000, 40000}) {
      sweep_limits(plan_of, width, any_form(), most / length, [=](std::int64_t n) { return rows_of(n, length); });
    }
  }
}

TEST_P(sorts, many_rows) {
  for (const extents& size : {rows_of(70001, 1), rows_of(70001, 3), rows_of(9001, 20), rows_of(1001, 130),
                              rows_of(131, 1500), rows_of(19, 9000), rows_of(7, 36000), columns_of(70001, 2),
                              columns_of(515, 260), columns_of(70, 2100), columns_of(9, 34000)}) {
    expect_right(any_sort(size, random));
    expect_right(any_sort(size, dtype::f32, random));
  }
}

TEST_P(sorts, every_axis_of_every_rank) {
  for (const extents& size : every_axis(random)) {
    sort_case tested = any_sort(size, random);
    expect_right(tested);
    tested.keys = {random.pick(input_arrangements)};
    tested.sorted_payload = {random.pick(output_arrangements)};
    if (size.rows() * size.length() < 3000) expect_right(tested);
  }
}

TEST_P(sorts, any_strides) {
  for (const extents& size : rank_3_size_classes()) {
    for (const arrangement from : input_arrangements) {
      for (const arrangement to : output_arrangements) {
        if (size.length() > 2000 && !random.one_in(2)) continue;
        sort_case tested = any_sort(size, random);
        tested.keys = {from};
        tested.sorted_keys = {to};
        tested.values = {random.pick(input_arrangements)};
        tested.sorted_payload = {random.one_in(2) ? to : random.pick(output_arrangements)};
        expect_right(tested);
      }
    }
  }
}

TEST_P(sorts, in_place_with_any_strides) {
  for (const extents& size : rank_3_size_classes()) {
    for (const arrangement order : output_arrangements) {
      sort_case tested = any_sort(size, random);
      tested.form = random.pick(main_sort_forms);
      tested.keys = {order};
      tested.values = {random.pick(output_arrangements)};
      tested.keys_in_place = tested.values_in_place = true;
      expect_right(tested);
    }
  }
}

TEST_P(sorts, unaligned_pointers) {
  for (const std::size_t width : all_widths) {
    // Whole tiles, which invite vector loads and stores.
    for (const extents& size : {rows_of(512, 16), rows_of(32, 256), rows_of(2, 4096), rows_of(1, 49152)}) {
      for (layout sort_case::* moved :
           {&sort_case::keys, &sort_case::sorted_keys, &sort_case::values, &sort_case::sorted_payload}) {
        sort_case tested = any_sort(size, any_type(width), random);
        if (moved == &sort_case::values) tested.form.call = sort_call::sort_by_key;
        (tested.*moved).misalignment = random.pick({1, 2, 3});
        expect_right(tested);
      }
    }
  }
}

TEST_P(sorts, empty_tensors) {
  for (const extents& size : empty_sizes()) {
    for (const sort_form form : main_sort_forms) expect_right(sort_case{.size = size, .form = form});
  }
}

AXISWISE_RUN_ON(sorts, all_targets());

}  // namespace
}  // namespace axiswise::test
