#include "axiswise/topk.hpp"

#include "api/checks.hpp"
#include "api/execute.hpp"
#include "api/layout.hpp"
#include "api/operands.hpp"
#include "api/ragged.hpp"
#include "axiswise/core/key_order.hpp"
#include "host/host.hpp"
#include "runtime/runtime.hpp"

namespace axiswise {
namespace detail {
namespace {

constexpr const char* call_name = "topk";

struct topk_operation {
  topk_problem problem;
  ragged_rows rows;  ///< absent for dense rows
  key_ordering ordering;

  [[nodiscard]] choice choose(const dispatch_setting& setting) const {
    return rows.present() ? choose_ragged_topk(rows, setting) : choose_topk(problem, setting);
  }

  [[nodiscard]] bool has_results() const { return (rows.present() ? rows.count : problem.rows) != 0 && problem.k != 0; }
  [[nodiscard]] bool has_work() const { return has_results() || rows.bound_count() != 0; }

  void run_on_host() const {
    if (!rows.present()) return host::topk(problem, ordering);
    check_on_host(rows);
    if (has_results()) host::topk(problem, rows, ordering);
  }

  void run_on_gpu(const choice& how, gpu_job& job) const {
    if (!rows.present()) return runtime::topk(how, problem, ordering, job);
    const ragged_rows checked = check_on_gpu(call_name, rows, job);
    if (has_results()) runtime::ragged_topk(how, problem, checked, ordering, job);
  }

  /// Null data is planned as in place, but out of place may need more.
  template <class Visit>
  void for_each_alternative(const Visit& visit) const {
    if (!problem.in_place || !either_is_null(problem.keys, problem.values)) return;
    topk_operation other = *this;
    other.problem.in_place = false;
    visit(other);
  }
};

dims checked_result_shape(dims shape, std::int64_t k, std::size_t axis, const ragged_arguments& ragged) {
  if (k < 0) reject("k = ", k, " is negative");
  if (ragged.has_offsets()) return {ragged.offset_rows(), k};
  if (k > shape[axis] && !ragged.present()) reject("k = ", k, " exceeds axis ", axis, " of shape ", shape);
  shape[axis] = k;
  return shape;
}

topk_problem problem_of(const input& x, std::int64_t k, const output& values, const output& indices,
                        const ragged_arguments& ragged) {
  const output& result = values ? values : indices;
  const row_numbering numbering = ragged.number_rows(x, result);
  const row_numbering results = ragged.has_offsets() ? row_numbering(result.shape(), 1) : numbering;
  topk_problem problem{numbering.rows(),     numbering.length(),      k,
                       numbering.rows_of(x), results.rows_of(values), results.rows_of(indices)};
  problem.in_place = result.shape() == x.shape() && may_be_in_place(problem.keys, problem.values);
  return problem;
}

std::uint64_t last_number(const key_ordering& ordering) {
  if (ordering.type == dtype::boolean) return ordering.descending ? 0 : 1;
  std::uint64_t bits = 0;
  with_bits_of_size(size_of(ordering.type),
                    [&](auto zero) { bits = key_order<decltype(zero)>(ordering).last_number(); });
  return bits;
}

void check_and_select(const input& x, std::int64_t k, const output& values, const output& indices,
                      const topk_options& options, const context& ctx) {
  const operand keys{"x", x};
  operand_list operands;
  operands.reads(keys);
  const std::size_t axis = checked_axis(options.axis, x.shape());
  check_enum("nans", options.nans, nan_order::least);
  const key_ordering ordering{checked_dtype(keys), options.largest, options.nans};
  const ragged_arguments ragged(x.shape(), axis, options.offsets, options.lengths);
  ragged.add_to(operands);
  const dims shape = checked_result_shape(x.shape(), k, axis, ragged);
  const auto check_shape = [&](const operand& result) {
    if (result.tensor.shape() == shape) return;
    if (ragged.has_offsets()) {
      reject(result.name, " has shape ", result.tensor.shape(), ", but the offsets and k = ", k, " give ", shape);
    }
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

  topk_problem problem = problem_of(x, k, values, indices, ragged);
  if (ragged.present()) problem.fill = last_number(ordering);
  execute(topk_operation{problem, ragged.rows(), ordering}, operands, ctx);
}

}  // namespace

dims topk_result_shape(const dims& shape, std::int64_t k, const topk_options& options) {
  return naming_errors(call_name, [&] {
    const std::size_t axis = checked_axis(options.axis, shape);
    return checked_result_shape(shape, k, axis, ragged_arguments(shape, axis, options.offsets, options.lengths));
  });
}

}  // namespace detail

void topk(input x, std::int64_t k, output values, output indices, const topk_options& options, const context& ctx) {
  detail::as_call(detail::call_name, [&] { detail::check_and_select(x, k, values, indices, options, ctx); });
}

}  // namespace axiswise
