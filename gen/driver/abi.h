/* Matches a library's header to the library that a command loads, which may be another major
 * version, or another MPI. */
#ifndef DRIVER_ABI_H
#define DRIVER_ABI_H

#include "driver/options.h"

/* Of what the command loads, the libraries that are called like those to be wrapped. */
strings find_linked(const struct job_options *options, strings command);

struct abi {
    const char *mismatch; /* why the header's types must not be used, or null */
    strings sonames;      /* for the wrappers to check: see struct plan_request */
};

/* Turns one library's options to the package, the header and the file of what the command loads. */
struct abi follow_linked(struct job_options *options);

#endif
