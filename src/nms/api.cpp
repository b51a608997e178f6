#include "axiswise/nms.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

#include "dispatch/execute.hpp"
#include "nms/backends.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"
#include "tensor/operands.hpp"

namespace axiswise {
namespace detail {
namespace {

void check_lists(const dims& boxes, const dims& scores) {
  if ((boxes.size() != 2 && boxes.size() != 3) || boxes[boxes.size() - 1] != 4) {
    reject("boxes has shape ", boxes, ", but must be [N, 4] or [B, N, 4]");
  }
  const dims one_list_each = without_axis(boxes, boxes.size() - 1);
  const std::int64_t length = boxes[boxes.size() - 2];
  if (boxes.size() == 2 && scores != one_list_each) {
    reject("scores has shape ", scores, ", but boxes of shape ", boxes, " need ", one_list_each);
  }
  if (boxes.size() == 3 && (scores.size() == 3 ? without_axis(scores, 1) : scores) != one_list_each) {
    reject("scores has shape ", scores, ", but boxes of shape ", boxes, " need ", one_list_each, " or [", boxes[0],
           ", C, ", length, "]");
  }
  if (length > std::numeric_limits<std::int32_t>::max()) {
    fail(errc::unsupported, "a list has ", length, " boxes, but must have fewer than 2^31");
  }
}

void check_options(const nms_options& options) {
  if (!(options.iou_threshold >= 0 && options.iou_threshold <= 1)) {
    reject("iou_threshold = ", scalar(options.iou_threshold), " is outside [0, 1]");
  }
  if (options.score_threshold && std::isnan(*options.score_threshold)) reject("score_threshold is NaN");
  check_enum("format", options.format, box_format::center_size);
}

/// Each score's box, by its first coordinate. Classes of scores share their batch's boxes.
input first_coordinates(const input& boxes, const dims& scores) {
  dims strides = without_axis(boxes.strides(), boxes.shape().size() - 1);
  if (scores.size() == 3) strides = {strides[0], 0, strides[1]};
  return {view_access::address(boxes), boxes.type(), scores, strides, boxes.location()};
}

void check_and_suppress(const operand& boxes, const operand& scores, const operand& selected, const operand& counts,
                        const nms_options& options, const context& ctx) {
  nms_problem problem;
  operand_list operands;
  operands.reads(boxes);
  problem.box_type = checked_f32_or_half(boxes);
  operands.reads(scores);
  problem.score_type = checked_f32_or_half(scores);
  const dims& shape = scores.tensor.shape();
  check_lists(boxes.tensor.shape(), shape);
  const std::size_t axis = shape.size() - 1;
  if (options.classes) {
    const operand classes{"classes", options.classes};
    operands.reads(classes);
    check_same_shape(classes, scores);
    problem.class_type = checked_dtype(classes);
  }
  operands.writes(selected);
  check_same_outer_shape(selected, scores);
  check_index_type(selected, shape[axis]);
  operands.writes(counts);
  check_item_per_row(counts, shape, axis);
  check_count_type(counts, shape[axis]);
  check_options(options);
  operands.check_memory(ctx);

  const auto numbering = row_numbering::by_memory_order(scores.tensor, selected.tensor, axis);
  problem.rows = numbering.rows();
  problem.length = numbering.length();
  problem.limit = selected.tensor.shape()[axis];
  problem.boxes = numbering.rows_of(first_coordinates(boxes.tensor, shape));
  problem.coordinate_step = boxes.tensor.strides()[boxes.tensor.shape().size() - 1];
  problem.format = options.format;
  problem.scores = numbering.rows_of(scores.tensor);
  problem.classes = numbering.rows_of(options.classes);
  problem.selected = numbering.rows_of(selected.tensor);
  problem.counts = numbering.item_per_row(counts.tensor);
  problem.iou_threshold = options.iou_threshold;
  problem.has_score_threshold = options.score_threshold.has_value();
  problem.score_threshold = options.score_threshold.value_or(0.0F);
  execute(
      {"nms", "host_nms"}, operands, ctx,
      [&] {
        if (problem.has_work()) host::nms(problem);
      },
      [&](auto& job) { gpu::nms(problem, job); });
}

}  // namespace

dims selected_shape(const dims& scores, std::int64_t wanted) {
  dims shape = shape_of_rows("nms", scores, -1);
  if (wanted < 0) reject("nms: wanted = ", wanted, " is negative");
  shape.push_back(wanted);
  return shape;
}

}  // namespace detail

void nms(input boxes, input scores, output selected, output counts, const nms_options& options, const context& ctx) {
  detail::as_call("nms", [&] {
    detail::check_and_suppress({"boxes", boxes}, {"scores", scores}, {"selected", selected}, {"counts", counts},
                               options, ctx);
  });
}

}  // namespace axiswise
