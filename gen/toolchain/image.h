/* A program or a shared library as the loader sees it. */
#ifndef TOOLCHAIN_IMAGE_H
#define TOOLCHAIN_IMAGE_H

#include "base/text.h"

#include <gelf.h>

struct section {
    GElf_Shdr header;
    Elf_Data *data;
};

struct image {
    Elf *elf;
    bool is_x86_64;
    LIST(struct section) sections; /* those that are loaded */
    struct section symbols;
    Elf_Data *versions;
    strings version_names;       /* by index */
    struct addresses *addresses; /* null until addresses.c is asked */
};

/* Empty if it cannot be read. It stays mapped, for the names' sake. */
struct image *open_image(const char *path);

/* Null past the last. */
const char *read_symbol(const struct image *image, size_t index, GElf_Sym *symbol);

/* Null if it has none. */
const char *symbol_version(const struct image *image, size_t index);

#endif
