/* Has the recorder measure what a call costs on each way in. */
#ifndef NVGEN_REHEARSAL_H
#define NVGEN_REHEARSAL_H

#include "core/site.h"

/* Tells the recorder by which way that site's calls come, and measures the way if it is new. Needs
 * the lock. */
void nvgen_note_way(const struct nvgen_range *range, enum nvgen_way way);

#endif
