#include "axiswise/group_by.hpp"

#include <limits>

#include "dispatch/execute.hpp"
#include "group_by/backends.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"
#include "tensor/operands.hpp"

namespace axiswise {
namespace detail {
namespace {

constexpr const char* group_by_name = "group_by";

void check_and_group(const operand& ids, const operand& order, const operand& offsets, const operand& inverse,
                     const context& ctx) {
  operand_list operands;
  operands.reads(ids);
  const dtype type = checked_integers(ids);
  if (ids.tensor.rank() != 1) reject("ids has shape ", ids.tensor.shape(), ", but must have rank 1");
  const std::int64_t length = ids.tensor.size();
  const auto add_positions = [&](const operand& result) {
    operands.writes(result);
    check_same_shape(result, ids);
    check_index_type(result, length);
  };
  add_positions(order);
  operands.writes(offsets);
  if (offsets.tensor.rank() != 1 || offsets.tensor.size() == 0) {
    reject("offsets has shape ", offsets.tensor.shape(), ", but must be [groups + 1]");
  }
  check_count_type(offsets, length);
  if (inverse.tensor) add_positions(inverse);
  operands.check_memory(ctx);

  const row_numbering row(ids.tensor.shape(), 0);
  const group_problem problem{length,
                              {offsets.tensor.size() - 1, type, negative_index::skip},
                              row.rows_of(ids.tensor),
                              row.rows_of(order.tensor),
                              row.rows_of(offsets.tensor),
                              row.rows_of(inverse.tensor)};
  execute(
      {group_by_name, "host_group_by"}, operands, ctx, [&] { host::group_by(problem); },
      [&](auto& job) { gpu::group_by(problem, job); });
}

}  // namespace

dims offsets_shape(std::int64_t groups) {
  if (groups < 0 || groups == std::numeric_limits<std::int64_t>::max())
    reject(group_by_name, ": groups = ", groups, " is out of range");
  return {groups + 1};
}

}  // namespace detail

void group_by(input ids, output order, output offsets, const group_options& options, const context& ctx) {
  detail::as_call(detail::group_by_name, [&] {
    detail::check_and_group({"ids", ids}, {"order", order}, {"offsets", offsets}, {"inverse", options.inverse}, ctx);
  });
}

}  // namespace axiswise
