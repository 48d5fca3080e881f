// Heat's own ranges, which are empty unless HEAT_TRACE is defined.
#pragma once

#ifdef HEAT_TRACE
#include <nvtx3/nvToolsExt.h>
#include <string>

namespace heat
{

inline nvtxDomainHandle_t domain()
{
    static nvtxDomainHandle_t handle = nvtxDomainCreateA("Heat");
    return handle;
}

class Range
{
public:
    explicit Range(const std::string &name)
    {
        nvtxEventAttributes_t event = {};
        event.version = NVTX_VERSION;
        event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
        event.messageType = NVTX_MESSAGE_TYPE_ASCII;
        event.message.ascii = name.c_str();
        nvtxDomainRangePushEx(domain(), &event);
    }
    Range(const Range &) = delete;
    ~Range() { nvtxDomainRangePop(domain()); }
};

} // namespace heat

#define HEAT_RANGE(name) heat::Range heat_range(name)
#else
#define HEAT_RANGE(name)
#endif
