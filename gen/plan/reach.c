#include "plan/reach.h"

#include "plan/hazards.h"

static const char needed_for_lookup[] =
    "dlopen dlclose dl_iterate_phdr getauxval __errno_location __tls_get_addr gnu_get_libc_version";

static bool target_has_thunk(const struct unit *unit)
{
    return (starts_with(unit->target, "x86_64") || starts_with(unit->target, "aarch64-")) &&
           !ends_with(unit->target, "32");
}

const char *frame_obstacle(const struct function *function)
{
    return function->returns_twice ? "returns twice"
                                   : frame_hazard(function->symbols.items[0].name);
}

static bool is_plain_symbol(const char *name)
{
    while (is_name_byte(*name) || *name == '.')
        name++;
    return !*name;
}

typedef LIST(struct symbol) symbol_list;

/* With the library at hand its own adjustors count, and nothing is guessed. Link mode would have to
 * refer to a guess. */
static symbol_list symbols_of(const struct plan_request *request, const struct site *site)
{
    const struct function *function = site->function;
    symbol_list symbols = {0};
    each (symbol, function->symbols) {
        bool is_adjustor = symbol->role >= ROLE_ADJUSTOR;
        if (request->library ? is_adjustor : symbol->guessed && request->mode == MODE_LINK)
            continue;
        push(&symbols, {symbol->name, symbol->role, symbol->guessed && !request->library});
        const strings *adjustors =
            request->library ? map_get(&request->library->adjustors, symbol->name) : NULL;
        enum role role = symbol->role == ROLE_STRUCTOR ? ROLE_DESTRUCTOR_ADJUSTOR : ROLE_ADJUSTOR;
        for (size_t i = 0; adjustors && i < adjustors->count; i++)
            push(&symbols, {adjustors->items[i], role, false});
    }
    strings others =
        split(site->settings.also && function->symbols.count ? site->settings.also : "", ",");
    each (other, others) {
        const char *star = strchr(*other, '*');
        const char *name = star ? format("%.*s%s%s", (int)(star - *other), *other,
                                         function->symbols.items[0].name, star + 1)
                                : *other;
        bool is_new = true;
        each (symbol, symbols)
            is_new &= !equal(symbol->name, name);
        if (is_new && is_plain_symbol(name) && (request->library || request->mode != MODE_LINK))
            push(&symbols, {name, ROLE_PLAIN, false});
    }
    return symbols;
}

/* The runtime's limit. */
enum { MOST_STACK_WORDS = 32 };

const char *replay_obstacle(const struct function *function)
{
    const struct signature *signature = &function->signature;
    if (frame_obstacle(function))
        return format("it %s", frame_obstacle(function));
    if (signature->wide || signature->stack_words > MOST_STACK_WORDS)
        return "its arguments are too large";
    return signature->unnameable;
}

static bool thunk_can_serve(const struct plan *plan, const struct site *site)
{
    const struct signature *signature = &site->function->signature;
    /* After a tail call the thunk ends both ranges together, and can no longer tell the caller. */
    if (site->settings.when && mentions(site->settings.when->code, "nvgen_called_by"))
        return false;
    return target_has_thunk(plan->unit) &&
           (!has_expressions(&site->settings) ||
            (!replay_obstacle(site->function) && (!signature->result || signature->result_place)));
}

/* Why no typed wrapper will do, or null. Only the thunk can tell that one of a function's symbols
 * has called another. */
static const char *thunk_reason(const struct plan *plan, const struct site *site,
                                symbol_list symbols)
{
    const struct function *function = site->function;
    if (plan->request->other_abi)
        return "another ABI than the header's";
    if (plan->unit->language != LANGUAGE_C && has_expressions(&site->settings))
        return "expressions in C++";
    each (symbol, symbols)
        if (symbol->role != ROLE_PLAIN)
            return "several symbols";
    if (function->signature.is_unsettled && thunk_can_serve(plan, site))
        return "types that depend on macros";
    return frame_obstacle(function) ? frame_obstacle(function) : function->signature.untyped;
}

/* Whether the library and a caller may each hold the function's address, which link mode makes two.
 * Where the callers are unknown only the library's code counts, since its tables may hold most of
 * its functions. A program cannot take the address of a constructor, a destructor or the body of a
 * virtual function. */
static bool address_may_split(const struct plan *plan, const struct site *site, symbol_list symbols)
{
    const struct takers *takers = plan->request->takers;
    if (!takers || site->function->is_virtual)
        return false;
    each (symbol, symbols) {
        bool in_code = symbol->role == ROLE_PLAIN && map_get(&takers->library_code, symbol->name);
        bool in_data = symbol->role == ROLE_PLAIN && map_get(&takers->library_data, symbol->name);
        if (map_get(&takers->callers, symbol->name) ? in_code || in_data
                                                    : in_code && !takers->knows_callers)
            return true;
    }
    return false;
}

static const struct reason *obstacle_of(const struct plan *plan, const struct site *site,
                                        symbol_list symbols)
{
    const struct function *function = site->function;
    if (function->obstacle)
        return function->obstacle;
    bool is_held =
        plan->request->takers ? address_may_split(plan, site, symbols) : function->is_held;
    if (is_held && !site->literal_rule && !site->named)
        return because(REASON_ADDRESS_COMPARED);
    const struct symbol_table *library = plan->request->library;
    const char *symbol = function->symbols.items[0].name;
    bool vouched_for = library && map_get(&library->defined, symbol);
    /* A wrapper misses the calls that are inlined, so it will not do for an annotation. */
    bool is_inline = function->symbols.items[0].guessed;
    if (is_inline && (!vouched_for || site->named || plan->unit->language != LANGUAGE_C))
        return because(REASON_INLINE);
    if (function->is_weak && !vouched_for && plan->request->mode == MODE_LINK)
        return because(REASON_WEAK);
    if (function->is_pure && !vouched_for)
        return because(REASON_PURE_VIRTUAL);
    if (starts_with(symbol, "_Z") && strstr(symbol, "IXsr") &&
        !vouched_for) /* as in enable_if<a<T>::b> */
        return because(REASON_MANGLING_DIFFERS);
    if (!is_plain_symbol(symbol))
        return because(REASON_ASM_LABEL);
    if (starts_with(function->name, "nvgen_") ||
        (plan->request->mode != MODE_LINK && is_among(needed_for_lookup, symbol)))
        return because(REASON_RUNTIME);
    const char *frameless = frame_obstacle(function);
    if (frameless && site->settings.kind != KIND_MARK)
        return because(REASON_NEEDS_MARK, frameless);
    const char *untyped = thunk_reason(plan, site, symbols);
    if (untyped && !target_has_thunk(plan->unit))
        return because(REASON_NO_THUNK, untyped);
    return NULL;
}

/* Only the default version is what the header describes. In preload mode the runtime sees which one
 * the loader has chosen. */
static void add_entries(const struct plan *plan, struct site *site, struct entry entry,
                        const struct definition *definition)
{
    bool several = definition && (definition->versions.count > 1 || !definition->linkable);
    if (!several || plan->request->mode != MODE_SHIP || !target_has_thunk(plan->unit)) {
        push(&site->entries, entry);
        return;
    }
    each (version, definition->versions)
        push(&site->entries, {entry.symbol, version->name, !version->is_default,
                              entry.typed && version->is_default});
}

bool reach_site(const struct plan *plan, struct site *site)
{
    const struct plan_request *request = plan->request;
    symbol_list symbols = symbols_of(request, site);
    site->reason = obstacle_of(plan, site, symbols);
    if (site->reason)
        return true;

    if (request->takers && request->takers->knows_callers && address_may_split(plan, site, symbols))
        warning_at(
            site->function->place,
            "the library and a caller both take the address of '%s', and the caller gets the "
            "wrapper's; if the library compares the two, use 'skip'",
            site->function->qualified_name);

    bool defined = false, typed = !thunk_reason(plan, site, symbols);
    each (symbol, symbols) {
        const struct definition *definition =
            request->library ? map_get(&request->library->defined, symbol->name) : NULL;
        if (request->library &&
            !(definition && (definition->linkable || request->mode != MODE_LINK)))
            continue;
        defined = true;
        /* Virtual calls name no symbol, but the library's tables do. */
        if (!request->users || map_get(&request->users->used, symbol->name) ||
            (site->function->is_virtual && request->mode != MODE_LINK))
            add_entries(plan, site, (struct entry){.symbol = *symbol, .typed = typed}, definition);
    }
    if (site->function->guesses_fall_short && !request->library && request->mode != MODE_LINK)
        warning_at(site->function->place,
                   "a delete through a later base of this class may get no range; name the "
                   "library, or its objects, with --library");
    if (!defined)
        site->reason = because(REASON_NOT_IN_LIBRARY);
    else if (!site->entries.count)
        site->reason = because(REASON_NOT_CALLED);
    if (!defined && site->named)
        warning_at(site->function->place, "'%s' gets no range: the library does not define it",
                   site->function->qualified_name);
    return false;
}
