#include "group_by/group_trial.hpp"

#include "axiswise/group_by.hpp"

namespace axiswise::test {

std::string to_string(const group_case& tested) {
  return "group_by " + to_string(tested.ids) + ", order " + to_string(tested.order) + ", offsets " +
         to_string(tested.offsets) + (tested.inverse ? ", inverse " + to_string(*tested.inverse) : "");
}

group_case any_groups(std::int64_t length, std::int64_t groups, random_source& random) {
  const auto any_output = [&] { return index_output{random.pick(index_types), any_output_layout(random)}; };
  group_case tested{any_indices(rows_of(1, length), groups, random), any_output(), any_output(), any_output()};
  if (tested.ids.negative == negative_index::wrap) tested.ids.negative = negative_index::skip;
  tested.ids.placement = any_input_layout(random);
  if (random.one_in(3)) tested.inverse.reset();
  return tested;
}

group_trial::group_trial(const group_case& tested, const site& place)
    : trial(place),
      case_(tested),
      ids_(add(tested.ids.described())),
      order_(add(tested.order.described("order", tested.ids.size))),
      offsets_(add(tested.offsets.described("offsets", rows_of(1, tested.ids.positions + 1)))) {
  if (tested.inverse) inverse_ = &add(tested.inverse->described("inverse", tested.ids.size));
}

void group_trial::generate(random_source& random) {
  const item_rows ids = case_.ids.generate(ids_, random).indices;
  members_.assign(case_.ids.positions, {});
  for (std::int64_t i = 0; i < ids.length(); ++i) {
    const std::int64_t id = decode_signed(case_.ids.type, ids.bits(0, i));
    if (id >= 0 && id < case_.ids.positions) members_[id].push_back(i);
  }
}

void group_trial::call(const context& ctx) const {
  group_by(ids_.raw().as(case_.ids.type), order_.raw().as(case_.order.type), offsets_.raw().as(case_.offsets.type),
           {inverse_ != nullptr ? inverse_->raw().as(case_.inverse->type) : output()}, ctx);
}

void group_trial::check_outputs() {
  std::vector<std::int64_t> order;
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int64_t> inverse(case_.items(), -1);
  for (const std::vector<std::int64_t>& group : members_) {
    for (const std::int64_t item : group) {
      inverse[item] = std::ssize(order);
      order.push_back(item);
    }
    offsets.push_back(std::ssize(order));
  }
  check_lists("offsets", offsets_, {offsets});
  check_lists("order", order_, {order});
  if (inverse_ != nullptr) check_lists("inverse", *inverse_, {inverse});
}

}  // namespace axiswise::test
