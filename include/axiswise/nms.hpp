// Non-maximum suppression of a detector's boxes.
#pragma once

#include <optional>

#include "axiswise/context.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

enum class box_format {
  corners,      ///< two opposite corners, on either diagonal: (x1, y1, x2, y2) or (y1, x1, y2, x2)
  center_size,  ///< (x, y, width, height)
};

struct nms_options {
  float iou_threshold = 0.5F;                 ///< in [0, 1]; a box goes when its IoU with a kept box is greater
  std::optional<float> score_threshold = {};  ///< only greater scores take part; NaN scores never do
  box_format format = box_format::corners;
  input classes = {};  ///< any dtype, shaped like scores: boxes of different classes leave each other alone
};

/// ONNX NonMaxSuppression, for f32, f16 or bf16 boxes and scores: boxes [N, 4] with scores [N], or [B, N, 4] with
/// [B, N] or [B, C, N]. `selected` is shaped like scores with the most boxes wanted in place of N, and gets their
/// indices, best first, padded with -1. `counts` is shaped like scores without N.
AXISWISE_API void nms(input boxes, input scores, output selected, output counts, const nms_options& options = {},
                      const context& ctx = {});

}  // namespace axiswise
