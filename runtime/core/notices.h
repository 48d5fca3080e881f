/* What the runtime knows about ranges and NVTX cannot say. Only the recorder listens. Both sides
 * use this. */
#ifndef NVGEN_NOTICES_H
#define NVGEN_NOTICES_H

#include <stdbool.h>

#define NVGEN_NOTICES_SYMBOL "nvgen_record_notices"

struct nvgen_notices {
    /* The level has kept some range from being opened. */
    void (*hidden)(void);

    /* The next pop in that domain is of a range with that label whose call has not returned. If
     * `was_left`, it never will, and nobody knows since when. Otherwise the process is ending. */
    void (*unreturned)(const void *domain, const char *label, bool was_left);
};

#endif
