// Top-k on every backend, against the first k of std::stable_sort. Each test sweeps one thing and leaves the rest to
// chance.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>

#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "runtime/runtime.hpp"
#include "select/topk_trial.hpp"

namespace axiswise::test {
namespace {

class top_k : public selection_test {
 protected:
  topk_case any_of_width(const extents& size, std::int64_t k, std::size_t width) {
    return any_topk(size, k, random.pick(types_of_width(width)), random);
  }

  /// Runs both sides of each limit that the dispatch table has as `resize(tested, n)` goes from 1 to `most`.
  void sweep_limits(planner& plan_of, std::size_t width, std::int64_t most,
                    const std::function<void(topk_case&, std::int64_t)>& resize) {
    topk_case tested = any_of_width({}, 1, width);
    const auto resized = [&](std::int64_t n) {
      resize(tested, n);
      return tested;
    };
    for (const topk_case& sized : cases_around_limits(plan_of, most, resized)) expect_right(sized);
  }

  void sweep_length_limits(planner& plan_of, std::size_t width, std::int64_t rows, std::int64_t k, std::int64_t most) {
    sweep_limits(plan_of, width, most, [=](topk_case& tested, std::int64_t n) {
      tested.size = rows_of(rows, n);
      tested.k = std::min(k, n);
    });
  }

  void sweep_k_limits(planner& plan_of, std::size_t width, const extents& size) {
    sweep_limits(plan_of, width, size.length(), [=](topk_case& tested, std::int64_t k) {
      tested.size = size;
      tested.k = k;
    });
  }
};

TEST_P(top_k, every_type_direction_and_nan_order) {
  for (const dtype type : all_types) {
    for (const bool largest : {false, true}) {
      for (const nan_order nans : {nan_order::greatest, nan_order::least}) {
        if (nans == nan_order::least && !is_float(type)) continue;
        for (const extents& size : size_classes()) {
          const distribution data = random.pick({distribution::random_bits, distribution::extremes});
          expect_right(topk_case{size, any_k(size.length(), random), type, data, largest, nans});
        }
      }
    }
  }
}

TEST_P(top_k, each_output_alone_and_each_index_type) {
  for (const extents& size : size_classes()) {
    for (const topk_outputs outputs : {topk_outputs::both, topk_outputs::values, topk_outputs::indices}) {
      for (const dtype index_type : {dtype::i32, dtype::i64}) {
        topk_case tested = any_topk(size, random);
        tested.outputs = outputs;
        tested.index_type = index_type;
        expect_right(tested);
      }
    }
  }
}

TEST_P(top_k, k_from_zero_to_the_length) {
  for (const extents& size : {rows_of(9, 30), rows_of(5, 256), rows_of(2, 1000), rows_of(2, 5000), rows_of(1, 33001)}) {
    const std::int64_t length = size.length();
    std::set<std::int64_t> ks{length * 3 / 4, length - 2, length - 1, length};
    for (std::int64_t power = 1; power < length; power *= 2) ks.insert({power - 1, power, power + 1});
    for (const std::int64_t k : ks) expect_right(any_topk(size, k, random.pick(all_types), random));
  }
}

TEST_P(top_k, lengths) {
  for (const std::int64_t length : lengths_around_tiles(std::int64_t{1} << 18)) {
    if (length > (1 << 18) + 1) break;
    for (int repeat = 0; repeat < (length < 10000 ? 3 : 1); ++repeat) {
      expect_right(any_topk(rows_of(any_row_count(length, random), length), random));
    }
  }
}

TEST_P(top_k, both_sides_of_each_dispatch_limit) {
  constexpr std::int64_t most = max_small_items / 2;
  planner plan_of(where(), requested(), most);
  for (const std::size_t width : all_widths) {
    for (const std::int64_t k : {1, 8, 50, 1500}) sweep_length_limits(plan_of, width, 1, k, most);
    sweep_length_limits(plan_of, width, 9, any_k(100, random), most / 9);
    for (const extents& size : {rows_of(7, 200), rows_of(2, 6000), rows_of(1, 40000)}) {
      sweep_k_limits(plan_of, width, size);
    }
    for (const std::int64_t length : {200, 5000, 40000}) {
      sweep_limits(plan_of, width, most / length, [=, k = any_k(64, random)](topk_case& tested, std::int64_t rows) {
        tested.size = rows_of(rows, length);
        tested.k = k;
      });
    }
  }
}

TEST_P(top_k, rows_that_mislead_a_threshold) {
  for (const distribution data : selection_distributions) {
    for (const dtype type : {dtype::f32, dtype::bf16, random.pick(all_types)}) {
      for (const extents& size : {rows_of(9, 256), rows_of(3, 5000), rows_of(1, 40000)}) {
        topk_case tested = any_topk(size, any_k(size.length() / 8, random), type, random);
        tested.data = data;
        tested.largest = type == dtype::f32 || tested.largest;
        expect_right(tested);
      }
    }
    expect_right(topk_case{rows_of(1, 128256), random.pick({50, 50, 2048}), dtype::f32, data});
  }
}

TEST_P(top_k, many_rows) {
  for (const extents& size : {rows_of(70001, 2), rows_of(3001, 20), rows_of(401, 256), rows_of(67, 1500),
                              rows_of(19, 9000), rows_of(7, 36000), columns_of(515, 130), columns_of(9, 20000)}) {
    expect_right(any_topk(size, any_k(std::min<std::int64_t>(size.length() - 1, 64), random), dtype::f32, random));
    expect_right(any_topk(size, random));
  }
}

TEST_P(top_k, every_axis_of_every_rank) {
  for (const extents& size : every_axis(random)) expect_right(any_topk(size, random));
}

TEST_P(top_k, any_strides) {
  for (const extents& size : rank_3_size_classes()) {
    for (const arrangement from : input_arrangements) {
      topk_case tested = any_topk(size, random);
      tested.x = {from};
      tested.values = {random.pick(output_arrangements)};
      tested.indices = {random.pick(output_arrangements)};
      expect_right(tested);
    }
  }
}

TEST_P(top_k, whole_rows_in_place) {
  for (const extents& size : rank_3_size_classes()) {
    for (const topk_outputs outputs : {topk_outputs::both, topk_outputs::values}) {
      topk_case tested = any_topk(size, size.length(), random.pick(all_types), random);
      tested.outputs = outputs;
      tested.x = {random.one_in(2) ? arrangement::packed : random.pick(output_arrangements)};
      tested.in_place = true;
      expect_right(tested);
    }
  }
}

TEST_P(top_k, unaligned_rows) {
  for (const std::size_t width : all_widths) {
    // Whole tiles, which invite vector loads. In the sliced ones, each row starts at another alignment.
    for (const extents& size : {rows_of(17, 256), rows_of(3, 4096), rows_of(2, 16384)}) {
      for (const layout moved : {layout{.misalignment = random.pick({1, 2, 3})}, layout{arrangement::sliced}}) {
        topk_case tested = any_of_width(size, any_k(64, random), width);
        tested.x = moved;
        tested.values.misalignment = tested.indices.misalignment = random.pick({0, 1, 3});
        expect_right(tested);
      }
    }
  }
}

TEST_P(top_k, empty_tensors) {
  for (const extents& size : empty_sizes()) {
    for (const std::int64_t k : {std::int64_t{0}, size.length() / 2}) expect_right(topk_case{size, k});
  }
}

TEST_P(top_k, on_a_card_with_64_kib) {
  if (where() == location::host) GTEST_SKIP() << "the host has no card";
  const detail::scoped_gpu_description turing({40, 64 << 10});
  constexpr std::int64_t most = 40000;
  planner plan_of(where(), requested(), most);
  for (const std::size_t width : all_widths) {
    sweep_length_limits(plan_of, width, 1, 50, most);
    sweep_k_limits(plan_of, width, rows_of(1, most));
    for (const std::int64_t k : {50, 2048}) expect_right(any_of_width(rows_of(1, most), k, width));
  }
}

AXISWISE_RUN_ON(top_k, all_targets());

}  // namespace
}  // namespace axiswise::test
