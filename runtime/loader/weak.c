#include "loader/weak.h"

#include "loader/lookup.h"
#include "loader/object.h"

#include <stddef.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* The page may have been made read-only after its relocation. */
static void clear_slot(const struct dl_phdr_info *info, void **slot)
{
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)slot & -size;
    bool is_protected = false;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        is_protected |= segment->p_type == PT_GNU_RELRO && page >= (start & -size) &&
                        page < ((start + segment->p_memsz) & -size);
    }
    if (mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = NULL;
    if (is_protected)
        mprotect((void *)page, size, PROT_READ);
}

static int clear_in_user(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct dl_phdr_info *wrappers = context;
    struct nvgen_object user;
    size_t at = NVGEN_PAST_CALLS;
    if (nvgen_object_open(&user, info))
        for (struct nvgen_reference reference;
             (reference = nvgen_object_next_reference(&user, &at)).slot;) {
            const ElfW(Sym) *symbol = &user.symbols[reference.symbol];
            if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
                nvgen_object_holds(wrappers, *reference.slot) &&
                !nvgen_lookup(&(struct nvgen_query){user.strings + symbol->st_name, "",
                                                    *reference.slot, NULL, false})
                     .function)
                clear_slot(info, reference.slot);
        }
    return 0;
}

static void clear_from_wrappers(struct dl_phdr_info *wrappers, void *unused)
{
    (void)unused;
    dl_iterate_phdr(clear_in_user, wrappers);
}

void nvgen_clear_weak_references(const void *wrappers)
{
    nvgen_with_object_at(wrappers, clear_from_wrappers, NULL);
}
