#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/distributions.hpp"
#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"
#include "search/reference.hpp"

namespace axiswise::test {

class unique_trial;

struct unique_case {
  using trial_type = unique_trial;

  std::int64_t length = 0;
  dtype type = dtype::f32;
  distribution data = distribution::sixteen_values;
  /// In place of `data`: items from this many consecutive bit patterns, the first and the last of them included.
  std::optional<std::int64_t> span = {};
  bool sorted = true;
  std::optional<index_output> first = index_output{};
  std::optional<index_output> inverse = index_output{};
  std::optional<index_output> counts = index_output{};
  dtype num_unique_type = dtype::i32;
  layout x = {};
  layout values = {};  ///< unused in place
  bool in_place = false;
  std::int64_t rows = 1;

  [[nodiscard]] extents size() const { return rows_of(rows, length); }
  [[nodiscard]] std::int64_t items() const { return rows * length; }
};

std::string to_string(const unique_case& finding);

/// A packed case whose data, order and outputs are left to chance, and which is in place by chance.
unique_case any_unique(std::int64_t length, dtype type, random_source& random);
unique_case any_unique(std::int64_t length, random_source& random);

unique_case with_any_layouts(unique_case finding, random_source& random);

/// Everything is left to chance, sizes and layouts too.
unique_case random_unique(std::int64_t most_items, random_source& random);

class unique_trial : public trial {
 public:
  unique_trial(const unique_case& finding, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  placed_tensor* add_if_wanted(const char* name, const std::optional<index_output>& wanted);
  void check_outputs() override;

  unique_case case_;
  placed_tensor& x_;
  placed_tensor& values_;
  placed_tensor& num_unique_;
  placed_tensor* first_;
  placed_tensor* inverse_;
  placed_tensor* counts_;
  item_rows expected_values_;
  position_lists expected_first_;
  position_lists expected_inverse_;
  position_lists expected_counts_;
};

}  // namespace axiswise::test
