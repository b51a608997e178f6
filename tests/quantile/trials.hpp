// Both references read their answers off the stable sort.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "axiswise/quantile.hpp"
#include "harness/distributions.hpp"
#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

inline constexpr interpolation all_methods[] = {interpolation::linear, interpolation::lower, interpolation::higher,
                                                interpolation::nearest, interpolation::midpoint};

class kth_trial;
class quantile_trial;

struct kth_case {
  using trial_type = kth_trial;

  extents size;
  std::int64_t k = size.length() / 2;
  dtype type = dtype::f32;
  distribution data = distribution::normal;
  bool descending = false;
  nan_order nans = nan_order::greatest;
  layout x = {};
  std::optional<layout> values = layout{};
  std::optional<index_output> indices = index_output{};

  [[nodiscard]] std::int64_t items() const { return size.items(); }
};

struct quantile_case {
  using trial_type = quantile_trial;

  extents size;
  std::vector<double> q = {0.5};
  dtype type = dtype::f32;
  distribution data = distribution::normal;
  interpolation method = interpolation::linear;
  bool skip_nans = false;
  dtype y_type = dtype::f64;
  layout x = {};
  layout y = {};

  [[nodiscard]] std::int64_t items() const { return size.items(); }
};

std::string to_string(const kth_case& tested);
std::string to_string(const quantile_case& tested);

// Packed cases, with their data and options left to chance. A kth_value's rows are not empty.
kth_case any_kth(const extents& size, dtype type, random_source& random);
quantile_case any_quantiles(const extents& size, dtype type, random_source& random);

kth_case with_any_layouts(kth_case tested, random_source& random);
quantile_case with_any_layouts(quantile_case tested, random_source& random);

class kth_trial : public trial {
 public:
  kth_trial(const kth_case& tested, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  kth_case case_;
  placed_tensor& x_;
  placed_tensor* values_ = nullptr;
  placed_tensor* indices_ = nullptr;
  item_rows expected_values_;
  position_lists expected_indices_;
};

class quantile_trial : public trial {
 public:
  quantile_trial(const quantile_case& tested, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;
  void check_against_host(const item_rows& y);

  quantile_case case_;
  placed_tensor& x_;
  placed_tensor& y_;
  item_rows sorted_;
};

}  // namespace axiswise::test
