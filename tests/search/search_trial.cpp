#include "search/search_trial.hpp"

#include <utility>

#include "axiswise/search.hpp"
#include "harness/sizes.hpp"

namespace axiswise::test {
namespace {

/// Most queries are items of their row, or one bit pattern from one. The rest are special values.
item_rows queries_for(const search_case& searching, const item_rows& sorted, random_source& random) {
  const dtype type = searching.order.type;
  item_rows queries = generate(type, distribution::extremes, searching.size, random);
  for (std::int64_t row = 0; row < queries.rows() && sorted.length() != 0; ++row) {
    for (std::int64_t i = 0; i < queries.length(); ++i) {
      if (random.one_in(16)) continue;
      const std::uint64_t item = sorted.bits(searching.one_sorted_row ? 0 : row, random.below(sorted.length()));
      queries.set_bits(row, i, (item + random.pick({-1, 0, 0, 1})) & all_bits(type));
    }
  }
  return queries;
}

}  // namespace

std::string to_string(const search_case& searching) {
  const item_order& order = searching.order;
  return std::string(searching.right ? "search right " : "search left ") + to_string(searching.size.shape) + ' ' +
         to_string(searching.queries) + " in " + to_string(searching.sorted_size().shape) + ' ' +
         to_string(searching.sorted) + ", " + name_of(order.type) + ' ' + name_of(searching.data) +
         (order.descending ? " descending" : "") + (order.nans == nan_order::least ? " nans_least" : "") +
         (searching.left_unsorted ? " unsorted" : "") + ", positions " + to_string(searching.positions);
}

search_case any_search(const extents& size, std::int64_t sorted_length, dtype type, random_source& random) {
  return {.size = {size.shape},
          .sorted_length = sorted_length,
          .one_sorted_row = random.one_in(2),
          .order = {type, /*descending=*/random.one_in(2), random.pick({nan_order::greatest, nan_order::least})},
          .right = random.one_in(2),
          .data = random.one_in(2) ? distribution::random_bits : random.pick(sort_distributions),
          .positions = {random.pick(index_types)}};
}

search_case any_search(const extents& size, std::int64_t sorted_length, random_source& random) {
  return any_search(size, sorted_length, random.pick(all_types), random);
}

search_case with_any_layouts(search_case searching, random_source& random) {
  searching.sorted = any_input_layout(random);
  searching.queries = any_input_layout(random);
  searching.positions.placement = any_output_layout(random);
  return searching;
}

search_case random_search(std::int64_t most_items, random_source& random) {
  search_case searching = any_search(any_extents(most_items, random), 1, random);
  searching.sorted_length = any_length(most_items / searching.sorted_size().rows(), random);
  return with_any_layouts(searching, random);
}

search_trial::search_trial(const search_case& searching, const site& place)
    : trial(place),
      case_(searching),
      sorted_(add({"sorted", size_of(case_.order.type), case_.sorted_size(), case_.sorted, /*guarded=*/false})),
      queries_(add({"queries", size_of(case_.order.type), case_.size, case_.queries, /*guarded=*/false})),
      positions_(add(case_.positions.described("positions", case_.size))) {}

void search_trial::generate(random_source& random) {
  const auto [type, descending, nans] = case_.order;
  item_rows items = test::generate(type, case_.data, case_.sorted_size(), random);
  if (!case_.left_unsorted) items = permuted(items, stable_order(items, type, descending, nans, sizeof(std::int32_t)));
  const item_rows sorted = sorted_.store(std::move(items));
  const item_rows queries = queries_.store(queries_for(case_, sorted, random));
  if (!case_.left_unsorted) expected_ = insertion_points(sorted, queries, case_.order, case_.right);
}

void search_trial::call(const context& ctx) const {
  const auto [type, descending, nans] = case_.order;
  searchsorted(sorted_.raw().as(type), queries_.raw().as(type), positions_.raw().as(case_.positions.type),
               {.right = case_.right, .descending = descending, .nans = nans}, ctx);
}

void search_trial::check_outputs() {
  if (!case_.left_unsorted) return check_lists("positions", positions_, expected_);
  const item_rows positions = positions_.take_result();
  for (std::int64_t row = 0; row < positions.rows(); ++row) {
    for (std::int64_t i = 0; i < positions.length(); ++i) {
      if (positions.bits(row, i) <= static_cast<std::uint64_t>(case_.sorted_length)) continue;
      throw wrong_result(item_name("positions", row, i) + " is outside the row");
    }
  }
}

}  // namespace axiswise::test
