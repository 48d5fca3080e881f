/* The files of `gen` and `build`. */
#ifndef EMIT_OUTPUT_H
#define EMIT_OUTPUT_H

#include "plan/plan.h"

struct output_request {
    const char *directory;
    const char *runtime;        /* the directory that holds libnvgen */
    const char *depfile_target; /* null: the generated source */
    bool compile;
    strings includes;            /* the FILEs as an #include spells them */
    strings flags;               /* what the headers were parsed with */
    const char *standard;        /* for an overlay's cflags, or null */
    const strings *known_copies; /* originals whose copies the build knows as outputs, or null */
    strings directories;         /* a file that is added to one of these belongs in the overlay */
    strings inputs;              /* every file that the output depends on */
};

/* Puts them on the open stage. Ends the program on a failure. */
void stage_output(const struct plan *plan, struct output_request *request);

/* The file name of preload's and ship's shared object. */
const char *shared_object_name(const char *library_name);

#endif
