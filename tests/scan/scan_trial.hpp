#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/distributions.hpp"
#include "harness/random_problems.hpp"
#include "harness/trial.hpp"
#include "scan/reference.hpp"

namespace axiswise::test {

inline constexpr op all_ops[] = {op::sum, op::product, op::min, op::max, op::logsumexp};

class scan_trial;

struct scan_case {
  using trial_type = scan_trial;

  extents size;
  scan_definition scan = {};
  distribution data = distribution::normal;
  layout x = {};
  layout y = {};  ///< unused in place
  std::optional<layout> totals = {};
  bool in_place = false;
  std::optional<raggedness> ragged = {};
  bool reduces = false;  ///< the call is `reduce`, and gives only the totals
};

std::string to_string(const scan_case& scanned);

bool is_allowed(dtype input, dtype output, op operation);

/// A packed case with data that suits the arithmetic, and with the options left to chance.
scan_case any_scan(const extents& size, dtype input, dtype output, op operation, random_source& random);
/// The input has the output's type.
scan_case any_scan(const extents& size, dtype type, random_source& random);
scan_case any_scan(const extents& size, random_source& random);

/// For the fuzzer.
scan_case draw_scan(case_drawer& drawer, const std::optional<raggedness>& ragged);

/// The same arithmetic as a `reduce`.
scan_case as_reduction(scan_case scanned);

void call_scan(const scan_case& scanned, const raw_tensor& x, const raw_tensor& y, const output& totals,
               const context& ctx, const input& offsets = {});

/// Where a scan's totals lie. Those of dense rows are rows of one item, along an axis that the call does not see.
extents totals_extents(const extents& size, const std::optional<raggedness>& ragged = {});
raw_tensor without_last_axis(const raw_tensor& totals);
/// A tensor of `totals_extents` as the call takes it.
raw_tensor as_totals(const placed_tensor& totals, const std::optional<raggedness>& ragged);

class scan_trial : public trial {
 public:
  scan_trial(const scan_case& scanned, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

  void set_input(item_rows items) { input_ = x_->store(std::move(items)); }
  /// What the last `check` found.
  [[nodiscard]] const item_rows& result() const { return case_.reduces ? totals_result_ : result_; }
  [[nodiscard]] const item_rows& totals() const { return totals_result_; }
  [[nodiscard]] std::vector<row_span> rows() const { return bounds_.rows_of(input_); }

 private:
  void check_outputs() override;
  void check_ragged_rows(const item_rows* totals) const;
  void check_against_host(const item_rows* totals);

  scan_case case_;
  placed_tensor* x_ = nullptr;
  placed_tensor* y_ = nullptr;
  placed_tensor* totals_ = nullptr;
  ragged_bounds bounds_;
  item_rows input_;
  item_rows result_;
  item_rows totals_result_;
  mutable bool by_thrust_ = false;  // the last call
};

}  // namespace axiswise::test
