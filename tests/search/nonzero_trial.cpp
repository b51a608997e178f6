#include "search/nonzero_trial.hpp"

#include <utility>

#include "axiswise/search.hpp"
#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"

namespace axiswise::test {

std::string to_string(const nonzero_case& finding) {
  return "nonzero " + to_string(finding.size) + ' ' + name_of(finding.data) + " with " + std::to_string(finding.zeros) +
         " zeros, " + name_of(finding.type) + ' ' + to_string(finding.mask) + ", indices " +
         to_string(finding.indices) + ", counts " + to_string(finding.counts);
}

nonzero_case any_nonzero(const extents& size, dtype type, random_source& random) {
  using enum distribution;
  return {.size = size,
          .type = type,
          .zeros = random.pick({0.0, 0.01, 0.5, 0.5, 0.9, 0.999, 1.0}),
          .data = random.pick({odd_bits, odd_bits, signed_zeros, extremes, short_mantissas, half_nan}),
          .indices = {random.pick(index_types)},
          .counts = {random.pick(index_types)}};
}

nonzero_case any_nonzero(const extents& size, random_source& random) {
  return any_nonzero(size, random.one_in(3) ? dtype::boolean : random.pick(all_types), random);
}

nonzero_case with_any_layouts(nonzero_case finding, random_source& random) {
  finding.mask = any_input_layout(random);
  finding.indices.placement = any_output_layout(random);
  finding.counts.placement = any_output_layout(random);
  return finding;
}

nonzero_case random_nonzero(std::int64_t most_items, random_source& random) {
  return with_any_layouts(any_nonzero(any_extents(most_items, random), random), random);
}

nonzero_trial::nonzero_trial(const nonzero_case& finding, const site& place)
    : trial(place),
      case_(finding),
      mask_(add({"mask", size_of(finding.type), finding.size, finding.mask, /*guarded=*/false})),
      indices_(add(finding.indices.described("indices", finding.size))),
      counts_(add(finding.counts.described("counts", totals_extents(finding.size)))) {}

void nonzero_trial::generate(random_source& random) {
  item_rows mask = test::generate(case_.type, case_.data, case_.size, random);
  const std::uint64_t sign = is_float(case_.type) ? top_bit(case_.type) : 0;
  for (std::int64_t row = 0; row < mask.rows(); ++row) {
    for (std::int64_t i = 0; i < mask.length(); ++i) {
      if (random.uniform() < case_.zeros) mask.set_bits(row, i, random.bits() & sign);
    }
  }
  expected_ = nonzero_positions(mask_.store(std::move(mask)), case_.type);
}

void nonzero_trial::call(const context& ctx) const {
  nonzero(mask_.raw().as(case_.type), indices_.raw().as(case_.indices.type),
          without_last_axis(counts_.raw()).as(case_.counts.type), {.axis = case_.size.axis}, ctx);
}

void nonzero_trial::check_outputs() {
  check_list_lengths("counts", counts_, expected_);
  check_lists("indices", indices_, expected_);
}

}  // namespace axiswise::test
