#include "loader/scopes.h"

#include "core/lock.h"
#include "core/table.h"

/* glibc's struct r_scope_elem. */
struct scope {
    struct link_map **maps;
    unsigned count;
};

/* Time counts the calls of nvgen_scopes_note. For a lazy reference, `since` is when it was first
 * seen bound. */
struct history {
    struct nvgen_entry entry;
    unsigned since, global_since, seen;
};

static struct nvgen_table histories;
static unsigned now;

/* Where l_scope is in a link map, in words; or 0. It is private, but its neighbours have been the
 * same since glibc 2.3: room for four scopes, that number, l_scope, and the object's own scope. The
 * program's own scope is the global one. */
static size_t scopes_at(void)
{
    enum { ROOM = 4, MOST_WORDS = 200 };
    static size_t found;
    void *const *words = (void *const *)_r_debug.r_map;
    for (size_t i = ROOM + 1; !found && words && i < MOST_WORDS; i++)
        if (words[i] == &words[i - ROOM - 1] && words[i - 1] == (void *)ROOM &&
            words[i + 1] == words[i - ROOM - 1])
            found = i;
    return found;
}

static struct scope **const *scopes_of(const struct link_map *map)
{
    return (struct scope * *const *)map + scopes_at();
}

/* Another thread's dlopen may replace an array, and then frees the old one. */
static void *element(void *const *const *array, size_t index)
{
    for (;;) {
        void *const *items = LOAD(*array), *item = LOAD(items[index]);
        if (LOAD(*array) == items)
            return item;
    }
}

/* A key's history is another object's if the last note did not see it. */
static struct history *history_of(uintptr_t key)
{
    struct history *history = (struct history *)nvgen_table_find(&histories, key);
    return history && history->seen >= now ? history : NULL;
}

static struct history *note(uintptr_t key)
{
    struct history *history = (struct history *)nvgen_table_find(&histories, key);
    if (!history && (history = nvgen_locked_allocate(sizeof *history))) {
        history->entry.key = key;
        nvgen_table_add(&histories, &history->entry, &nvgen_locked_arena);
    }
    if (history && (!history->seen || history->seen + 1 < now)) {
        history->since = now;
        history->global_since = 0;
    }
    if (history)
        history->seen = now;
    return history;
}

void nvgen_scopes_note(struct dl_phdr_info *wrappers, void *unused)
{
    (void)unused;
    if (!scopes_at())
        return;
    now++;
    const struct scope *global = **scopes_of(_r_debug.r_map);
    for (unsigned i = 0; i < LOAD(global->count); i++) {
        const struct link_map *map = element((void *const *const *)&global->maps, i);
        struct history *history = note((uintptr_t)map->l_ld);
        if (history && !history->global_since)
            history->global_since = now;
    }
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        const struct history *history = note((uintptr_t)map->l_ld);
        struct nvgen_object object;
        if (!history || history->global_since == 1 || !nvgen_object_of_map(&object, map))
            continue;
        size_t at = 0;
        for (struct nvgen_reference reference;
             (reference = nvgen_object_next_reference(&object, &at)).is_lazy;)
            if (nvgen_object_holds(wrappers, LOAD(*reference.slot)))
                note((uintptr_t)reference.slot);
    }
}

bool nvgen_scopes_visit(const struct nvgen_object *user, struct nvgen_reference reference,
                        nvgen_scope_visitor *visit, void *data)
{
    const struct link_map *own = scopes_at() ? _r_debug.r_map : NULL;
    while (own && own->l_ld != user->dynamic) /* dlmopen's objects are in another list */
        own = own->l_next;
    if (!own)
        return false;
    const struct history *bound =
        history_of(reference.is_lazy ? (uintptr_t)reference.slot : (uintptr_t)own->l_ld);
    const struct scope *global = **scopes_of(_r_debug.r_map), *scope;
    for (size_t n = 0; (scope = element((void *const *const *)scopes_of(own), n)); n++)
        for (unsigned i = 0; i < LOAD(scope->count); i++) {
            const struct link_map *map = element((void *const *const *)&scope->maps, i);
            const struct history *joined = history_of((uintptr_t)map->l_ld);
            if (scope == global && bound &&
                !(joined && joined->global_since && joined->global_since <= bound->since))
                continue;
            struct nvgen_object object;
            if (nvgen_object_of_map(&object, map) && visit(&object, data))
                return true;
        }
    return true;
}
