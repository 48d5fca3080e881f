#include "loader/object.h"

#include "core/support.h"

#include <stddef.h>
#include <sys/auxv.h>

enum { VERSION_HIDDEN = 0x8000, VERSION_INDEX = 0x7fff, FIRST_VERSION = 2 };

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

const ElfW(Dyn) * nvgen_object_entry(const struct nvgen_object *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

uintptr_t nvgen_object_value(const struct nvgen_object *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = nvgen_object_entry(object, tag);
    return entry ? entry->d_un.d_val : 0;
}

/* The loader adds the base to some entries and not to others. */
const void *nvgen_object_table(const struct nvgen_object *object, ElfW(Sxword) tag)
{
    uintptr_t address = nvgen_object_value(object, tag);
    return (const void *)(address && address < object->base ? address + object->base : address);
}

bool nvgen_object_open(struct nvgen_object *object, const struct dl_phdr_info *info)
{
    object->base = info->dlpi_addr;
    object->path = info->dlpi_name;
    object->segments = info->dlpi_phdr;
    object->segment_count = info->dlpi_phnum;
    object->dynamic = NULL;
    for (unsigned i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            object->dynamic = (const ElfW(Dyn) *)(object->base + info->dlpi_phdr[i].p_vaddr);
    if (!object->dynamic || nvgen_past(object->path, "linux-vdso") ||
        nvgen_past(object->path, "linux-gate"))
        return false;
    object->symbols = nvgen_object_table(object, DT_SYMTAB);
    object->strings = nvgen_object_table(object, DT_STRTAB);
    object->versions = nvgen_object_table(object, DT_VERSYM);
    object->gnu_hash = nvgen_object_table(object, DT_GNU_HASH);
    object->sysv_hash = object->gnu_hash ? NULL : nvgen_object_table(object, DT_HASH);
    return object->symbols && object->strings;
}

const ElfW(Phdr) *
    nvgen_object_segment(const struct nvgen_object *object, ElfW(Word) type, const void *address)
{
    for (const ElfW(Phdr) *segment = object->segments;
         segment < object->segments + object->segment_count; segment++)
        if (segment->p_type == type &&
            (uintptr_t)address - (object->base + segment->p_vaddr) < segment->p_memsz)
            return segment;
    return NULL;
}

static uintptr_t rounded_up(uintptr_t size, uintptr_t unit)
{
    return (size + unit - 1) & -unit;
}

const ElfW(Nhdr) * nvgen_object_note(const struct nvgen_object *object, const char *owner,
                                     ElfW(Word) type, const ElfW(Nhdr) * previous)
{
    for (const ElfW(Phdr) *segment = object->segments;
         segment < object->segments + object->segment_count; segment++) {
        uintptr_t at = object->base + segment->p_vaddr, end = at + segment->p_filesz,
                  unit = segment->p_align == 8 ? 8 : 4;
        if (segment->p_type != PT_NOTE || !nvgen_object_segment(object, PT_LOAD, (void *)at))
            continue;
        while (at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
            at +=
                rounded_up(sizeof *note + note->n_namesz, unit) + rounded_up(note->n_descsz, unit);
            if (!previous && at <= end && note->n_type == type && note->n_namesz &&
                nvgen_same_text((const char *)(note + 1), owner))
                return note;
            previous = note == previous ? NULL : previous;
        }
    }
    return NULL;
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
    struct nvgen_object object; /* set by field: an initializer would call memset */
    object.base = info->dlpi_addr;
    object.segments = info->dlpi_phdr;
    object.segment_count = info->dlpi_phnum;
    return nvgen_object_segment(&object, PT_LOAD, address);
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
    uintptr_t soname = nvgen_object_value(object, DT_SONAME);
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

static void consider(const struct nvgen_object *object, uint32_t index, const char *name,
                     struct nvgen_definitions *found)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    if (symbol->st_shndx != SHN_UNDEF && found->count < MOST_VERSIONS &&
        nvgen_same_text(object->strings + symbol->st_name, name))
        found->symbols[found->count++] = index;
}

static const uint32_t *gnu_buckets(const struct nvgen_object *object)
{
    return (const uint32_t *)((const ElfW(Addr) *)(object->gnu_hash + 4) + object->gnu_hash[2]);
}

static void search_gnu(const struct nvgen_object *object, struct nvgen_name name,
                       struct nvgen_definitions *found)
{
    uint32_t bucket_count = object->gnu_hash[0], first_hashed = object->gnu_hash[1];
    if (!bucket_count || !nvgen_object_may_define(object, name))
        return;
    const uint32_t *buckets = gnu_buckets(object);
    uint32_t index = buckets[name.hash % bucket_count];
    for (bool last = !index; !last; index++) {
        uint32_t chained = buckets[bucket_count + index - first_hashed];
        if ((chained ^ name.hash) >> 1 == 0)
            consider(object, index, name.text, found);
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

struct nvgen_definitions nvgen_object_find(const struct nvgen_object *object,
                                           struct nvgen_name name)
{
    struct nvgen_definitions found = {0};
    if (object->gnu_hash)
        search_gnu(object, name, &found);
    else if (object->sysv_hash)
        search_sysv(object, name.text, &found);
    return found;
}

/* A GNU hash table does not hold the count, but its last chain ends at the last symbol. */
uint32_t nvgen_object_symbol_count(const struct nvgen_object *object)
{
    if (!object->gnu_hash)
        return object->sysv_hash ? object->sysv_hash[1] : 0;
    uint32_t bucket_count = object->gnu_hash[0], first_hashed = object->gnu_hash[1], last = 0;
    const uint32_t *buckets = gnu_buckets(object);
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && !(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return last ? last + 1 : first_hashed;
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
    for (const ElfW(Verdef) *own = nvgen_object_table(object, DT_VERDEF); own;
         own = step_by(own, own->vd_next)) {
        const ElfW(Verdaux) *name = step_by(own, own->vd_aux);
        if (own->vd_ndx == index && name)
            return object->strings + name->vda_name;
    }
    for (const ElfW(Verneed) *file = nvgen_object_table(object, DT_VERNEED); file;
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

static bool is_oldest(const struct nvgen_object *object, uint32_t symbol)
{
    return !object->versions || (object->versions[symbol] & VERSION_INDEX) <= FIRST_VERSION;
}

uint32_t nvgen_object_pick(const struct nvgen_object *object, struct nvgen_name name,
                           const char *version, bool is_reference)
{
    struct nvgen_definitions found = nvgen_object_find(object, name);
    uint32_t fallback = 0;
    for (unsigned i = 0; i < found.count; i++) {
        uint32_t symbol = found.symbols[i];
        const char *own = version ? nvgen_symbol_version(object, symbol) : NULL;
        if (version ? own && nvgen_same_text(own, version)
                    : is_reference && is_oldest(object, symbol))
            return symbol;
        if (nvgen_symbol_is_default(object, symbol) && !own)
            fallback = symbol;
    }
    return fallback;
}

nvgen_fn nvgen_symbol_function(const struct nvgen_object *object, uint32_t symbol)
{
    uintptr_t address = object->base + object->symbols[symbol].st_value;
    if (!nvgen_symbol_is_indirect(object, symbol))
        return (nvgen_fn)address;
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
