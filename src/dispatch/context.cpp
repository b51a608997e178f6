// The calls that concern the GPU as a whole.
#include "axiswise/context.hpp"

#include "runtime/errors.hpp"
#include "runtime/runtime.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise {

location default_location() {
  if (detail::runtime::has_gpu()) return location::cuda;
  detail::naming_errors("default_location", detail::runtime::check_driver);
  return location::host;
}

void synchronize(const context& ctx) {
  if (!detail::runtime::has_gpu()) return;
  detail::as_call("synchronize", [&] {
    detail::runtime::synchronize(detail::stream_of(ctx));
    detail::throw_if_reported(detail::runtime::take_reported_fault(detail::stream_of(ctx)));
  });
}

void release_cached_memory() {
  if (detail::runtime::has_gpu()) detail::as_call("release_cached_memory", detail::runtime::trim_pool);
}

}  // namespace axiswise
