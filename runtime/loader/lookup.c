#include "loader/lookup.h"

#include "core/support.h"
#include "loader/abi.h"

/* How well an object suits the wrappers. Among equals, the one that was loaded first wins. */
enum fit { UNFIT, FIT, THEIR_OWN, THEIR_OWN_AND_BESIDE };

struct search {
    const struct nvgen_library *library;
    const char *symbol, *version; /* with no symbol, any object may fit */
    void (*work)(const struct nvgen_object *filter, const struct nvgen_object *filtered);
    struct nvgen_object wrappers, best;
    bool is_past_wrappers;
    unsigned position;
    enum fit fit;
    struct nvgen_found found;
};

static unsigned lasting_objects;

static enum fit fit_of(struct search *search, const struct nvgen_object *object)
{
    if (object->dynamic == search->wrappers.dynamic) {
        search->is_past_wrappers = true;
        return UNFIT;
    }
    if (search->library->mode == NVGEN_MODE_SHIP &&
        nvgen_object_has_filter(object, &search->wrappers))
        return nvgen_object_is_beside(object, &search->wrappers) ? THEIR_OWN_AND_BESIDE : THEIR_OWN;
    if (search->library->mode == NVGEN_MODE_PRELOAD && nvgen_has_own_abi(search->library, object))
        return THEIR_OWN;
    if (search->library->mode != NVGEN_MODE_INTERPOSE)
        return FIT;
    /* Interposed wrappers that stand before these have led here. */
    return search->is_past_wrappers ? FIT : UNFIT;
}

static int try_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct nvgen_object object;
    search->position++;
    enum fit fit = nvgen_object_open(&object, info) ? fit_of(search, &object) : UNFIT;
    if (fit <= search->fit)
        return 0;
    if (search->symbol) {
        uint32_t symbol = nvgen_object_pick(&object, nvgen_name_of(search->symbol),
                                            *search->version ? search->version : NULL, false);
        if (!symbol)
            return 0;
        search->found.function = nvgen_symbol_function(&object, symbol);
        search->found.old_version = !nvgen_symbol_is_default(&object, symbol);
        search->found.may_go = search->library->mode == NVGEN_MODE_INTERPOSE &&
                               search->position > LOAD(lasting_objects);
    }
    search->fit = fit;
    nvgen_object_open(&search->best, info);
    return 0;
}

static void search_from_wrappers(struct dl_phdr_info *wrappers, void *context)
{
    struct search *search = context;
    search->is_past_wrappers = false;
    search->position = 0;
    search->fit = UNFIT;
    if (nvgen_object_open(&search->wrappers, wrappers))
        dl_iterate_phdr(try_object, search);
    if (!search->symbol && search->fit >= THEIR_OWN)
        search->work(&search->wrappers, &search->best);
}

struct nvgen_found nvgen_lookup(const struct nvgen_library *library, const char *symbol,
                                const char *version)
{
    struct search search; /* set by field: an initializer would call memset */
    search.library = library;
    search.symbol = symbol;
    search.version = version;
    search.found = (struct nvgen_found){0};
    nvgen_with_object_at(library, search_from_wrappers, &search);
    return search.found;
}

void nvgen_with_filtered(const struct nvgen_library *library,
                         void (*work)(const struct nvgen_object *, const struct nvgen_object *))
{
    struct search search;
    search.library = library;
    search.symbol = NULL;
    search.work = work;
    nvgen_with_object_at(library, search_from_wrappers, &search);
}

static int count_object(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info, (void)size;
    ++*(unsigned *)count;
    return 0;
}

void nvgen_count_lasting_objects(void)
{
    unsigned count = 0;
    dl_iterate_phdr(count_object, &count);
    if (!LOAD(lasting_objects))
        STORE(lasting_objects, count);
}
