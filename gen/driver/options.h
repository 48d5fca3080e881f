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

/* Every field is part of the cache's key. One that holds a path is resolved in key.c. */
struct job_options {
    enum mode mode;
    enum language language;
    bool all, standalone;
    bool compile;        /* the wrappers too */
    bool reports_errors; /* all of clang's, in an overlay too */
    bool only_labels;    /* check's second pass */
    strings openers;     /* for that pass, from --range */
    const char *output, *name, *domain, *prefix, *database, *runtime, *depfile_target;
    strings files, roots, root_files, packages, users;
    strings library_names, library_files, library_directories;
    configurations configurations;
    drafts drafts;
    const char *known_copies;
    strings rules_names;
    rules_files rules; /* these three come from split_libraries */
    struct settings file_settings;
    bool takes_file_lines;      /* of rules that name no header */
    strings package_choices;    /* of a rules file's pkg=: see choose_package */
    bool needs_package;         /* that file names no library */
    bool in_conda;              /* for run: see runs_in_conda */
    strings flags, build_flags; /* the compiler's */
    strings linked;             /* for run: see find_linked */
    bool is_found;              /* by --auto: it is split already, and its name may be another's */
    struct symbol_table *imports; /* of one that is found, in place of `users`; or null */
    bool is_indirect; /* only other libraries call it; with no header, only `imports` are read */
};

/* The libraries of one command, in its order. */
typedef LIST(struct job_options) option_sets;

#endif
