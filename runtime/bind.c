/* A bound site's slot points at the real function (off) or the typed wrapper (on), or stays at the
 * stub where the thunk must see each call. Whatever outdates that decision (a new level, dlopen,
 * dlclose) puts all slots back to their stubs, and each site decides again on its next call. */
#include "bind.h"

#include "lock.h"
#include "lookup.h"
#include "nvgen.h"
#include "nvgen_call.h"
#include "settings.h"
#include "thread.h"

#include <errno.h>
#include <unistd.h>

enum { BOUND = 1, ON = 2, TYPED = 4, BY_CALLER = 8, DESCRIBED = 16 };

static struct nvgen_site *bound_sites;
static unsigned generation = 1; /* of the set of loaded objects */
static unsigned closing;        /* calls of dlclose under way */
static bool constructed, spans_begun;

__attribute__((constructor)) static void note_start(void)
{
    STORE(constructed, true);
}

/* The loader may call a wrapped malloc before libc has an environment to read the tool from. */
static bool process_ready(void)
{
    return LOAD(constructed) || environ;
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
    struct nvgen_names names = nvgen_names_of(parts->about);
    return find(parts->library, names.symbol, names.version, caller);
}

nvgen_fn nvgen_real(const struct nvgen_parts *parts, const void *caller)
{
    if ((LOAD(parts->site->state) & (BOUND | BY_CALLER)) == BOUND)
        return LOAD(parts->site->nvgen_real);
    return find_site(parts, caller).function;
}

/* The filter takes a span by its own label. */
static unsigned find_wanted(const struct nvgen_parts *parts)
{
    struct nvgen_site *site = parts->site;
    const struct nvgen_extras *extras = parts->extras;
    struct nvgen_names names = nvgen_names_of(parts->about);
    unsigned wanted = extras && extras->ends_spans && spans_begun ? WANTS_ENDS : 0;
    if (parts->about->level > nvgen_settings_level())
        return wanted;
    if (nvgen_settings_filter(names.label)) {
        if (!site->range)
            STORE(site->range, nvgen_range_named(parts->about->kind, parts->about->color,
                                                 names.domain, names.label, names.category));
        wanted |= site->range ? WANTS_RANGE : 0;
    }
    if (extras && extras->span && nvgen_settings_filter(extras->span)) {
        if (!site->span)
            STORE(site->span,
                  nvgen_range_named(NVGEN_KIND_UNIQUE, parts->about->color, names.domain,
                                    extras->span,
                                    extras->span_is_memory ? "memory" : names.category));
        wanted |= site->span ? WANTS_SPAN : 0;
    }
    return wanted;
}

static unsigned bind_site(const struct nvgen_parts *parts, const void *caller)
{
    struct nvgen_site *site = parts->site;
    struct nvgen_found found = find_site(parts, caller);
    unsigned state = BOUND;
    if (found.depends_on_caller || (closing && parts->library->mode == NVGEN_MODE_PRELOAD))
        state |= BY_CALLER;
    else if (parts->traced && !found.old_version)
        state |= TYPED;
    if (parts->library->mode != NVGEN_MODE_LINK)
        STORE(site->nvgen_real, found.function);

    if (!found.old_version)
        state |= DESCRIBED;
    unsigned wanted = find_wanted(parts);
    STORE(site->wanted, wanted);
    if (wanted)
        state |= ON;

    /* Destructors that run after the library's own may still call it, but its memory may go. */
    if (!parts->library->closed) {
        site->slot = parts->slot;
        site->stub = parts->stub;
        site->next = bound_sites;
        bound_sites = site;
    }
    STORE(site->state, state);
    if (parts->slot && !(state & (ON | BY_CALLER)))
        STORE(*parts->slot, found.function);
    else if (parts->slot && (state & TYPED))
        STORE(*parts->slot, parts->traced);
    return state;
}

static nvgen_fn real_for_caller(const struct nvgen_parts *parts, const void *caller)
{
    static bool warned;
    struct nvgen_thread *thread = LOAD(closing) ? NULL : nvgen_thread();
    struct nvgen_answer *answer = thread ? &thread->answers[(uintptr_t)caller % ANSWERS] : NULL;
    unsigned now = LOAD(generation);
    if (answer && answer->site == parts->site && answer->caller == caller &&
        answer->generation == now)
        return answer->real;

    struct nvgen_found found = find_site(parts, caller);
    if (found.guessed && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        nvgen_warn("%s has several definitions in this process, and a call does not show which it "
                   "means; taking the first. For symbol versions, generate with --library",
                   nvgen_names_of(parts->about).symbol);
    if (answer)
        *answer = (struct nvgen_answer){parts->site, caller, now, found.function};
    return found.function;
}

struct nvgen_route nvgen_route(const struct nvgen_parts *parts, const void *caller)
{
    struct nvgen_site *site = parts->site;
    unsigned state = LOAD(site->state);
    if (UNLIKELY(!state)) {
        if (!process_ready() || !nvgen_lock())
            return (struct nvgen_route){.real = nvgen_real(parts, caller)};
        state = site->state ? site->state : bind_site(parts, caller);
        nvgen_unlock();
    }
    return (struct nvgen_route){
        .real = state & BY_CALLER ? real_for_caller(parts, caller) : LOAD(site->nvgen_real),
        .range = LOAD(site->wanted) & WANTS_RANGE ? LOAD(site->range) : NULL,
        .traced = state & ON,
        .described = state & DESCRIBED,
        .typed = state & TYPED,
    };
}

nvgen_fn nvgen_enter_portable(const struct nvgen_parts *parts, void *position, void *caller)
{
    if (!nvgen_busy_begin((uintptr_t)position))
        return nvgen_real(parts, caller);
    int saved = errno;
    struct nvgen_route route = nvgen_route(parts, caller);
    struct nvgen_thread *thread = nvgen_thread();
    if (thread) {
        nvgen_thread_drop_abandoned(thread, (uintptr_t)position);
        nvgen_thread_open(thread, route.range, (uintptr_t)position);
    }
    errno = saved;
    nvgen_busy_end();
    return route.real;
}

nvgen_fn nvgen_bind_portable(const struct nvgen_parts *parts, void *position, void *caller)
{
    if (!nvgen_busy_begin((uintptr_t)position))
        return nvgen_real(parts, caller);
    int saved = errno;
    nvgen_fn real = nvgen_route(parts, caller).real;
    errno = saved;
    nvgen_busy_end();
    return real;
}

static void unbind_locked(void)
{
    for (struct nvgen_site *site = bound_sites; site; site = site->next) {
        if (site->slot)
            STORE(*site->slot, site->stub);
        STORE(site->state, 0);
    }
    bound_sites = NULL;
    STORE(nvgen_threshold, NVGEN_UNDECIDED);
}

void nvgen_spans_begin(void)
{
    if (!spans_begun)
        unbind_locked();
    spans_begun = true;
    STORE(nvgen_ids_in_use, 1);
}

/* Unbinds every site, marks a library as closed, and counts a dlclose in or out, as one step. */
static void unbind_all(struct nvgen_library *closed, int closing_change)
{
    bool locked = nvgen_lock();
    __atomic_add_fetch(&closing, closing_change, __ATOMIC_ACQ_REL);
    if (!locked)
        return;
    unbind_locked();
    if (closed)
        closed->closed = true;
    nvgen_unlock();
}

static void unbind_from_outside(struct nvgen_library *closed, int closing_change)
{
    if (!nvgen_busy_begin((uintptr_t)__builtin_frame_address(0)))
        return;
    int saved = errno;
    unbind_all(closed, closing_change);
    errno = saved;
    nvgen_busy_end();
}

void nvgen_objects_change(void)
{
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    unbind_all(NULL, 0);
}

void nvgen_set_level(int level)
{
    if (nvgen_settings_set_level(level))
        unbind_from_outside(NULL, 0);
}

void nvgen_library_close(struct nvgen_library *library)
{
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    unbind_from_outside(library, 0);
}

/* While it runs no address is kept: destructors call into a library that is about to go. */
int nvgen_dlclose(struct nvgen_library *library, void *handle)
{
    int (*real)(void *) = (int (*)(void *))find(library, "dlclose", "", NULL).function;
    unbind_from_outside(NULL, +1);
    int result = real(handle);
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    unbind_from_outside(NULL, -1);
    return result;
}
