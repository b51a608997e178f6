#include "linear_scan/recurrence_trial.hpp"

#include <cmath>
#include <sstream>

#include "axiswise/linear_scan.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

double draw_factor(factors data, random_source& random) {
  if (data == factors::signs) return random.one_in(20000) ? 0 : random.one_in(4) ? -1 : 1;
  return data == factors::decaying ? 1 - random.uniform() / 1000 : random.one_in(10) ? 0 : random.uniform();
}

}  // namespace

std::string to_string(const recurrence_case& tested) {
  std::ostringstream text;
  text << "linear_scan " << to_string(tested.size) << to_string(tested.ragged) << (tested.reverse ? " reverse" : "")
       << ", a of kind " << static_cast<int>(tested.data) << ' ' << name_of(tested.a_type) << ' ' << to_string(tested.a)
       << ", b " << name_of(tested.b_type) << ' ' << to_string(tested.b)
       << (tested.in_place ? " in place" : " to " + (name_of(tested.h_type) + (' ' + to_string(tested.h))));
  if (tested.initial) text << ", initial " << to_string(*tested.initial);
  return text.str();
}

recurrence_case any_recurrence(const extents& size, random_source& random, const std::optional<raggedness>& ragged) {
  recurrence_case tested{size, random.pick(float_types)};
  for (dtype* type : {&tested.b_type, &tested.h_type}) {
    if (random.one_in(4)) *type = random.pick(float_types);
  }
  tested.data = random.pick({factors::signs, factors::signs, factors::decaying, factors::gates});
  tested.reverse = random.one_in(3);
  if (random.one_in(2)) tested.initial = layout{};
  tested.in_place = tested.b_type == tested.h_type && random.one_in(3);
  tested.ragged = ragged;
  return tested;
}

recurrence_case with_any_layouts(recurrence_case tested, random_source& random) {
  tested.a = any_input_layout(random);
  tested.b = any_output_layout(random);  // one term repeated would overflow an f16
  tested.h = any_output_layout(random);
  if (tested.initial) tested.initial = any_input_layout(random);
  return tested;
}

recurrence_trial::recurrence_trial(const recurrence_case& tested, const site& place)
    : trial(place),
      case_(tested),
      a_(add({"a", size_of(tested.a_type), tested.size, tested.a, /*guarded=*/false})),
      b_(add({"b", size_of(tested.b_type), tested.size, tested.b, /*guarded=*/tested.in_place})),
      h_(tested.in_place ? b_ : add({"h", size_of(tested.h_type), tested.size, tested.h})),
      bounds_(add_bounds(tested.ragged, tested.size)) {
  if (tested.initial)
    initial_ = &add({"initial", size_of(tested.a_type), totals_extents(tested.size, tested.ragged), *tested.initial,
                     /*guarded=*/false});
}

void recurrence_trial::generate(random_source& random) {
  item_rows a(size_of(case_.a_type), case_.size.rows(), case_.size.length());
  for (std::int64_t row = 0; row < a.rows(); ++row) {
    for (std::int64_t i = 0; i < a.length(); ++i)
      a.set_bits(row, i, encode_float(case_.a_type, draw_factor(case_.data, random)));
  }
  a_items_ = a_.store(std::move(a));
  const distribution terms = case_.data == factors::signs ? distribution::small_integers : distribution::normal;
  b_items_ = b_.store(test::generate(case_.b_type, terms, case_.size, random));
  if (initial_ != nullptr)
    initial_items_ =
        initial_->store(test::generate(case_.a_type, terms, totals_extents(case_.size, case_.ragged), random));
  bounds_.generate(random);
}

void recurrence_trial::call(const context& ctx) const {
  linear_scan(a_.raw().as(case_.a_type), b_.raw().as(case_.b_type), h_.raw().as(case_.h_type),
              {.axis = case_.size.axis,
               .reverse = case_.reverse,
               .initial = initial_ != nullptr ? as_totals(*initial_, case_.ragged).as(case_.a_type) : output(),
               .offsets = bounds_.inputs().offsets},
              ctx);
}

void recurrence_trial::check_outputs() {
  result_ = h_.take_result();
  std::int64_t number = 0;
  for (const row_span& row : bounds_.rows_of(b_items_)) {
    const row_span state = bounds_.total_of(number++);
    check_row(row,
              initial_ != nullptr ? decode_float(case_.a_type, initial_items_.bits(state.dense_row, state.begin)) : 0);
  }
  for (std::int64_t i = 0; case_.ragged && i < result_.length(); ++i) {
    for (std::int64_t row = 0; !bounds_.offsets_cover(i) && row < result_.rows(); ++row) {
      const double term = decode_float(case_.b_type, b_items_.bits(row, i));
      check_item(row, i, case_.h_type == dtype::f64 ? term : static_cast<float>(term), 0);
    }
  }
}

void recurrence_trial::check_row(const row_span& row, double initial) const {
  const bool is_wide = case_.h_type == dtype::f64;
  const auto converted = [&](double value) { return is_wide ? value : static_cast<float>(value); };
  long double state = converted(initial);
  double magnitude = std::fabs(initial);
  for (std::int64_t step = 0; step < row.length; ++step) {
    const std::int64_t i = row.begin + (case_.reverse ? row.length - 1 - step : step);
    const double a = converted(decode_float(case_.a_type, a_items_.bits(row.dense_row, i)));
    const double b = converted(decode_float(case_.b_type, b_items_.bits(row.dense_row, i)));
    state = a * state + b;
    magnitude = std::fabs(a) * magnitude + std::fabs(b);
    const double relative = 128 * (is_wide ? 0x1p-52 : 0x1p-23) + static_cast<double>(step) * 0x1p-52;
    check_item(row.dense_row, i, state, case_.data == factors::signs ? 0 : relative * magnitude);
  }
}

void recurrence_trial::check_item(std::int64_t row, std::int64_t i, long double expected, double allowed) const {
  const auto rounded = [&](long double value) {
    return decode_float(case_.h_type, encode_float(case_.h_type, static_cast<double>(value)));
  };
  const double actual = decode_float(case_.h_type, result_.bits(row, i));
  if (rounded(expected - allowed) <= actual && actual <= rounded(expected + allowed)) return;
  throw wrong_result(item_name("h", row, i) + " is " + std::to_string(actual) + ", not " + std::to_string(expected));
}

}  // namespace axiswise::test
