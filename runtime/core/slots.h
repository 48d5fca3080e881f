/* The wrappers that have decided where their calls go. Whatever outdates those decisions (a new
 * level, dlopen, dlclose, the first span) puts all slots back to their stubs, and each wrapper
 * decides again on its next call. These need the lock. */
#ifndef NVGEN_SLOTS_H
#define NVGEN_SLOTS_H

#include "nvgen_wrap.h"

void nvgen_slots_add(const struct nvgen_parts *parts);

/* Those of that range, or with null all. */
void nvgen_slots_reset(const struct nvgen_range *range);

#endif
