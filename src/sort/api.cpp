#include "axiswise/sort.hpp"

#include <optional>

#include "api/checks.hpp"
#include "api/execute.hpp"
#include "api/layout.hpp"
#include "api/operands.hpp"
#include "api/ragged.hpp"
#include "axiswise/core/custom_call.hpp"
#include "host/host.hpp"
#include "runtime/runtime.hpp"

namespace axiswise {
namespace detail {
namespace {

using custom_sort = custom_implementation<sort_problem>;

struct sort_operation {
  const char* call;
  sort_problem problem;
  ragged_rows rows;                      ///< absent for dense rows
  std::optional<key_ordering> ordering;  ///< for the built-in order
  const custom_sort* custom = nullptr;   ///< for any other

  [[nodiscard]] choice choose(const dispatch_setting& setting) const {
    if (custom != nullptr) check_can_run(*custom, setting.where, "comparator");
    if (rows.present()) return choose_ragged_sort(rows, ordering.has_value(), setting);
    return choose_sort(problem, ordering, setting);
  }

  [[nodiscard]] bool has_items() const { return problem.rows != 0 && problem.length != 0; }
  [[nodiscard]] bool has_work() const { return has_items() || rows.bound_count() != 0; }

  void run_on_host() const {
    if (!rows.present()) return ordering ? host::sort(problem, *ordering) : custom->on_host(problem);
    check_on_host(rows);
    if (has_items()) ordering ? host::sort(problem, rows, *ordering) : host::row_by_row(problem, rows, custom->on_host);
  }

  void run_on_gpu(const choice& how, gpu_job& job) const {
    if (!rows.present()) return ordering ? runtime::sort(how, problem, *ordering, job) : custom->on_gpu(problem, job);
    const ragged_rows checked = check_on_gpu(call, rows, job);
    if (!has_items()) return;
    ordering ? runtime::ragged_sort(how, problem, checked, *ordering, job)
             : custom->ragged_on_gpu(problem, checked, job);
  }

  /// Null data is planned as in place, but out of place may get another algorithm, which may need more.
  template <class Visit>
  void for_each_alternative(const Visit& visit) const {
    const bool keys_unknown = problem.keys_in_place && either_is_null(problem.keys, problem.sorted_keys);
    const bool values_unknown = problem.values_in_place && either_is_null(problem.values, problem.sorted_payload);
    const auto visit_with = [&](bool keys_in_place, bool values_in_place) {
      sort_operation other = *this;
      other.problem.keys_in_place = keys_in_place;
      other.problem.values_in_place = values_in_place;
      visit(other);
    };
    if (keys_unknown) visit_with(false, problem.values_in_place);
    if (values_unknown) visit_with(problem.keys_in_place, false);
    if (keys_unknown && values_unknown) visit_with(false, false);
  }
};

/// The tensors of a sort, under the names that its call gives them.
struct sort_operands {
  operand keys;
  std::optional<operand> sorted_keys = {};
  payload_kind payload = payload_kind::none;
  std::optional<operand> values = {};
  std::optional<operand> sorted_payload = {};
};

sort_problem problem_of(const sort_operands& tensors, const row_numbering& numbering) {
  const input& keys = tensors.keys.tensor;
  const auto rows_of = [&](const std::optional<operand>& x) {
    return x ? numbering.rows_of(x->tensor) : erased_rows{};
  };

  sort_problem problem{
      numbering.rows(), numbering.length(),      numbering.rows_of(keys),        rows_of(tensors.sorted_keys),
      tensors.payload,  rows_of(tensors.values), rows_of(tensors.sorted_payload)};
  problem.keys_in_place = may_be_in_place(problem.keys, problem.sorted_keys);
  problem.values_in_place = may_be_in_place(problem.values, problem.sorted_payload);
  return problem;
}

void check_and_sort(const char* call, const sort_operands& tensors, const custom_sort* custom,
                    const sort_options& options, const context& ctx) {
  const operand& keys = tensors.keys;
  operand_list operands;
  operands.reads(keys);
  const std::size_t axis = checked_axis(options.axis, keys.tensor.shape());
  check_enum("nans", options.nans, nan_order::least);
  std::optional<key_ordering> ordering;
  if (custom == nullptr) ordering = key_ordering{checked_dtype(keys), options.descending, options.nans};

  const auto add_sorted = [&](const operand& sorted, const operand& source) {
    operands.writes_or_replaces(sorted, source);
    check_same_shape(sorted, source);
    check_same_type(sorted, source);
  };
  if (tensors.sorted_keys) add_sorted(*tensors.sorted_keys, keys);
  if (tensors.payload == payload_kind::values) {
    operands.reads(*tensors.values);
    check_same_shape(*tensors.values, keys);
    if (custom == nullptr) checked_dtype(*tensors.values);
    add_sorted(*tensors.sorted_payload, *tensors.values);
  } else if (tensors.payload == payload_kind::indices) {
    operands.writes(*tensors.sorted_payload);
    check_same_shape(*tensors.sorted_payload, keys);
    check_index_type(*tensors.sorted_payload, keys.tensor.shape()[axis]);
  }
  const ragged_arguments ragged(keys.tensor.shape(), axis, options.offsets, options.lengths);
  ragged.add_to(operands);
  operands.check_memory(ctx);

  const operand& result = tensors.sorted_keys ? *tensors.sorted_keys : *tensors.sorted_payload;
  const row_numbering numbering = ragged.number_rows(keys.tensor, result.tensor);
  execute(sort_operation{call, problem_of(tensors, numbering), ragged.rows(), ordering, custom}, operands, ctx);
}

void run_sort(const char* call, const sort_operands& tensors, const sort_options& options, const context& ctx,
              const custom_sort* custom = nullptr) {
  as_call(call, [&] { check_and_sort(call, tensors, custom, options, ctx); });
}

sort_operands for_sort(const input& x, const output& values) { return {{"x", x}, operand{"values", values}}; }

sort_operands for_argsort(const input& x, const output& indices) {
  return {{"x", x}, std::nullopt, payload_kind::indices, std::nullopt, operand{"indices", indices}};
}

sort_operands for_sort_with_indices(const input& x, const output& values, const output& indices) {
  return {{"x", x}, operand{"values", values}, payload_kind::indices, std::nullopt, operand{"indices", indices}};
}

sort_operands for_sort_by_key(const input& keys, const input& values, const output& sorted_keys,
                              const output& sorted_values) {
  return {{"keys", keys},
          operand{"sorted_keys", sorted_keys},
          payload_kind::values,
          operand{"values", values},
          operand{"sorted_values", sorted_values}};
}

sort_operands for_custom(const sort_arguments& given) {
  if (given.payload == payload_kind::none) return for_sort(given.keys, given.sorted_keys);
  if (given.payload == payload_kind::values) {
    return for_sort_by_key(given.keys, given.values, given.sorted_keys, given.sorted_payload);
  }
  return given.sorted_keys ? for_sort_with_indices(given.keys, given.sorted_keys, given.sorted_payload)
                           : for_argsort(given.keys, given.sorted_payload);
}

}  // namespace

void run_custom_sort(const sort_arguments& arguments, const custom_sort& implementation, const sort_options& options,
                     const context& ctx) {
  run_sort(arguments.call, for_custom(arguments), options, ctx, &implementation);
}

}  // namespace detail

void sort(input x, output values, const sort_options& options, const context& ctx) {
  detail::run_sort("sort", detail::for_sort(x, values), options, ctx);
}

void argsort(input x, output indices, const sort_options& options, const context& ctx) {
  detail::run_sort("argsort", detail::for_argsort(x, indices), options, ctx);
}

void sort_with_indices(input x, output values, output indices, const sort_options& options, const context& ctx) {
  detail::run_sort("sort_with_indices", detail::for_sort_with_indices(x, values, indices), options, ctx);
}

void sort_by_key(input keys, input values, output sorted_keys, output sorted_values, const sort_options& options,
                 const context& ctx) {
  detail::run_sort("sort_by_key", detail::for_sort_by_key(keys, values, sorted_keys, sorted_values), options, ctx);
}

}  // namespace axiswise
