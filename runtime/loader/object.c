#include "loader/object.h"

#include "core/support.h"

#include <stddef.h>
#include <sys/auxv.h>

enum { VERSION_HIDDEN = 0x8000, VERSION_INDEX = 0x7fff, FIRST_VERSION = 2 };

#if __ELF_NATIVE_CLASS == 64
#define RELOCATION_SYMBOL ELF64_R_SYM
#else
#define RELOCATION_SYMBOL ELF32_R_SYM
#endif

const char *nvgen_past(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool nvgen_same_text(const char *a, const char *b)
{
    const char *rest = nvgen_past(a, b);
    return rest && !*rest;
}

static uintptr_t value_of(const struct nvgen_object *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the base to some entries and not to others. */
static const void *table_of(const struct nvgen_object *object, ElfW(Sxword) tag)
{
    uintptr_t address = value_of(object, tag);
    return (const void *)(address && address < object->base ? address + object->base : address);
}

static bool read_dynamic(struct nvgen_object *object)
{
    if (!object->dynamic || nvgen_past(object->path, "linux-vdso") ||
        nvgen_past(object->path, "linux-gate"))
        return false;
    object->symbols = table_of(object, DT_SYMTAB);
    object->strings = table_of(object, DT_STRTAB);
    object->versions = table_of(object, DT_VERSYM);
    object->gnu_hash = table_of(object, DT_GNU_HASH);
    object->sysv_hash = object->gnu_hash ? NULL : table_of(object, DT_HASH);
    return object->symbols && object->strings;
}

bool nvgen_object_open(struct nvgen_object *object, const struct dl_phdr_info *info)
{
    object->base = info->dlpi_addr;
    object->path = info->dlpi_name;
    object->dynamic = NULL;
    for (unsigned i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            object->dynamic = (const ElfW(Dyn) *)(object->base + info->dlpi_phdr[i].p_vaddr);
    return read_dynamic(object);
}

bool nvgen_object_of_map(struct nvgen_object *object, const struct link_map *map)
{
    object->base = map->l_addr;
    object->path = map->l_name;
    object->dynamic = map->l_ld;
    return read_dynamic(object);
}

struct visit {
    const void *address;
    void (*work)(struct dl_phdr_info *info, void *data);
    void *data;
};

static int visit_holder(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct visit *visit = context;
    bool holds = nvgen_object_holds(info, visit->address);
    if (holds && visit->work)
        visit->work(info, visit->data);
    return holds;
}

/* A handler that interrupted the taking of the loader's lock, and called a wrapper, would wait for
 * it for ever. */
bool nvgen_with_object_at(const void *address, void (*work)(struct dl_phdr_info *, void *),
                          void *data)
{
    uint64_t mask = nvgen_block_signals();
    bool found = dl_iterate_phdr(visit_holder, &(struct visit){address, work, data});
    nvgen_restore_signals(mask);
    return found;
}

bool nvgen_object_holds(const struct dl_phdr_info *info, const void *address)
{
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

static const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

const char *nvgen_object_name(const struct nvgen_object *object)
{
    uintptr_t soname = value_of(object, DT_SONAME);
    return soname ? object->strings + soname : file_name(object->path);
}

static bool names(const struct nvgen_object *object, ElfW(Sxword) tag,
                  const struct nvgen_object *other)
{
    const char *name = nvgen_object_name(other);
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag &&
            nvgen_same_text(file_name(object->strings + entry->d_un.d_val), name))
            return true;
    return false;
}

bool nvgen_object_needs(const struct nvgen_object *object, const struct nvgen_object *other)
{
    return names(object, DT_NEEDED, other);
}

bool nvgen_object_has_filter(const struct nvgen_object *object, const struct nvgen_object *filter)
{
    return names(object, DT_AUXILIARY, filter);
}

/* $ORIGIN is absolute where the object's own path may not be, so the ends are compared. */
bool nvgen_object_is_beside(const struct nvgen_object *object, const struct nvgen_object *other)
{
    const char *a = file_name(object->path), *b = file_name(other->path);
    while (a > object->path && b > other->path)
        if (*--a != *--b)
            return false;
    return a == object->path && (b == other->path || (*a != '/' && b[-1] == '/'));
}

bool nvgen_object_is_wrappers(const struct nvgen_object *object)
{
    for (const char *at = object->path; *at; at++)
        if (nvgen_same_text(at, ".nvgen.so"))
            return true;
    return false;
}

static void consider(const struct nvgen_object *object, uint32_t index, const char *name,
                     struct nvgen_definitions *found)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    if (symbol->st_shndx != SHN_UNDEF && found->count < MOST_VERSIONS &&
        nvgen_same_text(object->strings + symbol->st_name, name))
        found->symbols[found->count++] = index;
}

static void search_gnu(const struct nvgen_object *object, const char *name,
                       struct nvgen_definitions *found)
{
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    uint32_t bucket_count = object->gnu_hash[0], first_hashed = object->gnu_hash[1];
    const ElfW(Addr) *bloom = (const ElfW(Addr) *)(object->gnu_hash + 4);
    const uint32_t *buckets = (const uint32_t *)(bloom + object->gnu_hash[2]);
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    for (bool last = !index; !last; index++) {
        uint32_t chained = buckets[bucket_count + index - first_hashed];
        if ((chained ^ hash) >> 1 == 0)
            consider(object, index, name, found);
        last = chained & 1;
    }
}

static void search_sysv(const struct nvgen_object *object, const char *name,
                        struct nvgen_definitions *found)
{
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
    }
    uint32_t bucket_count = object->sysv_hash[0];
    const uint32_t *buckets = object->sysv_hash + 2;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index;
         index = buckets[bucket_count + index])
        consider(object, index, name, found);
}

struct nvgen_definitions nvgen_object_definitions(const struct nvgen_object *object,
                                                  const char *name)
{
    struct nvgen_definitions found = {0};
    if (object->gnu_hash)
        search_gnu(object, name, &found);
    else if (object->sysv_hash)
        search_sysv(object, name, &found);
    return found;
}

/* The loader sets the third word of the PLT's table only where it binds lazily. Relative
 * relocations come first, and name no symbol. */
static void find_relocations(struct nvgen_object *object)
{
    bool with_addend = value_of(object, DT_RELA) || value_of(object, DT_PLTREL) == DT_RELA;
    object->relocation_size = with_addend ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    size_t relative =
        value_of(object, with_addend ? DT_RELACOUNT : DT_RELCOUNT) * object->relocation_size;
    object->calls = (struct nvgen_relocations){(uintptr_t)table_of(object, DT_JMPREL),
                                               value_of(object, DT_PLTRELSZ)};
    object->others = (struct nvgen_relocations){
        (uintptr_t)table_of(object, with_addend ? DT_RELA : DT_REL) + relative,
        value_of(object, with_addend ? DT_RELASZ : DT_RELSZ) - relative};
    const uintptr_t *table = table_of(object, DT_PLTGOT);
    object->is_lazy = object->calls.size && table && table[2];
}

struct nvgen_reference nvgen_object_next_reference(struct nvgen_object *object, size_t *at)
{
    if (!*at || *at == NVGEN_PAST_CALLS)
        find_relocations(object);
    for (;;) {
        if (*at < NVGEN_PAST_CALLS && (*at >= object->calls.size || !object->calls.entries))
            *at = NVGEN_PAST_CALLS;
        bool is_call = *at < NVGEN_PAST_CALLS;
        if (!is_call && (*at - NVGEN_PAST_CALLS >= object->others.size || !object->others.entries))
            return (struct nvgen_reference){NULL, 0, false};
        const ElfW(Rel) *entry =
            (const ElfW(Rel) *)(is_call ? object->calls.entries + *at
                                        : object->others.entries + (*at - NVGEN_PAST_CALLS));
        *at += object->relocation_size;
        if (RELOCATION_SYMBOL(entry->r_info))
            return (struct nvgen_reference){(void **)(object->base + entry->r_offset),
                                            RELOCATION_SYMBOL(entry->r_info),
                                            is_call && object->is_lazy};
    }
}

static const void *step_by(const void *entry, uint32_t offset)
{
    return offset ? (const char *)entry + offset : NULL;
}

const char *nvgen_symbol_version(const struct nvgen_object *object, uint32_t symbol)
{
    unsigned index = object->versions ? object->versions[symbol] & VERSION_INDEX : 0;
    if (index < FIRST_VERSION)
        return NULL;
    for (const ElfW(Verdef) *own = table_of(object, DT_VERDEF); own;
         own = step_by(own, own->vd_next)) {
        const ElfW(Verdaux) *name = step_by(own, own->vd_aux);
        if (own->vd_ndx == index && name)
            return object->strings + name->vda_name;
    }
    for (const ElfW(Verneed) *file = table_of(object, DT_VERNEED); file;
         file = step_by(file, file->vn_next))
        for (const ElfW(Vernaux) *needed = step_by(file, file->vn_aux); needed;
             needed = step_by(needed, needed->vna_next))
            if ((needed->vna_other & VERSION_INDEX) == index)
                return object->strings + needed->vna_name;
    return NULL;
}

bool nvgen_symbol_is_default(const struct nvgen_object *object, uint32_t symbol)
{
    return !object->versions || !(object->versions[symbol] & VERSION_HIDDEN);
}

bool nvgen_symbol_is_oldest(const struct nvgen_object *object, uint32_t symbol)
{
    return !object->versions || (object->versions[symbol] & VERSION_INDEX) <= FIRST_VERSION;
}

nvgen_fn nvgen_resolve_indirect(uintptr_t address)
{
#if defined(__x86_64__) || defined(__i386__)
    return ((nvgen_fn(*)(void))address)();
#elif defined(__aarch64__)
    /* Bit 62 of the first argument announces the second. */
    unsigned long features[3] = {sizeof features, getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    return ((nvgen_fn(*)(unsigned long, void *))address)(features[1] | 1UL << 62, features);
#else
    return ((nvgen_fn(*)(unsigned long))address)(getauxval(AT_HWCAP));
#endif
}
