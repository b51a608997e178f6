// Non-maximum suppression of a detector's boxes.
#pragma once

#include <cstdint>
#include <optional>

#include "axiswise/context.hpp"
#include "axiswise/search.hpp"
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

namespace detail {

/// Throws for scores of rank 0, or a negative number.
AXISWISE_API dims selected_shape(const dims& scores, std::int64_t wanted);

}  // namespace detail

/// Takes a view or a tensor of scores, and allocates its results beside it. `wanted` is the most boxes of each list.
template <class Scores, class = detail::item_of<Scores>>
[[nodiscard]] indices_and_counts nms(input boxes, const Scores& scores, std::int64_t wanted,
                                     const nms_options& options = {}, const context& ctx = {}) {
  indices_and_counts result{
      detail::result_beside<std::int64_t>("nms", scores, detail::selected_shape(scores.shape(), wanted), ctx),
      detail::result_per_row<std::int64_t>("nms", scores, -1, ctx)};
  axiswise::nms(boxes, input(scores), output(result.indices), output(result.counts), options, ctx);
  return result;
}

}  // namespace axiswise
