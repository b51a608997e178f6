#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "axiswise/nms.hpp"

namespace axiswise::test {

struct detection {
  std::array<float, 4> box;
  float score;
  std::uint64_t class_bits;
};

struct suppression {
  float iou_threshold = 0.5F;
  std::optional<float> score_threshold = {};
  box_format format = box_format::corners;
};

/// Up to `limit` detections that greedy suppression keeps, best first.
std::vector<std::int64_t> kept_detections(const std::vector<detection>& detections, dtype class_type,
                                          const suppression& rule, std::int64_t limit);

}  // namespace axiswise::test
