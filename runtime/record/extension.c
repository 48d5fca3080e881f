/* The recorder's functions for NVTX's payload extension. */
#define NVTX_NO_IMPL
#include "events.h"
#include "problems.h"
#include "schemas.h"

#ifdef NVTX_PAYLOAD_TYPE_EXT
#define NVTX_EXT_TYPES_GUARD
#include <nvtx3/nvtxDetail/nvtxExtTypes.h>

#define REGISTER(Name, Attributes, add)                                                            \
    static uint64_t Name(const struct name *domain, const Attributes *attributes)                  \
    {                                                                                              \
        int saved;                                                                                 \
        if (!event_aside_begin(&saved))                                                            \
            return 0;                                                                              \
        uint64_t id = add(domain, attributes);                                                     \
        event_aside_end(saved);                                                                    \
        return id;                                                                                 \
    }

REGISTER(PayloadSchemaRegister, nvtxPayloadSchemaAttr_t, schemas_add)
REGISTER(PayloadEnumRegister, nvtxPayloadEnumAttr_t, schemas_add_enum)

static struct payload payload_of(const struct name *domain, const nvtxPayloadData_t *data,
                                 size_t count)
{
    return (struct payload){NVTX_PAYLOAD_TYPE_EXT, count <= INT32_MAX ? (int32_t)count : -1,
                            (uintptr_t)data, domain};
}

#define PAYLOAD_FORM(Result, Name, handle)                                                         \
    static Result Name(const struct name *domain, const nvtxPayloadData_t *data, size_t count)     \
    {                                                                                              \
        struct event event = {                                                                     \
            .domain = domain, .payload = payload_of(domain, data, count), .position = CALLER};     \
        handle(&event);                                                                            \
    }

PAYLOAD_FORM(void, MarkPayload, event_mark)
PAYLOAD_FORM(int, RangePushPayload, return event_push)
PAYLOAD_FORM(nvtxRangeId_t, RangeStartPayload, return event_range_start)

static int RangePopPayload(const struct name *domain, const nvtxPayloadData_t *data, size_t count)
{
    struct payload payload = payload_of(domain, data, count);
    return event_pop_with(domain, &payload, CALLER);
}

static void RangeEndPayload(const struct name *domain, nvtxRangeId_t id,
                            const nvtxPayloadData_t *data, size_t count)
{
    struct payload payload = payload_of(domain, data, count);
    event_range_end(domain, id, &payload, CALLER);
}

static uint64_t ignore(const struct name *domain, const char *what)
{
    int saved;
    if (event_aside_begin(&saved)) {
        problem_count(TRACE_IGNORED, domain, what);
        event_aside_end(saved);
    }
    return 0;
}

/* Each of these takes the domain first. Those that give an id give 0 when they fail. */
#define IGNORED(Name)                                                                              \
    static uint64_t Name(const struct name *domain)                                                \
    {                                                                                              \
        return ignore(domain, "nvtx" #Name);                                                       \
    }

#ifdef NVTX3EXT_CBID_nvtxEventSubmit
IGNORED(ScopeRegister)
IGNORED(TimeDomainRegister)
IGNORED(TimerSource)
IGNORED(TimerSourceWithData)
IGNORED(TimeSyncPoint)
IGNORED(TimeSyncPointTable)
IGNORED(TimestampConversionFactor)
PAYLOAD_FORM(void, EventSubmit, event_submit)

static int64_t TimestampGet(void)
{
    return (int64_t)event_timestamp();
}

static void EventBatchSubmit(const struct name *domain, const nvtxEventBatch_t *batch)
{
    size_t size = batch ? layout_of(domain, batch->eventSchemaId).size : 0;
    if (!size || batch->size == SIZE_MAX || (batch->size && !batch->events)) {
        ignore(domain, "a batch whose events have no static size, or are null");
        return;
    }
    for (size_t i = 0; i < batch->size / size; i++) {
        nvtxPayloadData_t parts[] = {
            {batch->eventSchemaId, size, (const char *)batch->events + i * size},
            {NVTX_TYPE_PAYLOAD_SCHEMA_REFERENCED, batch->flexDataSize, batch->flexData}};
        EventSubmit(domain, parts, batch->flexData ? 2 : 1);
    }
    if (batch->size % size)
        ignore(domain, "the end of a batch, which is no whole event");
}
#endif

static uint8_t DomainIsEnabled(const void *domain)
{
    (void)domain;
    return 1;
}

__attribute__((visibility("default"))) int
InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module);

/* NVTX has initialized its core by now. */
int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module)
{
#define SLOT(function) [NVTX3EXT_CBID_nvtx##function] = (void (*)(void))(function)
    static void (*const functions[])(void) = {
        SLOT(PayloadSchemaRegister),
        SLOT(PayloadEnumRegister),
        SLOT(MarkPayload),
        SLOT(RangePushPayload),
        SLOT(RangePopPayload),
        SLOT(RangeStartPayload),
        SLOT(RangeEndPayload),
        SLOT(DomainIsEnabled),
#ifdef NVTX3EXT_CBID_nvtxEventSubmit
        SLOT(ScopeRegister),
        SLOT(TimeDomainRegister),
        SLOT(TimerSource),
        SLOT(TimerSourceWithData),
        SLOT(TimeSyncPoint),
        SLOT(TimeSyncPointTable),
        SLOT(TimestampConversionFactor),
        SLOT(EventSubmit),
        SLOT(TimestampGet),
        SLOT(EventBatchSubmit),
#endif
    };
    if (!events_started() || !module->segmentsCount)
        return 0;
    if (module->moduleId != NVTX_EXT_PAYLOAD_MODULEID)
        return (int)ignore(NULL, "another extension of NVTX, such as counters or memory");
    for (size_t i = 0; i < sizeof functions / sizeof *functions && i < module->segments->slotCount;
         i++)
        module->segments->functionSlots[i] = (intptr_t)functions[i];
    return 1;
}
#endif
