/* Writes the output of gen and build. An overlay whose inputs and output are as the last run left
 * them needs no parse. */
#ifndef DRIVER_RERUN_H
#define DRIVER_RERUN_H

#include "driver/job.h"

/* What the cache has of an overlay's last run. */
struct overlay_record {
    struct watches watches;
    diagnostics messages;
    const char *summary;
};

/* Gives a line for each library, or null after an error. Warnings are repeated, whether or not
 * anything is parsed. */
const char *update_output(requests wanted);

#endif
