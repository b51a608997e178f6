#pragma once

#include <optional>
#include <string>

#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

class group_trial;

struct group_case {
  using trial_type = group_trial;

  index_input ids;  ///< of one row; its positions are the groups
  index_output order = {};
  index_output offsets = {};
  std::optional<index_output> inverse = index_output{};

  [[nodiscard]] std::int64_t items() const { return ids.size.items(); }
};

std::string to_string(const group_case& tested);

/// Types, layouts and the pattern of ids are left to chance.
group_case any_groups(std::int64_t length, std::int64_t groups, random_source& random);

class group_trial : public trial {
 public:
  group_trial(const group_case& tested, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  group_case case_;
  placed_tensor& ids_;
  placed_tensor& order_;
  placed_tensor& offsets_;
  placed_tensor* inverse_ = nullptr;
  position_lists members_;  // of each group
};

}  // namespace axiswise::test
