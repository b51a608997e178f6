// NVTX is all headers, and does next to nothing unless a profiler has attached itself.
#include <nvtx3/nvToolsExt.h>

#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

nvtxDomainHandle_t domain() {
  static const nvtxDomainHandle_t ours = nvtxDomainCreateA("axiswise");
  return ours;
}

}  // namespace

void profiler_range::open(const char* name) noexcept {
  nvtxEventAttributes_t event = {};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &event);
}

void profiler_range::close() noexcept { nvtxDomainRangePop(domain()); }

}  // namespace axiswise::detail::runtime
