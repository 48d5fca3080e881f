/* Finds the function that a call would have reached without the preloaded wrappers.
 *
 * dlsym will not do: it cannot search as another object would, takes the lock that dlopen holds
 * while initializers run, may allocate, and clears the program's dlerror. */
#ifndef NVGEN_LOOKUP_H
#define NVGEN_LOOKUP_H

#include "nvgen_wrap.h"

#include <stdbool.h>

struct nvgen_query {
    const char *symbol;
    const char *version;  /* empty: whichever the callers were linked to */
    const void *wrappers; /* any address in the wrappers' object */
    const void *caller;
    bool filter; /* the wrappers are meant to be a library's auxiliary filter */
};

struct nvgen_found {
    nvgen_fn function;      /* null if nothing defines it */
    bool old_version;       /* the header may not describe it, or what another caller gets */
    bool depends_on_caller; /* loaded objects mean different functions by the name */
    bool guessed;           /* and the caller is none of them */
};

struct nvgen_found nvgen_lookup(const struct nvgen_query *query);

#endif
