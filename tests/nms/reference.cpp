#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "nms/reference.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

struct interval {
  float low;
  float high;
};

class rectangle {
 public:
  rectangle(const std::array<float, 4>& box, box_format format)
      : x_(side(box[0], box[2], format)),
        y_(side(box[1], box[3], format)),
        area_((x_.high - x_.low) * (y_.high - y_.low)) {}

  [[nodiscard]] float iou(const rectangle& other) const {
    const float width = std::min(x_.high, other.x_.high) - std::max(x_.low, other.x_.low);
    const float height = std::min(y_.high, other.y_.high) - std::max(y_.low, other.y_.low);
    if (width <= 0 || height <= 0 || !has_area() || !other.has_area()) return 0;
    const float shared = width * height;
    return shared / ((area_ + other.area_) - shared);
  }

 private:
  /// A NaN stays in it.
  static interval side(float a, float b, box_format format) {
    const interval ends = format == box_format::corners ? interval{a, b} : interval{a - b / 2, a + b / 2};
    return ends.low <= ends.high ? ends : interval{ends.high, ends.low};
  }

  [[nodiscard]] bool has_area() const { return area_ > 0 && std::isfinite(area_); }

  interval x_;
  interval y_;
  float area_;
};

}  // namespace

std::vector<std::int64_t> kept_detections(const std::vector<detection>& detections, dtype class_type,
                                          const suppression& rule, std::int64_t limit) {
  std::vector<std::int64_t> candidates;
  for (std::int64_t i = 0; i < std::ssize(detections); ++i) {
    const float score = detections[i].score;
    if (!std::isnan(score) && (!rule.score_threshold || score > *rule.score_threshold)) candidates.push_back(i);
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](std::int64_t a, std::int64_t b) { return detections[a].score > detections[b].score; });

  std::vector<std::int64_t> kept;
  std::vector<rectangle> kept_boxes;
  for (const std::int64_t i : candidates) {
    if (std::ssize(kept) == limit) break;
    const rectangle box(detections[i].box, rule.format);
    bool suppressed = false;
    for (std::size_t k = 0; k < kept.size() && !suppressed; ++k) {
      suppressed = kept_boxes[k].iou(box) > rule.iou_threshold &&
                   item_order{class_type}.same(detections[kept[k]].class_bits, detections[i].class_bits);
    }
    if (suppressed) continue;
    kept.push_back(i);
    kept_boxes.push_back(box);
  }
  return kept;
}

}  // namespace axiswise::test
