#include "indexing/gather_trial.hpp"

#include "harness/distributions.hpp"

namespace axiswise::test {

std::string to_string(const gather_case& gathering) {
  return "gather by " + to_string(gathering.indices) + ", " + name_of(gathering.type) + ' ' + to_string(gathering.x) +
         " to " + to_string(gathering.y) + (gathering.fill ? ", fill " + std::to_string(*gathering.fill) : "");
}

gather_case any_gather(const index_input& indices, dtype type, random_source& random) {
  gather_case gathering{indices, type};
  const bool has_sign = is_float(type) || is_signed_integer(type);
  if (!random.one_in(3)) gathering.fill = type == dtype::boolean ? 1 : random.pick({77, has_sign ? -3 : 201});
  return gathering;
}

gather_case any_gather(const index_input& indices, random_source& random) {
  return any_gather(indices, random.pick(all_types), random);
}

gather_case random_gather(std::int64_t most_items, random_source& random) {
  gather_case gathering = any_gather(random_indices(most_items, random), random);
  gathering.x = any_input_layout(random);
  gathering.y = any_output_layout(random);
  return gathering;
}

gather_trial::gather_trial(const gather_case& gathering, const site& place)
    : trial(place),
      case_(gathering),
      x_(add({"x", size_of(gathering.type), gathering.indices.x_size(), gathering.x, /*guarded=*/false})),
      indices_(add(gathering.indices.described())),
      y_(add({"y", size_of(gathering.type), gathering.indices.size, gathering.y})) {}

void gather_trial::generate(random_source& random) {
  const item_rows x = x_.store(test::generate(case_.type, distribution::random_bits, case_.indices.x_size(), random));
  const int fill = case_.fill.value_or(0);
  expected_ = gathered(x, case_.indices.generate(indices_, random),
                       is_float(case_.type) ? encode_float(case_.type, fill) : static_cast<std::uint64_t>(fill));
}

void gather_trial::call(const context& ctx) const {
  gather_options options{.axis = case_.indices.size.axis, .negative = case_.indices.negative};
  if (case_.fill) options.fill = *case_.fill;
  gather(x_.raw().as(case_.type), indices_.raw().as(case_.indices.type), y_.raw().as(case_.type), options, ctx);
}

}  // namespace axiswise::test
