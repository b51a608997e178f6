#pragma once

#include <string>

#include "axiswise/sort.hpp"
#include "harness/distributions.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

enum class sort_call { sort, argsort, sort_with_indices, sort_by_key };

/// A call, and the type of its indices or values.
struct sort_form {
  sort_call call = sort_call::sort_with_indices;
  dtype payload = dtype::i32;
};

inline constexpr sort_form all_sort_forms[] = {
    {sort_call::sort},
    {sort_call::argsort, dtype::i32},
    {sort_call::argsort, dtype::i64},
    {sort_call::sort_with_indices, dtype::i32},
    {sort_call::sort_with_indices, dtype::i64},
    {sort_call::sort_by_key, dtype::u8},
    {sort_call::sort_by_key, dtype::bf16},
    {sort_call::sort_by_key, dtype::f32},
    {sort_call::sort_by_key, dtype::i64},
};

/// One for each thing that can travel with the keys.
inline constexpr sort_form main_sort_forms[] = {
    {sort_call::sort}, {sort_call::sort_with_indices, dtype::i32}, {sort_call::sort_by_key, dtype::f64}};

/// Changes a row of generated keys.
using key_edit = void (*)(item_rows& keys, std::int64_t row);

class sort_trial;

struct sort_case {
  using trial_type = sort_trial;

  extents size;
  dtype type = dtype::f32;
  sort_form form = {};
  distribution data = distribution::normal;
  bool descending = false;
  nan_order nans = nan_order::greatest;
  layout keys = {};
  layout sorted_keys = {};  ///< unused in place, as is the sorted payload's
  layout values = {};
  layout sorted_payload = {};
  bool keys_in_place = false;
  bool values_in_place = false;
  std::optional<raggedness> ragged = {};
  key_edit edit = nullptr;

  [[nodiscard]] bool has_sorted_keys() const { return form.call != sort_call::argsort; }
  [[nodiscard]] bool has_payload() const { return form.call != sort_call::sort; }
  [[nodiscard]] bool has_values() const { return form.call == sort_call::sort_by_key; }
};

std::string to_string(const sort_case& sorted);

/// A packed case of this size and key type, whose form, data and order are left to chance.
sort_case any_sort(const extents& size, dtype type, random_source& random);
sort_case any_sort(const extents& size, random_source& random);

/// Those that the form does not have are ignored.
struct sort_tensors {
  raw_tensor keys;
  raw_tensor sorted_keys;
  raw_tensor values;
  raw_tensor sorted_payload;
  ragged_inputs ragged = {};
};

void call_sort(const sort_case& sorted, const sort_tensors& tensors, const context& ctx);

/// The tensors of a trial that sorts, null where its form has none, and what the outputs must hold.
struct sort_operands {
  placed_tensor* keys = nullptr;
  placed_tensor* sorted_keys = nullptr;
  placed_tensor* values = nullptr;
  placed_tensor* sorted_payload = nullptr;
  ragged_bounds bounds;
  item_rows expected_keys;
  item_rows expected_payload;

  [[nodiscard]] sort_tensors raw() const;
  void check_outputs() const;
};

class sort_trial : public trial {
 public:
  sort_trial(const sort_case& sorted, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override { operands_.check_outputs(); }

  sort_case case_;
  sort_operands operands_;
};

}  // namespace axiswise::test
