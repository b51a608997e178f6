#pragma once

#include <cstdint>
#include <string>

#include "custom/calls.hpp"
#include "harness/trial.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {

/// A trial with a flag for the comparator or operator to raise.
class custom_trial : public trial {
 protected:
  explicit custom_trial(const site& place);

  [[nodiscard]] int* garbage_flag() const { return static_cast<int*>(flag_.raw().data); }
  void check_saw_no_garbage();

 private:
  placed_tensor& flag_;
};

class custom_sort_trial;

struct custom_sort_case {
  using trial_type = custom_sort_trial;

  custom_sort_call sort;
  extents size;
  bool descending = false;
  std::uint64_t key_mask = 0xff;
  layout from = {};
  layout to = {};  ///< unused in place
  bool in_place = false;
  std::optional<raggedness> ragged = {};
  bool values_as_records = false;  ///< of one field each
};

std::string to_string(const custom_sort_case& sorted);

/// A packed case with the direction and the bits compared left to chance.
inline custom_sort_case any_custom_sort(const custom_sort_call& call, const extents& size, random_source& random) {
  return {call, size, /*descending=*/random.one_in(2), random.pick<std::uint64_t>({0, 0x0e, 0xfff, ~std::uint64_t{0}})};
}

class custom_sort_trial : public custom_trial {
 public:
  custom_sort_trial(const custom_sort_case& sorted, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  custom_sort_case case_;
  sort_operands operands_;
};

class custom_scan_trial;

struct custom_scan_case {
  using trial_type = custom_scan_trial;

  custom_scan_call scan;
  extents size;
  bool exclusive = false;
  bool reverse = false;
  bool totals = false;
  layout from = {};
  layout to = {};  ///< unused in place
  bool in_place = false;
  std::optional<raggedness> ragged = {};
};

std::string to_string(const custom_scan_case& scanned);

/// A packed case with the options left to chance.
inline custom_scan_case any_custom_scan(const custom_scan_call& call, const extents& size, random_source& random) {
  return {call, size, /*exclusive=*/random.one_in(2), /*reverse=*/random.one_in(3), /*totals=*/random.one_in(2)};
}

class custom_scan_trial : public custom_trial {
 public:
  custom_scan_trial(const custom_scan_case& scanned, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  custom_scan_case case_;
  placed_tensor* x_ = nullptr;
  placed_tensor* y_ = nullptr;
  placed_tensor* totals_ = nullptr;
  ragged_bounds bounds_;
  item_rows identity_;
  item_rows expected_;
  item_rows expected_totals_;
};

}  // namespace axiswise::test
