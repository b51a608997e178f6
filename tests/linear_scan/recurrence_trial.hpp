#pragma once

#include <optional>
#include <string>

#include "harness/distributions.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

/// What is in `a`.
enum class factors {
  signs,     ///< 1, -1 and a few zeros: with small integers in b, every result is exact
  decaying,  ///< just under 1
  gates,     ///< from 0 to 1
};

class recurrence_trial;

struct recurrence_case {
  using trial_type = recurrence_trial;

  extents size;
  dtype a_type = dtype::f32;
  dtype b_type = a_type;
  dtype h_type = b_type;
  factors data = factors::signs;
  bool reverse = false;
  layout a = {};
  layout b = {};
  layout h = {};                       ///< unused in place
  std::optional<layout> initial = {};  ///< of a's type
  bool in_place = false;
  std::optional<raggedness> ragged = {};
};

std::string to_string(const recurrence_case& tested);

/// A packed case, with its types, data and options left to chance.
recurrence_case any_recurrence(const extents& size, random_source& random,
                               const std::optional<raggedness>& ragged = {});
recurrence_case with_any_layouts(recurrence_case tested, random_source& random);

/// Its reference is the plain loop, in long double.
class recurrence_trial : public trial {
 public:
  recurrence_trial(const recurrence_case& tested, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

  /// What the last `check` found.
  [[nodiscard]] const item_rows& result() const { return result_; }

 private:
  void check_outputs() override;
  void check_row(const row_span& row, double initial) const;
  void check_item(std::int64_t row, std::int64_t i, long double expected, double allowed) const;

  recurrence_case case_;
  placed_tensor& a_;
  placed_tensor& b_;
  placed_tensor& h_;
  placed_tensor* initial_ = nullptr;
  ragged_bounds bounds_;
  item_rows a_items_;
  item_rows b_items_;
  item_rows initial_items_;
  item_rows result_;
};

}  // namespace axiswise::test
