/* The schemas and enums that a program registers with NVTX's payload extension. With NVTX from
 * before CUDA 13 there is none. */
#ifndef NVGEN_SCHEMAS_H
#define NVGEN_SCHEMAS_H

#include "names.h"

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>

/* NVTX's own mask leaves out the length in another payload. */
#define ARRAY_OF(entry) ((entry)->flags & 7 << 4)

enum { MOST_LENGTHS = 8 };

struct entry {
    const char *name; /* empty if it has none */
    uint64_t flags, type, detail, offset;
    unsigned char slot; /* 1 to MOST_LENGTHS if others may take a length or a member from it */
    bool has_other_clock;
};

struct schema {
    struct schema *next;
    const struct name *domain;
    const char *name;
    uint64_t id, type, flags, digest;
    size_t count, packing;
    size_t size, alignment; /* 0 if unknown */
    struct entry *entries;
    nvtxPayloadEnum_t *enumerators; /* for an enum, in place of entries */
    bool is_ambiguous;              /* its id was given to another layout too */
};

enum form {
    FORM_UNKNOWN,
    FORM_SIGNED,
    FORM_UNSIGNED,
    FORM_BYTE,
    FORM_ENUM, /* the last of the integers */
    FORM_FLOAT,
    FORM_DOUBLE,
    FORM_HALF,
    FORM_BFLOAT,
    FORM_ADDRESS,
    FORM_HANDLE,
    FORM_TEXT,
    FORM_TOO_WIDE,
    FORM_SCHEMA
};

struct layout {
    const struct schema *schema; /* for an enum too */
    size_t size;                 /* of text: its unit. 0 if only its data can tell */
    enum form form;
};

/* These take the file's lock, and give the id, or 0 and count a problem. */
uint64_t schemas_add(const struct name *domain, const nvtxPayloadSchemaAttr_t *attributes);
uint64_t schemas_add_enum(const struct name *domain, const nvtxPayloadEnumAttr_t *attributes);

/* Of a predefined type, or a registered one. */
struct layout layout_of(const struct name *domain, uint64_t type);

static inline bool entry_is_pointer(const struct entry *entry, const struct layout *layout)
{
    return (entry->flags & NVTX_PAYLOAD_ENTRY_FLAG_POINTER) ||
           (layout->form == FORM_TEXT && !ARRAY_OF(entry) && !entry->detail);
}

/* A power of two, or 0 if it is unknown. */
static inline size_t entry_alignment(const struct entry *entry, const struct layout *layout,
                                     size_t packing)
{
    size_t natural = entry_is_pointer(entry, layout) ? sizeof(void *)
                     : layout->form == FORM_SCHEMA   ? layout->schema->alignment
                                                     : layout->size;
    return packing && packing < natural ? packing : natural;
}
#endif

#endif
