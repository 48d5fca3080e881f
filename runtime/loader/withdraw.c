/* Wrappers that were generated without --library define each symbol with no version, so the loader
 * gives them the callers of every version, and a call does not tell which it means. Where the
 * library turns out to have several, the wrapper's symbol is made undefined, and the references
 * that are bound to it already get the library's function of their own version. */
#include "loader/withdraw.h"

#include "core/tool.h"
#include "loader/lookup.h"
#include "loader/patch.h"
#include "loader/relocations.h"

#ifdef NVGEN_REDIRECTS

struct withdrawal {
    const struct nvgen_object *library;
    struct nvgen_name name;
    uintptr_t wrapper;
};

static int rebind(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct withdrawal *withdrawal = context;
    struct nvgen_object user;
    if (!nvgen_object_open(&user, info))
        return 0;
    struct nvgen_patch patch = {.object = &user};
    struct nvgen_relocations lists[] = {nvgen_call_relocations(&user),
                                        nvgen_other_relocations(&user)};
    for (size_t i = 0; i < 2; i++) {
        /* Relocations that the runtime has moved are those of slots that were not bound. */
        if (!nvgen_object_segment(&user, PT_LOAD, lists[i].first))
            continue;
        for (const ElfW(Rela) *entry = lists[i].first; entry < lists[i].end; entry++) {
            uint32_t symbol = ELF64_R_SYM(entry->r_info);
            const uintptr_t *place = (const uintptr_t *)(user.base + entry->r_offset);
            if (!symbol ||
                !nvgen_same_text(user.strings + user.symbols[symbol].st_name,
                                 withdrawal->name.text) ||
                *place != withdrawal->wrapper)
                continue;
            uint32_t own = nvgen_object_pick(withdrawal->library, withdrawal->name,
                                             nvgen_symbol_version(&user, symbol), true);
            if (own)
                nvgen_patch_word(&patch, place,
                                 (uintptr_t)nvgen_symbol_function(withdrawal->library, own));
        }
    }
    nvgen_patch_end(&patch);
    return 0;
}

static void withdraw_from(const struct nvgen_object *filter, const struct nvgen_object *library)
{
    if (!library->versions || !nvgen_object_entry(library, DT_VERDEF))
        return;
    struct nvgen_patch patch = {.object = filter};
    for (uint32_t i = 1, count = nvgen_object_symbol_count(library); i < count; i++) {
        if (nvgen_symbol_is_default(library, i))
            continue;
        struct nvgen_name name = nvgen_name_of(library->strings + library->symbols[i].st_name);
        uint32_t own = nvgen_object_find(filter, name).symbols[0];
        if (!own || nvgen_symbol_version(filter, own))
            continue;
        ElfW(Sym) undefined = filter->symbols[own];
        struct withdrawal withdrawal = {library, name, filter->base + undefined.st_value};
        undefined.st_shndx = SHN_UNDEF;
        undefined.st_value = 0;
        bool is_done =
            nvgen_patch_bytes(&patch, &filter->symbols[own], &undefined, sizeof undefined);
        dl_iterate_phdr(rebind, &withdrawal);
        if (!is_done || nvgen_tool_is_named())
            nvgen_warn(
                "%s has several versions in %s, and %s; generate the wrappers with --library",
                name.text, library->path,
                is_done ? "gets no range" : "a later caller of an old one gets the newest");
    }
    nvgen_patch_end(&patch);
}

void nvgen_withdraw_ambiguous(const struct nvgen_library *library)
{
    nvgen_with_filtered(library, withdraw_from);
}

#endif
