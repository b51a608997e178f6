#include "nms/nms_trial.hpp"

#include <algorithm>
#include <limits>
#include <sstream>
#include <utility>
#include <vector>

#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

// The columns of packed detections.
constexpr int class_column = 0;
constexpr int score_column = 1;
constexpr int box_column = 2;
constexpr int packed_columns = 6;

std::int64_t lists_an_image(const nms_case& suppressing) {
  return suppressing.shape.size() == 3 ? suppressing.shape[1] : 1;
}

extents box_extents(const nms_case& suppressing, int columns) {
  const std::int64_t boxes = suppressing.size().length();
  return {suppressing.shape.size() == 1 ? dims{boxes, columns} : dims{suppressing.shape[0], boxes, columns}};
}

nms_case with_one_type_if_packed(nms_case suppressing) {
  if (!suppressing.packed) return suppressing;
  suppressing.score_type = suppressing.box_type;
  if (suppressing.classes) suppressing.classes->type = suppressing.box_type;
  return suppressing;
}

raw_tensor columns_from(raw_tensor detections, dtype type, int first, int count) {
  const std::size_t last = detections.shape.size() - 1;
  const auto item_bytes = static_cast<std::int64_t>(size_of(type));
  if (detections.data != nullptr) {
    detections.data = static_cast<std::byte*>(detections.data) + first * detections.strides[last] * item_bytes;
  }
  detections.shape[last] = count;
  return count == 1 ? without_last_axis(detections) : detections;
}

}  // namespace

std::string to_string(const nms_case& suppressing) {
  const suppression& rule = suppressing.rule;
  std::ostringstream text;
  text << "nms to " << suppressing.limit << " of " << to_string(suppressing.shape) << " at IoU " << rule.iou_threshold
       << (suppressing.packed ? ", in one tensor, " : ", ") << name_of(suppressing.box_data)
       << (rule.format == box_format::corners ? " corners " : " center_size ") << name_of(suppressing.box_type) << ' '
       << to_string(suppressing.boxes) << ", scores " << name_of(suppressing.score_data) << ' '
       << name_of(suppressing.score_type) << ' ' << to_string(suppressing.scores);
  if (rule.score_threshold) text << " above " << *rule.score_threshold;
  if (const auto& classes = suppressing.classes) {
    text << ", classes " << name_of(classes->data) << ' ' << name_of(classes->type) << ' '
         << to_string(classes->placement);
  }
  text << ", selected " << to_string(suppressing.selected) << ", counts " << to_string(suppressing.counts);
  return text.str();
}

nms_case any_nms(const dims& shape, std::int64_t limit, random_source& random) {
  using enum distribution;
  nms_case suppressing{
      .shape = shape,
      .limit = limit,
      .box_data = random.one_in(3) ? scene::objects : random.pick(all_scenes),
      .score_data = random.pick({normal, normal, normal, small_integers, constant, half_nan, signed_zeros, extremes}),
      .rule = {.iou_threshold = random.one_in(2) ? 0.5F : random.pick({0.0F, 0.25F, 1.0F / 3, 0.6F, 0.9F, 1.0F}),
               .format = random.pick({box_format::corners, box_format::center_size})},
      .box_type = random.one_in(2) ? dtype::f32 : random.pick(nms_types),
      .score_type = random.pick(nms_types),
      .selected = {random.pick(index_types)},
      .counts = {random.pick(index_types)}};
  if (random.one_in(3)) {
    suppressing.rule.score_threshold = random.pick({-std::numeric_limits<float>::infinity(), -1.0F, 0.0F, 0.3F});
  }
  if (random.one_in(3)) suppressing.classes = {random.pick(all_types), random.pick(class_distributions)};
  return suppressing;
}

nms_case with_any_layouts(nms_case suppressing, random_source& random) {
  suppressing.boxes = any_input_layout(random);
  suppressing.scores = any_input_layout(random);
  if (suppressing.classes) suppressing.classes->placement = any_input_layout(random);
  suppressing.selected.placement = any_output_layout(random);
  suppressing.counts.placement = any_output_layout(random);
  return suppressing;
}

nms_case random_nms(std::int64_t most_items, random_source& random) {
  const std::int64_t boxes = any_length(most_items, random);
  const std::int64_t images = any_length(std::min<std::int64_t>(most_items / boxes, 300), random);
  const std::int64_t lists = any_length(std::min<std::int64_t>(most_items / boxes, 300) / images, random);
  const dims shape = random.pick({dims{boxes}, dims{images, boxes}, dims{images, lists, boxes}});
  // The reference compares each box with all that are kept.
  const std::int64_t most_kept = std::min<std::int64_t>(boxes + 2, 2000);
  nms_case suppressing = any_nms(shape, random.one_in(2) ? most_kept : any_length(most_kept, random), random);
  suppressing.packed = shape.size() < 3 && random.one_in(4);
  return with_any_layouts(suppressing, random);
}

nms_trial::nms_trial(const nms_case& suppressing, const site& place)
    : trial(place), case_(with_one_type_if_packed(suppressing)) {
  const extents size = case_.size();
  const extents boxes = box_extents(case_, case_.packed ? packed_columns : 4);
  boxes_ = &add({"boxes", size_of(case_.box_type), boxes, case_.boxes, /*guarded=*/false});
  if (!case_.packed) scores_ = &add({"scores", size_of(case_.score_type), size, case_.scores, /*guarded=*/false});
  if (!case_.packed && case_.classes) {
    classes_ = &add({"classes", size_of(case_.classes->type), size, case_.classes->placement, /*guarded=*/false});
  }
  selected_ = &add(case_.selected.described("selected", size.with_length(case_.limit)));
  counts_ = &add(case_.counts.described("counts", totals_extents(size)));
}

/// Each image's scene follows the order of its first list of scores. Without classes, all are the same.
nms_trial::inputs nms_trial::draw_inputs(random_source& random) const {
  const class_input classes = case_.classes.value_or(class_input{case_.box_type, distribution::constant});
  inputs drawn{item_rows(size_of(case_.box_type), box_extents(case_, 4).rows(), 4),
               test::generate(case_.score_type, case_.score_data, case_.size(), random),
               test::generate(classes.type, classes.data, case_.size(), random)};
  const item_rows order = stable_order(drawn.scores, case_.score_type, /*descending=*/true, nan_order::least, 4);
  const std::int64_t count = order.length();
  for (std::int64_t list = 0, image = 0; list < order.rows(); list += lists_an_image(case_), ++image) {
    const auto boxes = draw_scene(case_.box_data, count, case_.rule.format, random);
    for (std::int64_t rank = 0; rank < count; ++rank) {
      const std::int64_t box = image * count + static_cast<std::int64_t>(order.bits(list, rank));
      for (int i = 0; i < 4; ++i) drawn.boxes.set_bits(box, i, encode_float(case_.box_type, boxes[rank][i]));
    }
  }
  return drawn;
}

nms_trial::inputs nms_trial::store(inputs drawn) {
  return {boxes_->store(std::move(drawn.boxes)), scores_->store(std::move(drawn.scores)),
          classes_ != nullptr ? classes_->store(std::move(drawn.classes)) : std::move(drawn.classes)};
}

nms_trial::inputs nms_trial::store_packed(inputs drawn) {
  item_rows detections(size_of(case_.box_type), drawn.boxes.rows(), packed_columns);
  const auto swap_all = [&] {
    const std::size_t bytes = detections.item_bytes();
    const std::int64_t count = drawn.scores.length();
    for (std::int64_t box = 0; box < detections.rows(); ++box) {
      const auto swap_columns = [&](int column, int columns, std::byte* items) {
        std::swap_ranges(items, items + columns * bytes, detections.at(box, column));
      };
      if (case_.classes) swap_columns(class_column, 1, drawn.classes.at(box / count, box % count));
      swap_columns(score_column, 1, drawn.scores.at(box / count, box % count));
      swap_columns(box_column, 4, drawn.boxes.at(box, 0));
    }
  };
  swap_all();
  detections = boxes_->store(std::move(detections));
  swap_all();  // a broadcast may have replaced some
  return drawn;
}

void nms_trial::generate(random_source& random) {
  const auto [boxes, scores, classes] = case_.packed ? store_packed(draw_inputs(random)) : store(draw_inputs(random));
  const auto number = [](dtype type, std::uint64_t bits) { return static_cast<float>(decode_float(type, bits)); };
  const dtype class_type = case_.classes ? case_.classes->type : case_.box_type;
  expected_.clear();
  std::vector<detection> detections(static_cast<std::size_t>(scores.length()));
  for (std::int64_t list = 0; list < scores.rows(); ++list) {
    const std::int64_t first_box = list / lists_an_image(case_) * scores.length();
    for (std::int64_t i = 0; i < scores.length(); ++i) {
      for (int edge = 0; edge < 4; ++edge) {
        detections[i].box[edge] = number(case_.box_type, boxes.bits(first_box + i, edge));
      }
      detections[i].score = number(case_.score_type, scores.bits(list, i));
      detections[i].class_bits = classes.bits(list, i);
    }
    expected_.push_back(kept_detections(detections, class_type, case_.rule, case_.limit));
  }
}

void nms_trial::call(const context& ctx) const {
  const auto tensor_or_columns = [&](const placed_tensor* own, dtype type, int first, int count) {
    return (case_.packed ? columns_from(boxes_->raw(), type, first, count) : own->raw()).as(type);
  };
  nms_options options{case_.rule.iou_threshold, case_.rule.score_threshold, case_.rule.format};
  if (case_.classes) options.classes = tensor_or_columns(classes_, case_.classes->type, class_column, 1);
  nms(tensor_or_columns(boxes_, case_.box_type, box_column, 4),
      tensor_or_columns(scores_, case_.score_type, score_column, 1), selected_->raw().as(case_.selected.type),
      without_last_axis(counts_->raw()).as(case_.counts.type), options, ctx);
}

void nms_trial::check_outputs() {
  check_lists("selected", *selected_, expected_);
  check_list_lengths("counts", *counts_, expected_);
}

}  // namespace axiswise::test
