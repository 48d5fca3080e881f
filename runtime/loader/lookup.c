#include "loader/lookup.h"

#include "core/support.h"
#include "loader/object.h"

#include <limits.h>

enum { MOST_PROVIDERS = 8 };

/* An object that defines the symbol. */
struct provider {
    struct nvgen_object object;
    struct nvgen_definitions definitions;
    bool global; /* every object sees it */
};

struct choice {
    const struct provider *provider;
    uint32_t symbol;
};

/* Where providers are looked for, in turn, until there is one. */
enum pass { FILTERED, AFTER_WRAPPERS, BEFORE_WRAPPERS, PASSES };

struct search {
    const struct nvgen_query *query;
    struct nvgen_object wrappers;
    enum pass pass;
    bool past_wrappers;
    unsigned position, count;
    struct provider providers[MOST_PROVIDERS];
    struct choice first, callers;
    bool disagree;
};

/* A handler that interrupted the taking of the loader's lock, and called a wrapper, would wait for
 * it for ever. */
static int visit_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    uint64_t mask = nvgen_block_signals();
    int result = dl_iterate_phdr(visit, data);
    nvgen_restore_signals(mask);
    return result;
}

/* Objects that the program started with are global. Of later ones the loader does not tell. */
static unsigned initial_objects = UINT_MAX;

static int count_object(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info, (void)size;
    ++*(unsigned *)count;
    return 0;
}

__attribute__((constructor)) static void count_initial_objects(void)
{
    unsigned count = 0;
    visit_objects(count_object, &count);
    STORE(initial_objects, count);
}

static int find_wrappers(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    return nvgen_object_holds(info, search->query->wrappers) &&
           nvgen_object_open(&search->wrappers, info);
}

static int find_own_filter(struct dl_phdr_info *info, size_t size, void *library)
{
    (void)size;
    struct nvgen_object object;
    return nvgen_object_open(&object, info) && nvgen_object_is_beside(library, &object) &&
           nvgen_object_has_filter(library, &object);
}

static bool is_candidate(const struct search *search, struct nvgen_object *object)
{
    if (search->pass == FILTERED)
        return nvgen_object_has_filter(object, &search->wrappers) &&
               (nvgen_object_is_beside(object, &search->wrappers) ||
                !visit_objects(find_own_filter, object));
    if (search->pass == AFTER_WRAPPERS)
        return search->past_wrappers;
    return !search->past_wrappers && !nvgen_object_is_wrappers(object); /* they may have led here */
}

static int collect_provider(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct provider *provider = &search->providers[search->count];
    provider->global = search->position++ < LOAD(initial_objects);
    if (!nvgen_object_open(&provider->object, info))
        return 0;
    if (provider->object.dynamic == search->wrappers.dynamic) {
        search->past_wrappers = true;
    } else if (is_candidate(search, &provider->object)) {
        provider->definitions = nvgen_object_definitions(&provider->object, search->query->symbol);
        search->count += provider->definitions.count > 0;
    }
    return search->count == MOST_PROVIDERS;
}

/* The loader's rules: the version asked for, or a definition with none. A reference with no version
 * dates from before the library had any, and gets the oldest; dlsym gets the default. */
static uint32_t pick_version(const struct provider *provider, const char *version, bool oldest)
{
    const struct nvgen_object *object = &provider->object;
    uint32_t fallback = 0;
    for (unsigned i = 0; i < provider->definitions.count; i++) {
        uint32_t symbol = provider->definitions.symbols[i];
        const char *own = nvgen_symbol_version(object, symbol);
        if (version ? own && nvgen_same_text(own, version)
                    : oldest && nvgen_symbol_is_oldest(object, symbol))
            return symbol;
        if (nvgen_symbol_is_default(object, symbol) && !(version && own))
            fallback = symbol;
    }
    return fallback;
}

/* What `user` would have been bound to. With no user, or none that it sees, the first will do. */
static struct choice choose(const struct search *search, const struct nvgen_object *user,
                            const char *version, bool oldest)
{
    struct choice fallback = {0};
    for (unsigned i = 0; i < search->count; i++) {
        const struct provider *provider = &search->providers[i];
        struct choice choice = {provider, pick_version(provider, version, oldest)};
        if (!choice.symbol)
            continue;
        if (!user || provider->global || user->dynamic == provider->object.dynamic ||
            nvgen_object_needs(user, &provider->object))
            return choice;
        if (!fallback.provider)
            fallback = choice;
    }
    return fallback;
}

static uintptr_t place_of(struct choice choice)
{
    const struct nvgen_object *object = &choice.provider->object;
    return object->base + object->symbols[choice.symbol].st_value;
}

static int ask_user(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const struct nvgen_query *query = search->query;
    struct nvgen_object user;
    uint32_t reference =
        nvgen_object_open(&user, info) ? nvgen_object_reference(&user, query->symbol) : 0;
    if (!reference)
        return 0;
    const char *version = nvgen_symbol_version(&user, reference);
    if (*query->version)
        version = query->version;
    /* Linked ahead of the library, the wrappers took the place of its default version. */
    bool linked_ahead = nvgen_object_needs(&user, &search->wrappers);
    struct choice choice = choose(search, &user, version, !linked_ahead);
    if (!choice.provider)
        return 0;
    if (!search->first.provider)
        search->first = choice;
    search->disagree |= place_of(choice) != place_of(search->first);
    if (nvgen_object_holds(info, query->caller))
        search->callers = choice;
    return 0;
}

/* Nearly always so, which spares reading every object's relocations. */
static bool is_plain(const struct search *search)
{
    const struct provider *first = &search->providers[0];
    const uint32_t *symbols = first->definitions.symbols;
    for (unsigned i = 1; i < first->definitions.count && !*search->query->version; i++)
        if (place_of((struct choice){first, symbols[i]}) !=
            place_of((struct choice){first, symbols[0]}))
            return false;
    return search->count == 1 ||
           (first->global && !nvgen_symbol_version(&first->object, symbols[0]));
}

struct nvgen_found nvgen_lookup(const struct nvgen_query *query)
{
    struct search search; /* set by field: an initializer would call memset */
    search.query = query;
    search.count = 0;
    search.first.provider = search.callers.provider = NULL;
    search.disagree = false;
    if (!visit_objects(find_wrappers, &search))
        return (struct nvgen_found){0};
    for (search.pass = query->filter ? FILTERED : AFTER_WRAPPERS;
         search.pass < PASSES && !search.count; search.pass++) {
        search.position = 0;
        search.past_wrappers = false;
        visit_objects(collect_provider, &search);
    }
    if (!search.count)
        return (struct nvgen_found){0};
    if (!is_plain(&search))
        visit_objects(ask_user, &search);

    /* With no reference to go by, the call came through dlsym on one of the providers. */
    search.disagree |= query->filter && search.count > 1 && !search.first.provider;
    struct choice choice = search.disagree ? search.callers : search.first;
    if (!choice.provider)
        choice = choose(&search, NULL, *query->version ? query->version : NULL, false);
    if (!choice.provider)
        choice = (struct choice){search.providers, search.providers[0].definitions.symbols[0]};
    return (struct nvgen_found){
        .function = nvgen_symbol_address(&choice.provider->object, choice.symbol),
        .old_version = !nvgen_symbol_is_default(&choice.provider->object, choice.symbol),
        .depends_on_caller = search.disagree,
        .guessed = search.disagree && !search.callers.provider,
    };
}
