/* A program or a shared library as the loader sees it. */
#ifndef ELF_IMAGE_H
#define ELF_IMAGE_H

#include "base/text.h"
#include "loader/call_sites.h"

#include <gelf.h>

struct section {
    GElf_Shdr header;
    Elf_Data *data;
};

struct image {
    Elf *elf;
    const char *path;
    bool is_x86_64;
    LIST(struct section) sections; /* those that are loaded */
    struct section symbols;
    Elf_Data *versions;
    strings version_names;               /* by index */
    struct nvgen_call_sites *call_sites; /* null until they are asked for */
    struct addresses *addresses;         /* null until addresses.c is asked */
};

/* Empty if it cannot be read. It stays mapped, for the names' sake. */
struct image *open_image(const char *path);

/* Null past the last. */
const char *read_symbol(const struct image *image, size_t index, GElf_Sym *symbol);

/* Null if it has none. */
const char *symbol_version(const struct image *image, size_t index);

/* The key that names this file's table under --auto. The runtime works out the same key from the
 * loaded object: see table_key. */
uint64_t image_key(const struct image *image);

/* How its code calls through its GOT. None unless it is for x86-64. */
struct nvgen_call_sites image_call_sites(struct image *image);

#endif
