/* A guard's site is a string in the library's read-only data. It ends with a GUARD_MARK and a hash
 * for each of its function's symbols, or for a template with one for its qualified name. */
#include "loader/guarded.h"

#include "loader/table_format.h"

#include <stdlib.h>
#include <string.h>

/* A tool that rewrites a library may leave its notes outside what is loaded. */
static bool is_mapped(const struct nvgen_object *object, const ElfW(Phdr) * part)
{
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
            segment->p_vaddr <= part->p_vaddr &&
            part->p_vaddr + part->p_memsz <= segment->p_vaddr + segment->p_memsz)
            return true;
    }
    return false;
}

static bool has_standalone_note(const struct nvgen_object *object)
{
    static const char owner[] = "nvgen-guard";
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type == PT_NOTE && is_mapped(object, segment) &&
            memmem((const void *)(object->base + segment->p_vaddr), segment->p_memsz, owner,
                   sizeof owner))
            return true;
    }
    return false;
}

/* Guards compare their level with this variable, which a library imports unless it has the runtime
 * in it. Standalone guards leave a note instead. That spares reading the data of all other
 * libraries. */
static bool may_have_guards(const struct nvgen_object *object)
{
    static const char variable[] = "nvgen_threshold";
    return memmem(object->strings, nvgen_object_value(object, DT_STRSZ), variable,
                  sizeof variable) ||
           has_standalone_note(object);
}

static void read_marks(struct nvgen_table *guards, const char *at, const char *end)
{
    for (; (at = memmem(at, (size_t)(end - at), GUARD_MARK, sizeof GUARD_MARK - 1)); at++) {
        char digits[GUARD_HASH_DIGITS + 1] = "";
        if (end - at < (ptrdiff_t)sizeof GUARD_MARK + GUARD_HASH_DIGITS)
            return;
        memcpy(digits, at + sizeof GUARD_MARK - 1, GUARD_HASH_DIGITS);
        uint64_t key = strtoul(digits, NULL, 16);
        struct nvgen_entry *entry =
            nvgen_table_find(guards, key) ? NULL : nvgen_held_allocate(sizeof *entry);
        if (entry) {
            entry->key = key;
            nvgen_table_add(guards, entry, &nvgen_held_arena);
        }
    }
}

static struct nvgen_table *find_guards(const struct nvgen_object *object)
{
    static struct nvgen_table none;
    struct nvgen_table *guards = may_have_guards(object) ? nvgen_held_allocate(sizeof none) : NULL;
    for (unsigned i = 0; guards && i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        const char *start = (const char *)(object->base + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
            read_marks(guards, start, start + segment->p_filesz);
    }
    return guards ? guards : &none;
}

bool nvgen_is_guarded(struct nvgen_loaded *library, const struct nvgen_about *about,
                      struct nvgen_name symbol)
{
    if (!library->guards)
        library->guards = find_guards(&library->object);
    return nvgen_table_find(library->guards, symbol.hash) ||
           nvgen_table_find(library->guards, about->name);
}
