// A checked non-maximum suppression, and the arithmetic of boxes, which gives the same bits on every backend.
#pragma once

#include <cmath>
#include <cstdint>

#include "axiswise/detail/core/half.hpp"
#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/core/rows.hpp"
#include "axiswise/nms.hpp"

namespace axiswise::detail {

/// An item of f32, f16 or bf16.
AXISWISE_HOST_DEVICE float load_float(const std::byte* item, dtype type) {
  return widen_float(load_word(item, type == dtype::f32 ? 4 : 2), type);
}

/// Its edges are finite, and in order.
struct alignas(16) box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  [[nodiscard]] AXISWISE_HOST_DEVICE float area() const { return rounded_product(right - left, bottom - top); }
};

AXISWISE_HOST_DEVICE float shared_area(const box& a, const box& b) {
#ifdef __CUDA_ARCH__
  const float width = fminf(a.right, b.right) - fmaxf(a.left, b.left);
  const float height = fminf(a.bottom, b.bottom) - fmaxf(a.top, b.top);
  return rounded_product(fmaxf(width, 0), fmaxf(height, 0));
#else
  const float width = lesser(a.right, b.right) - greater(a.left, b.left);
  const float height = lesser(a.bottom, b.bottom) - greater(a.top, b.top);
  return rounded_product(greater(width, 0.0F), greater(height, 0.0F));
#endif
}

/// Whether IoU > threshold, in f32. `areas` is the sum of the two boxes' own.
AXISWISE_HOST_DEVICE bool iou_exceeds(float shared, float areas, float threshold) {
  return shared > 0 && shared / (areas - shared) > threshold;
}

/// A row is one list of scores with its boxes. Rows may be empty, and `limit` may be 0: `counts` is still written.
struct nms_problem {
  std::int64_t rows = 0;
  std::int64_t length = 0;  ///< below 2^31
  std::int64_t limit = 0;   ///< the length of `selected`; it may exceed `length`
  erased_rows boxes;        ///< each box's first coordinate
  std::int64_t coordinate_step = 1;
  dtype box_type = dtype::f32;
  box_format format = box_format::corners;
  erased_rows scores;
  dtype score_type = dtype::f32;
  erased_rows classes;  ///< or absent; two are the same class if they are equal in the library's order
  dtype class_type = dtype::i32;
  erased_rows selected;
  erased_rows counts;  ///< rows of one item
  float iou_threshold = 0.5F;
  bool has_score_threshold = false;
  float score_threshold = 0;

  [[nodiscard]] bool has_work() const { return rows != 0; }

  /// The order in which boxes are considered. Those that take part come first.
  [[nodiscard]] key_ordering score_ordering() const { return {score_type, /*descending=*/true, nan_order::least}; }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool takes_part(std::int64_t row, std::int64_t index) const {
    const float score = load_float(scores.item(row, index), score_type);
    return has_score_threshold ? score > score_threshold : score == score;
  }

  /// A box whose area is not a positive finite number comes back empty, and so overlaps nothing.
  [[nodiscard]] AXISWISE_HOST_DEVICE box box_at(std::int64_t row, std::int64_t index) const {
    const std::byte* const first = boxes.item(row, index);
    const std::int64_t step = coordinate_step * static_cast<std::int64_t>(boxes.item_bytes);
    box made{load_float(first, box_type), load_float(first + step, box_type), load_float(first + 2 * step, box_type),
             load_float(first + 3 * step, box_type)};
    if (format == box_format::center_size) {
      const float half_width = rounded_product(made.right, 0.5F);
      const float half_height = rounded_product(made.bottom, 0.5F);
      made = {made.left - half_width, made.top - half_height, made.left + half_width, made.top + half_height};
    }
    swap_if(made.right < made.left, made.left, made.right);
    swap_if(made.bottom < made.top, made.top, made.bottom);
    const float area = made.area();
    return area > 0 && area < HUGE_VALF ? made : box{};
  }
};

}  // namespace axiswise::detail
