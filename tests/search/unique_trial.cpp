#include "search/unique_trial.hpp"

#include "axiswise/search.hpp"
#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

/// The span lies around zero, at an end of the type's range, or anywhere.
item_rows items_in_span(dtype type, std::int64_t rows, std::int64_t length, std::int64_t span, random_source& random) {
  const auto width = static_cast<std::uint64_t>(span);
  const std::uint64_t low =
      random.pick<std::uint64_t>({0, 0 - width / 2, least_bits(type), greatest_bits(type) - width + 1, random.bits()});
  item_rows items(size_of(type), rows, length);
  for (std::int64_t i = 0; i < rows * length; ++i) {
    const std::uint64_t offset = i == length / 3 ? width - 1 : i == length / 2 ? 0 : random.below(span);
    items.set_bits(i / length, i % length, (low + offset) & all_bits(type));
  }
  return items;
}

output output_or_absent(const placed_tensor* tensor, const std::optional<index_output>& wanted) {
  return wanted ? tensor->raw().as(wanted->type) : output();
}

}  // namespace

std::string to_string(const unique_case& finding) {
  std::string text = "unique of " + to_string(finding.size()) + ' ' +
                     (finding.span ? "in a span of " + std::to_string(*finding.span) : name_of(finding.data)) +
                     (finding.sorted ? ", " : " by first appearance, ") + name_of(finding.type) + ' ' +
                     to_string(finding.x) + (finding.in_place ? " in place" : " to " + to_string(finding.values)) +
                     ", num_unique " + name_of(finding.num_unique_type);
  if (finding.first) text += ", first " + to_string(*finding.first);
  if (finding.inverse) text += ", inverse " + to_string(*finding.inverse);
  if (finding.counts) text += ", counts " + to_string(*finding.counts);
  return text;
}

unique_case any_unique(std::int64_t length, dtype type, random_source& random) {
  const auto any_output = [&]() -> std::optional<index_output> {
    if (random.one_in(4)) return std::nullopt;
    return index_output{random.pick(index_types)};
  };
  return {.length = length,
          .type = type,
          .data = random.pick(sort_distributions),
          .span = random.one_in(3) ? std::optional(any_length(4 * length + 1, random)) : std::nullopt,
          .sorted = random.one_in(2),
          .first = any_output(),
          .inverse = any_output(),
          .counts = any_output(),
          .num_unique_type = random.pick(index_types),
          .in_place = random.one_in(3)};
}

unique_case any_unique(std::int64_t length, random_source& random) {
  return any_unique(length, random.pick(all_types), random);
}

unique_case with_any_layouts(unique_case finding, random_source& random) {
  finding.x = finding.in_place ? any_output_layout(random) : any_input_layout(random);
  finding.values = any_output_layout(random);
  for (std::optional<index_output>* wanted : {&finding.first, &finding.inverse, &finding.counts}) {
    if (*wanted) (*wanted)->placement = any_output_layout(random);
  }
  return finding;
}

unique_case random_unique(std::int64_t most_items, random_source& random) {
  return with_any_layouts(any_unique(any_length(most_items, random), random), random);
}

unique_trial::unique_trial(const unique_case& finding, const site& place)
    : trial(place),
      case_(finding),
      x_(add({"x", size_of(finding.type), finding.size(), finding.x, /*guarded=*/finding.in_place})),
      values_(finding.in_place ? x_ : add({"values", size_of(finding.type), finding.size(), finding.values})),
      num_unique_(add({"num_unique", size_of(finding.num_unique_type), totals_extents(finding.size())})),
      first_(add_if_wanted("first", finding.first)),
      inverse_(add_if_wanted("inverse", finding.inverse)),
      counts_(add_if_wanted("counts", finding.counts)) {}

placed_tensor* unique_trial::add_if_wanted(const char* name, const std::optional<index_output>& wanted) {
  return wanted ? &add(wanted->described(name, case_.size())) : nullptr;
}

void unique_trial::generate(random_source& random) {
  const item_rows x = x_.store(case_.span ? items_in_span(case_.type, case_.rows, case_.length, *case_.span, random)
                                          : test::generate(case_.type, case_.data, case_.size(), random));
  expected_values_ = x;
  if (!case_.in_place) expected_values_.fill_bytes(test_memory::guard);
  expected_first_ = expected_inverse_ = expected_counts_ = {};
  for (std::int64_t row = 0; row < x.rows(); ++row) {
    const distinct_values found = find_distinct(part_of(x, {row, 0, x.length()}), case_.type, case_.sorted);
    for (std::int64_t value = 0; value < std::ssize(found.first); ++value)
      expected_values_.set_bits(row, value, x.bits(row, found.first[value]));
    expected_first_.push_back(found.first);
    expected_inverse_.push_back(found.inverse);
    expected_counts_.push_back(found.counts);
  }
}

void unique_trial::call(const context& ctx) const {
  unique(x_.raw().as(case_.type), values_.raw().as(case_.type),
         without_last_axis(num_unique_.raw()).as(case_.num_unique_type),
         {.sorted = case_.sorted,
          .first = output_or_absent(first_, case_.first),
          .inverse = output_or_absent(inverse_, case_.inverse),
          .counts = output_or_absent(counts_, case_.counts)},
         ctx);
}

void unique_trial::check_outputs() {
  check_list_lengths("num_unique", num_unique_, expected_first_);
  check_same_bits("values", values_.take_result(), expected_values_);
  if (first_ != nullptr) check_lists("first", *first_, expected_first_, test_memory::guard);
  if (inverse_ != nullptr) check_lists("inverse", *inverse_, expected_inverse_);
  if (counts_ != nullptr) check_lists("counts", *counts_, expected_counts_, test_memory::guard);
}

}  // namespace axiswise::test
