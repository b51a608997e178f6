#include "axiswise/topk.hpp"

#include "api/checks.hpp"
#include "api/execute.hpp"
#include "api/layout.hpp"
#include "api/operands.hpp"
#include "host/host.hpp"
#include "runtime/runtime.hpp"

namespace axiswise {
namespace detail {
namespace {

struct topk_operation {
  topk_problem problem;
  key_ordering ordering;

  [[nodiscard]] choice choose(const dispatch_setting& setting) const { return choose_topk(problem, setting); }
  [[nodiscard]] bool has_work() const { return problem.rows != 0 && problem.k != 0; }
  void run_on_host() const { host::topk(problem, ordering); }
  void run_on_gpu(const choice& how, gpu_job& job) const { runtime::topk(how, problem, ordering, job); }

  /// Null data is planned as in place, but out of place may need more.
  template <class Visit>
  void for_each_alternative(const Visit& visit) const {
    if (!problem.in_place || !either_is_null(problem.keys, problem.values)) return;
    topk_operation other = *this;
    other.problem.in_place = false;
    visit(other);
  }
};

dims checked_result_shape(dims shape, std::int64_t k, std::size_t axis) {
  if (k < 0) reject("k = ", k, " is negative");
  if (k > shape[axis]) reject("k = ", k, " exceeds axis ", axis, " of shape ", shape);
  shape[axis] = k;
  return shape;
}

topk_problem problem_of(const input& x, std::int64_t k, const output& values, const output& indices, std::size_t axis) {
  const auto numbering = row_numbering::by_memory_order(x, values ? values : indices, axis);
  topk_problem problem{numbering.rows(),     numbering.length(),        k,
                       numbering.rows_of(x), numbering.rows_of(values), numbering.rows_of(indices)};
  problem.in_place = k == problem.length && may_be_in_place(problem.keys, problem.values);
  return problem;
}

void check_and_select(const input& x, std::int64_t k, const output& values, const output& indices,
                      const topk_options& options, const context& ctx) {
  const operand keys{"x", x};
  operand_list operands;
  operands.reads(keys);
  const std::size_t axis = checked_axis(options.axis, x.shape());
  check_enum("nans", options.nans, nan_order::least);
  const key_ordering ordering{checked_dtype(keys), options.largest, options.nans};
  const dims shape = checked_result_shape(x.shape(), k, axis);
  const auto check_shape = [&](const operand& result) {
    if (result.tensor.shape() == shape) return;
    reject(result.name, " has shape ", result.tensor.shape(), ", but k = ", k, " along axis ", axis, " of shape ",
           x.shape(), " gives ", shape);
  };

  if (!values && !indices) reject("values and indices are both absent");
  if (values) {
    const operand result{"values", values};
    shape == x.shape() ? operands.writes_or_replaces(result, keys) : operands.writes(result);
    check_shape(result);
    check_same_type(result, keys);
  }
  if (indices) {
    const operand result{"indices", indices};
    operands.writes(result);
    check_shape(result);
    check_index_type(result, x.shape()[axis]);
  }
  operands.check_memory(ctx);

  execute(topk_operation{problem_of(x, k, values, indices, axis), ordering}, operands.where(), ctx);
}

}  // namespace

dims topk_result_shape(const dims& shape, std::int64_t k, std::int64_t axis) {
  return as_call("topk", [&] { return checked_result_shape(shape, k, checked_axis(axis, shape)); });
}

}  // namespace detail

void topk(input x, std::int64_t k, output values, output indices, const topk_options& options, const context& ctx) {
  detail::as_call("topk", [&] { detail::check_and_select(x, k, values, indices, options, ctx); });
}

}  // namespace axiswise
