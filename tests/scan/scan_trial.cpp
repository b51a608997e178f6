#include "scan/scan_trial.hpp"

#include <sstream>

#include "axiswise/reduce.hpp"

namespace axiswise::test {
namespace {

/// Data whose scan keeps changing, and overflows in no grouping of its floats.
distribution data_for(const scan_definition& scan, random_source& random) {
  using enum distribution;
  if (scan.op == op::min || scan.op == op::max) {
    // A trend in the operator's direction brings a new record at every item.
    const distribution trend = (scan.op == op::max) != scan.reverse ? sorted : reversed;
    return random.pick({trend, trend, normal, rare_specials, signed_zeros, random_bits});
  }
  if (!is_float(scan.output)) return scan.op == op::product ? odd_bits : random_bits;
  if (scan.op == op::product) return random.pick({exact_factors, exact_factors, near_one});
  // Small integers sum exactly, so one item out of place shows even in a long row.
  if (scan.op == op::sum) return random.pick({small_integers, small_integers, sparse, sparse, normal, rare_specials});
  return random.pick({normal, sorted, small_integers, rare_specials});
}

}  // namespace

std::string to_string(const scan_case& scanned) {
  const scan_definition& scan = scanned.scan;
  std::ostringstream text;
  text << (scanned.reduces  ? "reduce "
           : scan.exclusive ? "exclusive "
                            : "inclusive ")
       << name_of(scan.op) << ' ' << to_string(scanned.size) << to_string(scanned.ragged) << ' '
       << name_of(scanned.data) << (scan.reverse ? " reverse" : "");
  if (scan.init) text << " init " << *scan.init;
  text << ", " << name_of(scan.input) << ' ' << to_string(scanned.x);
  text << (scanned.in_place ? " in place" : " to " + (name_of(scan.output) + (' ' + to_string(scanned.y))));
  if (scanned.totals) text << ", totals " << to_string(*scanned.totals);
  return text.str();
}

bool is_allowed(dtype input, dtype output, op operation) {
  if (is_float(output)) return true;
  if (is_float(input) || operation == op::logsumexp) return false;
  return output != dtype::boolean || operation == op::min || operation == op::max;
}

scan_case any_scan(const extents& size, dtype input, dtype output, op operation, random_source& random) {
  scan_case scanned{.size = size,
                    .scan = {input, output, operation, /*exclusive=*/random.one_in(2), /*reverse=*/random.one_in(3)}};
  scanned.data = data_for(scanned.scan, random);
  if (random.one_in(3)) scanned.totals = layout{};
  if (random.one_in(3)) {
    const bool has_sign = is_float(output) || is_signed_integer(output);
    scanned.scan.init = output == dtype::boolean ? random.pick({0, 1}) : random.pick({3, has_sign ? -1 : 101});
  }
  return scanned;
}

scan_case any_scan(const extents& size, dtype type, random_source& random) {
  for (;;) {
    const op operation = random.one_in(2) ? op::sum : random.pick(all_ops);
    if (is_allowed(type, type, operation)) return any_scan(size, type, type, operation, random);
  }
}

scan_case any_scan(const extents& size, random_source& random) {
  for (;;) {
    const dtype output = random.pick(all_types);
    if (random.one_in(2)) return any_scan(size, output, random);
    const dtype input = random.pick(all_types);
    const op operation = random.pick(all_ops);
    if (is_allowed(input, output, operation)) return any_scan(size, input, output, operation, random);
  }
}

scan_case draw_scan(case_drawer& drawer, const std::optional<raggedness>& ragged) {
  const dtype type = drawer.any_type();
  scan_case scanned = drawer.has_width() ? any_scan(drawer.size, type, type, op::sum, drawer.random)
                                         : any_scan(drawer.size, drawer.random);
  scanned.ragged = ragged;
  scanned.in_place = scanned.scan.input == scanned.scan.output && drawer.random.one_in(3);
  // A long product of one repeated factor overflows.
  scanned.x = scanned.scan.op == op::product ? drawer.written() : drawer.read(scanned.in_place);
  scanned.y = drawer.written();
  // Streaming needs x and y to run the same way.
  if (scanned.x.order <= arrangement::mirrored && drawer.random.one_in(2)) scanned.y.order = scanned.x.order;
  if (scanned.totals) scanned.totals = drawer.written();
  return scanned;
}

scan_case as_reduction(scan_case scanned) {
  scanned.reduces = true;
  scanned.scan.exclusive = scanned.scan.reverse = scanned.in_place = false;
  scanned.totals = scanned.totals.value_or(scanned.y);
  return scanned;
}

void call_scan(const scan_case& scanned, const raw_tensor& x, const raw_tensor& y, const output& totals,
               const context& ctx, const input& offsets) {
  const scan_definition& scan = scanned.scan;
  scan_options options{
      .axis = scanned.size.axis, .op = scan.op, .reverse = scan.reverse, .offsets = offsets, .totals = totals};
  if (scan.init) options.init = *scan.init;
  if (scanned.reduces) {
    reduce(x.as(scan.input), totals, {options.axis, options.op, options.init, offsets}, ctx);
  } else if (scan.exclusive) {
    exclusive_scan(x.as(scan.input), y.as(scan.output), options, ctx);
  } else {
    inclusive_scan(x.as(scan.input), y.as(scan.output), options, ctx);
  }
}

extents totals_extents(const extents& size, const std::optional<raggedness>& ragged) {
  if (ragged) return size.with_length(std::ssize(ragged->lengths));
  dims shape = size.without_axis();
  shape.push_back(1);
  return {shape};
}

raw_tensor without_last_axis(const raw_tensor& totals) {
  return {totals.data, extents{totals.shape}.without_axis(), extents{totals.strides}.without_axis(), totals.where};
}

raw_tensor as_totals(const placed_tensor& totals, const std::optional<raggedness>& ragged) {
  return ragged ? totals.raw() : without_last_axis(totals.raw());
}

scan_trial::scan_trial(const scan_case& scanned, const site& place) : trial(place), case_(scanned) {
  const std::size_t output_bytes = size_of(scanned.scan.output);
  x_ = &add({"x", size_of(scanned.scan.input), scanned.size, scanned.x, /*guarded=*/scanned.in_place});
  if (!scanned.reduces) y_ = scanned.in_place ? x_ : &add({"y", output_bytes, scanned.size, scanned.y});
  if (scanned.totals)
    totals_ = &add({"totals", output_bytes, totals_extents(scanned.size, scanned.ragged), *scanned.totals});
  bounds_ = add_bounds(scanned.ragged, scanned.size);
}

void scan_trial::generate(random_source& random) {
  set_input(test::generate(case_.scan.input, case_.data, case_.size.rows(), case_.size.length(), random));
  bounds_.generate(random);
}

void scan_trial::call(const context& ctx) const {
  by_thrust_ = (ctx.backend == backend::thrust || ctx.backend == backend::prefer_thrust) &&
               place().where == location::cuda && platform::has_thrust();
  const output totals = totals_ != nullptr ? as_totals(*totals_, case_.ragged).as(case_.scan.output) : output();
  call_scan(case_, x_->raw(), raw_of(y_), totals, ctx, bounds_.inputs().offsets);
}

void scan_trial::check_outputs() {
  if (y_ != nullptr) result_ = y_->take_result();
  std::optional<item_rows> totals;
  if (totals_ != nullptr) totals = totals_result_ = totals_->take_result();
  if (case_.ragged) {
    check_ragged_rows(totals ? &*totals : nullptr);
  } else {
    check_scan(case_.scan, input_, y_ != nullptr ? &result_ : nullptr, totals ? &*totals : nullptr, by_thrust_);
  }
  const bool is_extremum = case_.scan.op == op::min || case_.scan.op == op::max;
  if (is_extremum && is_float(case_.scan.output)) check_against_host(totals ? &*totals : nullptr);
}

void scan_trial::check_ragged_rows(const item_rows* totals) const {
  const auto check = [&](const scan_definition& scan, const row_span& span, const item_rows* total) {
    try {
      const item_rows y = y_ != nullptr ? part_of(result_, span) : item_rows();
      check_scan(scan, part_of(input_, span), y_ != nullptr ? &y : nullptr, total, by_thrust_);
    } catch (const wrong_result& failure) {
      throw wrong_result("from " + item_name("x", span.dense_row, span.begin) + ", " + failure.what());
    }
  };
  std::int64_t row = 0;
  for (const row_span& span : bounds_.rows_of(input_)) {
    const item_rows total = totals != nullptr ? part_of(*totals, bounds_.total_of(row++)) : item_rows();
    check(case_.scan, span, totals != nullptr ? &total : nullptr);
  }
  // The greatest of one item is that item, converted.
  for (std::int64_t i = 0; y_ != nullptr && i < input_.length(); ++i) {
    for (row = 0; !bounds_.offsets_cover(i) && row < input_.rows(); ++row)
      check({case_.scan.input, case_.scan.output, op::max}, {row, i, 1}, nullptr);
  }
}

/// The reference leaves open which zero and which NaN wins, but all backends must choose the same.
void scan_trial::check_against_host(const item_rows* totals) {
  const std::int64_t rows = input_.rows();
  scan_case packed = case_;
  packed.size = {{rows, input_.length()}};
  const extents of_totals = totals_extents(packed.size, case_.ragged);
  item_rows y(size_of(case_.scan.output), rows, input_.length());
  item_rows host_totals(y.item_bytes(), rows, of_totals.length());
  const dims strides = strides_for(packed.size, arrangement::packed);
  call_scan(
      packed, {input_.at(0, 0), packed.size.shape, strides}, {y.at(0, 0), packed.size.shape, strides},
      output(host_totals.at(0, 0), case_.scan.output, case_.ragged ? of_totals.shape : dims{rows}, location::host), {},
      bounds_.offsets_on_host());
  if (y_ != nullptr) check_same_bits("against the host backend, y", result_, y);
  if (totals != nullptr) check_same_bits("against the host backend, totals", *totals, host_totals);
}

}  // namespace axiswise::test
