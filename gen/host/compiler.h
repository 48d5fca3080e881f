/* The user's compiler, and its flags. */
#ifndef HOST_COMPILER_H
#define HOST_COMPILER_H

#include "base/text.h"

/* $CC or $CXX, as words. */
strings compiler_command(bool cxx);

/* Whether $CC is there to be run. */
bool has_compiler(void);

/* What it prints; empty if it fails. */
const char *ask_compiler(strings compiler, strings flags);

/* One flag of the preprocessor's, whether its value was joined to it or was the next word. */
struct flag {
    const char *name, *value;
    bool is_path;
};

/* Reads one at *word, and moves to its last word. False, and no move, for any other word. The value
 * is null if the words end first. */
bool read_preprocessor_flag(const char *const **word, struct flag *flag);

/* Whether it is -I, -isystem or the like, of which the first that has a header wins. */
bool names_directory(struct flag flag);

/* Whether a flag renames directories in __FILE__ or in debug information. */
bool is_prefix_map(const char *flag);

void push_flag(strings *flags, struct flag flag);

/* The flags with their paths as seen from `directory`, with or without the host compiler's
 * others. */
strings flags_from(const char *directory, strings flags, bool keep_others);

/* The flags with real paths, so that they mean the same in every directory. If one may name a file
 * in a way that nvgen does not know, this sets `*working_directory`. */
strings portable_flags(strings flags, const char **working_directory);

/* What -I, -isystem and the like name. */
strings include_directories_in(strings flags);

#endif
