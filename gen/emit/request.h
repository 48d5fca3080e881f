/* What the output needs to know, beyond the plan. */
#ifndef EMIT_REQUEST_H
#define EMIT_REQUEST_H

#include "parse/unit.h"

struct output_request {
    const char *directory;
    const char *runtime;        /* the directory that holds libnvgen */
    const char *depfile_target; /* null: the generated source */
    bool compile;
    strings includes;            /* the FILEs as an #include spells them */
    strings flags;               /* what the headers were parsed with */
    const char *standard;        /* for an overlay's cflags, or null */
    const strings *known_copies; /* originals whose copies the build knows as outputs, or null */
    strings base_directories;    /* see bases.h */
    strings directories;         /* a file that is added to one of these belongs in the overlay */
    strings inputs;              /* every file that the output depends on */
    module_lines (*module_lines_of)(const char *path); /* only the parser can tell */
};

#endif
