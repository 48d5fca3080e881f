/* An overlay's sites, which nvgen_guard.h lays out as strings. */
#ifndef NVGEN_ENTRY_GUARD_H
#define NVGEN_ENTRY_GUARD_H

#include "core/site.h"
#include "nvgen_guard_call.h"

/* Null if it is off, by the level, the filter or for want of a tool. Fills the cell. For busy
 * threads. */
struct nvgen_site_record *nvgen_guard_record(nvgen_cell *cell, const char *site);

/* What the site says of its expressions, as a copy that outlives its library; or null. Needs the
 * lock. */
struct nvgen_extras *nvgen_guard_extras(const char *site);

/* What the trampoline for a scope's end calls. `stack` is the scope's stack pointer. */
void nvgen_guard_pop(nvgen_word token, void *stack);

#endif
