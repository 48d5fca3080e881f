/* A bound site's slot points at the real function (off) or the typed wrapper (on), or stays at the
 * stub where the thunk must see each call, as when the recorder throttles it.
 *
 * In link and ship mode the site and the slot are generated. In preload mode each function that the
 * loader has chosen has a redirect with a site and a slot of its own, since one name may stand for
 * several functions. The generated site then only serves the typed wrapper, which calls the first
 * of those functions to be bound. The others go through the thunk. */
#include "entry/bind.h"

#include "core/jumps.h"
#include "core/level.h"
#include "core/lock.h"
#include "core/settings.h"
#include "core/site.h"
#include "core/slots.h"
#include "core/spans.h"
#include "core/startup.h"
#include "core/tool.h"
#include "entry/rehearsal.h"
#include "loader/abi.h"
#include "loader/hooks.h"
#include "loader/lazy.h"
#include "loader/lookup.h"
#include "loader/records.h"
#include "loader/sweep.h"
#include "loader/withdraw.h"

#include <unistd.h>

static void read_record(struct nvgen_parts *parts, const int32_t *record)
{
    parts->site = nvgen_follow(record + PART_SITE);
    parts->about = nvgen_follow(record + PART_ABOUT);
    parts->library = nvgen_follow(record + PART_LIBRARY);
    parts->traced = (nvgen_fn)nvgen_follow(record + PART_TRACED);
    parts->slot = nvgen_follow(record + PART_SLOT);
    parts->stub = (nvgen_fn)nvgen_follow(record + PART_STUB);
    parts->extras = nvgen_follow(record + PART_EXTRAS);
    parts->redirect = NULL;
}

#ifdef NVGEN_REDIRECTS
static void read_redirect(struct nvgen_parts *parts, struct nvgen_redirect *redirect)
{
    static const int32_t no_record[PARTS];
    static const struct nvgen_about of_lazy, of_hook = {.role = NVGEN_ROLE_LOADER};
    read_record(parts, redirect->record ? redirect->record : no_record);
    if (!redirect->record)
        parts->about = redirect->sort == REDIRECT_LAZY ? &of_lazy : &of_hook;
    parts->site = &redirect->site;
    parts->slot = &redirect->next;
    parts->stub = nvgen_thunk_wide;
    parts->redirect = redirect;
}

void nvgen_parts_read(struct nvgen_parts *parts, const int32_t *offsets)
{
    if (offsets[PART_ABOUT])
        read_record(parts, offsets);
    else
        read_redirect(parts, CONTAINER(offsets, struct nvgen_redirect, offsets));
}
#endif

static struct nvgen_found look_up(const struct nvgen_parts *parts)
{
    const char *symbol = nvgen_text_of(parts->about, TEXT_SYMBOL);
    struct nvgen_found found =
        nvgen_lookup(parts->library, symbol, nvgen_text_of(parts->about, TEXT_VERSION));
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

static struct nvgen_found find_function(const struct nvgen_parts *parts)
{
    if (parts->redirect)
        return (struct nvgen_found){parts->redirect->target, parts->redirect->old_version, false};
    return parts->library->mode == NVGEN_MODE_LINK
               ? (struct nvgen_found){.function = parts->site->nvgen_real}
               : look_up(parts);
}

/* In preload mode only expressions can call a generated entry, which is local to its object. */
static bool is_helper(const struct nvgen_parts *parts)
{
    return !parts->redirect && parts->library->mode == NVGEN_MODE_PRELOAD;
}

nvgen_fn nvgen_real(const struct nvgen_parts *parts)
{
#ifdef NVGEN_REDIRECTS
    if (parts->redirect) {
        nvgen_fn target = LOAD(parts->redirect->target);
        return target ? target : nvgen_stub_to_resolver(parts->redirect);
    }
    if (is_helper(parts)) {
        nvgen_fn function = look_up(parts).function;
        STORE(*parts->slot, function);
        nvgen_note_helper();
        return function;
    }
#endif
    nvgen_fn real = LOAD(parts->site->nvgen_real);
    if (real)
        return real;
    struct nvgen_found found = look_up(parts);
    if (!found.may_go)
        STORE(parts->site->nvgen_real, found.function);
    return found.function;
}

static unsigned find_wanted(const struct nvgen_parts *parts)
{
    const struct nvgen_extras *extras = parts->extras;
    const struct nvgen_about *about = parts->about;
    unsigned wanted = extras && extras->ends_spans && nvgen_spans_begun() ? WANTS_ENDS : 0;
    if (about->level > nvgen_settings_level()) {
        nvgen_note_hidden();
        return wanted;
    }
    const struct nvgen_site_record *record = nvgen_site_add(
        0, &(struct nvgen_description){.kind = about->kind,
                                       .color = about->color,
                                       .label = nvgen_text_of(about, TEXT_LABEL),
                                       .domain = nvgen_text_of(about, TEXT_DOMAIN),
                                       .category = nvgen_text_of(about, TEXT_CATEGORY),
                                       .span = extras ? extras->span : NULL,
                                       .span_is_memory = extras && extras->span_is_memory});
    if (!record)
        return wanted;
    STORE(parts->site->range, &record->range); /* a call under way may read it, on or not */
    STORE(parts->site->span, record->span);
    if (record->on)
        wanted |= WANTS_RANGE | (extras && extras->is_conditional ? WANTS_CONDITION : 0);
    return wanted | (record->span ? WANTS_SPAN : 0);
}

static bool has_other_abi(const struct nvgen_parts *parts)
{
    if (!parts->redirect)
        return nvgen_has_other_abi(parts->library, nvgen_text_of(parts->about, TEXT_SYMBOL));
    const struct nvgen_loaded *other = parts->redirect->other_abi;
    if (other)
        nvgen_warn_of_abi(parts->library, other->object.path, other->soname);
    return other;
}

/* The state that the typed wrapper gives a redirect. A function that jumps to dlopen must not have
 * a wrapper for its caller, and only the thunk can step aside. */
static unsigned share_wrapper(const struct nvgen_parts *parts)
{
    const struct nvgen_redirect *redirect = parts->redirect;
    struct nvgen_site *shared = nvgen_follow(redirect->record + PART_SITE);
    if (redirect->object->calls_loader && !parts->extras)
        return 0;
    STORE(shared->range, parts->site->range);
    STORE(shared->span, parts->site->span);
    STORE(shared->wanted, parts->site->wanted);
    if (!shared->nvgen_real && !redirect->is_provisional)
        STORE(shared->nvgen_real, redirect->target);
    return shared->nvgen_real == redirect->target ? TYPED : parts->extras ? TYPED | HANDED : 0;
}

struct binding {
    const struct nvgen_parts *parts;
    unsigned state;
};

static void bind_site(void *data)
{
    struct binding *binding = data;
    const struct nvgen_parts *parts = binding->parts;
    struct nvgen_site *site = parts->site;
    if ((binding->state = site->state))
        return;
    struct nvgen_found found = find_function(parts);
    unsigned wanted = find_wanted(parts);
    bool described = !found.old_version && !(wanted && has_other_abi(parts));
    unsigned state =
        BOUND | (wanted ? ON : 0) | (described ? DESCRIBED : 0) | (found.may_go ? FLEETING : 0);
    STORE(site->nvgen_real, found.may_go ? NULL : found.function);
    STORE(site->wanted, wanted);
    if (wanted && parts->traced && described)
        state |= parts->redirect ? share_wrapper(parts) : TYPED;
    if (wanted && !(state & TYPED) && !parts->extras && parts->about->role == NVGEN_ROLE_PLAIN &&
        parts->about->kind != NVGEN_KIND_MARK)
        state |= THUNK_ONLY;
    if (wanted & WANTS_RANGE)
        nvgen_note_way(site->range, state & TYPED ? WAY_WRAPPER : WAY_THUNK);
    if (wanted == WANTS_RANGE && site->range->number && parts->about->role == NVGEN_ROLE_PLAIN &&
        !found.may_go)
        state |= COUNTED | site->range->number << SITE_NUMBER_SHIFT;

    /* Destructors that run after the library's own may still call it, but its memory may go. */
    if (parts->redirect || !parts->library->closed)
        nvgen_slots_add(parts);
    STORE(site->state, binding->state = state);
    if (parts->slot && !(state & ON))
        STORE(*parts->slot, found.function);
    else if (parts->slot && (state & (TYPED | HANDED | COUNTED)) == TYPED)
        STORE(*parts->slot, parts->traced);
}

static struct nvgen_route route_of(const struct nvgen_parts *parts)
{
    struct nvgen_site *site = parts->site;
    struct binding binding = {parts, LOAD(site->state)};
    if (is_helper(parts) || (UNLIKELY(!binding.state) && !nvgen_first_call(bind_site, &binding)))
        return (struct nvgen_route){.real = nvgen_real(parts)};
    return (struct nvgen_route){
        binding.state & FLEETING ? look_up(parts).function : LOAD(site->nvgen_real),
        LOAD(site->wanted) & WANTS_RANGE ? LOAD(site->range) : NULL, binding.state};
}

#ifdef NVGEN_REDIRECTS
/* The call itself goes where the loader sends it, whichever function it counts under. */
static struct nvgen_route route_lazily(struct nvgen_parts *parts)
{
    bool is_doubtful = parts->redirect->is_doubtful && !LOAD(parts->redirect->target);
    struct nvgen_redirect *bound = nvgen_resolve_lazy(parts->redirect);
    nvgen_fn real = nvgen_real(parts);
    if (!bound)
        return (struct nvgen_route){.real = real};
    read_redirect(parts, bound);
    struct nvgen_route route = route_of(parts);
    if (route.real != real && !parts->extras)
        route.state &= ~(unsigned)TYPED;
    if (is_doubtful)
        route.state &= ~(unsigned)(TYPED | DESCRIBED);
    route.real = real;
    return route;
}
#endif

struct nvgen_route nvgen_route(struct nvgen_parts *parts)
{
#ifdef NVGEN_REDIRECTS
    if (parts->redirect && parts->redirect->sort == REDIRECT_LAZY) {
        uint64_t began = nvgen_own_work_begin();
        struct nvgen_route route = route_lazily(parts);
        nvgen_own_work_end(began);
        return route;
    }
#endif
    return route_of(parts);
}

#ifdef NVGEN_REDIRECTS
/* What the thunk has told typed wrappers that have yet to read it. There is more than one only
 * while signal handlers make calls of their own. */
enum { MOST_HANDED = 8 };
struct handed {
    unsigned count;
    struct handover {
        const struct nvgen_site *site;
        uintptr_t position;
        nvgen_fn real;
    } items[MOST_HANDED];
};

static unsigned handed_key;

nvgen_fn nvgen_hand_over(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                         nvgen_fn real, uintptr_t position)
{
    const struct nvgen_site *shared =
        parts->redirect ? nvgen_follow(parts->redirect->record + PART_SITE) : parts->site;
    if (LOAD(shared->nvgen_real) == real)
        return parts->traced;
    struct handed *handed = nvgen_state(thread, &handed_key, sizeof *handed);
    if (!handed)
        return real;
    handed->items[handed->count++ % MOST_HANDED] = (struct handover){shared, position, real};
    return parts->traced;
}

nvgen_fn nvgen_real_for(const struct nvgen_site *site, void *position)
{
    struct handed *handed = nvgen_state_if_any(nvgen_thread(), &handed_key);
    if (handed && UNLIKELY(handed->count)) {
        struct handover last = handed->items[(handed->count - 1) % MOST_HANDED];
        SIGNAL_FENCE();
        if (last.site == site && last.position == (uintptr_t)position) {
            handed->count--;
            return last.real;
        }
    }
    return LOAD(site->nvgen_real);
}

void nvgen_before_loader(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                         uintptr_t *arguments)
{
    nvgen_run_hook(thread, parts->redirect, arguments);
}

/* With no tool nothing is redirected, so every call goes as it would without the wrappers. */
void nvgen_loaded(const void *address)
{
    if (!nvgen_tool_is_named())
        return;
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    if (!thread)
        return nvgen_note_unswept();
    nvgen_expect_jumps();
    nvgen_sweep(thread, address);
    nvgen_runtime_leave(thread);
}
#endif

void nvgen_library_open(struct nvgen_library *library)
{
    if (library->mode == NVGEN_MODE_INTERPOSE)
        nvgen_count_lasting_objects();
#ifdef NVGEN_REDIRECTS
    else
        nvgen_withdraw_ambiguous(library);
#endif
}

static void close_library(void *library)
{
    nvgen_slots_reset(NULL);
    ((struct nvgen_library *)library)->closed = true;
}

void nvgen_library_close(struct nvgen_library *library)
{
    nvgen_with_lock(close_library, library);
}
