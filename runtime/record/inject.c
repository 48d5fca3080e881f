/* The recorder as an NVTX tool: fills the function table of each object that initializes NVTX. */
#define NVTX_NO_IMPL
#include "costs.h"
#include "events.h"
#include "file.h"
#include "timeline.h"
#include "window.h"

#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define AS_NAME(handle) ((const struct name *)(handle))

static inline struct event read_event(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *given,
                                      uintptr_t position)
{
    struct event event = {.domain = AS_NAME(domain), .position = position};
    if (!given)
        return event;
    event.category = given->category;
    event.payload = (struct payload){given->payloadType, given->reserved0, given->payload.ullValue,
                                     event.domain};
    event.color = given->colorType == NVTX_COLOR_ARGB ? given->color : 0;
    if (given->messageType == NVTX_MESSAGE_TYPE_REGISTERED)
        event.registered = AS_NAME(given->message.registered);
    else if (given->messageType == NVTX_MESSAGE_TYPE_ASCII)
        event.text = given->message.ascii;
    else if (given->messageType == NVTX_MESSAGE_TYPE_UNICODE)
        event.wide = given->message.unicode;
    return event;
}

/* Each event comes in four forms: in a domain, and in the default one with attributes, with text
 * and with wide text. */
#define EVENT_FORMS(Result, Name, handle)                                                          \
    __attribute__((noinline)) static Result Domain##Name##Ex(nvtxDomainHandle_t domain,            \
                                                             const nvtxEventAttributes_t *given)   \
    {                                                                                              \
        struct event event = read_event(domain, given, CALLER);                                    \
        handle(&event);                                                                            \
    }                                                                                              \
    static Result Name##Ex(const nvtxEventAttributes_t *given)                                     \
    {                                                                                              \
        struct event event = read_event(NULL, given, CALLER);                                      \
        handle(&event);                                                                            \
    }                                                                                              \
    static Result Name##A(const char *text)                                                        \
    {                                                                                              \
        handle(&(struct event){.text = text, .position = CALLER});                                 \
    }                                                                                              \
    static Result Name##W(const wchar_t *text)                                                     \
    {                                                                                              \
        handle(&(struct event){.wide = text, .position = CALLER});                                 \
    }

EVENT_FORMS(int, RangePush, return event_push)
EVENT_FORMS(nvtxRangeId_t, RangeStart, return event_range_start)
EVENT_FORMS(void, Mark, event_mark)

static int push_anew(const struct name *domain, const void *given)
{
    return DomainRangePushEx((nvtxDomainHandle_t)domain, given);
}

static int push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *given)
{
    if (LIKELY(given && given->messageType == NVTX_MESSAGE_TYPE_REGISTERED))
        return event_push_again(AS_NAME(domain), given, AS_NAME(given->message.registered), CALLER,
                                push_anew);
    if (given && given->messageType == NVTX_MESSAGE_TYPE_ASCII && given->message.ascii)
        return event_push_text_again(AS_NAME(domain), given, given->message.ascii, CALLER,
                                     push_anew);
    return DomainRangePushEx(domain, given);
}

static int DomainRangePop(nvtxDomainHandle_t domain)
{
    return event_pop(AS_NAME(domain), CALLER);
}

static int RangePop(void)
{
    return event_pop(NULL, CALLER);
}

static void DomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    event_range_end(AS_NAME(domain), id, NULL, CALLER);
}

static void RangeEnd(nvtxRangeId_t id)
{
    event_range_end(NULL, id, NULL, CALLER);
}

static const struct name *register_name(const char *text)
{
    int saved;
    if (!text || !event_aside_begin(&saved))
        return NULL;
    const struct name *name = name_for(text, true);
    event_aside_end(saved);
    return name;
}

static nvtxDomainHandle_t DomainCreateA(const char *text)
{
    return (nvtxDomainHandle_t)register_name(text);
}

static nvtxDomainHandle_t DomainCreateW(const wchar_t *text)
{
    char wide[LONGEST_WIDE_NAME];
    return DomainCreateA(name_from_wide(text, wide));
}

static nvtxStringHandle_t DomainRegisterStringA(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return (nvtxStringHandle_t)register_name(text);
}

static nvtxStringHandle_t DomainRegisterStringW(nvtxDomainHandle_t domain, const wchar_t *text)
{
    char wide[LONGEST_WIDE_NAME];
    return DomainRegisterStringA(domain, name_from_wide(text, wide));
}

static void DomainNameCategoryA(nvtxDomainHandle_t domain, uint32_t category, const char *text)
{
    int saved;
    if (text && event_aside_begin(&saved)) {
        name_category(AS_NAME(domain), category, text);
        event_aside_end(saved);
    }
}

static void DomainNameCategoryW(nvtxDomainHandle_t domain, uint32_t category, const wchar_t *text)
{
    char wide[LONGEST_WIDE_NAME];
    DomainNameCategoryA(domain, category, name_from_wide(text, wide));
}

static void NameCategoryA(uint32_t category, const char *text)
{
    DomainNameCategoryA(NULL, category, text);
}

static void NameCategoryW(uint32_t category, const wchar_t *text)
{
    DomainNameCategoryW(NULL, category, text);
}

static void NameOsThreadA(uint32_t thread, const char *text)
{
    int saved;
    if (text && event_aside_begin(&saved)) {
        /* Programs often give pthread_self() for the system's id. */
        if (thread == (uint32_t)pthread_self())
            thread = (uint32_t)syscall(SYS_gettid);
        name_thread(thread, text, timeline_wanted);
        event_aside_end(saved);
    }
}

static void NameOsThreadW(uint32_t thread, const wchar_t *text)
{
    char wide[LONGEST_WIDE_NAME];
    NameOsThreadA(thread, name_from_wide(text, wide));
}

#define CORE(function) [NVTX_CBID_CORE_##function] = (NvtxFunctionPointer)(function)
#define CORE2(function) [NVTX_CBID_CORE2_##function] = (NvtxFunctionPointer)(function)

static const NvtxFunctionPointer core[NVTX_CBID_CORE_SIZE] = {
    CORE(MarkEx),        CORE(MarkA),         CORE(MarkW),        CORE(RangeStartEx),
    CORE(RangeStartA),   CORE(RangeStartW),   CORE(RangeEnd),     CORE(RangePushEx),
    CORE(RangePushA),    CORE(RangePushW),    CORE(RangePop),     CORE(NameCategoryA),
    CORE(NameCategoryW), CORE(NameOsThreadA), CORE(NameOsThreadW)};

static const NvtxFunctionPointer core2[NVTX_CBID_CORE2_SIZE] = {
    CORE2(DomainMarkEx),
    CORE2(DomainRangeStartEx),
    CORE2(DomainRangeEnd),
    [NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push_in_domain,
    CORE2(DomainRangePop),
    CORE2(DomainNameCategoryA),
    CORE2(DomainNameCategoryW),
    CORE2(DomainRegisterStringA),
    CORE2(DomainRegisterStringW),
    CORE2(DomainCreateA),
    CORE2(DomainCreateW)};

static bool attach(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                   const NvtxFunctionPointer *functions, unsigned count)
{
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(module, &table, &size))
        return false;
    for (unsigned id = 1; id < count && id < size; id++)
        if (functions[id])
            *table[id] = functions[id];
    return true;
}

static bool timeline_asked;

/* False if no directory is named. */
static bool read_environment(void)
{
    const char *timeline = getenv(TRACE_TIMELINE_VARIABLE);
    if (timeline)
        timeline_asked = *timeline && *timeline != '0';
    window_choose();
    return file_choose_directory();
}

/* Between the loading and the first NVTX call the program may clear its environment, or add to it.
 * So it is read at both. */
__attribute__((constructor)) static void read_environment_early(void)
{
    int saved = errno;
    read_environment();
    errno = saved;
}

static void start(void)
{
    if (!read_environment()) {
        nvgen_warn("not recording: " TRACE_DIRECTORY_VARIABLE " must name a directory");
        return;
    }
    events_start();
    timeline_wanted = timeline_asked;
    if (timeline_wanted)
        file_set_flag(TRACE_HAS_TIMELINE);
    costs_start();
}

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    pthread_once(&once, start);
    errno = saved;
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    if (!events_started() || !callbacks)
        return 0;
    attach(callbacks, NVTX_CB_MODULE_CORE2, core2, NVTX_CBID_CORE2_SIZE);
    return attach(callbacks, NVTX_CB_MODULE_CORE, core, NVTX_CBID_CORE_SIZE);
}
