/* The recorder's functions for NVTX's payload extension. */
#define NVTX_NO_IMPL
#include "events.h"
#include "file.h"
#include "schemas.h"

#ifdef NVTX_PAYLOAD_TYPE_EXT
#define NVTX_EXT_TYPES_GUARD
#include <nvtx3/nvtxDetail/nvtxExtTypes.h>

static uint64_t add_schema(const nvtxPayloadSchemaAttr_t *schema,
                           const nvtxPayloadEnumAttr_t *enumeration)
{
    int saved;
    if (!(schema || enumeration) || !event_aside_begin(&saved))
        return 0;
    file_lock();
    uint64_t id = schema ? schemas_add(schema) : schemas_add_enum(enumeration);
    file_unlock();
    event_aside_end(saved);
    return id;
}

static uint64_t PayloadSchemaRegister(const void *domain, const nvtxPayloadSchemaAttr_t *schema)
{
    (void)domain;
    return add_schema(schema, NULL);
}

static uint64_t PayloadEnumRegister(const void *domain, const nvtxPayloadEnumAttr_t *enumeration)
{
    (void)domain;
    return add_schema(NULL, enumeration);
}

#define PAYLOAD_FORM(Result, Name, handle)                                                         \
    static Result Name(const struct name *domain, const nvtxPayloadData_t *data, size_t count)     \
    {                                                                                              \
        struct event event = {                                                                     \
            .domain = domain,                                                                      \
            .position = CALLER,                                                                    \
            .payload = {NVTX_PAYLOAD_TYPE_EXT, (int32_t)count, (uintptr_t)data}};                  \
        handle(&event);                                                                            \
    }

PAYLOAD_FORM(void, MarkPayload, event_mark)
PAYLOAD_FORM(int, RangePushPayload, return event_push)
PAYLOAD_FORM(nvtxRangeId_t, RangeStartPayload, return event_range_start)

static int RangePopPayload(const struct name *domain, const nvtxPayloadData_t *data, size_t count)
{
    (void)data, (void)count;
    return event_pop(domain, CALLER);
}

static void RangeEndPayload(const struct name *domain, nvtxRangeId_t id,
                            const nvtxPayloadData_t *data, size_t count)
{
    (void)data, (void)count;
    event_range_end(domain, id, CALLER);
}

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
        SLOT(PayloadSchemaRegister), SLOT(PayloadEnumRegister), SLOT(MarkPayload),
        SLOT(RangePushPayload),      SLOT(RangePopPayload),     SLOT(RangeStartPayload),
        SLOT(RangeEndPayload),       SLOT(DomainIsEnabled)};
    if (!events_started() || module->moduleId != NVTX_EXT_PAYLOAD_MODULEID ||
        !module->segmentsCount)
        return 0;
    for (size_t i = 0; i < sizeof functions / sizeof *functions && i < module->segments->slotCount;
         i++)
        module->segments->functionSlots[i] = (intptr_t)functions[i];
    return 1;
}
#endif
