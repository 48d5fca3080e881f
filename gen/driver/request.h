/* What the pipeline is to do for one library, with every choice made and every search done. Nothing
 * changes a request once it is resolved, and its hash is the key of what is cached for it. */
#ifndef DRIVER_REQUEST_H
#define DRIVER_REQUEST_H

#include "driver/options.h"
#include "host/database.h"

/* The flags that hold for some parses alone, and so do not compile the wrappers. */
struct database_flags {
    strings of_headers;    /* which are parsed together */
    flag_lists of_sources; /* by their positions among the FILEs; empty with no database */
    strings languages;     /* by the same positions: what -x says in their entries */
    strings shared;        /* those that any translation unit may be given */
};

struct abi {
    const char *mismatch; /* why the header's types must not be used, or null */
    strings sonames;      /* for the wrappers to check: see struct plan_request */
};

/* The hash covers every field by its shape, so a new one counts without being named anywhere. The
 * contents of files are no part of it: the cache watches those. */
struct request {
    enum mode mode;
    enum language language;
    bool all, standalone, compile, reports_errors, only_labels;
    bool is_found;    /* by --auto: its name may be another's */
    bool is_indirect; /* only other libraries call it; with no header, only `imports` are read */
    const char *name, *domain, *prefix;
    const char *working_directory; /* null if the request means the same in all */
    const char *output, *runtime, *depfile_target, *known_copies;
    strings files, openers;
    strings roots, root_files, other_parts; /* real paths */
    strings given_roots, base_directories;
    strings libraries, users; /* their files */
    strings library_directories;
    strings flags; /* the database's, the build's, the packages' and the user's, for every parse */
    struct database_flags database;
    configurations configurations;
    drafts drafts;
    struct abi abi;
    strings inputs; /* the files that all this was read from: rules, packages and the database */
};

/* A request, and what has been read from the files that it names. */
struct resolved {
    struct request request;
    rules_files rules;
    struct settings file_settings; /* from their `file` lines */
    const struct symbol_table
        *imports;  /* of a library that --auto has found, in place of `users` */
    size_t origin; /* which of the command's libraries it comes from */
};

typedef LIST(const struct resolved *) requests;

#endif
