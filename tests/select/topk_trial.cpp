#include "select/topk_trial.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

/// Every byte after a shorter row's items is `padding`.
item_rows first_of_each_row(const item_rows& items, const std::vector<row_span>& rows, std::int64_t count,
                            std::uint64_t padding) {
  item_rows first(items.item_bytes(), std::ssize(rows), count);
  for (std::int64_t row = 0; row < first.rows(); ++row) {
    const row_span& span = rows[row];
    std::memcpy(first.at(row, 0), items.at(span.dense_row, span.begin),
                std::min(count, span.length) * items.item_bytes());
    for (std::int64_t i = span.length; i < count; ++i) first.set_bits(row, i, padding);
  }
  return first;
}

}  // namespace

extents topk_case::result_size() const {
  if (ragged && ragged->by_offsets) return {{ragged->lengths.size(), k}};
  return size.with_length(k);
}

std::string to_string(const topk_case& selected) {
  std::ostringstream text;
  text << (selected.largest ? "largest " : "smallest ") << selected.k << " of " << to_string(selected.size)
       << to_string(selected.ragged) << ' ' << name_of(selected.data)
       << (selected.nans == nan_order::least ? " nans_least" : "") << ", " << name_of(selected.type) << ' '
       << to_string(selected.x);
  if (selected.has_values()) text << ", values " << (selected.in_place ? "in place" : to_string(selected.values));
  if (selected.has_indices())
    text << ", indices " << name_of(selected.index_type) << ' ' << to_string(selected.indices);
  return text.str();
}

std::int64_t any_k(std::int64_t length, random_source& random) {
  return 1 + random.below(std::min(length, random.pick<std::int64_t>({8, 64, 64, 2048, length})));
}

topk_case any_topk(const extents& size, std::int64_t k, dtype type, random_source& random) {
  return {.size = size,
          .k = k,
          .type = type,
          .data = random.one_in(3)   ? distribution::normal
                  : random.one_in(2) ? random.pick(selection_distributions)
                                     : random.pick(sort_distributions),
          .largest = !random.one_in(3),
          .nans = random.pick({nan_order::greatest, nan_order::least}),
          .outputs = random.one_in(3) ? random.pick({topk_outputs::values, topk_outputs::indices}) : topk_outputs::both,
          .index_type = random.pick({dtype::i32, dtype::i64})};
}

topk_case any_topk(const extents& size, random_source& random) {
  const std::int64_t k = any_k(size.length(), random);
  return any_topk(size, k, random.pick(all_types), random);
}

void call_topk(const topk_case& selected, const raw_tensor& x, const raw_tensor& values, const raw_tensor& indices,
               const context& ctx, const ragged_inputs& ragged) {
  topk(x.as(selected.type), selected.k, selected.has_values() ? values.as(selected.type) : output(),
       selected.has_indices() ? indices.as(selected.index_type) : output(),
       {.axis = selected.size.axis,
        .largest = selected.largest,
        .nans = selected.nans,
        .offsets = ragged.offsets,
        .lengths = ragged.lengths},
       ctx);
}

topk_trial::topk_trial(const topk_case& selected, const site& place) : trial(place), case_(selected) {
  const std::size_t key_bytes = size_of(selected.type);
  x_ = &add({"x", key_bytes, selected.size, selected.x, /*guarded=*/selected.in_place});
  if (selected.has_values()) {
    values_ = selected.in_place ? x_ : &add({"values", key_bytes, selected.result_size(), selected.values});
  }
  if (selected.has_indices()) {
    indices_ = &add({"indices", size_of(selected.index_type), selected.result_size(), selected.indices});
  }
  bounds_ = add_bounds(selected.ragged, selected.size);
}

void topk_trial::generate(random_source& random) {
  const item_rows x = x_->store(test::generate(case_.type, case_.data, case_.size.rows(), case_.size.length(), random));
  bounds_.generate(random);
  const item_rows order = bounds_.origins(x, case_.type, case_.largest, case_.nans, size_of(case_.index_type));
  expected_values_ = first_of_each_row(permuted(x, order), bounds_.rows_of(x), case_.k,
                                       case_.largest ? least_bits(case_.type) : greatest_bits(case_.type));
  expected_indices_ = first_of_each_row(bounds_.indices(order), bounds_.rows_of(x), case_.k, ~std::uint64_t{0});
}

void topk_trial::call(const context& ctx) const {
  call_topk(case_, raw_of(x_), raw_of(values_), raw_of(indices_), ctx, bounds_.inputs());
}

void topk_trial::check_outputs() {
  if (indices_ != nullptr) check_same_bits("indices", indices_->take_result(), expected_indices_);
  if (values_ != nullptr) check_same_bits("values", values_->take_result(), expected_values_);
}

}  // namespace axiswise::test
