// The right answers of the calls built on sort and scan, from plain loops.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "axiswise/indexing.hpp"
#include "axiswise/nms.hpp"
#include "support/layout.hpp"
#include "support/reference.hpp"

namespace axiswise::test {

/// Indices, and the tensor that they point into.
struct addressing {
  extents x_size;
  extents index_size;
  dtype index_type = dtype::i32;
  negative_index negative = negative_index::error;
  item_rows indices;
};

/// An index that is out of range counts as skipped, here and in `check_scatter`.
item_rows gathered(const item_rows& x, const addressing& through, std::uint64_t fill);

/// Throws `wrong_result` unless `y` is that scatter. Float sums and products may be as far from float64 as a serial
/// loop's; everything else must have the right bits.
void check_scatter(dtype type, std::optional<op> reduce, const item_rows& x, const addressing& through,
                   const item_rows& updates, const item_rows& y);

/// A list of positions for each row.
using position_lists = std::vector<std::vector<std::int64_t>>;

position_lists nonzero_positions(const item_rows& mask, dtype type);

struct distinct_values {
  std::vector<std::int64_t> first;
  std::vector<std::int64_t> counts;
  std::vector<std::int64_t> inverse;
};

distinct_values find_distinct(const item_rows& x, dtype type, bool sorted);

/// `sorted` has one row, or as many as `queries`.
position_lists insertion_points(const item_rows& sorted, const item_rows& queries, const item_order& order, bool right);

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
