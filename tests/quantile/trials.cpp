#include "quantile/trials.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

distribution any_data(random_source& random) {
  return random.one_in(3) ? random.pick(selection_distributions) : random.pick(sort_distributions);
}

/// A long double holds any integer exactly.
long double exact_value(dtype type, std::uint64_t bits) {
  if (is_float(type)) return decode_float(type, bits);
  return is_signed_integer(type) ? static_cast<long double>(decode_signed(type, bits)) : static_cast<long double>(bits);
}

struct expected_quantile {
  long double value;
  long double allowed = 0;
};

expected_quantile quantile_of(const quantile_case& tested, const item_rows& sorted, std::int64_t row, double q) {
  std::int64_t count = sorted.length();
  while (count > 0 && is_float(tested.type) && std::isnan(decode_float(tested.type, sorted.bits(row, count - 1))))
    --count;
  if (count == 0 || (count < sorted.length() && !tested.skip_nans)) return {NAN};
  double place = q * static_cast<double>(count - 1);
  if (tested.method == interpolation::lower) place = std::floor(place);
  if (tested.method == interpolation::higher) place = std::ceil(place);
  if (tested.method == interpolation::nearest) place = std::nearbyint(place);
  if (tested.method == interpolation::midpoint) place = (std::floor(place) + std::ceil(place)) / 2;
  const long double lower = exact_value(tested.type, sorted.bits(row, static_cast<std::int64_t>(std::floor(place))));
  const long double upper = exact_value(tested.type, sorted.bits(row, static_cast<std::int64_t>(std::ceil(place))));
  if (lower == upper) return {lower};
  if (std::isinf(lower) || std::isinf(upper)) return {lower + upper};
  return {lower + (upper - lower) * (place - std::floor(place)),
          0x1p-51L * (std::fabs(lower) + std::fabs(upper)) + 0x1p-1073L};
}

}  // namespace

std::string to_string(const kth_case& tested) {
  std::ostringstream text;
  text << "kth_value " << tested.k << " of " << to_string(tested.size) << ' ' << name_of(tested.data)
       << (tested.descending ? " descending" : "") << (tested.nans == nan_order::least ? " with NaN least, " : ", ")
       << name_of(tested.type) << ' ' << to_string(tested.x);
  if (tested.values) text << ", values " << to_string(*tested.values);
  if (tested.indices) text << ", indices " << to_string(*tested.indices);
  return text.str();
}

std::string to_string(const quantile_case& tested) {
  std::ostringstream text;
  text << tested.q.size() << " quantiles by method " << static_cast<int>(tested.method) << " of "
       << to_string(tested.size) << ' ' << name_of(tested.data) << (tested.skip_nans ? " without NaN, " : ", ")
       << name_of(tested.type) << ' ' << to_string(tested.x) << " to " << name_of(tested.y_type) << ' '
       << to_string(tested.y);
  return text.str();
}

kth_case any_kth(const extents& size, dtype type, random_source& random) {
  const std::int64_t last = size.length() - 1;
  kth_case tested{size,
                  random.pick({std::int64_t{0}, last, last / 2, random.below(last + 1), random.below(last + 1)}),
                  type,
                  any_data(random),
                  random.one_in(2),
                  random.pick({nan_order::greatest, nan_order::least})};
  tested.indices->type = random.pick(index_types);
  if (random.one_in(4)) random.one_in(2) ? tested.values.reset() : tested.indices.reset();
  return tested;
}

quantile_case any_quantiles(const extents& size, dtype type, random_source& random) {
  std::vector<double> q(random.pick({1, 1, 2, 3, 5, 8, size.rows() < 100 ? random.pick({9, 26, 130}) : 1}));
  for (double& each : q) each = random.one_in(3) ? random.pick({0.0, 0.25, 0.5, 1.0}) : random.uniform();
  return {size,
          q,
          type,
          any_data(random),
          random.one_in(2) ? interpolation::linear : random.pick(all_methods),
          !random.one_in(3),
          random.pick(float_types)};
}

kth_case with_any_layouts(kth_case tested, random_source& random) {
  tested.x = any_input_layout(random);
  if (tested.values) tested.values = any_output_layout(random);
  if (tested.indices) tested.indices->placement = any_output_layout(random);
  return tested;
}

quantile_case with_any_layouts(quantile_case tested, random_source& random) {
  tested.x = any_input_layout(random);
  tested.y = any_output_layout(random);
  return tested;
}

kth_trial::kth_trial(const kth_case& tested, const site& place)
    : trial(place), case_(tested), x_(add({"x", size_of(tested.type), tested.size, tested.x, /*guarded=*/false})) {
  if (tested.values) values_ = &add({"values", size_of(tested.type), totals_extents(tested.size), *tested.values});
  if (tested.indices) indices_ = &add(tested.indices->described("indices", totals_extents(tested.size)));
}

void kth_trial::generate(random_source& random) {
  const item_rows x = x_.store(test::generate(case_.type, case_.data, case_.size, random));
  const item_rows order = stable_order(x, case_.type, case_.descending, case_.nans, 4);
  expected_values_ = item_rows(x.item_bytes(), x.rows(), 1);
  expected_indices_.clear();
  for (std::int64_t row = 0; row < x.rows(); ++row) {
    expected_indices_.push_back({static_cast<std::int64_t>(order.bits(row, case_.k))});
    expected_values_.set_bits(row, 0, x.bits(row, expected_indices_.back()[0]));
  }
}

void kth_trial::call(const context& ctx) const {
  kth_value(x_.raw().as(case_.type), case_.k,
            values_ != nullptr ? without_last_axis(values_->raw()).as(case_.type) : output(),
            indices_ != nullptr ? without_last_axis(indices_->raw()).as(case_.indices->type) : output(),
            {case_.size.axis, case_.descending, case_.nans}, ctx);
}

void kth_trial::check_outputs() {
  if (indices_ != nullptr) check_lists("indices", *indices_, expected_indices_);
  if (values_ != nullptr) check_same_bits("values", values_->take_result(), expected_values_);
}

quantile_trial::quantile_trial(const quantile_case& tested, const site& place)
    : trial(place),
      case_(tested),
      x_(add({"x", size_of(tested.type), tested.size, tested.x, /*guarded=*/false})),
      y_(add({"y", size_of(tested.y_type), tested.size.with_length(std::ssize(tested.q)), tested.y})) {}

void quantile_trial::generate(random_source& random) {
  const item_rows x = x_.store(test::generate(case_.type, case_.data, case_.size, random));
  sorted_ = permuted(x, stable_order(x, case_.type, /*descending=*/false, nan_order::greatest, 4));
}

void quantile_trial::call(const context& ctx) const {
  quantile(x_.raw().as(case_.type), case_.q, y_.raw().as(case_.y_type),
           {case_.size.axis, case_.method, case_.skip_nans}, ctx);
}

void quantile_trial::check_outputs() {
  const item_rows y = y_.take_result();
  const auto rounded = [&](long double value) {
    return decode_float(case_.y_type, encode_float(case_.y_type, static_cast<double>(value)));
  };
  for (std::int64_t row = 0; row < y.rows(); ++row) {
    for (std::int64_t i = 0; i < y.length(); ++i) {
      const auto [value, allowed] = quantile_of(case_, sorted_, row, case_.q[i]);
      const double actual = decode_float(case_.y_type, y.bits(row, i));
      if (std::isnan(value) ? std::isnan(actual)
                            : rounded(value - allowed) <= actual && actual <= rounded(value + allowed))
        continue;
      throw wrong_result(item_name("y", row, i) + " is " + std::to_string(actual) + ", not " + std::to_string(value));
    }
  }
  if (place().where == location::cuda) check_against_host(y);
}

void quantile_trial::check_against_host(const item_rows& y) {
  item_rows of_host(y.item_bytes(), y.rows(), y.length());
  quantile(input(sorted_.at(0, 0), case_.type, {y.rows(), sorted_.length()}, location::host), case_.q,
           output(of_host.at(0, 0), case_.y_type, {y.rows(), y.length()}, location::host),
           {-1, case_.method, case_.skip_nans});
  check_same_bits("against the host backend, y", y, of_host);
}

}  // namespace axiswise::test
