/* Flags from compile_commands.json. */
#ifndef HOST_DATABASE_H
#define HOST_DATABASE_H

#include "base/text.h"

/* Of a compile command's words, gcc's or nvcc's, those that change how a header reads. */
strings header_flags(strings words, const char *directory);

/* Whether it is one of those that choose how code is generated, as -O2 and -fPIC do. They define
 * macros too, but wrappers are compiled with a choice of their own. */
bool is_code_flag(const char *flag);

/* The header flags, from flags as CMake has them. As for clang, -working-directory=DIR says where
 * relative paths start. */
strings build_flags(strings flags);

/* `place` is the file or its directory. The files that it reads are added to `inputs`. Reports a
 * failure, and then gives a database with no entry. */
struct database *read_database(const char *place, strings *inputs);

/* The header flags of the file's own entry. A file that has none, as no header does, gets those of
 * an entry that has it on its include path, then of one of its name, then of one near it. */
strings flags_of_file(struct database *database, const char *file);

/* What -x says in the file's own entry, or nothing. */
const char *language_of_file(const struct database *database, const char *file);

typedef LIST(strings) flag_lists;

/* The header flags of all the entries, with equal lists given once. */
flag_lists all_flags_in(const struct database *database);

#endif
