#include "profiler/recorder.hpp"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <deque>
#include <utility>

namespace {

std::string ranges;
std::deque<std::string> domain_names;  // a domain's handle points to its name

nvtxDomainHandle_t create_domain(const char* name) {
  return reinterpret_cast<nvtxDomainHandle_t>(&domain_names.emplace_back(name));
}

int push_range(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  const bool is_readable = event->version == NVTX_VERSION && event->size == NVTX_EVENT_ATTRIB_STRUCT_SIZE &&
                           event->messageType == NVTX_MESSAGE_TYPE_ASCII;
  if (domain != nullptr) ranges += *reinterpret_cast<std::string*>(domain);
  ranges += std::string("/") + (is_readable ? event->message.ascii : "?") + "(";
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop_range(nvtxDomainHandle_t domain) {
  ranges += domain != nullptr ? ")" : "?";
  return NVTX_NO_PUSH_POP_TRACKING;
}

}  // namespace

std::string axiswise::test::take_recorded_ranges() { return std::exchange(ranges, {}); }

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size) == 0) return 0;
  *table[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push_range);
  *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop_range);
  return 1;
}
