#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

class gather_trial;

struct gather_case {
  using trial_type = gather_trial;

  index_input indices;
  dtype type = dtype::f32;
  std::optional<int> fill = {};
  layout x = {};
  layout y = {};
};

std::string to_string(const gather_case& gathering);

/// A case with x and y packed, and the fill left to chance.
gather_case any_gather(const index_input& indices, dtype type, random_source& random);
gather_case any_gather(const index_input& indices, random_source& random);

/// Everything is left to chance, sizes and layouts too.
gather_case random_gather(std::int64_t most_items, random_source& random);

class gather_trial : public trial {
 public:
  gather_trial(const gather_case& gathering, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override { check_same_bits("y", y_.take_result(), expected_); }

  gather_case case_;
  placed_tensor& x_;
  placed_tensor& indices_;
  placed_tensor& y_;
  item_rows expected_;
};

}  // namespace axiswise::test
