/* Puts together the flags that come from a database, a build system, packages and the user. */
#ifndef DRIVER_OUTSIDE_H
#define DRIVER_OUTSIDE_H

#include "driver/options.h"

/* What a database adds to an overlay, whose parses each have flags of their own. */
struct database_flags {
    strings of_headers;  /* which are parsed together */
    strings *of_sources; /* by their positions among the FILEs; null with no database */
    strings shared;      /* those that any translation unit may be given */
};

/* Gives `options` all the flags and libraries that hold for every parse, and `inputs` the files
 * that these come from. Wrappers take one parse, so for them the result is empty. */
struct database_flags take_outside_flags(struct job_options *options, strings *inputs);

#endif
