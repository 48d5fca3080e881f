/* NVTX's payload extension: the schemas that a program registers, and the payloads that follow
 * them. With NVTX from before CUDA 13 there is none. */
#ifndef NVGEN_SCHEMAS_H
#define NVGEN_SCHEMAS_H

#include "payloads.h"

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>

/* These need the file's lock, and give the id or 0. */
uint64_t schemas_add(const nvtxPayloadSchemaAttr_t *attributes);
uint64_t schemas_add_enum(const nvtxPayloadEnumAttr_t *attributes);
#endif

/* The field that is marked as the event's message, or else a schema's name. */
const char *schemas_message(const struct payload *payload, char *text, size_t size);

/* Numbers, enums and text. Arrays and nested schemas are passed over. */
void schemas_write(struct field_writer *writer, const struct payload *payload);

#endif
