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

std::size_t workload::axis_from_front() const {
  return static_cast<std::size_t>(axis < 0 ? axis + static_cast<std::int64_t>(shape.size()) : axis);
}

std::int64_t workload::items() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

std::string workload::name() const {
  std::string text = operation_names.at(static_cast<std::size_t>(op));
  const auto add = [&text](const std::string& part) { text += "/" + part; };
  add(name_of(type));
  for (std::size_t i = 0; i < shape.size(); ++i) text += (i == 0 ? "/" : "x") + std::to_string(shape[i]);
  if (axis_from_front() + 1 != shape.size()) add("axis" + std::to_string(axis_from_front()));
  if (rows != row_lengths::dense) add(std::string("rows_") + row_lengths_names.at(static_cast<std::size_t>(rows)));
  if (op == operation::topk) add("k" + std::to_string(k));
  if (settings.top_k != 0) add("top_k" + std::to_string(settings.top_k));
  if (settings.top_p != 1) add("top_p" + short_text(settings.top_p));
  if (settings.temperature != 1) add("temperature" + short_text(settings.temperature));
  if (output_type) add(std::string(is_scan() ? "to_" : "with_") + name_of(*output_type));
  if (data != distribution::normal) add(distribution_names.at(static_cast<std::size_t>(data)));
  if (!file.empty()) add("file");
  if (descending) add("descending");
  if (unaligned) add("unaligned");
  if (backend != axiswise::backend::automatic) add(name_of(backend));
  return text;
}

}  // namespace axiswise::bench
