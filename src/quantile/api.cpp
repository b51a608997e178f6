#include "axiswise/quantile.hpp"

#include "dispatch/execute.hpp"
#include "quantile/backends.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"
#include "tensor/operands.hpp"

namespace axiswise {
namespace detail {
namespace {

constexpr const char* kth_name = "kth_value";
constexpr const char* quantile_name = "quantile";

void execute_statistic(const char* name, const statistic_call& call, const operand_list& operands, const context& ctx) {
  const auto on_host = [&] {
    if (call.has_work()) host::order_statistics(call);
  };
  execute({name, "host_select"}, operands, ctx, on_host, [&](auto& job) { gpu::order_statistics(call, job); });
}

void check_and_find_kth(const operand& x, std::int64_t k, const operand& values, const operand& indices,
                        const kth_options& options, const context& ctx) {
  operand_list operands;
  operands.reads(x);
  const dims& shape = x.tensor.shape();
  const std::size_t axis = checked_axis(options.axis, shape);
  check_enum("nans", options.nans, nan_order::least);
  const key_ordering ordering{checked_dtype(x), options.descending, options.nans};
  if (k < 0 || k >= shape[axis]) reject("k = ", k, " is not a position on axis ", axis, " of shape ", shape);
  if (!values.tensor && !indices.tensor) reject("values and indices are both absent");
  if (values.tensor) {
    operands.writes(values);
    check_item_per_row(values, shape, axis);
    check_same_type(values, x);
  }
  if (indices.tensor) {
    operands.writes(indices);
    check_item_per_row(indices, shape, axis);
    check_index_type(indices, shape[axis]);
  }
  operands.check_memory(ctx);

  const auto numbering = row_numbering::by_memory_order(x.tensor, x.tensor, axis);
  const statistic_problem problem{numbering.rows(),
                                  numbering.length(),
                                  numbering.rows_of(x.tensor),
                                  numbering.item_per_row(values.tensor),
                                  numbering.item_per_row(indices.tensor),
                                  k,
                                  {ordering.type, dtype::f64, {}}};
  execute_statistic(kth_name, {problem, ordering, nullptr, 1}, operands, ctx);
}

dims with_quantiles(dims shape, std::size_t axis, std::size_t quantiles) {
  shape[axis] = static_cast<std::int64_t>(quantiles);
  return shape;
}

void check_and_find_quantiles(const operand& x, const std::vector<double>& q, const operand& y,
                              const quantile_options& options, const context& ctx) {
  operand_list operands;
  operands.reads(x);
  const std::size_t axis = checked_axis(options.axis, x.tensor.shape());
  const dtype type = checked_dtype(x);
  check_enum("method", options.method, interpolation::midpoint);
  for (std::size_t i = 0; i < q.size(); ++i) {
    if (!(q[i] >= 0 && q[i] <= 1)) reject("q[", i, "] = ", scalar(q[i]), " is outside [0, 1]");
  }
  operands.writes(y);
  const quantile_rule rule(type, checked_float(y), options);
  if (const dims shape = with_quantiles(x.tensor.shape(), axis, q.size()); y.tensor.shape() != shape) {
    reject("y has shape ", y.tensor.shape(), ", but ", q.size(), " quantiles along axis ", axis, " of shape ",
           x.tensor.shape(), " give ", shape);
  }
  operands.check_memory(ctx);

  const auto numbering = row_numbering::by_memory_order(x.tensor, y.tensor, axis);
  const statistic_problem problem{
      numbering.rows(), numbering.length(), numbering.rows_of(x.tensor), numbering.rows_of(y.tensor), {}, -1, rule};
  execute_statistic(quantile_name, {problem, {type}, q.data(), static_cast<std::int64_t>(q.size())}, operands, ctx);
}

}  // namespace

dims quantile_result_shape(const dims& shape, std::int64_t axis, std::size_t quantiles) {
  return naming_errors(quantile_name, [&] { return with_quantiles(shape, checked_axis(axis, shape), quantiles); });
}

}  // namespace detail

void kth_value(input x, std::int64_t k, output values, output indices, const kth_options& options, const context& ctx) {
  detail::as_call(detail::kth_name, [&] {
    detail::check_and_find_kth({"x", x}, k, {"values", values}, {"indices", indices}, options, ctx);
  });
}

void quantile(input x, const std::vector<double>& q, output y, const quantile_options& options, const context& ctx) {
  detail::as_call(detail::quantile_name,
                  [&] { detail::check_and_find_quantiles({"x", x}, q, {"y", y}, options, ctx); });
}

}  // namespace axiswise
