/* Names for an overlay's copies that do not depend on where the checkout is. */
#ifndef EMIT_BASES_H
#define EMIT_BASES_H

#include "emit/mirror.h"

struct base {
    const char *real; /* the directory of originals */
    const char *link; /* to its copy, from the output directory */
};

typedef LIST(struct base) bases;

/* Gives the Nth directory the link overlay/.LIBRARY.N, and makes sure that the mirror has it. */
bases stage_bases(strings directories, const char *library, const char *output,
                  struct mirror *mirror);

/* As copy_path, but through the link of the nearest base that holds the real path, if one does. */
const char *portable_copy_path(bases list, const char *output, const char *real);

#endif
