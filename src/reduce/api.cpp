#include "axiswise/reduce.hpp"

#include "dispatch/execute.hpp"
#include "reduce/backends.hpp"
#include "scan/arguments.hpp"
#include "scan/backends.hpp"

namespace axiswise {
namespace detail {
namespace {

constexpr const char* reduce_name = "reduce";

void check_and_reduce(const operand& x, const operand& y, const reduce_options& options, const context& ctx) {
  operand_list operands;
  operands.reads(x);
  const scanned_axis axis(x.tensor, options.axis, options.offsets, /*reverse=*/false);
  operands.writes(y);
  axis.check_totals_shape(y);
  const scan_arithmetic arithmetic = checked_arithmetic(x, y, options.op, options.init);
  axis.add_offsets_to(operands);
  operands.check_memory(ctx);

  const row_numbering numbering = axis.number_rows(x.tensor);
  const scan_call call{
      {numbering.rows(), numbering.length(), numbering.rows_of(x.tensor), {}, axis.totals_of(y.tensor, numbering)},
      arithmetic,
      axis.ragged()};
  const auto on_host = [&] {
    check_on_host(call.ragged);
    if (call.has_work()) host::scan(call);
  };
  execute({reduce_name, "host_scan"}, operands, ctx, on_host, [&](auto& job) {
    gpu::reduce({call, arithmetic, check_on_gpu(call.ragged, /*work_follows=*/false, job)}, job);
  });
}

}  // namespace

dims reduce_result_shape(const input& x, const reduce_options& options) {
  return naming_errors(
      reduce_name, [&] { return scanned_axis(x, options.axis, options.offsets, /*reverse=*/false).totals_shape(); });
}

}  // namespace detail

void reduce(input x, output y, const reduce_options& options, const context& ctx) {
  detail::as_call(detail::reduce_name, [&] { detail::check_and_reduce({"x", x}, {"y", y}, options, ctx); });
}

}  // namespace axiswise
