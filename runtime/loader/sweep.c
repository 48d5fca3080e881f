/* Each object's _init calls __gmon_start__ if anything defines it, and preloaded wrappers do. That
 * call comes after the loader has relocated all the objects of one dlopen, while it still holds the
 * lock that keeps other threads' dlopen out. So dlopen needs no wrapper.
 *
 * An object that was linked with -nostartfiles makes no such call, and in a program that was built
 * with -pg none reaches the wrappers. Those objects are found when dlsym is asked about them. */
#include "loader/sweep.h"

#include "core/own_time.h"
#include "loader/records.h"
#include "loader/redirect.h"
#include "loader/server.h"
#include "loader/tables.h"

#include <dlfcn.h>

#ifdef NVGEN_REDIRECTS

struct sweep {
    uint64_t signals; /* those that the program has blocked */
    struct nvgen_opening opening;
    bool is_by_loader;     /* no other thread can be loading an object */
    uint64_t seen_loads;   /* otherwise, the loads that are known to be complete */
    bool is_again;         /* the objects have changed, so it must wait and try again */
    const char *companion; /* or it must open this first */
};

static unsigned opening_key;
static bool has_started, has_helpers, has_unswept;
static bool has_opened; /* dlopen has been called since the last sweep */

void nvgen_note_helper(void)
{
    STORE(has_helpers, true);
}

static void reset_slots(const struct nvgen_named *list)
{
    for (; list; list = list->next)
        for (unsigned i = 0; list->index && i < list->index->count; i++) {
            const int32_t *record = nvgen_follow(&nvgen_listings(list->index)[i].record);
            nvgen_fn *slot = nvgen_follow(record + PART_SLOT);
            if (slot)
                STORE(*slot, (nvgen_fn)nvgen_follow(record + PART_STUB));
        }
}

/* A library that has come back may be at another address. */
static void forget_helpers(void)
{
    if (!__atomic_exchange_n(&has_helpers, false, __ATOMIC_ACQ_REL))
        return;
    reset_slots(nvgen_first_named());
    for (const struct nvgen_loaded *loaded = nvgen_first_loaded(); loaded; loaded = loaded->next)
        reset_slots(loaded->companions);
}

static bool holds_this_code(const struct nvgen_loaded *loaded)
{
    return !loaded->is_program && nvgen_loaded_at(&has_started) == loaded;
}

static void sweep_held(void *data)
{
    struct sweep *sweep = data;
    uint64_t loads = nvgen_unlisted_loads();
    sweep->is_again = !sweep->is_by_loader && loads && loads != sweep->seen_loads;
    sweep->seen_loads = loads;
    if (sweep->is_again || (!loads && !sweep->companion))
        return;
    if (!nvgen_first_loaded()) {
        nvgen_server_find();
        nvgen_tables_find();
    }
    nvgen_server_heed_signals(sweep->signals);
    nvgen_add_objects(sweep->opening);
    if ((sweep->companion = nvgen_tables_gather()))
        return;
    forget_helpers();
    nvgen_guess_again();
    for (struct nvgen_loaded *loaded = nvgen_first_loaded(); loaded; loaded = loaded->next) {
        if (loaded->is_pending && !holds_this_code(loaded))
            nvgen_redirect_calls(loaded);
        loaded->is_pending = false;
    }
    nvgen_server_flush();
}

/* This comes only where the program is inside a function of the loader's, or about to call one, so
 * it has no message waiting in dlerror. */
static void open_companion(const char *path)
{
    if (!dlopen(path, RTLD_LAZY | RTLD_LOCAL))
        nvgen_warn("the calls that its shipped rules describe get no range: %s", dlerror());
}

/* A signal that has come meanwhile may end the process, so the time is told before it is let in. */
static void sweep_once(struct sweep *sweep)
{
    sweep->signals = nvgen_block_signals();
    uint64_t began = nvgen_own_work_begin();
    nvgen_hold_objects(sweep_held, sweep);
    nvgen_own_work_end(began);
    nvgen_restore_signals(sweep->signals);
}

static void sweep_all(struct nvgen_thread *thread, bool is_by_loader)
{
    struct nvgen_opening *opening = nvgen_state_if_any(thread, &opening_key);
    struct sweep sweep = {.is_by_loader = is_by_loader};
    if (opening)
        sweep.opening = *opening;
    sweep.opening.is_silent = !is_by_loader;
    uint64_t began = nvgen_own_work_begin();
    for (;;) {
        sweep_once(&sweep);
        Dl_info unused;
        if (sweep.is_again)
            dladdr(&has_started, &unused); /* waits for any other thread's dlopen to end */
        else if (sweep.companion)
            open_companion(sweep.companion);
        else
            break;
    }
    nvgen_own_work_end(began);
    STORE(has_unswept, false);
    STORE(has_opened, false);
}

void nvgen_note_unswept(void)
{
    STORE(has_unswept, true);
}

/* While the program starts, the loader holds no lock, and a constructor's thread may be in dlopen.
 * But the first sweep has done all the initial objects by then. */
void nvgen_sweep(struct nvgen_thread *thread, const void *address)
{
    if (nvgen_is_initial(address))
        return;
    if (!__atomic_exchange_n(&has_started, true, __ATOMIC_ACQ_REL))
        nvgen_watch_forks();
    sweep_all(thread, true);
}

struct search {
    const struct link_map *map;
    bool needs_sweep;
};

/* An object that is listed already may since have been closed and opened again. */
static void ask_if_swept(void *data)
{
    struct search *search = data;
    const struct nvgen_loaded *loaded = nvgen_first_loaded();
    while (loaded && (loaded->object.base != search->map->l_addr ||
                      !nvgen_same_text(loaded->loader_name, search->map->l_name)))
        loaded = loaded->next;
    search->needs_sweep = !loaded || (loaded->is_silent && LOAD(has_opened) && nvgen_has_closed());
}

static bool may_find_unswept(struct nvgen_thread *thread, void *handle)
{
    const struct nvgen_opening *opening = nvgen_state_if_any(thread, &opening_key);
    if (handle == RTLD_DEFAULT || handle == RTLD_NEXT)
        return LOAD(has_opened) && opening && (opening->flags & RTLD_GLOBAL);
    struct search search = {0};
    Lmid_t space;
    if (dlinfo(handle, RTLD_DI_LMID, &space) == 0 && space == LM_ID_BASE &&
        dlinfo(handle, RTLD_DI_LINKMAP, (void *)&search.map) == 0)
        nvgen_hold_entries(ask_if_swept, &search);
    return search.needs_sweep;
}

void nvgen_sweep_before_lookup(struct nvgen_thread *thread, void *handle)
{
    if (may_find_unswept(thread, handle))
        sweep_all(thread, false);
}

/* What the tool has brought with it is no part of the batch that is to come. */
void nvgen_sweep_before_opening(struct nvgen_thread *thread, struct nvgen_loaded *user, int flags)
{
    if (LOAD(has_unswept))
        sweep_all(thread, false);
    struct nvgen_opening *opening = nvgen_state(thread, &opening_key, sizeof *opening);
    if (opening)
        *opening = (struct nvgen_opening){user, flags, false};
    STORE(has_opened, true);
}

#endif
