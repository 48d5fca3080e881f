#include "plan/reach.h"

/* Compilers know these by name, so headers need not mark them. */
static const char *const returning_twice[] = {"setjmp",      "_setjmp",     "sigsetjmp",
                                              "__sigsetjmp", "vfork",       "savectx",
                                              "getcontext",  "swapcontext", NULL};
static const char *const reading_their_caller[] = {
    "dlopen", "dlmopen", "dlsym", "dlvsym", "mcount", "backtrace", "dl_iterate_phdr", NULL};
static const char *const needed_for_lookup[] = {"dlopen",    "dlclose",          "dl_iterate_phdr",
                                                "getauxval", "__errno_location", "__tls_get_addr",
                                                NULL};

bool target_has_thunk(const struct unit *unit)
{
    return (starts_with(unit->target, "x86_64") || starts_with(unit->target, "aarch64-")) &&
           !ends_with(unit->target, "32");
}

static bool has_symbol_among(const struct function *function, const char *const *names)
{
    for (; *names; names++)
        if (equal(function->symbols.items[0].name, *names))
            return true;
    return false;
}

/* Why no wrapper's frame may stand under the function, or null. A mark needs none. */
static const char *frame_obstacle(const struct function *function)
{
    if (function->returns_twice || has_symbol_among(function, returning_twice))
        return "returns twice";
    return has_symbol_among(function, reading_their_caller) ? "looks at its caller" : NULL;
}

static bool is_plain_symbol(const char *name)
{
    while (is_name_byte(*name) || *name == '.')
        name++;
    return !*name;
}

static const char *obstacle_of(const struct plan *plan, const struct site *site)
{
    const struct function *function = site->function;
    if (function->obstacle)
        return function->obstacle;
    if (!is_plain_symbol(function->symbols.items[0].name))
        return "asm label: the linker cannot wrap that name";
    if (starts_with(function->name, "nvgen_") ||
        (plan->request->mode != MODE_LINK && has_symbol_among(function, needed_for_lookup)))
        return "runtime: nvgen itself needs it to find the real functions";
    const char *frameless = frame_obstacle(function);
    if (frameless && site->settings.kind != KIND_MARK)
        return format("%s: no wrapper may stand under it; use 'mark'", frameless);
    const char *untyped = frameless ? frameless : function->signature.untyped;
    if (untyped && !target_has_thunk(plan->unit))
        return format("%s: such calls are forwarded on x86-64 and AArch64 only", untyped);
    return NULL;
}

/* Only the default version is what the header describes. */
static void add_entries(const struct plan *plan, struct site *site, struct symbol symbol,
                        const struct definition *definition)
{
    struct entry entry = {.symbol = symbol,
                          .typed = !site->function->signature.untyped &&
                                   !frame_obstacle(site->function) && symbol.role == ROLE_PLAIN};
    bool several = definition && (definition->versions.count > 1 || !definition->linkable);
    if (!several || plan->request->mode == MODE_LINK || !target_has_thunk(plan->unit)) {
        push(&site->entries, entry);
        return;
    }
    each (version, definition->versions)
        push(&site->entries,
             {symbol, version->name, !version->is_default, entry.typed && version->is_default});
}

bool reach_site(const struct plan *plan, struct site *site)
{
    const struct plan_request *request = plan->request;
    site->reason = obstacle_of(plan, site);
    if (site->reason)
        return true;

    bool defined = false;
    each (symbol, site->function->symbols) {
        const struct definition *definition =
            request->library ? map_get(&request->library->defined, symbol->name) : NULL;
        if (request->library &&
            !(definition && (definition->linkable || request->mode != MODE_LINK)))
            continue;
        defined = true;
        if (!request->users || map_get(&request->users->used, symbol->name))
            add_entries(plan, site, *symbol, definition);
    }
    if (!defined)
        site->reason = "not in the library";
    else if (!site->entries.count)
        site->reason = "not called by what --used-by names";
    if (!defined && site->named)
        warning_at(site->function->place, "'%s' gets no range: the library does not define it",
                   site->function->qualified_name);
    return false;
}
