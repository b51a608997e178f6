#include "axiswise/search.hpp"

#include "dispatch/execute.hpp"
#include "search/backends.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"
#include "tensor/operands.hpp"

namespace axiswise {
namespace detail {
namespace {

void check_and_list(const operand& mask, const operand& indices, const operand& counts, const nonzero_options& options,
                    const context& ctx) {
  operand_list operands;
  operands.reads(mask);
  const dims& shape = mask.tensor.shape();
  const std::size_t axis = checked_axis(options.axis, shape);
  const dtype type = checked_dtype(mask);
  operands.writes(indices);
  check_same_shape(indices, mask);
  check_index_type(indices, shape[axis]);
  operands.writes(counts);
  check_item_per_row(counts, shape, axis);
  check_count_type(counts, shape[axis]);
  operands.check_memory(ctx);

  const auto numbering = row_numbering::by_memory_order(mask.tensor, indices.tensor, axis);
  const nonzero_problem problem{numbering.rows(),
                                numbering.length(),
                                type,
                                numbering.rows_of(mask.tensor),
                                numbering.rows_of(indices.tensor),
                                numbering.item_per_row(counts.tensor)};
  execute(
      {"nonzero", "host_nonzero"}, operands, ctx,
      [&] {
        if (problem.has_work()) host::nonzero(problem);
      },
      [&](auto& job) { gpu::nonzero(problem, job); });
}

void check_and_find_distinct(const operand& x, const operand& values, const operand& num_unique,
                             const unique_options& options, const context& ctx) {
  operand_list operands;
  operands.reads(x);
  const dims& shape = x.tensor.shape();
  if (shape.empty()) reject("x has shape [], but must have an axis");
  const std::size_t axis = shape.size() - 1;
  const dtype type = checked_dtype(x);
  operands.writes_or_replaces(values, x);
  check_same_shape(values, x);
  check_same_type(values, x);
  operands.writes(num_unique);
  check_item_per_row(num_unique, shape, axis);
  check_count_type(num_unique, shape[axis]);
  const auto add_if_given = [&](const operand& result, void (*check_type)(const operand&, std::int64_t)) {
    if (!result.tensor) return;
    operands.writes(result);
    check_same_shape(result, x);
    check_type(result, shape[axis]);
  };
  add_if_given({"first", options.first}, check_index_type);
  add_if_given({"inverse", options.inverse}, check_index_type);
  add_if_given({"counts", options.counts}, check_count_type);
  operands.check_memory(ctx);

  const row_numbering numbering(shape, axis);
  const unique_problem problem{numbering.rows(),
                               numbering.length(),
                               type,
                               options.sorted,
                               numbering.rows_of(x.tensor),
                               numbering.rows_of(values.tensor),
                               numbering.item_per_row(num_unique.tensor),
                               numbering.rows_of(options.first),
                               numbering.rows_of(options.inverse),
                               numbering.rows_of(options.counts)};
  execute(
      {"unique", "host_unique"}, operands, ctx,
      [&] {
        if (problem.has_work()) host::unique(problem);
      },
      [&](auto& job) { gpu::unique(problem, job); });
}

search_problem problem_of(const input& sorted, const input& queries, const input& positions, bool right) {
  const std::size_t axis = sorted.shape().size() - 1;
  const std::int64_t sorted_length = sorted.shape()[axis];
  if (axis == 0) {
    erased_rows shared = row_numbering(sorted.shape(), 0).rows_of(sorted);
    shared.layout.stride[0] = 0;
    const paired_rows items = as_long_rows(queries, positions);
    return {items.rows, items.length, sorted_length, shared, items.from, items.to, right};
  }
  const auto numbering = row_numbering::by_memory_order(positions, queries, axis);
  return {numbering.rows(),           numbering.length(),           sorted_length, numbering.rows_of(sorted),
          numbering.rows_of(queries), numbering.rows_of(positions), right};
}

void check_and_search(const operand& sorted, const operand& queries, const operand& positions,
                      const search_options& options, const context& ctx) {
  operand_list operands;
  operands.reads(sorted);
  const dims& shape = sorted.tensor.shape();
  if (shape.empty()) reject("sorted has shape [], but must have an axis");
  const std::size_t axis = shape.size() - 1;
  check_enum("nans", options.nans, nan_order::least);
  const key_ordering ordering{checked_dtype(sorted), options.descending, options.nans};
  operands.reads(queries);
  check_same_type(queries, sorted);
  if (axis != 0) check_same_outer_shape(queries, sorted);
  operands.writes(positions);
  check_same_shape(positions, queries);
  check_count_type(positions, shape[axis]);
  operands.check_memory(ctx);

  const search_call call{problem_of(sorted.tensor, queries.tensor, positions.tensor, options.right), ordering};
  execute(
      {"searchsorted", "host_search"}, operands, ctx,
      [&] {
        if (call.has_work()) host::searchsorted(call);
      },
      [&](auto& job) { gpu::searchsorted(call, job); });
}

}  // namespace
}  // namespace detail

void nonzero(input mask, output indices, output counts, const nonzero_options& options, const context& ctx) {
  detail::as_call("nonzero", [&] {
    detail::check_and_list({"mask", mask}, {"indices", indices}, {"counts", counts}, options, ctx);
  });
}

void unique(input x, output values, output num_unique, const unique_options& options, const context& ctx) {
  detail::as_call("unique", [&] {
    detail::check_and_find_distinct({"x", x}, {"values", values}, {"num_unique", num_unique}, options, ctx);
  });
}

void searchsorted(input sorted, input queries, output positions, const search_options& options, const context& ctx) {
  detail::as_call("searchsorted", [&] {
    detail::check_and_search({"sorted", sorted}, {"queries", queries}, {"positions", positions}, options, ctx);
  });
}

}  // namespace axiswise
