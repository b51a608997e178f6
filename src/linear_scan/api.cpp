#include "axiswise/linear_scan.hpp"

#include "dispatch/execute.hpp"
#include "linear_scan/backends.hpp"
#include "scan/arguments.hpp"

namespace axiswise {
namespace detail {
namespace {

constexpr const char* linear_scan_name = "linear_scan";

/// The same items, for their addresses alone. For a single row, [1] does as well as [].
input repeated_to(const operand& x, const dims& shape) {
  const input& given = x.tensor;
  if (!given || (shape.empty() && given.shape() == dims{1})) return given;
  const geometry repeated =
      naming_errors(x.name, [&] { return geometry(given.shape(), given.strides()).broadcast(shape); });
  return {view_access::address(given), given.type(), shape, repeated.strides(), given.location()};
}

void check_and_run(const operand& a, const operand& b, const operand& h, const linear_scan_options& options,
                   const context& ctx) {
  operand_list operands;
  recurrence_call call;
  operands.reads(a);
  call.a.type = checked_float(a);
  operands.reads(b);
  call.b.type = checked_float(b);
  const scanned_axis axis(b.tensor, options.axis, options.offsets, options.reverse);
  operands.writes_or_replaces(h, b);
  check_same_shape(h, b);
  call.h.type = checked_float(h);
  const operand initial{"initial", options.initial};
  if (options.initial) {
    operands.reads(initial);
    call.initial.type = checked_float(initial);
  }
  const input factors = repeated_to(a, b.tensor.shape());
  const input states = repeated_to(initial, axis.totals_shape());
  axis.add_offsets_to(operands);
  operands.check_memory(ctx);

  const row_numbering numbering = axis.number_rows(h.tensor);
  call.rows = numbering.rows();
  call.length = numbering.length();
  call.a.rows = axis.items_of(factors, numbering);
  call.b.rows = axis.items_of(b.tensor, numbering);
  call.h.rows = axis.items_of(h.tensor, numbering);
  call.initial.rows = axis.totals_of(states, numbering);
  call.ragged = axis.ragged();
  const auto on_host = [&] {
    check_on_host(call.ragged);
    if (call.has_work()) host::linear_scan(call);
  };
  execute({linear_scan_name, "host_recurrence"}, operands, ctx, on_host, [&](auto& job) {
    recurrence_call checked = call;
    checked.ragged = check_on_gpu(call.ragged, call.has_work(), job);
    gpu::linear_scan(checked, job);
  });
}

}  // namespace
}  // namespace detail

void linear_scan(input a, input b, output h, const linear_scan_options& options, const context& ctx) {
  detail::as_call(detail::linear_scan_name, [&] { detail::check_and_run({"a", a}, {"b", b}, {"h", h}, options, ctx); });
}

}  // namespace axiswise
