/* Finds a function by its name, for the few calls that the loader has not bound to it: those that
 * come to a shipped wrapper or an interposed one, and those that an expression makes.
 *
 * dlsym will not do: it misses a library that was opened with RTLD_LOCAL, takes the lock that
 * dlopen holds while initializers run, may allocate, and clears the program's dlerror. */
#ifndef NVGEN_LOOKUP_H
#define NVGEN_LOOKUP_H

#include "loader/object.h"

struct nvgen_found {
    nvgen_fn function; /* null if nothing defines it */
    bool old_version;  /* the header may not describe it */
    bool may_go;       /* its library came after the wrappers were loaded */
};

/* An empty version stands for the default. */
struct nvgen_found nvgen_lookup(const struct nvgen_library *library, const char *symbol,
                                const char *version);

/* Does the work for the library that names those shipped wrappers as its filter, if one does. */
void nvgen_with_filtered(const struct nvgen_library *library,
                         void (*work)(const struct nvgen_object *filter,
                                      const struct nvgen_object *filtered));

/* Interposed wrappers have been loaded: the objects that are there now are taken to stay. */
void nvgen_count_lasting_objects(void);

#endif
