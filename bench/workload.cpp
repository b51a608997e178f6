#include "workload.hpp"

#include <functional>
#include <numeric>
#include <sstream>

namespace axiswise::bench {
namespace {

std::string short_text(float number) {
  std::ostringstream text;
  text.precision(3);
  text << number;
  return text.str();
}

}  // namespace

std::int64_t items_in(const dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

std::size_t workload::axis_from_front() const {
  return static_cast<std::size_t>(axis < 0 ? axis + static_cast<std::int64_t>(shape.size()) : axis);
}

dims workload::shape_without_axis() const {
  dims rest;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (i != axis_from_front()) rest.push_back(shape[i]);
  }
  return rest;
}

workload workload::with_length(std::int64_t new_length) const {
  workload changed = *this;
  changed.shape[axis_from_front()] = new_length;
  return changed;
}

std::string workload::name() const {
  std::string text = operation_names.at(static_cast<std::size_t>(op));
  const auto add = [&text](const std::string& part) { text += "/" + part; };
  add(name_of(type));
  for (std::size_t i = 0; i < shape.size(); ++i) text += (i == 0 ? "/" : "x") + std::to_string(shape[i]);
  if (axis_from_front() + 1 != shape.size()) add("axis" + std::to_string(axis_from_front()));
  if (rows != row_lengths::dense) add(std::string("rows_") + row_lengths_names.at(static_cast<std::size_t>(rows)));
  if (topk.offsets) add("offsets");
  if (topk.sliced_rows != 0) add("sliced_rows" + std::to_string(topk.sliced_rows));
  if (leading != 0) add((sliced ? "sliced" : topk.uneven ? "lengths_to" : "lengths") + std::to_string(leading));
  if (topk.starts) add("starts");
  if (k != 0) add("k" + std::to_string(k));
  if (!topk.sorted) add("unsorted");
  if (lookups != 0) add((is_indexing() ? "indices" : "queries") + std::to_string(lookups));
  if (broadcast) add("broadcast");
  if (nms.iou_threshold != suppression{}.iou_threshold) add("iou" + short_text(nms.iou_threshold));
  if (nms.score_threshold) add("score" + short_text(*nms.score_threshold));
  if (nms.field != suppression{}.field) add("field" + std::to_string(nms.field));
  if (nms.objects != 0) add("objects" + std::to_string(nms.objects));
  if (fold != reduction::sum) add(reduction_names.at(static_cast<std::size_t>(fold)));
  if (below != 0) add("below" + std::to_string(below));
  if (settings.top_k != 0) add("top_k" + std::to_string(settings.top_k));
  if (settings.top_p != 1) add("top_p" + short_text(settings.top_p));
  if (settings.temperature != 1) add("temperature" + short_text(settings.temperature));
  if (settings.min_p != 0) add("min_p" + short_text(settings.min_p));
  if (settings.seeds) add("seeds");
  if (settings.logprobs) add("logprobs");
  if (output_type) add(std::string(is_scan_or_relative() ? "to_" : "with_") + name_of(*output_type));
  if (data != distribution::normal) add(distribution_names.at(static_cast<std::size_t>(data)));
  if (!file.empty()) add("file");
  if (descending) add("descending");
  if (scan.reverse) add("reverse");
  if (scan.totals) add("totals");
  if (scan.transposed) add("transposed");
  if (in_place) add("in_place");
  if (unaligned) add("unaligned");
  if (backend != axiswise::backend::automatic) add(name_of(backend));
  return text;
}

}  // namespace axiswise::bench
