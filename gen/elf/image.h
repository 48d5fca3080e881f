/* A program or a shared library as the loader sees it. */
#ifndef ELF_IMAGE_H
#define ELF_IMAGE_H

#include "elf/file.h"
#include "loader/call_sites.h"

struct image {
    const struct elf_file *file;
    struct nvgen_call_sites *call_sites; /* null until they are asked for */
    struct addresses *addresses;         /* null until addresses.c is asked */
};

/* Empty if it cannot be read. It stays mapped, for the names' sake. */
struct image *open_image(const char *path);

/* The key that names this file's table under --auto. The runtime works out the same key from the
 * loaded object: see table_key. */
uint64_t image_key(const struct image *image);

/* How its code calls through its GOT. None unless it is for x86-64. */
struct nvgen_call_sites image_call_sites(struct image *image);

#endif
