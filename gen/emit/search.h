/* The include directories, as far as an overlay must stand in for them. */
#ifndef EMIT_SEARCH_H
#define EMIT_SEARCH_H

#include "emit/mirror.h"

struct include_directory {
    const char *given, *real;
    bool is_system, only_quoted;
    bool is_named; /* by -I or -iquote: the original follows its copy, which keeps their order */
};

typedef LIST(struct include_directory) include_directories;

/* The user's, and the others that hold originals, in the order of the compiler's search. */
include_directories find_search_path(const struct plan *plan, struct mirror *mirror, strings flags);

/* The innermost that holds a real path, or null. */
const struct include_directory *directory_for(include_directories list, const char *path);

/* Where headers of those names are looked for, as far down as those directories exist. */
strings directories_searched(const struct unit *unit, strings names);

#endif
