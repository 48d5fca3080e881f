/* A Kokkos may be linked statically, with its symbols hidden or stripped. What remains of it is the
 * message that it prints when it cannot load a tool, so that is looked for among an object's
 * constants. A Kokkos that loads tools calls dlopen, which spares most libraries the search. */
#include "backend/kokkos_search.h"

#include <link.h>
#include <stddef.h>
#include <stdint.h>

static unsigned long long loads_seen; /* the loader's count of the objects that it has added */

/* The text is wide, so that the runtime does not find its own copy. Its first character does not
 * occur in it again. libc's searches would have AddressSanitizer check the gaps between constants.
 */
__attribute__((no_sanitize_address)) static bool holds(const char *bytes, size_t size,
                                                       const wchar_t *text)
{
    const wchar_t *next = text;
    for (size_t i = 0; i < size && *next; i++)
        next = (wchar_t)bytes[i] == *next ? next + 1 : text + ((wchar_t)bytes[i] == *text);
    return !*next;
}

/* The loader relocates the address of the names, except where it cannot write, as in the vDSO. */
static bool names_dlopen(const struct dl_phdr_info *object, const ElfW(Dyn) * entry)
{
    uintptr_t names = 0, size = 0;
    for (; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    uintptr_t base = names < object->dlpi_addr ? object->dlpi_addr : 0;
    return names && holds((const char *)(base + names), size, L"dlopen");
}

/* The program has no name here. It is searched in any case, since a static one imports nothing. */
static bool has_kokkos(const struct dl_phdr_info *object)
{
    const ElfW(Phdr) * part, *end = object->dlpi_phdr + object->dlpi_phnum;
    for (part = object->dlpi_phdr; *object->dlpi_name && part < end; part++)
        if (part->p_type == PT_DYNAMIC &&
            !names_dlopen(object, (const ElfW(Dyn) *)(object->dlpi_addr + part->p_vaddr)))
            return false;
    for (part = object->dlpi_phdr; part < end; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R &&
            holds((const char *)(object->dlpi_addr + part->p_vaddr), part->p_filesz,
                  L"Unable to load KokkosP library"))
            return true;
    return false;
}

struct census {
    unsigned long long loads, objects;
};

static int count_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct census *census = data;
    census->loads = object->dlpi_adds;
    census->objects++;
    return census->loads == loads_seen;
}

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    unsigned long long *old_objects = data;
    if (!*old_objects)
        return has_kokkos(object);
    --*old_objects;
    return 0;
}

/* New objects are at the end of the loader's list. */
bool nvgen_kokkos_has_come(void)
{
    struct census census = {0};
    if (dl_iterate_phdr(count_object, &census))
        return false;
    unsigned long long added = census.loads - loads_seen;
    unsigned long long old_objects = census.objects > added ? census.objects - added : 0;
    loads_seen = census.loads;
    return dl_iterate_phdr(search_object, &old_objects);
}

void nvgen_kokkos_pass_over(void)
{
    struct census census = {0};
    dl_iterate_phdr(count_object, &census);
    loads_seen = census.loads;
}
