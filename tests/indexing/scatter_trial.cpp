#include "indexing/scatter_trial.hpp"

#include "scan/scan_trial.hpp"

namespace axiswise::test {
namespace {

/// No product of this many factors from 1/2 to 2 leaves the range of f32.
constexpr std::int64_t few_factors = 100;

/// Data in which a lost update shows, and whose floats overflow in no grouping.
distribution data_for(const scatter_case& scattering, random_source& random) {
  using enum distribution;
  if (!scattering.reduce) return random_bits;
  if (scattering.reduce == op::min || scattering.reduce == op::max) {
    return random.pick({normal, normal, rare_specials, signed_zeros, random_bits});
  }
  if (!is_float(scattering.type)) return scattering.reduce == op::product ? odd_bits : random_bits;
  if (scattering.reduce == op::sum) return random.pick({small_integers, small_integers, normal, rare_specials});
  return scattering.indices.size.length() <= few_factors ? random.pick({exact_factors, near_one}) : near_one;
}

}  // namespace

std::string to_string(const scatter_case& scattering) {
  return std::string("scatter ") + (scattering.reduce ? name_of(*scattering.reduce) : "last") + " by " +
         to_string(scattering.indices) + ", " + name_of(scattering.data) + ' ' + name_of(scattering.type) + ' ' +
         to_string(scattering.x) + (scattering.in_place ? " in place" : " to " + to_string(scattering.y)) +
         ", updates " + to_string(scattering.updates);
}

bool is_allowed(dtype type, std::optional<op> reduce) { return !reduce || is_allowed(type, type, *reduce); }

scatter_case any_scatter(const index_input& indices, dtype type, std::optional<op> reduce, random_source& random) {
  scatter_case scattering{.indices = indices, .type = type, .reduce = reduce, .in_place = random.one_in(2)};
  scattering.data = data_for(scattering, random);
  return scattering;
}

scatter_case any_scatter(const index_input& indices, random_source& random) {
  for (;;) {
    const dtype type = random.pick(all_types);
    const std::optional<op> reduce = random.one_in(3) ? std::nullopt : random.pick(all_reductions);
    if (is_allowed(type, reduce)) return any_scatter(indices, type, reduce, random);
  }
}

scatter_case with_any_layouts(scatter_case scattering, random_source& random) {
  scattering.x = scattering.in_place ? any_output_layout(random) : any_input_layout(random);
  scattering.y = any_output_layout(random);
  // A long product of one repeated factor overflows.
  const bool may_repeat = scattering.reduce != op::product || scattering.indices.size.length() <= few_factors;
  scattering.updates = may_repeat ? any_input_layout(random) : any_output_layout(random);
  return scattering;
}

scatter_case random_scatter(std::int64_t most_items, random_source& random) {
  return with_any_layouts(any_scatter(random_indices(most_items, random), random), random);
}

scatter_trial::scatter_trial(const scatter_case& scattering, const site& place)
    : trial(place),
      case_(scattering),
      x_(add({"x", size_of(case_.type), case_.indices.x_size(), case_.x, /*guarded=*/case_.in_place})),
      indices_(add(case_.indices.described())),
      updates_(add({"updates", size_of(case_.type), case_.indices.size, case_.updates, /*guarded=*/false})),
      y_(case_.in_place ? x_ : add({"y", size_of(case_.type), case_.indices.x_size(), case_.y})) {}

void scatter_trial::generate(random_source& random) {
  x_items_ = x_.store(test::generate(case_.type, case_.data, case_.indices.x_size(), random));
  addressing_ = case_.indices.generate(indices_, random);
  update_items_ = updates_.store(test::generate(case_.type, case_.data, case_.indices.size, random));
}

void scatter_trial::call(const context& ctx) const {
  scatter(x_.raw().as(case_.type), indices_.raw().as(case_.indices.type), updates_.raw().as(case_.type),
          y_.raw().as(case_.type),
          {.axis = case_.indices.size.axis, .negative = case_.indices.negative, .reduce = case_.reduce}, ctx);
}

void scatter_trial::check_outputs() {
  result_ = y_.take_result();
  check_scatter(case_.type, case_.reduce, x_items_, addressing_, update_items_, result_);
}

}  // namespace axiswise::test
