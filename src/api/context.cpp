// The calls that concern the GPU as a whole.
#include "axiswise/context.hpp"

#include <utility>

#include "api/bad_data.hpp"
#include "api/errors.hpp"
#include "runtime/runtime.hpp"

namespace axiswise {

location default_location() { return detail::runtime::has_gpu() ? location::cuda : location::host; }

void synchronize(const context& ctx) {
  if (!detail::runtime::has_gpu()) return;
  detail::as_call("synchronize", [&] {
    detail::runtime::wait(ctx.stream);
    detail::check_no_bad_data_reported();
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
