// The path that every operation takes once its arguments are checked: plan, then run.
#pragma once

#include <algorithm>
#include <cstddef>

#include "api/bad_data.hpp"
#include "api/errors.hpp"
#include "api/explain.hpp"
#include "api/operands.hpp"
#include "api/scratch.hpp"
#include "axiswise/core/custom_call.hpp"
#include "dispatch/table.hpp"

namespace axiswise::detail {

/// What the table must know besides the problem. For the host it leaves CUDA alone.
dispatch_setting setting_for(location where, const context& ctx);

/// A host call throws its own bad data, but sets `status` too, unless the host cannot write it.
void note_in_status(const error& thrown, const context& ctx);

/// `function` is what the caller passed: "comparator" or "operator".
template <class Problem>
void check_can_run(const custom_implementation<Problem>& custom, location where, const char* function) {
  if (where == location::host && !custom.on_host) {
    fail(errc::unsupported, "the tensors are on the host, but the ", function, " exists only on the GPU");
  }
}

template <class Operation>
std::size_t scratch_bytes_of(const Operation& operation, const choice& how, const dispatch_setting& setting) {
  if (setting.where == location::host || !operation.has_work()) return 0;
  gpu_job sizing(setting.gpu, /*covers_smaller=*/explaining());
  operation.run_on_gpu(how, sizing);
  return sizing.scratch_bytes();
}

/// The base of an Operation whose scratch does not depend on where its tensors lie.
struct no_alternatives {
  template <class Visit>
  void for_each_alternative(const Visit& /*visit*/) const {}
};

/// An Operation is a checked problem and the ways to solve it:
///
///   choice choose(const dispatch_setting&) const;
///   bool has_work() const;                           false when nothing would be written
///   void run_on_host() const;
///   void run_on_gpu(const choice&, gpu_job&) const;  honours a sizing job
///   void for_each_alternative(visit) const;          the other Operations that null data may stand for
template <class Operation>
void execute(const Operation& operation, const operand_list& operands, const context& ctx) {
  const dispatch_setting setting = setting_for(operands.where(), ctx);
  const choice how = operation.choose(setting);
  std::size_t bytes = scratch_bytes_of(operation, how, setting);
  if (explaining()) {
    operation.for_each_alternative([&](const Operation& other) {
      bytes = std::max(bytes, scratch_bytes_of(other, other.choose(setting), setting));
    });
    return record_plan(how, bytes);
  }

  if (setting.where == location::host) {
    try {
      if (operation.has_work()) operation.run_on_host();
    } catch (const error& thrown) {
      note_in_status(thrown, ctx);
      throw;
    }
    return;
  }

  throw_if_reported(runtime::take_reported_fault(stream_of(ctx)));
  if (!operation.has_work()) return;
  const scratch memory(bytes, ctx);
  runtime::ordered_use use(stream_of(ctx));
  operands.add_tensors_to(use);
  gpu_job job(setting.gpu, stream_of(ctx), memory.data(), ctx.status);
  operation.run_on_gpu(how, job);
}

}  // namespace axiswise::detail
