/* Puts together the flags that come from a database, a build system, packages and the user. */
#ifndef DRIVER_OUTSIDE_H
#define DRIVER_OUTSIDE_H

#include "driver/request.h"

/* Gives `options` all the flags and libraries that hold for every parse, and `inputs` the files
 * that these come from. */
struct database_flags take_outside_flags(struct job_options *options, strings *inputs);

#endif
