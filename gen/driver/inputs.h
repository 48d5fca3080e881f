/* The places where a change makes a library's cached wrappers stale. */
#ifndef DRIVER_INPUTS_H
#define DRIVER_INPUTS_H

#include "driver/options.h"
#include "emit/request.h"

/* Beyond the files that were read for one of its jobs: what else counts, and where a new file would
 * be found in place of one of those. */
strings watched_for(const struct job_options *given, const struct output_request *made);

#endif
