#include "custom/trials.hpp"

#include <sstream>
#include <utility>

#include "scan/scan_trial.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

/// x -> a x + b, modulo 2^64 until it is written.
struct affine_map {
  std::uint64_t a = 0;
  std::uint64_t b = 0;
};

affine_map read_record(const std::byte* record, record_format format) {
  affine_map map;
  copy_item(&map.a, record, format.word_bytes);
  copy_item(&map.b, record + format.word_bytes, format.word_bytes);
  return map;
}

void write_record(std::byte* record, record_format format, affine_map map) {
  for (std::size_t i = 0; i < format.words; ++i) {
    const std::uint64_t word = i == 0 ? map.a : i == 1 ? map.b : seal_word(map.a, map.b, i);
    copy_item(record + i * format.word_bytes, &word, format.word_bytes);
  }
}

/// Odd scales, so that no map forgets the ones before it.
item_rows random_records(record_format format, const extents& size, random_source& random) {
  item_rows records(format.bytes(), size.rows(), size.length());
  for (std::int64_t row = 0; row < records.rows(); ++row) {
    for (std::int64_t i = 0; i < records.length(); ++i)
      write_record(records.at(row, i), format, {random.bits() | 1, random.bits()});
  }
  return records;
}

/// Breaks the seals of the records outside every row, so that the comparator or operator would notice one.
item_rows spoiled_outside(const ragged_bounds& bounds, item_rows records, record_format format) {
  const auto flip_seals = [&](const row_span& span) {
    for (std::int64_t i = span.begin; i < span.begin + span.length; ++i)
      records.at(span.dense_row, i)[2 * format.word_bytes] ^= std::byte{1};
  };
  for (std::int64_t row = 0; row < records.rows(); ++row) flip_seals({row, 0, records.length()});
  for (const row_span& span : bounds.rows_of(records)) flip_seals(span);
  return records;
}

std::string placement_of(const layout& from, const layout& to, bool in_place) {
  return to_string(from) + (in_place ? " in place" : " to " + to_string(to));
}

}  // namespace

custom_trial::custom_trial(const site& place) : trial(place), flag_(add({"the garbage flag", sizeof(int), {{1}}})) {}

void custom_trial::check_saw_no_garbage() {
  require(flag_.take_result().bits(0, 0) != 1, "the comparator or operator was given something that is not an item");
}

std::string to_string(const custom_sort_case& sorted) {
  std::ostringstream text;
  text << sorted.sort.name << ' ' << to_string(sorted.size) << to_string(sorted.ragged) << " of "
       << sorted.sort.keys.bytes() << " + " << sorted.sort.payload_bytes << " bytes"
       << (sorted.descending ? " descending" : "") << ", key mask " << std::hex << sorted.key_mask << ", "
       << placement_of(sorted.from, sorted.to, sorted.in_place);
  return text.str();
}

custom_sort_trial::custom_sort_trial(const custom_sort_case& sorted, const site& place)
    : custom_trial(place), case_(sorted) {
  using enum custom_sort_call::kind;
  const auto add_input = [&](const char* name, std::size_t bytes) {
    return &add({name, bytes, sorted.size, sorted.from, /*guarded=*/sorted.in_place});
  };
  const auto add_output = [&](const char* name, std::size_t bytes, placed_tensor* source) {
    return sorted.in_place && source != nullptr ? source : &add({name, bytes, sorted.size, sorted.to});
  };
  operands_.keys = add_input("keys", sorted.sort.keys.bytes());
  if (sorted.sort.form != argsort)
    operands_.sorted_keys = add_output("sorted keys", sorted.sort.keys.bytes(), operands_.keys);
  if (sorted.sort.form == sort_by_key) operands_.values = add_input("values", sorted.sort.payload_bytes);
  if (sorted.sort.form != sort)
    operands_.sorted_payload = add_output("sorted payload", sorted.sort.payload_bytes, operands_.values);
  operands_.bounds = add_bounds(sorted.ragged, sorted.size);
}

void custom_sort_trial::generate(random_source& random) {
  operands_.bounds.generate(random);
  const item_rows keys = operands_.keys->store(
      spoiled_outside(operands_.bounds, random_records(case_.sort.keys, case_.size, random), case_.sort.keys));
  item_rows compared(sizeof(std::uint64_t), keys.rows(), keys.length());
  for (std::int64_t row = 0; row < keys.rows(); ++row) {
    for (std::int64_t i = 0; i < keys.length(); ++i) {
      compared.set_bits(row, i, read_record(keys.at(row, i), case_.sort.keys).a & case_.key_mask);
    }
  }
  const bool has_indices = case_.sort.form == custom_sort_call::kind::argsort;
  item_rows order = operands_.bounds.origins(compared, dtype::u64, case_.descending, nan_order::greatest,
                                             has_indices ? case_.sort.payload_bytes : 4);
  operands_.expected_keys = permuted(keys, order);
  const std::size_t word_bytes = case_.sort.payload_bytes % 4 == 0 ? 4 : 1;
  operands_.expected_payload =
      operands_.values == nullptr
          ? operands_.bounds.indices(std::move(order))
          : permuted(operands_.values->store(
                         random_records({word_bytes, case_.sort.payload_bytes / word_bytes}, case_.size, random)),
                     order);
}

void custom_sort_trial::call(const context& ctx) const {
  auto [keys, sorted_keys, values, sorted_payload, ragged] = operands_.raw();
  if (case_.values_as_records) {
    for (raw_tensor* tensor : {&values, &sorted_payload}) {
      tensor->shape.push_back(1);
      tensor->strides.push_back(1);
    }
  }
  const sort_options options{
      .axis = case_.size.axis, .descending = case_.descending, .offsets = ragged.offsets, .lengths = ragged.lengths};
  case_.sort.call({keys, sorted_keys, values, sorted_payload, case_.key_mask, garbage_flag(), options, ctx});
}

void custom_sort_trial::check_outputs() {
  check_saw_no_garbage();
  operands_.check_outputs();
}

std::string to_string(const custom_scan_case& scanned) {
  std::ostringstream text;
  text << (scanned.exclusive ? "exclusive" : "inclusive") << " scan " << to_string(scanned.size)
       << to_string(scanned.ragged) << " of " << scanned.scan.items.bytes() << " bytes"
       << (scanned.reverse ? " reverse" : "") << (scanned.totals ? " with totals" : "") << ", "
       << placement_of(scanned.from, scanned.to, scanned.in_place);
  return text.str();
}

custom_scan_trial::custom_scan_trial(const custom_scan_case& scanned, const site& place)
    : custom_trial(place), case_(scanned) {
  const std::size_t bytes = scanned.scan.items.bytes();
  x_ = &add({"x", bytes, scanned.size, scanned.from, /*guarded=*/scanned.in_place});
  y_ = scanned.in_place ? x_ : &add({"y", bytes, scanned.size, scanned.to});
  if (scanned.totals) totals_ = &add({"totals", bytes, totals_extents(scanned.size, scanned.ragged)});
  bounds_ = add_bounds(scanned.ragged, scanned.size);
}

void custom_scan_trial::generate(random_source& random) {
  const record_format format = case_.scan.items;
  bounds_.generate(random);
  const item_rows x = x_->store(spoiled_outside(bounds_, random_records(format, case_.size, random), format));
  const std::vector<row_span> rows = bounds_.rows_of(x);
  // It is not neutral, so that any second use shows. A graph holds it by value, so replays keep it.
  if (identity_.rows() == 0) identity_ = random_records(format, rows_of(1, 1), random);
  expected_ = x;
  expected_totals_ = item_rows(format.bytes(), x.rows(), totals_extents(case_.size, case_.ragged).length());
  for (std::int64_t number = 0; number < std::ssize(rows); ++number) {
    const auto [row, begin, length] = rows[number];
    affine_map running = read_record(identity_.at(0, 0), format);
    for (std::int64_t step = 0; step < length; ++step) {
      const std::int64_t i = begin + (case_.reverse ? length - 1 - step : step);
      const affine_map item = read_record(x.at(row, i), format);
      const affine_map next{item.a * running.a, item.a * running.b + item.b};
      write_record(expected_.at(row, i), format, case_.exclusive ? running : next);
      running = next;
    }
    const row_span total = bounds_.total_of(number);
    write_record(expected_totals_.at(total.dense_row, total.begin), format, running);
  }
}

void custom_scan_trial::call(const context& ctx) const {
  const raw_tensor totals = totals_ != nullptr ? as_totals(*totals_, case_.ragged) : raw_tensor{};
  case_.scan.call({x_->raw(),
                   y_->raw(),
                   totals,
                   identity_.at(0, 0),
                   garbage_flag(),
                   case_.exclusive,
                   {.axis = case_.size.axis, .reverse = case_.reverse, .offsets = bounds_.inputs().offsets},
                   ctx});
}

void custom_scan_trial::check_outputs() {
  check_saw_no_garbage();
  check_same_bits("y", y_->take_result(), expected_);
  if (totals_ != nullptr) check_same_bits("totals", totals_->take_result(), expected_totals_);
}

}  // namespace axiswise::test
