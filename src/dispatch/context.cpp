// The calls that concern the GPU as a whole.
#include "axiswise/context.hpp"

#include <utility>

#include "api/bad_data.hpp"
#include "api/errors.hpp"
#include "runtime/runtime.hpp"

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

namespace detail {
namespace {

thread_local const gpu_description* described_gpu = nullptr;

}  // namespace

scoped_gpu_description::scoped_gpu_description(const gpu_description& gpu)
    : gpu_(gpu), outer_(std::exchange(described_gpu, &gpu_)) {}

scoped_gpu_description::~scoped_gpu_description() { described_gpu = outer_; }

gpu_description current_gpu_description() {
  return described_gpu != nullptr ? *described_gpu : runtime::describe_gpu();
}

}  // namespace detail
}  // namespace axiswise
