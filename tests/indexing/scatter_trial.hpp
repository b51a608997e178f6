#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/distributions.hpp"
#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

inline constexpr std::optional<op> all_reductions[] = {std::nullopt, op::sum, op::product, op::min, op::max};

class scatter_trial;

struct scatter_case {
  using trial_type = scatter_trial;

  index_input indices;
  dtype type = dtype::f32;
  std::optional<op> reduce = {};
  distribution data = distribution::normal;  ///< of x and the updates
  layout x = {};
  layout updates = {};
  layout y = {};  ///< unused in place
  bool in_place = false;

  [[nodiscard]] std::int64_t items() const { return indices.size.items(); }
};

std::string to_string(const scatter_case& scattering);

bool is_allowed(dtype type, std::optional<op> reduce);

/// A case with x, y and the updates packed, with data that suits the arithmetic, and in place by chance.
scatter_case any_scatter(const index_input& indices, dtype type, std::optional<op> reduce, random_source& random);
scatter_case any_scatter(const index_input& indices, random_source& random);

/// Leaves the layouts of x, y and the updates to chance.
scatter_case with_any_layouts(scatter_case scattering, random_source& random);

/// Everything is left to chance, sizes and layouts too.
scatter_case random_scatter(std::int64_t most_items, random_source& random);

class scatter_trial : public trial {
 public:
  scatter_trial(const scatter_case& scattering, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

  /// What the last `check` found.
  [[nodiscard]] const item_rows& result() const { return result_; }

 private:
  void check_outputs() override;

  scatter_case case_;
  placed_tensor& x_;
  placed_tensor& indices_;
  placed_tensor& updates_;
  placed_tensor& y_;
  item_rows x_items_;
  addressing addressing_;
  item_rows update_items_;
  item_rows result_;
};

}  // namespace axiswise::test
