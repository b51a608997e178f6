#include "api/execute.hpp"

#include <cstdlib>
#include <cstring>

#include "api/checks.hpp"
#include "runtime/runtime.hpp"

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

}  // namespace

void note_in_status(const error& thrown, const context& ctx) {
  if (thrown.code() == errc::invalid_data && ctx.status != nullptr && !runtime::is_gpu_memory(ctx.status)) {
    *ctx.status = 1;
  }
}

dispatch_setting setting_for(location where, const context& ctx) {
  check_enum("backend", ctx.backend, backend::host);
  dispatch_setting setting;
  setting.where = where;
  setting.requested = ctx.backend;
  setting.thrust_built_in = runtime::has_thrust();
  if (where == location::cuda) {
    if (ctx.backend == backend::automatic) setting.requested = backend_from_environment();
    setting.gpu = current_gpu_description();
  }
  return setting;
}

}  // namespace axiswise::detail
