/* What decides a library's wrappers, for the cache that every working directory shares. */
#ifndef DRIVER_INPUTS_H
#define DRIVER_INPUTS_H

#include "driver/options.h"
#include "emit/request.h"

/* Its options, with each path as the file that it names from here. */
strings describe_library(const struct job_options *given);

/* Beyond the files that were read for one of its jobs: what else counts, and where a new file would
 * be found in place of one of those. */
strings watched_for(const struct job_options *given, const struct output_request *made);

#endif
