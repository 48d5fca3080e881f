/* A bound site's slot points at the real function (off) or the typed wrapper (on), or stays at the
 * stub where the thunk must see each call. */
#include "entry/bind.h"

#include "core/lock.h"
#include "core/settings.h"
#include "core/site.h"
#include "core/slots.h"
#include "core/spans.h"
#include "core/tool.h"
#include "loader/lookup.h"

#include <unistd.h>

static unsigned generation = 1; /* of the set of loaded objects */
static unsigned closing;        /* calls of dlclose under way */

/* The strings after a site's constants. */
enum text { SYMBOL, VERSION, LABEL, DOMAIN, CATEGORY };

/* Calls nothing, so it is safe while string functions are wrapped and not yet bound. */
static const char *text_of(const struct nvgen_parts *parts, enum text which)
{
    const volatile char *text = (const char *)(parts->about + 1);
    for (int left = which; left;)
        left -= !*text++;
    return (const char *)text;
}

static struct nvgen_found find(const struct nvgen_library *library, const char *symbol,
                               const char *version, const void *caller)
{
    struct nvgen_query query = {symbol, version, library, caller, library->mode == NVGEN_MODE_SHIP};
    struct nvgen_found found = nvgen_lookup(&query);
    if (!found.function) {
        /* The loader's own way to end a program that calls what nothing defines. */
        nvgen_warn(
            "symbol lookup error: %s is called, but only its wrapper is loaded. If the library "
            "lacks it, generate with --library; if the library is static, use --mode link",
            symbol);
        _exit(127);
    }
    return found;
}

static struct nvgen_found find_site(const struct nvgen_parts *parts, const void *caller)
{
    if (parts->library->mode == NVGEN_MODE_LINK)
        return (struct nvgen_found){.function = parts->site->nvgen_real};
    return find(parts->library, text_of(parts, SYMBOL), text_of(parts, VERSION), caller);
}

nvgen_fn nvgen_real(const struct nvgen_parts *parts, const void *caller)
{
    if ((LOAD(parts->site->state) & (BOUND | BY_CALLER)) == BOUND)
        return LOAD(parts->site->nvgen_real);
    return find_site(parts, caller).function;
}

static unsigned find_wanted(const struct nvgen_parts *parts)
{
    const struct nvgen_extras *extras = parts->extras;
    unsigned wanted = extras && extras->ends_spans && nvgen_spans_begun() ? WANTS_ENDS : 0;
    if (parts->about->level > nvgen_settings_level())
        return wanted;
    const struct nvgen_site_record *record = nvgen_site_add(
        0, &(struct nvgen_description){.kind = parts->about->kind,
                                       .color = parts->about->color,
                                       .label = text_of(parts, LABEL),
                                       .domain = text_of(parts, DOMAIN),
                                       .category = text_of(parts, CATEGORY),
                                       .span = extras ? extras->span : NULL,
                                       .span_is_memory = extras && extras->span_is_memory});
    if (!record)
        return wanted;
    STORE(parts->site->range, record->on);
    STORE(parts->site->span, record->span);
    return wanted | (record->on ? WANTS_RANGE : 0) | (record->span ? WANTS_SPAN : 0);
}

struct binding {
    const struct nvgen_parts *parts;
    const void *caller;
    unsigned state;
};

static void bind_site(void *data)
{
    struct binding *binding = data;
    const struct nvgen_parts *parts = binding->parts;
    struct nvgen_site *site = parts->site;
    if ((binding->state = site->state))
        return;
    struct nvgen_found found = find_site(parts, binding->caller);
    if (parts->library->mode != NVGEN_MODE_LINK)
        STORE(site->nvgen_real, found.function);
    unsigned wanted = find_wanted(parts);
    STORE(site->wanted, wanted);

    unsigned state = BOUND | (wanted ? ON : 0) | (found.old_version ? 0 : DESCRIBED);
    if (found.depends_on_caller || (LOAD(closing) && parts->library->mode == NVGEN_MODE_PRELOAD))
        state |= BY_CALLER;
    else if (parts->traced && !found.old_version)
        state |= TYPED;
    else if (wanted && !parts->extras && parts->about->role == NVGEN_ROLE_PLAIN &&
             parts->about->kind != NVGEN_KIND_MARK)
        state |= THUNK_ONLY;

    /* Destructors that run after the library's own may still call it, but its memory may go. */
    if (!parts->library->closed)
        nvgen_slots_add(parts);
    STORE(site->state, binding->state = state);
    if (parts->slot && !(state & (ON | BY_CALLER)))
        STORE(*parts->slot, found.function);
    else if (parts->slot && (state & TYPED))
        STORE(*parts->slot, parts->traced);
}

static nvgen_fn real_for_caller(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                                const void *caller)
{
    static bool warned;
    static unsigned state_key;
    struct answer {
        struct nvgen_entry entry;
        unsigned generation;
        nvgen_fn real;
    };
    struct nvgen_table *answers =
        LOAD(closing) ? NULL : nvgen_state(thread, &state_key, sizeof *answers);
    uint64_t key =
        nvgen_key_of_number(nvgen_key_of_number(0, (uintptr_t)parts->site), (uintptr_t)caller);
    struct answer *answer = answers ? (struct answer *)nvgen_table_find(answers, key) : NULL;
    unsigned now = LOAD(generation);
    if (answer && answer->generation == now)
        return answer->real;

    struct nvgen_found found = find_site(parts, caller);
    if (found.guessed && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        nvgen_warn("%s has several definitions in this process, and a call does not show which it "
                   "means; taking the first. For symbol versions, generate with --library",
                   text_of(parts, SYMBOL));
    if (answers && !answer && (answer = nvgen_allocate(&thread->storage->arena, sizeof *answer))) {
        answer->entry.key = key;
        nvgen_table_add(answers, &answer->entry, &thread->storage->arena);
    }
    if (answer) {
        answer->real = found.function;
        STORE(answer->generation, now);
    }
    return found.function;
}

struct nvgen_route nvgen_route(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                               const void *caller)
{
    struct nvgen_site *site = parts->site;
    struct binding binding = {parts, caller, LOAD(site->state)};
    if (UNLIKELY(!binding.state) && !nvgen_with_tool(bind_site, &binding))
        return (struct nvgen_route){.real = nvgen_real(parts, caller)};
    return (struct nvgen_route){
        binding.state & BY_CALLER ? real_for_caller(thread, parts, caller) : LOAD(site->nvgen_real),
        LOAD(site->wanted) & WANTS_RANGE ? LOAD(site->range) : NULL, binding.state};
}

static void reset_slots(void *closed)
{
    nvgen_slots_reset();
    if (closed)
        ((struct nvgen_library *)closed)->closed = true;
}

static void objects_change(struct nvgen_library *closed)
{
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    nvgen_with_lock(reset_slots, closed);
}

void nvgen_objects_change(void)
{
    objects_change(NULL);
}

void nvgen_library_close(struct nvgen_library *library)
{
    objects_change(library);
}

/* While it runs no address is kept: destructors call into a library that is about to go. */
int nvgen_dlclose(struct nvgen_library *library, void *handle)
{
    int (*real)(void *) = (int (*)(void *))find(library, "dlclose", "", NULL).function;
    __atomic_add_fetch(&closing, 1, __ATOMIC_ACQ_REL);
    objects_change(NULL);
    int result = real(handle);
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    __atomic_sub_fetch(&closing, 1, __ATOMIC_ACQ_REL);
    objects_change(NULL);
    return result;
}
