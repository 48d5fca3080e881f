/* What the user asks of the pipeline. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "plan/site.h"

/* From --config. */
struct configuration {
    enum language language;
    bool headers_only;
    strings flags;
};

typedef LIST(struct configuration) configurations;

/* One library's part of a command line, as it was written. driver/resolve.h makes requests of it.
 */
struct job_options {
    enum mode mode;
    enum language language;
    bool all, standalone;
    bool compile;        /* the wrappers too */
    bool reports_errors; /* all of clang's, in an overlay too */
    bool only_labels;    /* check's second pass */
    strings openers;     /* for that pass, from --range */
    const char *output, *name, *domain, *prefix, *database, *runtime, *depfile_target;
    strings files, roots, root_files, other_parts, packages, users;
    strings library_names, library_files, library_directories;
    configurations configurations;
    drafts drafts;
    const char *known_copies;
    strings base_directories;
    strings rules_names;
    strings flags, build_flags; /* the compiler's */
};

/* The libraries of one command, in its order. */
typedef LIST(struct job_options) option_sets;

#endif
