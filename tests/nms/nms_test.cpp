// NMS on every backend, against a greedy loop. Each test sweeps one thing and leaves the rest to chance.
#include <cstddef>
#include <cstdint>

#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "nms/nms_trial.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::test {
namespace {

using suppressions = selection_test;

TEST_P(suppressions, every_scene_format_and_type) {
  for (const scene boxes : all_scenes) {
    for (const box_format format : {box_format::corners, box_format::center_size}) {
      for (const dtype type : nms_types) {
        expect_right(nms_case{.shape = {150},
                              .limit = 150,
                              .box_data = boxes,
                              .rule = {.format = format},
                              .box_type = type,
                              .score_type = random.pick(nms_types)});
      }
    }
  }
}

TEST_P(suppressions, thresholds_that_an_iou_may_equal) {
  for (const float threshold : {0.0F, 1e-30F, 0.25F, 1.0F / 3, 0.5F, 0.6F, 0.99999994F, 1.0F}) {
    for (const scene boxes : {scene::lattice, scene::chain, scene::identical, scene::broken}) {
      expect_right(nms_case{.shape = {140}, .limit = 140, .box_data = boxes, .rule = {threshold}});
    }
  }
}

TEST_P(suppressions, tied_and_special_scores_with_and_without_a_threshold) {
  using enum distribution;
  for (const distribution scores : {constant, small_integers, signed_zeros, half_nan, extremes, masked}) {
    nms_case tested{.shape = {2, 70}, .score_data = scores};
    expect_right(tested);
    for (const float threshold : {-infinity, -0.0F, 1.0F, infinity}) {
      tested.score_type = random.pick(nms_types);
      tested.rule.score_threshold = threshold;
      expect_right(tested);
    }
  }
}

TEST_P(suppressions, classes_of_every_type) {
  for (const dtype type : all_types) {
    for (const distribution data : class_distributions) {
      const scene boxes = random.pick({scene::identical, scene::objects});
      expect_right(
          nms_case{.shape = {random.pick({40, 40, 150})}, .box_data = boxes, .classes = class_input{type, data}});
    }
  }
}

// A GPU decides boxes in groups of 32, and chunks of a few groups.
TEST_P(suppressions, lengths) {
  for (const std::int64_t length : lengths_around_tiles(512)) {
    expect_right(any_nms({length}, length, random));
    expect_right(nms_case{.shape = {length}, .limit = length, .box_data = scene::chain});
  }
}

TEST_P(suppressions, the_output_fills_around_each_edge) {
  for (const std::int64_t edge : {1, 32, 64, 128, 256}) {
    for (const std::int64_t limit : {edge - 1, edge, edge + 1}) {
      // All tiles are kept, and every second box of a chain.
      expect_right(nms_case{.shape = {edge + 300}, .limit = limit, .box_data = scene::tiles});
      expect_right(nms_case{.shape = {2 * edge + 140}, .limit = limit, .box_data = scene::chain});
    }
    expect_right(nms_case{.shape = {edge}, .limit = edge + 300, .box_data = scene::tiles});
  }
}

TEST_P(suppressions, long_lists) {
  expect_right(
      nms_case{.shape = {1500}, .limit = 1500, .box_data = scene::chain, .score_data = distribution::constant});
  expect_right(nms_case{.shape = {2, 1300}, .limit = 1300, .classes = class_input{}});
  expect_right(nms_case{.shape = {5000}, .limit = 5, .box_data = scene::identical});
  expect_right(nms_case{.shape = {40000}, .limit = 40, .box_data = scene::tiles, .score_type = dtype::f16});
  expect_right(nms_case{.shape = {2, 3, 8400}, .rule = {.score_threshold = 2.0F}});
}

// A GPU decides a list's first boxes by groups, and tests the later ones against the few that are kept.
TEST_P(suppressions, few_boxes_kept_of_many) {
  for (const int multiprocessors : {1, 4}) {
    const detail::scoped_gpu_description card({multiprocessors, std::size_t{64} << 10});
    expect_right(nms_case{.shape = {4700}, .limit = 200, .classes = class_input{}});
    expect_right(nms_case{.shape = {2, 2560}, .limit = 60, .box_data = scene::lattice, .rule = {0.05F}});
    expect_right(nms_case{.shape = {3, 1600}, .limit = 90, .rule = {.score_threshold = -0.5F}});
    for (const scene boxes : all_scenes)
      expect_right(
          nms_case{.shape = {5, random.pick({20, 64, 300})}, .limit = random.pick({9, 400}), .box_data = boxes});
  }
}

TEST_P(suppressions, many_scores_of_which_few_pass_the_threshold) {
  const detail::scoped_gpu_description card({1, std::size_t{64} << 10});
  for (const distribution scores : {distribution::normal, distribution::small_integers, distribution::half_nan}) {
    expect_right(nms_case{.shape = {2, 8, 2100},
                          .limit = random.pick({30, 1100}),
                          .score_data = scores,
                          .rule = {.score_threshold = scores == distribution::small_integers ? 7.0F : 2.0F},
                          .score_type = random.pick(nms_types)});
  }
}

TEST_P(suppressions, batches_and_lists_for_each_class) {
  for (const dims& shape : {dims{1, 50}, dims{7, 140}, dims{1, 1, 33}, dims{1, 5, 130}, dims{3, 1, 64}, dims{3, 4, 70},
                            dims{2, 2, 300}, dims{20, 9, 3}}) {
    expect_right(any_nms(shape, any_length(200, random), random));
    expect_right(with_any_layouts(any_nms(shape, any_length(200, random), random), random));
  }
}

TEST_P(suppressions, more_lists_than_the_grid_has_in_y) {
  // Most lists have no candidate, which spares the emulator's time.
  expect_right(
      nms_case{.shape = {66001, 2}, .limit = 2, .box_data = scene::identical, .rule = {.score_threshold = 2.0F}});
}

TEST_P(suppressions, views_of_packed_detections) {
  for (const dtype type : nms_types) {
    for (const arrangement order : output_arrangements) {
      nms_case tested = any_nms(random.pick({dims{3, 50}, dims{140}}), 60, random);
      tested.packed = true;
      tested.box_type = type;
      tested.boxes = {order, random.pick({0, 1})};
      tested.classes = class_input{type, distribution::small_integers};
      expect_right(tested);
    }
  }
}

TEST_P(suppressions, both_sides_of_each_limit_of_the_sort) {
  for (const std::int64_t length : lengths_around_sort_limits(where(), requested(), 50000)) {
    expect_right(nms_case{.shape = {length}, .limit = 20, .score_data = distribution::small_integers});
  }
}

TEST_P(suppressions, empty_lists_and_outputs_still_get_their_counts) {
  for (const dims& shape : {dims{0}, dims{3, 0}, dims{0, 5}, dims{2, 0, 5}, dims{2, 3, 0}, dims{2, 5}}) {
    for (const std::int64_t limit : {0, 4}) expect_right(any_nms(shape, limit, random));
  }
}

TEST_P(suppressions, a_hundred_thousand_boxes_take_under_256_mib) {
  const nms_case tested{.shape = {100000}, .limit = 100000, .classes = class_input{dtype::i64}};
  EXPECT_LT(planner(where(), requested())(tested).workspace_bytes, std::size_t{256} << 20);
}

TEST_P(suppressions, random_cases) {
  for (int i = 0; i < 60; ++i) expect_right(random_nms(400, random));
}

AXISWISE_RUN_ON(suppressions, all_targets());

}  // namespace
}  // namespace axiswise::test
