/* A loaded object's relocations, on the architectures whose calls can be redirected. */
#ifndef NVGEN_RELOCATIONS_H
#define NVGEN_RELOCATIONS_H

#include "loader/loaded.h"

#ifdef __x86_64__
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
enum { DATA_WORD = R_X86_64_64, DATA_COPY = R_X86_64_COPY };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
enum { DATA_WORD = R_AARCH64_ABS64, DATA_COPY = R_AARCH64_COPY };
#endif

struct nvgen_relocations {
    const ElfW(Rela) * first, *end;
};

static inline struct nvgen_relocations nvgen_relocations_in(const ElfW(Rela) * table, size_t size)
{
    return (struct nvgen_relocations){table, table ? table + size / sizeof *table : NULL};
}

/* Those of the PLT. */
static inline struct nvgen_relocations nvgen_call_relocations(const struct nvgen_object *object)
{
    return nvgen_relocations_in(nvgen_object_table(object, DT_JMPREL),
                                nvgen_object_value(object, DT_PLTRELSZ));
}

/* The others, less the relative ones at their start, which name no symbol. */
static inline struct nvgen_relocations nvgen_other_relocations(const struct nvgen_object *object)
{
    struct nvgen_relocations all = nvgen_relocations_in(nvgen_object_table(object, DT_RELA),
                                                        nvgen_object_value(object, DT_RELASZ));
    if (all.first)
        all.first += nvgen_object_value(object, DT_RELACOUNT);
    return all;
}

#endif
