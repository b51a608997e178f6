#include "sort/composed_trials.hpp"

#include <algorithm>
#include <numeric>

namespace axiswise::test {

std::string to_string(const columns_case& sorted) {
  std::string text = "argsort_by " + to_string(sorted.size);
  for (const column_case& column : sorted.columns) {
    text += std::string(", ") + name_of(column.order.type) + ' ' + name_of(column.data) +
            (column.order.descending ? " descending" : "") +
            (column.order.nans == nan_order::least ? " nans_least " : " ") + to_string(column.placement);
  }
  return text + ", to " + name_of(sorted.index_type) + ' ' + to_string(sorted.indices);
}

columns_case any_columns(const extents& size, int count, random_source& random) {
  columns_case sorted{.size = size, .columns = {}, .index_type = random.pick({dtype::i32, dtype::i64, dtype::u32})};
  for (int i = 0; i < count; ++i) {
    const item_order order{random.pick(all_types), random.one_in(2),
                           random.pick({nan_order::greatest, nan_order::least})};
    sorted.columns.push_back({order, i + 1 < count ? random.pick({distribution::extremes, distribution::sixteen_values})
                                                   : random.pick(sort_distributions)});
  }
  return sorted;
}

columns_trial::columns_trial(const columns_case& sorted, const site& place)
    : trial(place),
      case_(sorted),
      indices_(&add({"indices", size_of(sorted.index_type), sorted.size, sorted.indices})) {
  for (const column_case& column : sorted.columns) {
    columns_.push_back(&add({"column", size_of(column.order.type), sorted.size, column.placement, /*guarded=*/false}));
  }
}

void columns_trial::generate(random_source& random) {
  const std::int64_t rows = case_.size.rows();
  const std::int64_t length = case_.size.length();
  std::vector<item_rows> keys;
  keys.reserve(columns_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const column_case& column = case_.columns[i];
    keys.push_back(columns_[i]->store(test::generate(column.order.type, column.data, rows, length, random)));
  }
  expected_ = item_rows(size_of(case_.index_type), rows, length);
  std::vector<std::int64_t> order(static_cast<std::size_t>(length));
  for (std::int64_t row = 0; row < rows; ++row) {
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const item_order& by = case_.columns[i].order;
        if (by.before(keys[i].bits(row, a), keys[i].bits(row, b))) return true;
        if (by.before(keys[i].bits(row, b), keys[i].bits(row, a))) return false;
      }
      return false;
    });
    for (std::int64_t i = 0; i < length; ++i) expected_.set_bits(row, i, order[i]);
  }
}

void columns_trial::call(const context& ctx) const {
  std::vector<sort_key> columns;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const item_order& by = case_.columns[i].order;
    columns.push_back({columns_[i]->raw().as(by.type), by.descending, by.nans});
  }
  argsort_by(columns, indices_->raw().as(case_.index_type), {.axis = case_.size.axis}, ctx);
}

void columns_trial::check_outputs() { check_same_bits("indices", indices_->take_result(), expected_); }

std::string to_string(const records_case& sorted) {
  return to_string(sorted.sort) + ", records of " + std::to_string(sorted.fields);
}

records_case any_records(const extents& size, std::int64_t fields, random_source& random) {
  records_case sorted{any_sort(size, random), fields};
  sorted.sort.form = {sort_call::sort_by_key, random.pick(all_types)};
  sorted.sort.keys_in_place = random.one_in(3);
  sorted.sort.values_in_place = random.one_in(3);
  return sorted;
}

records_trial::records_trial(const records_case& sorted, const site& place) : trial(place), case_(sorted) {
  const sort_case& sort = sorted.sort;
  const std::size_t key_bytes = size_of(sort.type);
  const std::size_t field_bytes = size_of(sort.form.payload);
  extents with_fields{sort.size.shape, static_cast<std::int64_t>(sort.size.axis_index())};
  with_fields.shape.push_back(sorted.fields);
  operands_.keys = &add({"keys", key_bytes, sort.size, sort.keys, /*guarded=*/sort.keys_in_place});
  operands_.sorted_keys =
      sort.keys_in_place ? operands_.keys : &add({"sorted keys", key_bytes, sort.size, sort.sorted_keys});
  operands_.values = &add({"values", field_bytes, with_fields, sort.values, /*guarded=*/sort.values_in_place});
  operands_.sorted_payload =
      sort.values_in_place ? operands_.values : &add({"sorted values", field_bytes, with_fields, sort.sorted_payload});
  operands_.bounds = add_bounds(sort.ragged, sort.size);
}

void records_trial::generate(random_source& random) {
  const sort_case& sort = case_.sort;
  const std::int64_t length = sort.size.length();
  // Each field of each row of keys is a row of the values.
  const std::int64_t value_rows = sort.size.rows() * case_.fields;
  const item_rows keys = operands_.keys->store(test::generate(sort.type, sort.data, sort.size.rows(), length, random));
  const item_rows values =
      operands_.values->store(test::generate(sort.form.payload, distribution::random_bits, value_rows, length, random));
  operands_.bounds.generate(random);
  const item_rows order = operands_.bounds.origins(keys, sort.type, sort.descending, sort.nans, sizeof(std::int32_t));
  item_rows order_of_fields(sizeof(std::int32_t), value_rows, length);
  for (std::int64_t row = 0; row < value_rows; ++row) {
    for (std::int64_t i = 0; i < length; ++i) order_of_fields.set_bits(row, i, order.bits(row / case_.fields, i));
  }
  operands_.expected_keys = permuted(keys, order);
  operands_.expected_payload = permuted(values, order_of_fields);
}

}  // namespace axiswise::test
