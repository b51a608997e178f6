// The library's calls under TVM FFI's C ABI. Each takes its C++ parameters in order, then the members of its options in
// order, then those of `arguments::finish`. Options at the end may be left out.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"

namespace axiswise::abi {
namespace {

sort_options read_sort_options(arguments& given) {
  sort_options options;
  given.option("axis", options.axis);
  given.option("descending", options.descending);
  given.option("nans", options.nans);
  given.option("offsets", options.offsets);
  given.option("lengths", options.lengths);
  return options;
}

topk_options read_topk_options(arguments& given) {
  topk_options options;
  given.option("axis", options.axis);
  given.option("largest", options.largest);
  given.option("nans", options.nans);
  given.option("offsets", options.offsets);
  given.option("lengths", options.lengths);
  given.option("starts", options.starts);
  given.option("sorted", options.sorted);
  given.option("fill", options.fill);
  return options;
}

scan_options read_scan_options(arguments& given) {
  scan_options options;
  given.option("axis", options.axis);
  given.option("op", options.op);
  given.option("reverse", options.reverse);
  given.option("init", options.init);
  given.option("offsets", options.offsets);
  given.option("totals", options.totals);
  return options;
}

/// For a shape that C++ takes from the output, and that a number gives here as well.
void check_shape(const arguments& given, const char* name, const output& result, const dims& wanted) {
  if (result && result.shape() != wanted)
    given.reject("ValueError",
                 std::string(name) + " has shape " + to_string(result.shape()) + ", not " + to_string(wanted));
}

/// y with an axis of extent 1 where x has `axis`. The library refuses a bad axis.
output with_axis(const arguments& given, const output& y, const input& x, std::int64_t axis) {
  if (!x || !y || axis < -x.rank() || axis >= x.rank()) return y;
  if (y.rank() + 1 != x.rank())
    given.reject("ValueError", "y has shape " + to_string(y.shape()) + ", but must lack the axis");
  const std::int64_t place = axis < 0 ? axis + x.rank() : axis;
  dims shape;
  dims strides;
  for (std::size_t from = 0; std::cmp_less(shape.size(), x.rank());) {
    const bool is_new = std::cmp_equal(shape.size(), place);
    shape.push_back(is_new ? 1 : y.shape()[from]);
    strides.push_back(is_new ? 0 : y.strides()[from++]);
  }
  return {y.data(), y.type(), shape, strides, y.location()};
}

}  // namespace

AXISWISE_EXPORT(sort) {
  const output x = given.tensor("x");
  const output values = given.tensor("values");
  const auto options = read_sort_options(given);
  sort(x, values, options, given.finish());
  return {};
}

AXISWISE_EXPORT(argsort) {
  const output x = given.tensor("x");
  const output indices = given.tensor("indices");
  const auto options = read_sort_options(given);
  argsort(x, indices, options, given.finish());
  return {};
}

AXISWISE_EXPORT(sort_with_indices) {
  const output x = given.tensor("x");
  const output values = given.tensor("values");
  const output indices = given.tensor("indices");
  const auto options = read_sort_options(given);
  sort_with_indices(x, values, indices, options, given.finish());
  return {};
}

AXISWISE_EXPORT(sort_by_key) {
  const output keys = given.tensor("keys");
  const output values = given.tensor("values");
  const output sorted_keys = given.tensor("sorted_keys");
  const output sorted_values = given.tensor("sorted_values");
  const auto options = read_sort_options(given);
  sort_by_key(keys, values, sorted_keys, sorted_values, options, given.finish());
  return {};
}

AXISWISE_EXPORT(argsort_by) {
  const auto columns = given.required<std::vector<output>>("columns");
  const auto descending = given.required<std::vector<bool>>("descending");
  const auto nans = given.required<std::vector<nan_order>>("nans");
  const output indices = given.tensor("indices");
  argsort_by_options options;
  given.option("axis", options.axis);
  if (descending.size() != columns.size() || nans.size() != columns.size())
    given.reject("ValueError",
                 "descending and nans need an item for each of the " + std::to_string(columns.size()) + " columns");
  std::vector<sort_key> keys;
  keys.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) keys.push_back({columns[i], descending[i], nans[i]});
  argsort_by(keys, indices, options, given.finish());
  return {};
}

AXISWISE_EXPORT(topk) {
  const output x = given.tensor("x");
  const auto k = given.required<std::int64_t>("k");
  const output values = given.tensor("values");
  const output indices = given.tensor("indices");
  const auto options = read_topk_options(given);
  topk(x, k, values, indices, options, given.finish());
  return {};
}

AXISWISE_EXPORT(topk_by_key) {
  const output keys = given.tensor("keys");
  const output ids = given.tensor("ids");
  const auto k = given.required<std::int64_t>("k");
  const output values = given.tensor("values");
  const output picked = given.tensor("picked");
  const auto options = read_topk_options(given);
  topk_by_key(keys, ids, k, values, picked, options, given.finish());
  return {};
}

AXISWISE_EXPORT(kth_value) {
  const output x = given.tensor("x");
  const auto k = given.required<std::int64_t>("k");
  const output values = given.tensor("values");
  const output indices = given.tensor("indices");
  kth_options options;
  given.option("axis", options.axis);
  given.option("descending", options.descending);
  given.option("nans", options.nans);
  kth_value(x, k, values, indices, options, given.finish());
  return {};
}

AXISWISE_EXPORT(quantile) {
  const output x = given.tensor("x");
  const auto q = given.required<std::vector<double>>("q");
  const output y = given.tensor("y");
  quantile_options options;
  given.option("axis", options.axis);
  given.option("method", options.method);
  given.option("skip_nans", options.skip_nans);
  bool drops_axis = false;
  given.option("drops_axis", drops_axis);
  quantile(x, q, drops_axis ? with_axis(given, y, x, options.axis) : y, options, given.finish());
  return {};
}

AXISWISE_EXPORT(inclusive_scan) {
  const output x = given.tensor("x");
  const output y = given.tensor("y");
  const auto options = read_scan_options(given);
  inclusive_scan(x, y, options, given.finish());
  return {};
}

AXISWISE_EXPORT(exclusive_scan) {
  const output x = given.tensor("x");
  const output y = given.tensor("y");
  const auto options = read_scan_options(given);
  exclusive_scan(x, y, options, given.finish());
  return {};
}

AXISWISE_EXPORT(reduce) {
  const output x = given.tensor("x");
  const output y = given.tensor("y");
  reduce_options options;
  given.option("axis", options.axis);
  given.option("op", options.op);
  given.option("init", options.init);
  given.option("offsets", options.offsets);
  reduce(x, y, options, given.finish());
  return {};
}

AXISWISE_EXPORT(linear_scan) {
  const output a = given.tensor("a");
  const output b = given.tensor("b");
  const output h = given.tensor("h");
  linear_scan_options options;
  given.option("axis", options.axis);
  given.option("reverse", options.reverse);
  given.option("initial", options.initial);
  given.option("offsets", options.offsets);
  linear_scan(a, b, h, options, given.finish());
  return {};
}

AXISWISE_EXPORT(gather) {
  const output x = given.tensor("x");
  const output indices = given.tensor("indices");
  const output y = given.tensor("y");
  gather_options options;
  given.option("axis", options.axis);
  given.option("negative", options.negative);
  given.option("fill", options.fill);
  gather(x, indices, y, options, given.finish());
  return {};
}

AXISWISE_EXPORT(scatter) {
  const output x = given.tensor("x");
  const output indices = given.tensor("indices");
  const output updates = given.tensor("updates");
  const output y = given.tensor("y");
  scatter_options options;
  given.option("axis", options.axis);
  given.option("negative", options.negative);
  given.option("reduce", options.reduce);
  scatter(x, indices, updates, y, options, given.finish());
  return {};
}

AXISWISE_EXPORT(nonzero) {
  const output mask = given.tensor("mask");
  const output indices = given.tensor("indices");
  const output counts = given.tensor("counts");
  nonzero_options options;
  given.option("axis", options.axis);
  nonzero(mask, indices, counts, options, given.finish());
  return {};
}

AXISWISE_EXPORT(unique) {
  const output x = given.tensor("x");
  const output values = given.tensor("values");
  const output num_unique = given.tensor("num_unique");
  unique_options options;
  given.option("sorted", options.sorted);
  given.option("first", options.first);
  given.option("inverse", options.inverse);
  given.option("counts", options.counts);
  unique(x, values, num_unique, options, given.finish());
  return {};
}

AXISWISE_EXPORT(searchsorted) {
  const output sorted = given.tensor("sorted");
  const output queries = given.tensor("queries");
  const output positions = given.tensor("positions");
  search_options options;
  given.option("right", options.right);
  given.option("descending", options.descending);
  given.option("nans", options.nans);
  searchsorted(sorted, queries, positions, options, given.finish());
  return {};
}

AXISWISE_EXPORT(group_by) {
  const output ids = given.tensor("ids");
  const auto groups = given.required<std::int64_t>("groups");
  const output order = given.tensor("order");
  const output offsets = given.tensor("offsets");
  group_options options;
  given.option("inverse", options.inverse);
  check_shape(given, "offsets", offsets, detail::offsets_shape(groups));
  group_by(ids, order, offsets, options, given.finish());
  return {};
}

AXISWISE_EXPORT(nms) {
  const output boxes = given.tensor("boxes");
  const output scores = given.tensor("scores");
  const auto wanted = given.required<std::int64_t>("wanted");
  const output selected = given.tensor("selected");
  const output counts = given.tensor("counts");
  nms_options options;
  given.option("iou_threshold", options.iou_threshold);
  given.option("score_threshold", options.score_threshold);
  given.option("format", options.format);
  given.option("classes", options.classes);
  check_shape(given, "selected", selected, detail::selected_shape(scores.shape(), wanted));
  nms(boxes, scores, selected, counts, options, given.finish());
  return {};
}

AXISWISE_EXPORT(sample) {
  const output logits = given.tensor("logits");
  const output uniforms = given.tensor("uniforms");
  const auto draws = given.required<std::optional<std::int64_t>>("draws");
  const output tokens = given.tensor("tokens");
  const std::int64_t rows = logits.rank() > 0 ? logits.shape()[0] : 0;
  philox random{input(), input()};
  given.option("seed", random.seed, rows);
  given.option("counter", random.counter, rows);
  sample_options options;
  given.option("temperature", options.temperature, rows);
  given.option("top_k", options.top_k, rows);
  given.option("top_p", options.top_p, rows);
  given.option("min_p", options.min_p, rows);
  given.option("temperature_last", options.temperature_last);
  given.option("logprobs", options.logprobs);
  given.option("logsumexp", options.logsumexp);
  given.option("probabilities", options.probabilities);
  const bool has_seed = random.seed.number().has_value() || random.seed.items();
  const bool has_counter = random.counter.number().has_value() || random.counter.items();
  if (has_counter && !has_seed) given.reject("TypeError", "a counter needs a seed");
  if (!has_counter) random.counter = 0;
  if (has_seed == static_cast<bool>(uniforms)) given.reject("TypeError", "give either uniforms or a seed");
  if (draws && *draws < 0) given.reject("ValueError", "draws = " + std::to_string(*draws) + " is negative");
  if (draws && logits.rank() > 0) check_shape(given, "tokens", tokens, {rows, *draws});
  const context ctx = given.finish();
  has_seed ? sample(logits, random, tokens, options, ctx) : sample(logits, uniforms, tokens, options, ctx);
  return {};
}

}  // namespace axiswise::abi
