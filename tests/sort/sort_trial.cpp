#include "sort/sort_trial.hpp"

#include <sstream>
#include <utility>

#include "sort/reference.hpp"

namespace axiswise::test {

std::string to_string(const sort_case& sorted) {
  constexpr const char* calls[] = {"sort", "argsort", "sort_with_indices", "sort_by_key"};
  std::ostringstream text;
  text << calls[static_cast<int>(sorted.form.call)] << ' ' << to_string(sorted.size) << to_string(sorted.ragged) << ' '
       << name_of(sorted.data) << (sorted.edit != nullptr ? " edited" : "") << (sorted.descending ? " descending" : "")
       << (sorted.nans == nan_order::least ? " nans_least" : "") << ", " << name_of(sorted.type) << ' '
       << to_string(sorted.keys);
  if (sorted.has_sorted_keys()) text << (sorted.keys_in_place ? " in place" : " to " + to_string(sorted.sorted_keys));
  if (!sorted.has_payload()) return text.str();
  text << ", payload " << name_of(sorted.form.payload);
  if (sorted.has_values()) text << ' ' << to_string(sorted.values);
  text << (sorted.has_values() && sorted.values_in_place ? " in place" : " to " + to_string(sorted.sorted_payload));
  return text.str();
}

sort_case any_sort(const extents& size, dtype type, random_source& random) {
  return {.size = size,
          .type = type,
          .form = random.pick(all_sort_forms),
          .data = random.one_in(2) ? random.pick({distribution::normal, distribution::random_bits})
                                   : random.pick(sort_distributions),
          .descending = random.one_in(2),
          .nans = random.pick({nan_order::greatest, nan_order::least})};
}

sort_case any_sort(const extents& size, random_source& random) {
  return any_sort(size, random.pick(all_types), random);
}

void call_sort(const sort_case& sorted, const sort_tensors& tensors, const context& ctx) {
  const sort_options options{.axis = sorted.size.axis,
                             .descending = sorted.descending,
                             .nans = sorted.nans,
                             .offsets = tensors.ragged.offsets,
                             .lengths = tensors.ragged.lengths};
  const input keys = tensors.keys.as(sorted.type);
  const output sorted_keys = tensors.sorted_keys.as(sorted.type);
  const output sorted_payload = tensors.sorted_payload.as(sorted.form.payload);
  switch (sorted.form.call) {
    case sort_call::sort:
      return sort(keys, sorted_keys, options, ctx);
    case sort_call::argsort:
      return argsort(keys, sorted_payload, options, ctx);
    case sort_call::sort_with_indices:
      return sort_with_indices(keys, sorted_keys, sorted_payload, options, ctx);
    case sort_call::sort_by_key:
      return sort_by_key(keys, tensors.values.as(sorted.form.payload), sorted_keys, sorted_payload, options, ctx);
  }
}

sort_tensors sort_operands::raw() const {
  return {raw_of(keys), raw_of(sorted_keys), raw_of(values), raw_of(sorted_payload), bounds.inputs()};
}

void sort_operands::check_outputs() const {
  if (sorted_keys != nullptr) check_same_bits("sorted keys", sorted_keys->take_result(), expected_keys);
  if (sorted_payload != nullptr) check_same_bits("payload", sorted_payload->take_result(), expected_payload);
}

sort_trial::sort_trial(const sort_case& sorted, const site& place) : trial(place), case_(sorted) {
  const std::size_t key_bytes = size_of(sorted.type);
  const std::size_t payload_bytes = size_of(sorted.form.payload);
  operands_.keys = &add({"keys", key_bytes, sorted.size, sorted.keys, /*guarded=*/sorted.keys_in_place});
  if (sorted.has_sorted_keys()) {
    operands_.sorted_keys =
        sorted.keys_in_place ? operands_.keys : &add({"sorted keys", key_bytes, sorted.size, sorted.sorted_keys});
  }
  if (sorted.has_values()) {
    operands_.values = &add({"values", payload_bytes, sorted.size, sorted.values, /*guarded=*/sorted.values_in_place});
  }
  if (sorted.has_values() && sorted.values_in_place) {
    operands_.sorted_payload = operands_.values;
  } else if (sorted.has_payload()) {
    operands_.sorted_payload = &add({"sorted payload", payload_bytes, sorted.size, sorted.sorted_payload});
  }
  operands_.bounds = add_bounds(sorted.ragged, sorted.size);
}

void sort_trial::generate(random_source& random) {
  const auto fill = [&](placed_tensor& tensor, dtype type, distribution data, key_edit edit = nullptr) {
    item_rows items = test::generate(type, data, case_.size.rows(), case_.size.length(), random);
    for (std::int64_t row = 0; edit != nullptr && row < items.rows(); ++row) edit(items, row);
    return tensor.store(std::move(items));
  };
  const item_rows keys = fill(*operands_.keys, case_.type, case_.data, case_.edit);
  const std::size_t index_bytes = case_.has_values() ? sizeof(std::int32_t) : size_of(case_.form.payload);
  operands_.bounds.generate(random);
  item_rows order = operands_.bounds.origins(keys, case_.type, case_.descending, case_.nans, index_bytes);
  if (case_.has_sorted_keys()) operands_.expected_keys = permuted(keys, order);
  operands_.expected_payload =
      case_.has_values() ? permuted(fill(*operands_.values, case_.form.payload, distribution::random_bits), order)
                         : operands_.bounds.indices(std::move(order));
}

void sort_trial::call(const context& ctx) const { call_sort(case_, operands_.raw(), ctx); }

}  // namespace axiswise::test
