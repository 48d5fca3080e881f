/* Reads the data of NVTX's payload extension by its schemas, never past the size that it gives. */
#ifndef NVGEN_DECODE_H
#define NVGEN_DECODE_H

#include "fields.h"
#include "payloads.h"

/* Into one of the two; the other is null. False if the payload is not the extension's. */
bool decode(const struct payload *payload, struct fields *fields, struct description *description);

#endif
