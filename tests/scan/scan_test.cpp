// Every scan, on every backend, against plain loops. Each test sweeps one thing and leaves the rest to chance.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

class scans : public backend_test {
 protected:
  void sweep_lengths(std::initializer_list<dtype> types) {
    for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 17)) {
      for (const dtype type : types)
        expect_right(any_scan(rows_of(any_row_count(length, random), length), type, random));
    }
  }

  void sweep_limits(planner& plan_of, std::int64_t most, const std::function<extents(std::int64_t)>& size_for) {
    for (const dtype type : {dtype::f32, dtype::i64}) {
      scan_case tested = any_scan({}, type, random);
      const auto resized = [&](std::int64_t n) {
        tested.size = size_for(n);
        return tested;
      };
      for (const scan_case& sized : cases_around_limits(plan_of, most, resized)) expect_right(sized);
    }
  }
};

TEST_P(scans, every_allowed_input_output_and_operator) {
  for (const dtype input : all_types) {
    for (const dtype output : all_types) {
      for (const op operation : all_ops) {
        if (!is_allowed(input, output, operation)) continue;
        const extents size = random.pick({rows_of(20, 9), rows_of(3, 300), columns_of(5, 70), rows_of(1, 9001)});
        expect_right(any_scan(size, input, output, operation, random));
      }
    }
  }
}

TEST_P(scans, every_operator_and_accumulator_at_every_size) {
  for (const dtype type : {dtype::i8, dtype::u32, dtype::i64, dtype::bf16, dtype::f32, dtype::f64}) {
    for (const op operation : all_ops) {
      if (!is_allowed(type, type, operation)) continue;
      for (const extents& size : size_classes()) expect_right(any_scan(size, type, type, operation, random));
      expect_right(any_scan(columns_of(37, 900), type, type, operation, random));
    }
  }
}

TEST_P(scans, every_combination_of_options) {
  for (const extents& size : {rows_of(70, 7), rows_of(3, 777), rows_of(1, 20001), columns_of(33, 600)}) {
    for (unsigned options = 0; options < 32; ++options) {
      const auto has = [options](int bit) { return (options >> bit & 1) != 0; };
      const dtype type = random.pick({dtype::i32, dtype::f32, dtype::u64, dtype::f16});
      scan_case tested{size, {type, type, op::sum, has(0), has(1)}, distribution::small_integers};
      if (has(2)) tested.scan.init = 10;
      if (has(3)) tested.totals = layout{};
      tested.in_place = has(4);
      expect_right(tested);
    }
  }
}

TEST_P(scans, min_and_max_of_special_values) {
  for (const dtype type : float_types) {
    for (const distribution data : {distribution::signed_zeros, distribution::rare_specials, distribution::half_nan}) {
      for (const extents& size : {rows_of(20, 30), rows_of(2, 12001), columns_of(10, 500)}) {
        const dtype input = random.one_in(2) ? type : random.pick(float_types);
        scan_case tested = any_scan(size, input, type, random.pick({op::min, op::max}), random);
        tested.data = data;
        expect_right(tested);
      }
    }
  }
}

TEST_P(scans, float_error_stays_within_the_bound_on_long_rows) {
  for (const dtype type : {dtype::f32, dtype::f64}) {
    // Without cancellation, and most of all with equal items, rounding errors add up.
    for (const distribution data : {distribution::near_one, distribution::tenths}) {
      expect_right(scan_case{rows_of(1, max_small_items), {type}, data});
    }
    expect_right(scan_case{columns_of(3, 200000), {type}, distribution::tenths});
    expect_right(scan_case{rows_of(1, 200000), {type, type, op::logsumexp}, distribution::tenths});
  }
}

TEST_P(scans, lengths_of_narrow_items) { sweep_lengths({dtype::u8, dtype::f16}); }
TEST_P(scans, lengths_of_32_bit_items) { sweep_lengths({dtype::i32, dtype::f32}); }
TEST_P(scans, lengths_of_64_bit_items) { sweep_lengths({dtype::u64, dtype::f64}); }

TEST_P(scans, lengths_of_columns) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 15)) {
    const std::int64_t columns = random.pick({2, 3, 8, 31, 32, 33, 64, 100, 257, 1030});
    expect_right(any_scan(columns_of(std::min(columns, 100000 / length), length), random));
  }
}

TEST_P(scans, both_sides_of_each_dispatch_limit) {
  constexpr std::int64_t most = max_small_items / 2;
  planner plan_of(where(), requested(), most);
  for (const std::int64_t count : {1, 5, 40}) {
    sweep_limits(plan_of, most / count, [=](std::int64_t n) { return rows_of(count, n); });
    sweep_limits(plan_of, most / count, [=](std::int64_t n) { return columns_of(count, n); });
  }
  for (const std::int64_t length : {600, 20000}) {
    sweep_limits(plan_of, most / length, [=](std::int64_t n) { return rows_of(n, length); });
    sweep_limits(plan_of, most / length, [=](std::int64_t n) { return columns_of(n, length); });
  }
}

TEST_P(scans, many_rows) {
  for (const extents& size : {rows_of(70001, 1), rows_of(70001, 3), rows_of(9001, 20), rows_of(1001, 130),
                              rows_of(131, 1500), rows_of(40, 20000), columns_of(70001, 2), columns_of(4100, 100),
                              columns_of(70, 9000), extents{{40, 50, 130}, 1}}) {
    expect_right(any_scan(size, random));
    expect_right(any_scan(size, dtype::f32, random));
  }
}

TEST_P(scans, every_axis_of_every_rank) {
  for (const extents& size : every_axis(random)) {
    scan_case tested = any_scan(size, random);
    tested.totals = layout{random.pick(output_arrangements)};
    expect_right(tested);
  }
}

TEST_P(scans, any_strides) {
  for (const extents& size : rank_3_size_classes()) {
    for (const arrangement from : input_arrangements) {
      for (const arrangement to : output_arrangements) {
        if (size.length() > 2000 && !random.one_in(2)) continue;
        scan_case tested = any_scan(size, random);
        tested.x = {from};
        tested.y = {to};
        tested.in_place = from == to && tested.scan.input == tested.scan.output;
        // A product of one repeated factor overflows.
        if (from == arrangement::same_items && tested.scan.op == op::product) tested.scan.op = op::sum;
        if (tested.totals) tested.totals = layout{random.pick(output_arrangements)};
        expect_right(tested);
      }
    }
  }
}

TEST_P(scans, unaligned_pointers) {
  for (const dtype type : {dtype::u8, dtype::bf16, dtype::i32, dtype::f32, dtype::f64}) {
    for (const extents& size : {rows_of(512, 16), rows_of(2, 4096), rows_of(1, 49152), columns_of(128, 128)}) {
      for (layout scan_case::* moved : {&scan_case::x, &scan_case::y}) {
        scan_case tested = any_scan(size, type, random);
        (tested.*moved).misalignment = random.pick({1, 2, 3});
        expect_right(tested);
      }
    }
  }
}

TEST_P(scans, sums_within_one_type_in_every_tile_shape) {
  for (const extents& size :
       {rows_of(3, 1025), rows_of(2, 2048), rows_of(2, 7001), rows_of(2, 33001), columns_of(2, 9001),
        columns_of(3, 5003), columns_of(12, 1500), columns_of(16, 1100), columns_of(32, 1100), columns_of(33, 600),
        columns_of(72, 1300), extents{{3, 2100, 5}, 1}, extents{{2, 700, 40}, 1}}) {
    for (const dtype type : {dtype::f16, dtype::bf16, dtype::i32, dtype::f32, dtype::u64, dtype::f64}) {
      scan_case tested = any_scan(size, type, type, op::sum, random);
      for (layout* placement : {&tested.x, &tested.y}) {
        *placement = {random.one_in(4) ? arrangement::sliced : arrangement::packed, random.pick({0, 0, 1, 3})};
      }
      expect_right(tested);
    }
  }
}

TEST_P(scans, empty_tensors_still_get_their_totals) {
  for (const extents& size : empty_sizes()) {
    for (int repeat = 0; repeat < 4; ++repeat) {
      scan_case tested = any_scan(size, random);
      if (repeat > 0) tested.totals = layout{};
      expect_right(tested);
    }
  }
}

AXISWISE_RUN_ON(scans, scan_targets());

class repeatable_scans : public backend_test {
 protected:
  /// Scans `row` as the last row of a case whose other rows are random.
  item_rows scan_among_others(const scan_case& tested, const item_rows& row) {
    const std::int64_t last = tested.size.rows() - 1;
    const std::size_t bytes = row.item_bytes() * static_cast<std::size_t>(row.length());
    item_rows input = generate(tested.scan.input, tested.data, last + 1, row.length(), random);
    std::copy_n(row.at(0, 0), bytes, input.at(last, 0));
    scan_trial prepared(tested, place);
    prepared.set_input(input);
    run(prepared, requested(), scratch_source::pool, random.bits());
    item_rows result(row.item_bytes(), 1, row.length());
    std::copy_n(prepared.result().at(last, 0), bytes, result.at(0, 0));
    return result;
  }
};

TEST_P(repeatable_scans, a_row_has_the_same_bits_in_any_batch_and_at_any_alignment) {
  for (const scan_definition& scan :
       {scan_definition{dtype::f32}, scan_definition{.input = dtype::f64, .exclusive = true},
        scan_definition{.op = op::product, .reverse = true}, scan_definition{.op = op::logsumexp},
        scan_definition{.input = dtype::bf16, .output = dtype::bf16, .reverse = true}}) {
    for (const std::int64_t length : {5, 32, 100, 1000, 4096, 9001, 70001}) {
      const scan_case alone{rows_of(1, length), scan,
                            scan.op == op::product ? distribution::near_one : distribution::normal};
      check_case(to_string(alone), [&](std::uint64_t seed) {
        random = random_source(seed);
        const item_rows row = generate(scan.input, alone.data, 1, length, random);
        const item_rows first = scan_among_others(alone, row);
        const std::int64_t many = scan.op == op::logsumexp ? 3 : 3 + 150000 / length;
        for (const auto& [rows, placement] : {std::pair<std::int64_t, layout>{1, {arrangement::packed, 1}},
                                              {2, {arrangement::sliced, 2}},
                                              {many, {}}}) {
          scan_case batched = alone;
          batched.size = rows_of(rows, length);
          batched.x = batched.y = placement;
          check_same_bits(to_string(batched) + ": y", scan_among_others(batched, row), first);
        }
      });
    }
  }
}

TEST_P(repeatable_scans, every_run_has_the_same_bits) {
  for (const extents& size : {rows_of(1, 200001), rows_of(7, 30000), columns_of(5, 40000), columns_of(200, 1000)}) {
    expect_same_bits_on_reruns(scan_case{size});
  }
}

AXISWISE_RUN_ON(repeatable_scans, targets({backend::host, backend::automatic, backend::native}));

}  // namespace
}  // namespace axiswise::test
