/* The spy's reading of payloads: registered schemas by their own description, as "name=value ...".
 */
#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#define NVTX_EXT_TYPES_GUARD
#include <nvtx3/nvtxDetail/nvtxExtTypes.h>

/* A schema's id is its description's address. */
static uint64_t register_schema(nvtxDomainHandle_t domain, const nvtxPayloadSchemaAttr_t *given)
{
    (void)domain;
    return (uintptr_t)given->entries;
}

static uint64_t register_enumeration(nvtxDomainHandle_t domain, const nvtxPayloadEnumAttr_t *given)
{
    static nvtxPayloadEnumAttr_t all[256];
    static unsigned count;
    (void)domain;
    all[count] = *given;
    return (uintptr_t)&all[count++];
}

int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module)
{
    if (getenv("SPY_PLAIN"))
        return 0;
    module->segments[0].functionSlots[NVTX3EXT_CBID_nvtxPayloadSchemaRegister] =
        (intptr_t)register_schema;
    module->segments[0].functionSlots[NVTX3EXT_CBID_nvtxPayloadEnumRegister] =
        (intptr_t)register_enumeration;
    return 1;
}

static void print_number(FILE *out, uint64_t type, const char *bytes, size_t *at)
{
    const nvtxPayloadEnumAttr_t *names = type > UINT16_MAX ? (const void *)(uintptr_t)type : NULL;
    bool narrow = names ? names->sizeOfEnum == 4
                        : type == NVTX_PAYLOAD_ENTRY_TYPE_INT32 ||
                              type == NVTX_PAYLOAD_ENTRY_TYPE_UINT32 ||
                              type == NVTX_PAYLOAD_ENTRY_TYPE_FLOAT;
    size_t size = narrow ? 4 : 8;
    union {
        uint64_t u64;
        int64_t i64;
        int32_t i32;
        float f32;
        double f64;
    } value = {0};
    *at = (*at + size - 1) / size * size + size;
    memcpy(&value, bytes + *at - size, size);
    for (size_t i = 0; names && i < names->numEntries; i++)
        if (names->entries[i].value == value.u64)
            fputs(names->entries[i].name, out);
    if (type == NVTX_PAYLOAD_ENTRY_TYPE_INT32 || type == NVTX_PAYLOAD_ENTRY_TYPE_INT64)
        fprintf(out, "%" PRId64, narrow ? value.i32 : value.i64);
    else if (type == NVTX_PAYLOAD_ENTRY_TYPE_FLOAT || type == NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE)
        fprintf(out, "%g", narrow ? value.f32 : value.f64);
    else if (!names)
        fprintf(out, type == NVTX_PAYLOAD_ENTRY_TYPE_ADDRESS ? "@%" PRIx64 : "%" PRIu64, value.u64);
}

static void print_fields(FILE *out, const nvtxPayloadData_t *data)
{
    size_t at = 0;
    for (const nvtxPayloadSchemaEntry_t *entry = (const void *)(uintptr_t)data->schemaId;
         entry->name; entry++) {
        fprintf(out, "%s%s=", ftell(out) ? " " : "", entry->name);
        if (entry->type != NVTX_PAYLOAD_ENTRY_TYPE_CSTRING) {
            print_number(out, entry->type, data->payload, &at);
            continue;
        }
        const char *text = (const char *)data->payload + at;
        fprintf(out, "'%s'", text);
        at += strlen(text) + 1;
        if (entry[1].name)
            abort(); /* nsys would lose the payload */
    }
    if (at != data->size)
        abort();
}
#endif

static void describe_payload(char *text, size_t size, const nvtxEventAttributes_t *given)
{
    *text = '\0';
    if (!given->payloadType)
        return;
    FILE *out = fmemopen(text, size, "w");
    if (given->payloadType == NVTX_PAYLOAD_TYPE_UNSIGNED_INT64)
        fprintf(out, "%" PRIu64, given->payload.ullValue);
    if (given->payloadType == NVTX_PAYLOAD_TYPE_INT64)
        fprintf(out, "%" PRId64, given->payload.llValue);
#ifdef NVTX_PAYLOAD_TYPE_EXT
    for (int i = 0; given->payloadType == NVTX_PAYLOAD_TYPE_EXT && i < given->reserved0; i++)
        print_fields(out, (const nvtxPayloadData_t *)(uintptr_t)given->payload.ullValue + i);
#endif
    fclose(out);
}
