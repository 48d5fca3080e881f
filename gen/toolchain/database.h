/* Flags from compile_commands.json. */
#ifndef TOOLCHAIN_DATABASE_H
#define TOOLCHAIN_DATABASE_H

#include "base/text.h"

/* `place` is the file or its directory. */
const char *database_path(const char *place);

/* Of a compile command's words, gcc's or nvcc's, those that change how a header reads. */
strings header_flags(strings words, const char *directory);

/* The same, from flags as CMake has them. */
strings build_flags(strings flags);

/* Those flags, from the entry that suits `file` best: headers have
 * none of their own. Reports a failure. */
strings read_database(const char *path, const char *file);

#endif
