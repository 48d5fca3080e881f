/* Reads the symbols of a loaded shared object. Calls no function of libc: any may be wrapped. */
#ifndef NVGEN_OBJECT_H
#define NVGEN_OBJECT_H

#include "nvgen_wrap.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct nvgen_object {
    uintptr_t base;
    const char *path;
    const ElfW(Dyn) * dynamic;
    const ElfW(Sym) * symbols;
    const char *strings;
    const ElfW(Versym) * versions;
    const uint32_t *gnu_hash, *sysv_hash;
    struct nvgen_relocations {
        uintptr_t entries;
        size_t size;
    } calls, others;
    size_t relocation_size;
    bool is_lazy;
};

/* Symbols are known by their index in the object, and 0 is none. */
enum { MOST_VERSIONS = 8 };
struct nvgen_definitions {
    unsigned count;
    uint32_t symbols[MOST_VERSIONS];
};

/* False if no object holds the address. Otherwise does the work, if there is any, while no object
 * comes or goes. */
bool nvgen_with_object_at(const void *address, void (*work)(struct dl_phdr_info *info, void *data),
                          void *data);

/* False for an object whose symbols the loader would never bind to. */
bool nvgen_object_open(struct nvgen_object *object, const struct dl_phdr_info *info);
bool nvgen_object_of_map(struct nvgen_object *object, const struct link_map *map);
const char *nvgen_object_name(const struct nvgen_object *object); /* its soname, or its file's */
bool nvgen_object_holds(const struct dl_phdr_info *info, const void *address);
bool nvgen_object_needs(const struct nvgen_object *object, const struct nvgen_object *other);
bool nvgen_object_has_filter(const struct nvgen_object *object, const struct nvgen_object *filter);
bool nvgen_object_is_beside(const struct nvgen_object *object, const struct nvgen_object *other);
bool nvgen_object_is_wrappers(const struct nvgen_object *object);

struct nvgen_definitions nvgen_object_definitions(const struct nvgen_object *object,
                                                  const char *name);

/* A relocation that names a symbol. A lazy one is bound on its first call. */
struct nvgen_reference {
    void **slot; /* null after the last */
    uint32_t symbol;
    bool is_lazy;
};

/* `at` starts at 0, with the references that only calls use, or at NVGEN_PAST_CALLS. */
#define NVGEN_PAST_CALLS (SIZE_MAX / 2)
struct nvgen_reference nvgen_object_next_reference(struct nvgen_object *object, size_t *at);

/* Null for a symbol with no version. */
const char *nvgen_symbol_version(const struct nvgen_object *object, uint32_t symbol);
bool nvgen_symbol_is_default(const struct nvgen_object *object, uint32_t symbol);
bool nvgen_symbol_is_oldest(const struct nvgen_object *object, uint32_t symbol);

/* Calls an ifunc's resolver. */
nvgen_fn nvgen_resolve_indirect(uintptr_t address);

bool nvgen_same_text(const char *a, const char *b);

/* What follows `prefix` at the start of `text`, or null. */
const char *nvgen_past(const char *text, const char *prefix);

#endif
