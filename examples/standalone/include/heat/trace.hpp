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
    Range(bool is_wanted, const std::string &name) : is_open(is_wanted)
    {
        if (!is_open)
            return;
        nvtxEventAttributes_t event = {};
        event.version = NVTX_VERSION;
        event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
        event.messageType = NVTX_MESSAGE_TYPE_ASCII;
        event.message.ascii = name.c_str();
        nvtxDomainRangePushEx(domain(), &event);
    }
    Range(const Range &) = delete;
    ~Range()
    {
        if (is_open)
            nvtxDomainRangePop(domain());
    }

private:
    bool is_open;
};

} // namespace heat

#define HEAT_RANGE_IF(condition, name) heat::Range heat_range(condition, name)
#else
#define HEAT_RANGE_IF(condition, name)
#endif

#define HEAT_RANGE(name) HEAT_RANGE_IF(true, name)
