// The argument errors of nms, with their messages, and the forms that its arguments may take.
#include <cmath>

#include "unit/support.hpp"

namespace axiswise::unit {
namespace {

class nms_arguments : public unwritten_memory {
 protected:
  view<float> boxes = at<float>(0, {2, 3, 4});
  view<float> scores = at<float>(1, {2, 3});
  view<int> selected = at<int>(2, {2, 5});
  view<int> counts = at<int>(3, {2});
};

TEST_F(nms_arguments, inputs) {
  EXPECT_REJECTED("nms: boxes is absent", nms({}, scores, selected, counts));
  EXPECT_REJECTED("nms: scores is absent", nms(boxes, {}, selected, counts));
  EXPECT_REJECTED("nms: boxes is i32, but must be f32, f16 or bf16",
                  nms(at<int>(0, {2, 3, 4}), scores, selected, counts));
  EXPECT_REJECTED("nms: scores is f64, but must be f32, f16 or bf16",
                  nms(boxes, at<double>(1, {2, 3}), selected, counts));
  EXPECT_REJECTED("nms: boxes has shape [2, 4, 3], but must be [N, 4] or [B, N, 4]",
                  nms(boxes.transpose(1, 2), scores, selected, counts));
  EXPECT_REJECTED("nms: boxes has shape [4], but must be [N, 4] or [B, N, 4]",
                  nms(at<float>(0, {4}), scores, selected, counts));
  EXPECT_REJECTED("nms: scores has shape [2, 3], but boxes of shape [3, 4] need [3]",
                  nms(boxes.select(0, 0), scores, selected, counts));
  for (const dims& shape : {dims{}, dims{3}, dims{3, 2}, dims{2, 3, 1}, dims{1, 2, 3}}) {
    EXPECT_REJECTED(
        "nms: scores has shape " + to_string(shape) + ", but boxes of shape [2, 3, 4] need [2, 3] or [2, C, 3]",
        nms(boxes, at<float>(1, shape), selected, counts));
  }
}

TEST_F(nms_arguments, outputs) {
  EXPECT_REJECTED("nms: selected is absent", nms(boxes, scores, {}, counts));
  EXPECT_REJECTED("nms: counts is absent", nms(boxes, scores, selected, {}));
  EXPECT_REJECTED("nms: selected has shape [5, 2], but scores has shape [2, 3]; only the last axis may differ",
                  nms(boxes, scores, selected.transpose(0, 1), counts));
  EXPECT_REJECTED("nms: selected is f32, but must be i32, u32, i64 or u64",
                  nms(boxes, scores, at<float>(2, {2, 5}), counts));
  EXPECT_REJECTED("nms: counts has shape [1], but shape [2, 3] without axis 1 is [2]",
                  nms(boxes, scores, selected, counts.slice(0, 0, 1)));
  EXPECT_REJECTED("nms: counts is u8, but must be i32, u32, i64 or u64",
                  nms(boxes, scores, selected, at<unsigned char>(3, {2})));
  EXPECT_REJECTED("nms: selected overlaps boxes", nms(boxes, scores, at<int>(0, {2, 5}), counts));
  EXPECT_REJECTED("nms: counts overlaps selected", nms(boxes, scores, selected, selected.select(1, 4)));
}

TEST_F(nms_arguments, options) {
  const auto call = [&](const nms_options& options) { nms(boxes, scores, selected, counts, options); };
  EXPECT_REJECTED("nms: iou_threshold = -0.25 is outside [0, 1]", call({.iou_threshold = -0.25F}));
  EXPECT_REJECTED("nms: iou_threshold = 1.5 is outside [0, 1]", call({.iou_threshold = 1.5F}));
  EXPECT_REJECTED("nms: iou_threshold = nan is outside [0, 1]", call({.iou_threshold = NAN}));
  EXPECT_REJECTED("nms: score_threshold is NaN", call({.score_threshold = NAN}));
  EXPECT_REJECTED("nms: format = 2 is not a valid value", call({.format = box_format{2}}));
  EXPECT_REJECTED("nms: classes has shape [3], but scores has shape [2, 3]", call({.classes = at<int>(4, {3})}));
  EXPECT_REJECTED("nms: classes has a custom type of 12 bytes, which only the calls of <axiswise/custom.cuh> take",
                  call({.classes = at<custom_item>(4, {2, 3})}));
  EXPECT_REJECTED("nms: classes is on the GPU, but boxes is on the host",
                  call({.classes = planned_on_gpu<int>({2, 3})}));
  EXPECT_REJECTED("nms: selected overlaps classes", call({.classes = at<int>(2, {2, 3})}));
}

TEST_F(nms_arguments, a_list_has_fewer_than_2_to_the_31_boxes) {
  const auto plan_for = [&](std::int64_t length) {
    return explain(
        [&] { nms(planned_on_host<float>({2, length, 4}), planned_on_host<float>({2, length}), selected, counts); });
  };
  constexpr std::int64_t too_many = std::int64_t{1} << 31;
  EXPECT_EQ(message_of([&] { plan_for(too_many); }, errc::unsupported),
            "nms: a list has 2147483648 boxes, but must have fewer than 2^31");
  EXPECT_EQ(plan_for(too_many - 1).algorithm, "host_nms");
}

TEST(nms_forms, a_single_count_may_have_an_axis_or_none) {
  const auto boxes = tensor<float>::from({0, 0, 1, 1, 0, 0, 1, 1, 5, 5, 6, 6}, {3, 4}, location::host);
  const auto scores = tensor<float>::from({1, 2, 3}, {3}, location::host);
  tensor<int> selected({4}, location::host);
  for (const dims& shape : {dims{}, dims{1}}) {
    int count = 0;
    nms(boxes, scores, selected, host_view(&count, shape));
    EXPECT_EQ(count, 2);
    EXPECT_EQ(selected.to_vector(), (std::vector<int>{2, 1, -1, -1}));
  }
}

}  // namespace
}  // namespace axiswise::unit
