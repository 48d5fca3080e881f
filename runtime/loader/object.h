/* Reads the symbols of a loaded shared object. Calls no function of libc: any may be wrapped. */
#ifndef NVGEN_OBJECT_H
#define NVGEN_OBJECT_H

#include "nvgen_wrap.h"

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct nvgen_object {
    uintptr_t base;
    const char *path;
    const ElfW(Phdr) * segments;
    unsigned segment_count;
    const ElfW(Dyn) * dynamic;
    const ElfW(Sym) * symbols;
    const char *strings;
    const ElfW(Versym) * versions;
    const uint32_t *gnu_hash, *sysv_hash;
};

/* A symbol's name, with the hash that both the loader and an index know it by. */
struct nvgen_name {
    const char *text;
    uint32_t hash;
};

static inline struct nvgen_name nvgen_name_of(const char *text)
{
    uint32_t hash = 5381;
    for (const char *at = text; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    return (struct nvgen_name){text, hash};
}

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
const char *nvgen_object_name(const struct nvgen_object *object); /* its soname, or its file's */
bool nvgen_object_holds(const struct dl_phdr_info *info, const void *address);
bool nvgen_object_needs(const struct nvgen_object *object, const struct nvgen_object *other);
bool nvgen_object_has_filter(const struct nvgen_object *object, const struct nvgen_object *filter);
bool nvgen_object_is_beside(const struct nvgen_object *object, const struct nvgen_object *other);

/* An entry of the dynamic section, or null; its value, or 0; and the table that it points to. */
const ElfW(Dyn) * nvgen_object_entry(const struct nvgen_object *object, ElfW(Sxword) tag);
uintptr_t nvgen_object_value(const struct nvgen_object *object, ElfW(Sxword) tag);
const void *nvgen_object_table(const struct nvgen_object *object, ElfW(Sxword) tag);

/* The first segment of that type that holds the address, or null. */
const ElfW(Phdr) *
    nvgen_object_segment(const struct nvgen_object *object, ElfW(Word) type, const void *address);

/* The first note with that owner and type after `previous`, which is null at first; or null. */
const ElfW(Nhdr) * nvgen_object_note(const struct nvgen_object *object, const char *owner,
                                     ElfW(Word) type, const ElfW(Nhdr) * previous);

static inline const void *nvgen_note_contents(const ElfW(Nhdr) * note)
{
    return (const char *)(note + 1) + (note->n_namesz + 3) / 4 * 4;
}

/* False for most of the names that the object does not define, by the filter of its hash table. */
__attribute__((always_inline)) static inline bool
nvgen_object_may_define(const struct nvgen_object *object, struct nvgen_name name)
{
    enum { BITS = __ELF_NATIVE_CLASS };
    const uint32_t *table = object->gnu_hash;
    if (!table)
        return true;
    ElfW(Addr) word = ((const ElfW(Addr) *)(table + 4))[name.hash / BITS & (table[2] - 1)];
    return word >> name.hash % BITS & word >> (name.hash >> table[3]) % BITS & 1;
}

uint32_t nvgen_object_symbol_count(const struct nvgen_object *object);
struct nvgen_definitions nvgen_object_find(const struct nvgen_object *object,
                                           struct nvgen_name name);

static inline struct nvgen_definitions nvgen_object_definitions(const struct nvgen_object *object,
                                                                const char *name)
{
    return nvgen_object_find(object, nvgen_name_of(name));
}

/* The definition that a reference to that version gets, or 0. A reference with no version dates
 * from before the library had any, and gets the oldest; without `is_reference` it is the default.
 */
uint32_t nvgen_object_pick(const struct nvgen_object *object, struct nvgen_name name,
                           const char *version, bool is_reference);

/* Null for a symbol with no version. */
const char *nvgen_symbol_version(const struct nvgen_object *object, uint32_t symbol);
bool nvgen_symbol_is_default(const struct nvgen_object *object, uint32_t symbol);

static inline bool nvgen_symbol_is_indirect(const struct nvgen_object *object, uint32_t symbol)
{
    return ELF64_ST_TYPE(object->symbols[symbol].st_info) == STT_GNU_IFUNC;
}

/* For an ifunc, this calls its resolver. */
nvgen_fn nvgen_symbol_function(const struct nvgen_object *object, uint32_t symbol);

bool nvgen_same_text(const char *a, const char *b);

/* What follows `prefix` at the start of `text`, or null. */
const char *nvgen_past(const char *text, const char *prefix);

#endif
