// NVTX with no profiler attached.
#pragma once

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE sizeof(nvtxEventAttributes_t)

enum nvtxMessageType_t { NVTX_MESSAGE_TYPE_ASCII = 1 };

struct nvtxEventAttributes_t {
  unsigned short version;
  unsigned short size;
  int messageType;
  struct {
    const char* ascii;
  } message;
};

using nvtxDomainHandle_t = struct nvtxDomainRegistration_st*;

inline nvtxDomainHandle_t nvtxDomainCreateA(const char*) { return nullptr; }
inline int nvtxDomainRangePushEx(nvtxDomainHandle_t, const nvtxEventAttributes_t*) { return 0; }
inline int nvtxDomainRangePop(nvtxDomainHandle_t) { return 0; }
