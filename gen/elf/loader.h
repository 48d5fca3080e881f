/* What the dynamic loader will give a program. */
#ifndef ELF_LOADER_H
#define ELF_LOADER_H

#include "base/text.h"

/* Why the loader that runs nvgen cannot run a file, to follow its name; or null. */
const char *why_not_loadable(const char *path);

/* Why nothing can be preloaded into a program, to follow its name; or null. */
const char *preload_obstacle(const char *path);

/* What a program or a library loads at its start, in the loader's order. None of it is run. */
strings libraries_of(const char *program, const char *library_path);

bool is_elf_object(const char *path);
bool is_shared_library(const char *path);

/* Whether an ELF file has that text anywhere. */
bool object_holds(const char *path, const char *text);

/* The name that stands for a shared library's ABI; null if it has none, or if the path is null. */
const char *soname_of(const char *path);

#endif
