#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "dispatch/execute.hpp"
#include "runtime/scratch.hpp"

namespace axiswise::detail {
namespace {

backend backend_from_environment() {
  const char* name = std::getenv("AXISWISE_BACKEND");
  if (name == nullptr || *name == '\0') return backend::automatic;
  for (const backend which :
       {backend::automatic, backend::prefer_thrust, backend::thrust, backend::native, backend::mergesort}) {
    if (std::strcmp(name, name_of(which)) == 0) return which;
  }
  reject("AXISWISE_BACKEND = \"", name,
         "\" is not a GPU backend; use automatic, prefer_thrust, thrust, native or mergesort");
}

/// As in `gpu_request`.
backend gpu_backend_for(const context& ctx) {
  const backend asked = ctx.backend == backend::automatic ? backend_from_environment() : ctx.backend;
  if (asked == backend::host) reject("backend host cannot take tensors on the GPU");
  if (runtime::has_thrust() || asked == backend::mergesort) return asked;
  if (asked == backend::thrust) fail(errc::unsupported, "backend thrust is not built in (AXISWISE_USE_THRUST=OFF)");
  return backend::native;
}

/// A composed algorithm that had no work ran no step, and is put down to the backend asked for.
backend backend_that_ran(family kind, backend requested) {
  if (kind == family::thrust) return backend::thrust;
  if (kind == family::mergesort) return backend::mergesort;
  if (kind == family::native || requested == backend::automatic) return backend::native;
  return requested == backend::prefer_thrust ? backend::thrust : requested;
}

void record(plan planned) {
  std::optional<plan>& so_far = planning_scope::innermost()->so_far;
  if (so_far) planned.workspace_bytes = std::max(planned.workspace_bytes, so_far->workspace_bytes);
  so_far = std::move(planned);
}

void execute_on_host(const call_names& names, const context& ctx, const std::function<void()>& run) {
  if (ctx.backend != backend::automatic && ctx.backend != backend::prefer_thrust && ctx.backend != backend::host) {
    reject("backend ", name_of(ctx.backend), " cannot take tensors on the host");
  }
  if (explaining()) return record({backend::host, names.host_algorithm, "the tensors are in host memory", 0});
  try {
    run();
  } catch (const error& thrown) {
    // A host call throws its own bad data, but sets `status` too, unless the host cannot write it.
    if (thrown.code() == errc::invalid_data && ctx.status != nullptr && !runtime::is_gpu_memory(ctx.status)) {
      *ctx.status = 1;
    }
    throw;
  }
}

void execute_on_gpu(const call_names& names, const operand_list& operands, const context& ctx,
                    const std::function<void(gpu_job&)>& run) {
  gpu_description gpu = current_gpu_description();
  const backend chosen_backend = gpu_backend_for(ctx);
  gpu.needs_clear_lead = chosen_backend == backend::automatic && !gpu.is_measured();
  const gpu_request request{names.call, chosen_backend, gpu};
  gpu_job sizing(request);
  run(sizing);
  if (explaining()) {
    gpu_job covering(request, /*covers_smaller=*/true);
    run(covering);
    const choice& chosen = sizing.chosen();
    return record(
        {backend_that_ran(chosen.kind, request.backend), chosen.algorithm, chosen.reason, covering.scratch_bytes()});
  }

  if (!compound_scope::is_open()) throw_if_reported(runtime::take_reported_fault(stream_of(ctx)));
  const scratch memory(sizing.scratch_bytes(), ctx);
  runtime::ordered_use use(stream_of(ctx));
  operands.add_tensors_to(use);
  gpu_job job(request, stream_of(ctx), memory.data(), ctx.status);
  run(job);
}

}  // namespace

void execute_erased(const call_names& names, const operand_list& operands, const context& ctx,
                    const std::function<void()>& on_host, const std::function<void(gpu_job&)>& on_gpu) {
  check_enum("backend", ctx.backend, backend::host);
  operands.where() == location::host ? execute_on_host(names, ctx, on_host)
                                     : execute_on_gpu(names, operands, ctx, on_gpu);
}

}  // namespace axiswise::detail
