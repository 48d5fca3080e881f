/* A bound site's slot points at the real function (off) or the typed wrapper (on), or stays at the
 * stub where the thunk must see each call. */
#include "entry/bind.h"

#include "core/lock.h"
#include "core/settings.h"
#include "core/site.h"
#include "core/slots.h"
#include "core/spans.h"
#include "core/tool.h"
#include "loader/abi.h"
#include "loader/lookup.h"
#include "loader/scopes.h"
#include "loader/weak.h"

#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

static unsigned generation = 1; /* of the set of loaded objects */
static unsigned closing;        /* calls of dlclose under way */

/* Nothing tells when dlopen returns, since nothing may stand under it. It has mapped its libraries
 * when its thread calls a wrapper, and for the others, a second or two after it was called. */
static const struct nvgen_thread *opener; /* null if there are several */
static time_t open_until;                 /* 0 if none is under way */

unsigned nvgen_generation(void)
{
    return LOAD(generation);
}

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
    nvgen_fn real = (LOAD(parts->site->state) & (BOUND | BY_CALLER)) == BOUND
                        ? LOAD(parts->site->nvgen_real)
                        : NULL;
    return real ? real : find_site(parts, caller).function;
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
    STORE(parts->site->range, &record->range); /* a call under way may read it, on or not */
    STORE(parts->site->span, record->span);
    return wanted | (record->on ? WANTS_RANGE : 0) | (record->span ? WANTS_SPAN : 0);
}

static time_t seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return time.tv_sec;
}

static bool may_be_opening(void)
{
    return LOAD(open_until) && LOAD(opener) != nvgen_thread() &&
           (seconds() < LOAD(open_until) || _r_debug.r_state != RT_CONSISTENT);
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
    unsigned wanted = find_wanted(parts);
    bool described =
        !found.old_version && !(wanted && nvgen_has_other_abi(parts, text_of(parts, SYMBOL)));
    unsigned state = BOUND | (wanted ? ON : 0) | (described ? DESCRIBED : 0);
    if (parts->library->mode == NVGEN_MODE_PRELOAD && (LOAD(closing) || may_be_opening()))
        state |= BY_CALLER | (LOAD(closing) ? 0 : PROVISIONAL);
    else if (found.depends_on_caller)
        state |= BY_CALLER;

    /* A call that is under way in a typed wrapper goes on to the function that it would have
     * reached. */
    bool asks = parts->about->revision && parts->extras && parts->traced;
    if (parts->library->mode != NVGEN_MODE_LINK && (asks || !(state & BY_CALLER)))
        STORE(site->nvgen_real, state & BY_CALLER ? NULL : found.function);
    STORE(site->wanted, wanted);
    if (parts->traced && described && (asks || !(state & BY_CALLER)))
        state |= TYPED;
    else if (wanted && !(state & BY_CALLER) && !parts->extras &&
             parts->about->role == NVGEN_ROLE_PLAIN && parts->about->kind != NVGEN_KIND_MARK)
        state |= THUNK_ONLY;

    /* Destructors that run after the library's own may still call it, but its memory may go. */
    if (!parts->library->closed)
        nvgen_slots_add(parts);
    STORE(site->state, binding->state = state);
    if (parts->slot && !(state & (ON | BY_CALLER)))
        STORE(*parts->slot, found.function);
    else if (parts->slot && (state & ON) && (state & TYPED))
        STORE(*parts->slot, parts->traced);
}

static void settle(void *unused)
{
    (void)unused;
    if (!may_be_opening()) {
        STORE(open_until, 0);
        nvgen_slots_reset(NULL);
    }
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
    if ((LOAD(parts->site->state) & PROVISIONAL) && !may_be_opening())
        nvgen_with_lock(settle, NULL);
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
    if (UNLIKELY(!binding.state) && !nvgen_first_call(bind_site, &binding))
        return (struct nvgen_route){.real = nvgen_real(parts, caller)};
    nvgen_fn real = binding.state & BY_CALLER ? NULL : LOAD(site->nvgen_real);
    return (struct nvgen_route){real ? real : real_for_caller(thread, parts, caller),
                                LOAD(site->wanted) & WANTS_RANGE ? LOAD(site->range) : NULL,
                                binding.state};
}

nvgen_fn nvgen_real_for(struct nvgen_site *site, const struct nvgen_about *about,
                        struct nvgen_library *library, void *caller)
{
    struct nvgen_parts parts; /* set by field: an initializer would call memset */
    parts.site = site;
    parts.about = about;
    parts.library = library;
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    if (!thread)
        return nvgen_real(&parts, caller);
    nvgen_fn real = real_for_caller(thread, &parts, caller);
    nvgen_runtime_leave(thread);
    return real;
}

/* Needs the lock. */
static void objects_change(void *library)
{
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    nvgen_slots_reset(NULL);
    nvgen_with_object_at(library, nvgen_scopes_note, NULL);
}

static void start_opening(void *library)
{
    STORE(opener, may_be_opening() ? NULL : nvgen_thread());
    STORE(open_until, seconds() + 2);
    objects_change(library);
}

static uintptr_t part(const int32_t *offset)
{
    return *offset ? (uintptr_t)offset + (uintptr_t)(intptr_t)*offset : 0;
}

void nvgen_parts_read(struct nvgen_parts *parts, const int32_t *offsets)
{
    parts->site = nvgen_site_of(offsets);
    parts->about = (const struct nvgen_about *)part(offsets + 1);
    parts->library = (struct nvgen_library *)part(offsets + 2);
    parts->traced = (nvgen_fn)part(offsets + 3);
    parts->slot = (nvgen_fn *)part(offsets + 4);
    parts->stub = (nvgen_fn)part(offsets + 5);
    parts->extras = (struct nvgen_extras *)part(offsets + 6);
}

nvgen_fn nvgen_hand_over(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                         nvgen_fn real, uintptr_t position)
{
    (void)thread, (void)real, (void)position;
    return parts->traced;
}

void nvgen_before_loader(const struct nvgen_parts *parts, const void *caller, uintptr_t *arguments)
{
    static bool warned;
    const struct nvgen_library *library = parts->library;
    int flags = (int)arguments[1];
    (void)caller;
    nvgen_with_lock(start_opening, (void *)library);
    if ((flags & RTLD_DEEPBIND) && nvgen_tool_is_named() &&
        !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        nvgen_warn("a library is opened with RTLD_DEEPBIND: its calls pass the preloaded wrappers "
                   "by, and get no range");
}

void nvgen_library_open(struct nvgen_library *library)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    nvgen_clear_weak_references(library);
    if (thread)
        nvgen_runtime_leave(thread);
}

static void close_library(void *library)
{
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    nvgen_slots_reset(NULL);
    ((struct nvgen_library *)library)->closed = true;
}

void nvgen_library_close(struct nvgen_library *library)
{
    nvgen_with_lock(close_library, library);
}

/* While it runs no address is kept: destructors call into a library that is about to go. */
int nvgen_dlclose(struct nvgen_library *library, void *handle)
{
    int (*real)(void *) = (int (*)(void *))find(library, "dlclose", "", NULL).function;
    __atomic_add_fetch(&closing, 1, __ATOMIC_ACQ_REL);
    nvgen_with_lock(objects_change, library);
    int result = real(handle);
    __atomic_add_fetch(&generation, 1, __ATOMIC_ACQ_REL);
    __atomic_sub_fetch(&closing, 1, __ATOMIC_ACQ_REL);
    nvgen_with_lock(objects_change, library);
    return result;
}
