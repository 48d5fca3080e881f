/* What the dynamic loader will give a command. */
#ifndef TOOLCHAIN_LOADER_H
#define TOOLCHAIN_LOADER_H

#include "base/text.h"

/* The libraries that are loaded at the start of each program among the command's words, so also of
 * one behind a launcher. No program is run. */
strings libraries_loaded_by(strings command);

/* Those programs. */
strings programs_among(strings command);

/* Whether an ELF file has that text anywhere. */
bool object_holds(const char *path, const char *text);

/* The name that stands for a shared library's ABI; null if it has none, or if the path is null. */
const char *soname_of(const char *path);

#endif
