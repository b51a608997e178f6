#include "axiswise/scan.hpp"

#include "axiswise/detail/scan/custom_host.hpp"
#include "dispatch/execute.hpp"
#include "scan/arguments.hpp"
#include "scan/backends.hpp"

namespace axiswise {
namespace detail {
namespace {

using custom_scan = custom_implementation<scan_problem>;

/// With `custom`, the call's arithmetic means nothing.
void execute_scan(const char* name, const scan_call& call, const custom_scan* custom, const operand_list& operands,
                  const context& ctx) {
  check_can_run(custom, operands.where(), "operator");
  const auto on_host = [&] {
    check_on_host(call.ragged);
    if (!call.has_work()) return;
    if (custom == nullptr) return host::scan(call);
    call.ragged.present() ? host::row_by_row(call, call.ragged, custom->on_host) : custom->on_host(call);
  };
  execute({name, "host_scan"}, operands, ctx, on_host, [&](auto& job) {
    const ragged_rows checked = check_on_gpu(call.ragged, call.has_work(), job);
    custom == nullptr ? gpu::scan({call, call.arithmetic, checked}, job) : custom->on_gpu(call, checked, job);
  });
}

void check_custom_options(const operand& x, const operand& y, const scan_options& options) {
  check_enum("op", options.op, op::logsumexp);
  check_same_type(y, x);
  if (options.op != scan_options().op) reject("op = ", name_of(options.op), " cannot go with a custom operator");
  if (options.init.has_value()) {
    reject("init = ", options.init, " cannot go with a custom operator; its identity stands in for init");
  }
}

void check_and_scan(const scan_arguments& arguments, const custom_scan* custom, const scan_options& options,
                    const context& ctx) {
  const operand x{"x", arguments.x};
  const operand y{"y", arguments.y};
  operand_list operands;
  operands.reads(x);
  const scanned_axis axis(x.tensor, options.axis, options.offsets, options.reverse);
  operands.writes_or_replaces(y, x);
  check_same_shape(y, x);

  scan_arithmetic arithmetic;
  if (custom == nullptr) {
    arithmetic = checked_arithmetic(x, y, options.op, options.init);
  } else {
    check_custom_options(x, y, options);
  }
  axis.add_offsets_to(operands);
  if (options.totals) {
    const operand totals{"totals", options.totals};
    operands.writes(totals);
    axis.check_totals_shape(totals);
    check_same_type(totals, y);
  }
  operands.check_memory(ctx);

  const row_numbering numbering = axis.number_rows(y.tensor);
  const scan_problem problem{numbering.rows(),
                             numbering.length(),
                             axis.items_of(x.tensor, numbering),
                             axis.items_of(y.tensor, numbering),
                             axis.totals_of(options.totals, numbering),
                             arguments.exclusive};
  execute_scan(arguments.call, {problem, arithmetic, axis.ragged()}, custom, operands, ctx);
}

void run_scan(const scan_arguments& arguments, const scan_options& options, const context& ctx,
              const custom_scan* custom = nullptr) {
  as_call(arguments.call, [&] { check_and_scan(arguments, custom, options, ctx); });
}

}  // namespace

void run_custom_scan(const scan_arguments& arguments, const custom_scan& implementation, const scan_options& options,
                     const context& ctx) {
  run_scan(arguments, options, ctx, &implementation);
}

}  // namespace detail

void inclusive_scan(input x, output y, const scan_options& options, const context& ctx) {
  detail::run_scan({"inclusive_scan", x, y, /*exclusive=*/false}, options, ctx);
}

void exclusive_scan(input x, output y, const scan_options& options, const context& ctx) {
  detail::run_scan({"exclusive_scan", x, y, /*exclusive=*/true}, options, ctx);
}

}  // namespace axiswise
