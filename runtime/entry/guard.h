/* An overlay's sites, which nvgen_guard.h lays out as strings. */
#ifndef NVGEN_ENTRY_GUARD_H
#define NVGEN_ENTRY_GUARD_H

#include "core/site.h"
#include "nvgen_guard_call.h"

/* Null if it is off, by the level, the filter or for want of a tool. Fills the cell. For busy
 * threads. */
struct nvgen_site_record *nvgen_guard_record(nvgen_cell *cell, const char *site);

/* Where the site's fields start. */
const char *nvgen_guard_fields(const char *site);

/* Pushes the call's frame, with a payload if there are values. Sets its token, and gives that. */
uint64_t nvgen_guard_open(struct nvgen_guard_call *guard, const struct nvgen_value *values);

#endif
