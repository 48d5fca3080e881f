/* The loader alone chooses the function that a reference means. nvgen then puts a stub where only
 * calls will find it, so no address that the program can see ever changes:
 *
 * - A PLT slot that is bound gets the stub of the function that it holds.
 * - A PLT slot that is still lazy gets a stub of its own. The object's DT_JMPREL is pointed at a
 * copy whose entry names that stub's `target` in place of the slot. So the loader's resolver does
 * its work at the usual moment, and writes its choice there. The next call finds it, and moves on
 * to the function's stub. The first call's range must begin before the choice is known. It goes by
 * a guess among the objects that define the name, of which there is nearly always one. The guess is
 *   made beforehand, so that neither call needs a lock.
 * - A GOT slot gets a stub if the code only calls through it. If the code reads it too, the slot
 *   stays and each call instruction is pointed at another.
 * - An entry of a virtual table gets a stub, since C++ gives no way to see its value.
 *
 * Any other reference to a wanted function is a pointer, and is reported as out of reach. Only
 * where the function's rule allows it does every reference get the stub, which is then its address.
 */
#include "loader/redirect.h"

#include "loader/abi.h"
#include "loader/patch.h"
#include "loader/records.h"
#include "loader/relocations.h"
#include "loader/server.h"
#include "loader/tables.h"

#include <string.h>

#ifdef NVGEN_REDIRECTS

static const char by_pointer[] = "its address is taken, and a call through a pointer gets no range "
                                 "unless a rule gives it pointers=yes",
                  refused[] = "the system does not let nvgen change the caller";

static struct nvgen_redirect *unsure;

static struct nvgen_reference reference_to(struct nvgen_loaded *user, uint32_t symbol)
{
    const struct nvgen_object *object = &user->object;
    return (struct nvgen_reference){
        user, nvgen_name_of(object->strings + object->symbols[symbol].st_name), symbol, false};
}

static void report(const struct nvgen_reference *reference, const char *function,
                   const char *reason)
{
    if (!reference->user->is_reported)
        nvgen_report_unreached(function, reference->user, reason);
}

static const char *label_of(const int32_t *record)
{
    return nvgen_text_of(nvgen_about_of(record), TEXT_LABEL);
}

/* The record, if the calls get a range. */
static const int32_t *wanted_record(const struct nvgen_reference *reference,
                                    struct nvgen_loaded *provider)
{
    const int32_t *record = provider ? nvgen_choose(reference, provider) : NULL;
    if (!record || !(nvgen_about_of(record)->flags & NVGEN_IS_SKIPPED))
        return record;
    report(reference, reference->name.text, label_of(record));
    return NULL;
}

static void announce(struct nvgen_loaded *provider, const struct nvgen_reference *reference)
{
    if (provider->is_announced || !provider->table || nvgen_named_record(reference->name))
        return;
    provider->is_announced = true;
    nvgen_server_send(MESSAGE_WRAPPED, nvgen_follow(&provider->table->name), NULL);
}

/* One that defines the name, be it behind the provider: that may be a tool, which passes calls on.
 */
static const struct nvgen_loaded *other_abi_of(const int32_t *record, struct nvgen_name name)
{
    const struct nvgen_library *library = nvgen_follow(record + PART_LIBRARY);
    const struct nvgen_loaded *loaded = library && *library->sonames ? nvgen_first_loaded() : NULL;
    while (loaded && (loaded->is_filter || !nvgen_expected_instead_of(library, loaded->soname) ||
                      !nvgen_object_find(&loaded->object, name).count))
        loaded = loaded->next;
    return loaded;
}

/* With no target, the call is one that the loader has yet to bind to that provider. */
static struct nvgen_redirect *bound_redirect(const struct nvgen_reference *reference,
                                             struct nvgen_loaded *provider, const int32_t *record,
                                             nvgen_fn target)
{
    const struct nvgen_object *object = &provider->object;
    uint32_t symbol = nvgen_definition_in(provider, reference);
    uintptr_t place = object->base + object->symbols[symbol].st_value;
    bool is_indirect = nvgen_symbol_is_indirect(object, symbol);
    uintptr_t address = target ? (uintptr_t)target : place;
    struct nvgen_redirect *redirect = nvgen_redirect_for(
        nvgen_key_of_number(nvgen_key_of_number(provider->entry.key, address), (uintptr_t)record));
    if (!redirect || redirect->object)
        return redirect;
    const struct nvgen_library *library = nvgen_follow(record + PART_LIBRARY);
    redirect->sort = REDIRECT_BOUND;
    redirect->object = provider;
    redirect->record = record;
    redirect->target = (nvgen_fn)address;
    redirect->is_provisional = !target && is_indirect;
    redirect->old_version =
        symbol && (!nvgen_symbol_is_default(object, symbol) || (!is_indirect && address != place));
    if (library && !nvgen_has_own_abi(library, object))
        redirect->other_abi = other_abi_of(record, reference->name);
    announce(provider, reference);
    return redirect;
}

static struct nvgen_redirect *redirect_to(const struct nvgen_reference *reference, nvgen_fn target)
{
    struct nvgen_loaded *provider = nvgen_loaded_at((const void *)target);
    const int32_t *record = wanted_record(reference, provider);
    return record ? bound_redirect(reference, provider, record, target) : NULL;
}

/* The calls that the runtime must know of, whether or not they get a range. REDIRECT_BOUND is none.
 */
static enum nvgen_sort hook_for(struct nvgen_name name)
{
    static const struct {
        const char *name;
        enum nvgen_sort sort;
    } hooks[] = {{"dlopen", REDIRECT_OPEN},         {"dlmopen", REDIRECT_OPEN_APART},
                 {"dlclose", REDIRECT_CLOSE},       {"dlsym", REDIRECT_SYMBOL},
                 {"dlvsym", REDIRECT_SYMBOL},       {"ffi_call", REDIRECT_FOREIGN},
                 {"ffi_call_go", REDIRECT_FOREIGN}, {"longjmp", REDIRECT_JUMP},
                 {"_longjmp", REDIRECT_JUMP},       {"siglongjmp", REDIRECT_JUMP},
                 {"__longjmp_chk", REDIRECT_JUMP}};
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (nvgen_same_text(name.text, hooks[i].name))
            return hooks[i].sort;
    return REDIRECT_BOUND;
}

/* Gives the hook that goes before `target` in that slot, or null if the function has none. */
static struct nvgen_redirect *hook_before(const struct nvgen_reference *reference, const void *slot,
                                          nvgen_fn target)
{
    enum nvgen_sort sort = hook_for(reference->name);
    struct nvgen_loaded *user = reference->user;
    struct nvgen_redirect *hook =
        sort == REDIRECT_BOUND
            ? NULL
            : nvgen_redirect_for(nvgen_key_of_number(user->entry.key, (uintptr_t)slot + 1));
    if (hook) {
        hook->sort = sort;
        hook->object = user;
        STORE(hook->target, target);
        user->calls_foreign |= sort == REDIRECT_FOREIGN;
        user->calls_loader |=
            sort != REDIRECT_FOREIGN && sort != REDIRECT_CLOSE && sort != REDIRECT_JUMP;
    }
    return hook;
}

/* What the calls through a bound slot should go to, or null if they stay as they are. */
static nvgen_fn replacement(const struct nvgen_reference *reference, const nvgen_fn *slot,
                            const struct nvgen_redirect *redirect)
{
    nvgen_fn stub = redirect ? nvgen_stub_of(redirect) : NULL;
    const struct nvgen_redirect *hook = hook_before(reference, slot, stub ? stub : *slot);
    return hook ? nvgen_stub_of(hook) : stub;
}

/* The loader sets the third word of the PLT's table only where it binds lazily. Until it has bound
 * a slot, that points into the object's own PLT. */
static bool is_unbound(const struct nvgen_reference *reference, nvgen_fn value)
{
    const struct nvgen_loaded *user = reference->user;
    const ElfW(Sym) *symbol = &user->object.symbols[reference->symbol];
    if ((uintptr_t)value < user->start || (uintptr_t)value >= user->end ||
        (symbol->st_shndx != SHN_UNDEF && (uintptr_t)value == user->object.base + symbol->st_value))
        return false;
    const uintptr_t *table = nvgen_object_table(&user->object, DT_PLTGOT);
    return table && table[2];
}

static void guess(struct nvgen_redirect *lazy, const struct nvgen_reference *reference,
                  struct nvgen_prospect prospect)
{
    const int32_t *record = wanted_record(reference, prospect.provider);
    const struct nvgen_object *object = prospect.provider ? &prospect.provider->object : NULL;
    STORE(lazy->expected,
          object ? object->base +
                       object->symbols[nvgen_definition_in(prospect.provider, reference)].st_value
                 : 0);
    lazy->is_doubtful = record && prospect.has_rivals && other_abi_of(record, reference->name);
    STORE(lazy->guess, record ? bound_redirect(reference, prospect.provider, record, NULL) : NULL);
    if ((!prospect.provider || prospect.has_rivals) && !lazy->is_unsure) {
        lazy->is_unsure = true;
        lazy->next_unsure = unsure;
        STORE(unsure, lazy);
    }
}

void nvgen_guess_again(void)
{
    for (struct nvgen_redirect *lazy = unsure; lazy; lazy = lazy->next_unsure)
        if (!lazy->expected && lazy->object->is_listed && !LOAD(lazy->target)) {
            struct nvgen_reference reference = reference_to(lazy->object, lazy->symbol);
            guess(lazy, &reference, nvgen_prospect_of(&reference));
        }
}

/* Has the loader read its lazy relocations from a copy. */
static bool use_shadow(struct nvgen_patch *patch, struct nvgen_loaded *user)
{
    const ElfW(Dyn) *entry = nvgen_object_entry(&user->object, DT_JMPREL);
    size_t size = nvgen_object_value(&user->object, DT_PLTRELSZ);
    if (!user->shadow && !(user->shadow = nvgen_held_allocate(size)))
        return false;
    if (entry->d_un.d_ptr == (uintptr_t)user->shadow)
        return true;
    const void *table = nvgen_object_table(&user->object, DT_JMPREL);
    memcpy(user->shadow, table, size);
    /* In a dynamic section that is read-only, the loader takes every address as an offset. */
    return (uintptr_t)table == entry->d_un.d_ptr &&
           nvgen_patch_word(patch, &entry->d_un.d_ptr, (uintptr_t)user->shadow);
}

static bool redirect_lazily(struct nvgen_patch *patch, const struct nvgen_reference *reference,
                            size_t number, nvgen_fn *slot)
{
    struct nvgen_loaded *user = reference->user;
    bool has_hook = hook_for(reference->name) != REDIRECT_BOUND;
    if (!has_hook && !nvgen_may_choose(reference))
        return true;
    struct nvgen_prospect prospect = nvgen_prospect_of(reference);
    if (!has_hook && prospect.provider && !(prospect.is_wanted && prospect.has_rivals) &&
        !wanted_record(reference, prospect.provider))
        return true;
    struct nvgen_redirect *lazy =
        nvgen_redirect_for(nvgen_key_of_number(user->entry.key, (uintptr_t)slot));
    if (!lazy || !use_shadow(patch, user))
        return false;
    lazy->sort = REDIRECT_LAZY;
    lazy->object = user;
    lazy->symbol = reference->symbol;
    lazy->is_settled = false;
    lazy->next = nvgen_thunk_wide;
    lazy->target = NULL;
    lazy->unbound = *slot;
#ifdef __x86_64__
    lazy->token = number;
#else
    lazy->token = (uintptr_t)slot;
#endif
    guess(lazy, reference, prospect);
    struct nvgen_redirect *hook = hook_before(reference, slot, nvgen_stub_of(lazy));
    lazy->slot = hook ? &hook->target : slot;
    STORE(user->shadow[number].r_offset, (uintptr_t)&lazy->target - user->object.base);
    STORE(*slot, nvgen_stub_of(hook ? hook : lazy));
    return true;
}

static void redirect_call_slot(struct nvgen_patch *patch, const struct nvgen_reference *reference,
                               size_t number, nvgen_fn *slot)
{
    bool is_done = true;
    if (is_unbound(reference, *slot)) {
        is_done = redirect_lazily(patch, reference, number, slot);
    } else {
        nvgen_fn stub = replacement(
            reference, slot, nvgen_may_choose(reference) ? redirect_to(reference, *slot) : NULL);
        is_done = !stub || nvgen_patch_word(patch, slot, (uintptr_t)stub);
    }
    if (!is_done)
        report(reference, reference->name.text, refused);
}

static struct nvgen_call_sites scan_call_sites(const struct nvgen_object *object)
{
    struct nvgen_code code = {object->segments, object->segment_count, NULL, object->base,
                              .first_slot = UINT64_MAX};
#ifdef __x86_64__
    struct nvgen_relocations others = nvgen_other_relocations(object);
    for (const ElfW(Rela) *entry = others.first; entry < others.end; entry++)
        if (ELF64_R_TYPE(entry->r_info) == ADDRESS_SLOT)
            nvgen_code_add_slot(&code, entry->r_offset);
#endif
    return nvgen_find_call_sites(&code, nvgen_held_allocate);
}

/* A table spares the scan. */
static struct nvgen_call_sites call_sites_of(struct nvgen_loaded *user, const nvgen_fn *slot)
{
    if (!user->has_call_sites)
        user->call_sites = user->table && !nvgen_has_flag(user, TABLE_LEFT_OUT)
                               ? (struct nvgen_call_sites){nvgen_follow(&user->table->call_sites),
                                                           user->table->call_site_count}
                               : scan_call_sites(&user->object);
    user->has_call_sites = true;
    return nvgen_call_sites_of(user->call_sites, (uintptr_t)slot - user->object.base);
}

static void redirect_address_slot(struct nvgen_patch *patch,
                                  const struct nvgen_reference *reference, const nvgen_fn *slot)
{
    struct nvgen_loaded *provider =
        nvgen_may_choose(reference) ? nvgen_loaded_at((const void *)*slot) : NULL;
    const int32_t *record = wanted_record(reference, provider);
    if (!record && hook_for(reference->name) == REDIRECT_BOUND)
        return;
    unsigned flags = record ? nvgen_about_of(record)->flags : 0;
    struct nvgen_call_sites sites = {0};
    if (!(flags & NVGEN_POINTERS_TOO))
        sites = call_sites_of(reference->user, slot);
    bool is_read = !(flags & NVGEN_POINTERS_TOO) && (!sites.count || sites.items[0].call);
    /* gcc reads a virtual function's address only to choose a faster way to the same result. */
    if (record && is_read && !((flags & NVGEN_IS_VIRTUAL) && reference->user == provider))
        report(reference, label_of(record), by_pointer);
    if (is_read && !sites.count)
        return;
    nvgen_fn stub = replacement(reference, slot,
                                record ? bound_redirect(reference, provider, record, *slot) : NULL);
    if (stub && !(is_read ? nvgen_patch_calls(patch, reference->user, sites, stub)
                          : nvgen_patch_word(patch, slot, (uintptr_t)stub)))
        report(reference, reference->name.text, refused);
}

static void redirect_data_word(struct nvgen_patch *patch, const struct nvgen_reference *reference,
                               const void *place, nvgen_fn function)
{
    struct nvgen_loaded *provider =
        nvgen_may_choose(reference) ? nvgen_loaded_at((const void *)function) : NULL;
    const int32_t *record = wanted_record(reference, provider);
    if (!record)
        return;
    if (!(nvgen_about_of(record)->flags & (NVGEN_IS_VIRTUAL | NVGEN_POINTERS_TOO))) {
        report(reference, label_of(record), by_pointer);
        return;
    }
    const struct nvgen_redirect *redirect = bound_redirect(reference, provider, record, function);
    if (redirect && !nvgen_patch_word(patch, place, (uintptr_t)nvgen_stub_of(redirect)))
        report(reference, label_of(record), refused);
}

/* What a relocation has put in its place, or null where that cannot be a function that is still to
 * be redirected. An entry of the shadow may name a place outside the object. */
static nvgen_fn function_at(const struct nvgen_loaded *user, const ElfW(Rela) * entry)
{
    uintptr_t place = user->object.base + entry->r_offset;
    int type = ELF64_ST_TYPE(user->object.symbols[ELF64_R_SYM(entry->r_info)].st_info);
    nvgen_fn function = NULL;
    if (ELF64_R_SYM(entry->r_info) && !entry->r_addend && type != STT_OBJECT && type != STT_TLS &&
        place >= user->start && place < user->end)
        __builtin_memcpy(&function, (const void *)place, sizeof function);
    return nvgen_redirect_at((const void *)function) ? NULL : function;
}

/* A program may have its own copy of a library's virtual table, which the loader has filled from
 * the original. The original's relocations tell what the entries are. */
static void redirect_copied_table(struct nvgen_patch *patch, struct nvgen_loaded *program,
                                  const ElfW(Rela) * copy)
{
    struct nvgen_reference table = reference_to(program, ELF64_R_SYM(copy->r_info));
    struct nvgen_loaded *origin = nvgen_past(table.name.text, "_ZTV") ? program->next : NULL;
    while (origin && !nvgen_definition_in(origin, &table))
        origin = origin->next;
    if (!origin)
        return;
    uintptr_t start = origin->object.symbols[nvgen_definition_in(origin, &table)].st_value;
    struct nvgen_relocations others = nvgen_other_relocations(&origin->object);
    for (const ElfW(Rela) *entry = others.first; entry < others.end; entry++) {
        uintptr_t offset = entry->r_offset - start;
        if (ELF64_R_TYPE(entry->r_info) != DATA_WORD || entry->r_addend ||
            offset >= program->object.symbols[table.symbol].st_size)
            continue;
        const nvgen_fn *place = (const nvgen_fn *)(program->object.base + copy->r_offset + offset);
        struct nvgen_reference reference = reference_to(origin, ELF64_R_SYM(entry->r_info));
        reference.is_data = true;
        redirect_data_word(patch, &reference, place, *place);
    }
}

void nvgen_redirect_calls(struct nvgen_loaded *user)
{
    struct nvgen_patch patch = {.object = &user->object};
    size_t calls_size = nvgen_object_value(&user->object, DT_PLTRELSZ);
    bool is_shadowed =
        user->shadow && nvgen_object_value(&user->object, DT_JMPREL) == (uintptr_t)user->shadow;
    const struct nvgen_relocations lists[] = {is_shadowed
                                                  ? nvgen_relocations_in(user->shadow, calls_size)
                                                  : nvgen_call_relocations(&user->object),
                                              nvgen_other_relocations(&user->object)};
    for (const struct nvgen_relocations *list = lists; list < lists + 2; list++)
        for (const ElfW(Rela) *entry = list->first; entry < list->end; entry++) {
            uint32_t type = ELF64_R_TYPE(entry->r_info);
            if (type == DATA_COPY)
                redirect_copied_table(&patch, user, entry);
            bool counts =
                list == lists ? type == CALL_SLOT : type == ADDRESS_SLOT || type == DATA_WORD;
            nvgen_fn function = counts ? function_at(user, entry) : NULL;
            if (!function)
                continue;
            struct nvgen_reference reference = reference_to(user, ELF64_R_SYM(entry->r_info));
            void *place = (void *)(user->object.base + entry->r_offset);
            reference.is_data = type == DATA_WORD;
            if (type == CALL_SLOT)
                redirect_call_slot(&patch, &reference, (size_t)(entry - list->first), place);
            else if (type == ADDRESS_SLOT)
                redirect_address_slot(&patch, &reference, place);
            else
                redirect_data_word(&patch, &reference, place, function);
        }
    nvgen_patch_end(&patch);
    user->is_reported = true;
}

static struct nvgen_redirect *settle_on(struct nvgen_redirect *lazy, struct nvgen_redirect *bound)
{
    nvgen_fn next = bound ? nvgen_stub_of(bound) : LOAD(lazy->target);
    STORE(lazy->is_settled, true);
    STORE(lazy->next, next);
    STORE(*lazy->slot, next);
    return bound;
}

bool nvgen_is_as_guessed(const struct nvgen_redirect *lazy)
{
    return (uintptr_t)LOAD(lazy->target) == LOAD(lazy->expected);
}

struct nvgen_redirect *nvgen_settle_as_guessed(struct nvgen_redirect *lazy)
{
    return settle_on(lazy, LOAD(lazy->guess));
}

struct nvgen_redirect *nvgen_settle(struct nvgen_redirect *lazy)
{
    struct nvgen_reference reference = reference_to(lazy->object, lazy->symbol);
    struct nvgen_redirect *bound = redirect_to(&reference, LOAD(lazy->target));
    const char *counted = lazy->guess ? label_of(lazy->guess->record) : "",
               *called = bound ? label_of(bound->record) : "";
    if (!lazy->is_settled && !nvgen_same_text(counted, called))
        nvgen_report_unreached(bound ? called : counted, lazy->object,
                               bound ? "its first call may be missing, or show under another "
                                       "library that defines the same name"
                                     : "one call that shows under it went to another library that "
                                       "defines the same name");
    return settle_on(lazy, bound);
}

struct nvgen_redirect *nvgen_next_wrong_guess(const struct nvgen_redirect *previous)
{
    struct nvgen_redirect *lazy = previous ? previous->next_unsure : LOAD(unsure);
    while (lazy && (!LOAD(lazy->target) || LOAD(lazy->is_settled) || nvgen_is_as_guessed(lazy)))
        lazy = lazy->next_unsure;
    return lazy;
}

struct nvgen_redirect *nvgen_redirect_by_address(struct nvgen_loaded *user, nvgen_fn function)
{
    struct nvgen_loaded *provider = nvgen_loaded_at((const void *)function);
    if (!provider)
        return NULL;
    const struct nvgen_object *object = &provider->object;
    for (uint32_t i = 1, count = nvgen_object_symbol_count(object); i < count; i++) {
        if (object->base + object->symbols[i].st_value != (uintptr_t)function)
            continue;
        struct nvgen_reference reference = {user, reference_to(provider, i).name, 0, false};
        const int32_t *record = wanted_record(&reference, provider);
        if (record)
            return bound_redirect(&reference, provider, record, function);
    }
    return NULL;
}

#endif
