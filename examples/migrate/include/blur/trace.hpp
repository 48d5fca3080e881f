// Blur's own ranges, which are empty unless BLUR_TRACE is defined.
#pragma once

#ifdef BLUR_TRACE
#include <nvtx3/nvToolsExt.h>
#include <string>

namespace blur
{

enum class level { api, internal };

inline nvtxDomainHandle_t domain()
{
    static nvtxDomainHandle_t handle = nvtxDomainCreateA("Blur");
    return handle;
}

class range
{
public:
    explicit range(const std::string &name, level = level::api, unsigned color = 0xFF4682B4)
    {
        nvtxEventAttributes_t event = {};
        event.version = NVTX_VERSION;
        event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
        event.colorType = NVTX_COLOR_ARGB;
        event.color = color;
        event.messageType = NVTX_MESSAGE_TYPE_ASCII;
        event.message.ascii = name.c_str();
        nvtxDomainRangePushEx(domain(), &event);
    }
    range(const range &) = delete;
    ~range() { nvtxDomainRangePop(domain()); }
};

} // namespace blur

#define BLUR_RANGE(...) blur::range blur_range(__VA_ARGS__)
#else
#define BLUR_RANGE(...)
#endif
