/* A linked program or library: its functions, who calls them, and what it loads. */
#ifndef ELF_PROGRAM_H
#define ELF_PROGRAM_H

#include "base/map.h"
#include "elf/file.h"

struct routine {
    const char *name;
    uint64_t address, size;
    LIST(const struct routine *) callers; /* by a direct call or jump; on x86-64 and AArch64 */
};

struct program {
    const struct elf_file *file; /* which stays open */
    struct map routines;         /* by name; those at one address are one */
    struct map imports;          /* a set */
    bool has_symbols, has_lto;
};

/* Null after reporting an error. */
struct program *read_program(const char *path);

/* Where the loader would find one of its libraries, or null. */
const char *find_needed(const struct program *program, const char *name, strings directories);

#endif
