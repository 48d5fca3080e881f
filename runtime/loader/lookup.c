#include "loader/lookup.h"

#include "core/support.h"
#include "loader/scopes.h"

/* A definition, or none if `symbol` is 0. */
struct choice {
    uint32_t symbol;
    bool is_default;
    uintptr_t place;
    bool is_indirect;
};

struct search {
    const struct nvgen_query *query;
    struct nvgen_object wrappers;
    bool by_filter; /* only libraries that name the wrappers as their filter count */
    bool past_wrappers;

    /* Of all objects, in the order of loading. */
    unsigned definitions;
    struct choice after, before;

    /* Of one user's reference. */
    const char *version;
    bool oldest;
    struct choice own;

    /* Of all users. */
    const void *callee;
    struct choice first, callers, callees;
    bool disagree, any_old;
};

static int find_own_filter(struct dl_phdr_info *info, size_t size, void *library)
{
    (void)size;
    struct nvgen_object object;
    return nvgen_object_open(&object, info) && nvgen_object_is_beside(library, &object) &&
           nvgen_object_has_filter(library, &object);
}

/* The loader's rules: the version asked for, or a definition with none. A reference with no version
 * dates from before the library had any, and gets the oldest; dlsym gets the default. */
static uint32_t pick_version(const struct nvgen_object *object,
                             const struct nvgen_definitions *definitions, const char *version,
                             bool oldest)
{
    uint32_t fallback = 0;
    for (unsigned i = 0; i < definitions->count; i++) {
        uint32_t symbol = definitions->symbols[i];
        const char *own = nvgen_symbol_version(object, symbol);
        if (version ? own && nvgen_same_text(own, version)
                    : oldest && nvgen_symbol_is_oldest(object, symbol))
            return symbol;
        if (nvgen_symbol_is_default(object, symbol) && !(version && own))
            fallback = symbol;
    }
    return fallback;
}

static struct choice choice_of(const struct nvgen_object *object, uint32_t index)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    return (struct choice){index, nvgen_symbol_is_default(object, index),
                           object->base + symbol->st_value,
                           ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC};
}

/* Other wrappers that stand before these may have led here. */
static bool is_candidate(struct search *search, struct nvgen_object *object)
{
    if (object->dynamic == search->wrappers.dynamic) {
        search->past_wrappers = true;
        return false;
    }
    if (search->by_filter)
        return nvgen_object_has_filter(object, &search->wrappers) &&
               (nvgen_object_is_beside(object, &search->wrappers) ||
                !dl_iterate_phdr(find_own_filter, object));
    return search->past_wrappers || !nvgen_object_is_wrappers(object);
}

static int count_definitions(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct nvgen_object object;
    if (!nvgen_object_open(&object, info) || !is_candidate(search, &object))
        return 0;
    struct nvgen_definitions found = nvgen_object_definitions(&object, search->query->symbol);
    const char *version = *search->query->version ? search->query->version : NULL;
    for (unsigned i = 0; i < found.count; i++)
        search->definitions += !i || (!version && object.symbols[found.symbols[i]].st_value !=
                                                      object.symbols[found.symbols[0]].st_value);
    uint32_t symbol = pick_version(&object, &found, version, false);
    struct choice *first = search->past_wrappers ? &search->after : &search->before;
    if (found.count && (!first->symbol || (symbol && !version && !first->is_default)))
        *first = choice_of(&object, symbol ? symbol : found.symbols[0]);
    return 0;
}

/* A definition before the wrappers means that this user does not call them. */
static bool try_object(struct nvgen_object *object, void *context)
{
    struct search *search = context;
    if (!is_candidate(search, object))
        return false;
    struct nvgen_definitions found = nvgen_object_definitions(object, search->query->symbol);
    uint32_t symbol = pick_version(object, &found, search->version, search->oldest);
    if (symbol && search->past_wrappers)
        search->own = choice_of(object, symbol);
    return symbol;
}

static int try_loaded(struct dl_phdr_info *info, size_t size, void *search)
{
    (void)size;
    struct nvgen_object object;
    return nvgen_object_open(&object, info) && try_object(&object, search);
}

static int ask_user(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const struct nvgen_query *query = search->query;
    struct nvgen_object user;
    if (!nvgen_object_open(&user, info))
        return 0;
    struct nvgen_reference reference;
    size_t at = 0;
    while ((reference = nvgen_object_next_reference(&user, &at)).slot &&
           !nvgen_same_text(user.strings + user.symbols[reference.symbol].st_name, query->symbol))
        continue;
    if (!reference.slot)
        return 0;
    search->version =
        *query->version ? query->version : nvgen_symbol_version(&user, reference.symbol);
    /* Linked ahead of the library, the wrappers took the place of its default version. */
    search->oldest = !nvgen_object_needs(&user, &search->wrappers);
    search->own.symbol = 0;
    search->past_wrappers = false;
    if (!nvgen_scopes_visit(&user, reference, try_object, search))
        dl_iterate_phdr(try_loaded, search);
    if (!search->own.symbol)
        return 0;
    if (!search->first.symbol)
        search->first = search->own;
    search->disagree |= search->own.place != search->first.place;
    search->any_old |= !search->own.is_default;
    if (nvgen_object_holds(info, query->caller))
        search->callers = search->own;
    if (nvgen_object_holds(info, search->callee))
        search->callees = search->own;
    return 0;
}

#ifdef __x86_64__
/* What the instruction that ends there points to, if `size` bytes of that are loaded. */
static const unsigned char *target_of(const unsigned char *end, size_t size)
{
    const unsigned char *target =
        end + ((const struct { int32_t offset; } __attribute__((packed)) *)end)[-1].offset;
    return nvgen_with_object_at(target, NULL, NULL) &&
                   nvgen_with_object_at((target + size - 1), NULL, NULL)
               ? target
               : NULL;
}

/* The function that a call by name went to. If that is no wrapper, it has come here by a tail call.
 */
static const void *callee_of(const unsigned char *after)
{
    enum { CALL = 0xe8, INDIRECT = 0xff, CALL_SLOT = 0x15, JUMP_SLOT = 0x25, LONGEST_STUB = 16 };
    if (!nvgen_with_object_at((after - 6), NULL, NULL))
        return NULL;
    if (after[-5] == CALL) {
        const unsigned char *code = target_of(after, LONGEST_STUB), *jump = code;
        if (!code)
            return NULL;
        jump += jump[0] == 0xf3 && jump[1] == 0x0f ? 4 : 0;               /* endbr64 */
        jump += jump[0] == 0x41 && jump[1] == 0xbb ? 6 : jump[0] == 0xf2; /* mold's index, or bnd */
        if (jump[0] != INDIRECT || jump[1] != JUMP_SLOT)
            return code;
        after = jump + 6;
    } else if (after[-6] != INDIRECT || after[-5] != CALL_SLOT) {
        return NULL;
    }
    const unsigned char *slot = target_of(after, sizeof(void *));
    return slot && (uintptr_t)slot % sizeof(void *) == 0 ? *(void *const *)slot : NULL;
}
#else
#define callee_of(after) NULL
#endif

static void search_from_wrappers(struct dl_phdr_info *wrappers, void *context)
{
    struct search *search = context;
    if (!nvgen_object_open(&search->wrappers, wrappers))
        return;
    for (search->by_filter = search->query->filter;; search->by_filter = false) {
        search->past_wrappers = false;
        dl_iterate_phdr(count_definitions, search);
        if (search->definitions || !search->by_filter)
            break;
    }
    if (search->definitions > 1) { /* seldom, which spares reading every object's relocations */
        search->callee = search->query->caller ? callee_of(search->query->caller) : NULL;
        dl_iterate_phdr(ask_user, search);
    }
}

struct nvgen_found nvgen_lookup(const struct nvgen_query *query)
{
    struct search search; /* set by field: an initializer would call memset */
    search.query = query;
    search.definitions = 0;
    search.after.symbol = search.before.symbol = search.first.symbol = search.callers.symbol =
        search.callees.symbol = 0;
    search.disagree = search.any_old = false;
    nvgen_with_object_at(query->wrappers, search_from_wrappers, &search);
    if (!search.definitions)
        return (struct nvgen_found){0};

    /* With no reference to go by, the call came through dlsym on one of the libraries. */
    search.disagree |=
        search.by_filter && search.definitions > 1 && !search.first.symbol && !*query->version;
    const struct choice *choice = !search.disagree        ? &search.first
                                  : search.callees.symbol ? &search.callees
                                                          : &search.callers;
    bool is_known = choice->symbol;
    if (!is_known)
        choice = search.after.symbol ? &search.after : &search.before;
    return (struct nvgen_found){
        .function =
            choice->is_indirect ? nvgen_resolve_indirect(choice->place) : (nvgen_fn)choice->place,
        .old_version = !choice->is_default || search.any_old,
        .depends_on_caller = search.disagree,
        .guessed = search.disagree && !is_known,
    };
}
