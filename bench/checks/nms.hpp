// Tasks that check a non-maximum suppression without repeating it. Each sums to zero when the output is right.
#pragma once

#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

/// A row is one list of scores.
struct nms_operands {
  row_layout layout;
  std::int64_t rows_per_image;
  std::int64_t limit;
  float iou_threshold;
  float score_threshold;
  item_array boxes;
  item_array scores;
  item_array selected;
  item_array counts;

  [[nodiscard]] AXISWISE_HOST_DEVICE double score(std::int64_t row, std::int64_t box) const {
    return scores.real(row * layout.length + box);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool takes_part(std::int64_t row, std::int64_t box) const {
    return box >= 0 && box < layout.length && score(row, box) > score_threshold;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_better(std::int64_t row, std::int64_t a, std::int64_t b) const {
    return score(row, a) > score(row, b) || (score(row, a) == score(row, b) && a < b);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t kept(std::int64_t row, std::int64_t place) const {
    return selected.integer(row * limit + place);
  }
};

/// Each row lists boxes that take part, best first, and then -1.
struct count_wrong_lists : nms_operands {
  [[nodiscard]] std::int64_t count() const { return layout.rows * limit; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const { return is_right(i / limit, i % limit) ? 0 : 1; }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_right(std::int64_t row, std::int64_t place) const {
    const std::int64_t listed = counts.integer(row);
    const std::int64_t box = kept(row, place);
    if (listed < 0 || listed > limit) return false;
    if (place >= listed) return box == -1;
    if (!takes_part(row, box)) return false;
    return place == 0 || (takes_part(row, kept(row, place - 1)) && is_better(row, kept(row, place - 1), box));
  }
};

/// For lists that are right so far: a box is kept just when there is room and no better kept box overlaps it.
struct count_wrong_verdicts : nms_operands {
  [[nodiscard]] std::int64_t count() const { return layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    return is_right(i / layout.length, i % layout.length) ? 0 : 1;
  }

  /// An IoU within the rounding of f32 of the threshold may go either way.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_right(std::int64_t row, std::int64_t box) const {
    constexpr double slack = 0x1p-18;
    if (!takes_part(row, box)) return true;
    const std::int64_t listed = counts.integer(row);
    const std::int64_t place = place_in_list(row, box);
    const bool is_kept = place < listed && kept(row, place) == box;
    const double threshold = iou_threshold + (is_kept ? slack : -slack);
    if (place == limit) return true;
    const std::int64_t first_box = row / rows_per_image * layout.length;
    const corners own = corners_of(first_box + box);
    for (std::int64_t better = 0; better < place; ++better) {
      if (own.iou_exceeds(corners_of(first_box + kept(row, better)), threshold)) return !is_kept;
    }
    return is_kept;
  }

  /// How many kept boxes are better.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t place_in_list(std::int64_t row, std::int64_t box) const {
    std::int64_t low = 0;
    for (std::int64_t high = counts.integer(row); low < high;) {
      const std::int64_t middle = (low + high) / 2;
      if (is_better(row, kept(row, middle), box)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  struct corners {
    double left, top, right, bottom;

    [[nodiscard]] AXISWISE_HOST_DEVICE double area() const {
      return detail::greater(right - left, 0.0) * detail::greater(bottom - top, 0.0);
    }

    [[nodiscard]] AXISWISE_HOST_DEVICE bool iou_exceeds(const corners& other, double threshold) const {
      const double shared = corners{detail::greater(left, other.left), detail::greater(top, other.top),
                                    detail::lesser(right, other.right), detail::lesser(bottom, other.bottom)}
                                .area();
      return shared > 0 && shared > threshold * (area() + other.area() - shared);
    }
  };

  [[nodiscard]] AXISWISE_HOST_DEVICE corners corners_of(std::int64_t box) const {
    return {boxes.real(4 * box), boxes.real(4 * box + 1), boxes.real(4 * box + 2), boxes.real(4 * box + 3)};
  }
};

}  // namespace axiswise::bench
