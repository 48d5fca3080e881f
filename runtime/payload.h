/* A call's arguments as an NVTX payload. */
#ifndef NVGEN_PAYLOAD_H
#define NVGEN_PAYLOAD_H

#include "nvgen_call.h"
#include "range.h"

enum { MOST_FIELDS = 32, LONGEST_TEXT = 256 };

/* What the attributes point to, for as long as the tool is being called. */
struct nvgen_payload {
    struct nvgen_payload_part {
        uint64_t schema;
        size_t size;
        const void *bytes;
    } parts[MOST_FIELDS]; /* nvtxPayloadData_t */
    _Alignas(8) char bytes[MOST_FIELDS * (LONGEST_TEXT + 1)];
};

/* Named fields where the toolkit and the tool have them, or else the first number. */
void nvgen_payload_attach(nvtxEventAttributes_t *attributes, struct nvgen_payload *payload,
                          nvtxDomainHandle_t domain, struct nvgen_extras *extras,
                          const nvgen_word *values);

#endif
