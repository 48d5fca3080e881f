/* Keeps a list like the loader's own, under a lock that is always taken after the loader's.
 *
 * The loader appends new objects to its list, and counts loads and unloads. So after n more loads
 * only the last n objects can be new, even where one has taken the address of another. */
#include "loader/loaded.h"

#include "loader/records.h"
#include "loader/table_format.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

struct nvgen_arena nvgen_held_arena;
static struct nvgen_loaded *first;
static struct nvgen_table known;
static unsigned generation = 1;
static uint64_t loads, listed_loads, checked_unloads;

/* A child of fork would wait for ever for the loader's lock, if another thread held it. So holders
 * are this lock's readers, and fork is its writer. */
static pthread_rwlock_t no_fork = PTHREAD_RWLOCK_INITIALIZER;
static bool is_forking, is_forked;

static pthread_mutex_t entries = PTHREAD_MUTEX_INITIALIZER;
static bool has_closed;

void *nvgen_held_allocate(size_t size)
{
    return nvgen_allocate(&nvgen_held_arena, size);
}

unsigned nvgen_generation(void)
{
    return LOAD(generation);
}

struct nvgen_loaded *nvgen_first_loaded(void)
{
    return first;
}

struct nvgen_loaded *nvgen_loaded_at(const void *address)
{
    struct nvgen_loaded *loaded = first;
    while (loaded && !((uintptr_t)address >= loaded->start && (uintptr_t)address < loaded->end &&
                       nvgen_object_segment(&loaded->object, PT_LOAD, address)))
        loaded = loaded->next;
    return loaded;
}

bool nvgen_is_initial(const void *address)
{
    for (const struct nvgen_loaded *loaded = LOAD(first); loaded && loaded->is_initial;
         loaded = LOAD(loaded->next))
        if ((uintptr_t)address >= loaded->start && (uintptr_t)address < loaded->end)
            return true;
    return false;
}

uint64_t nvgen_unlisted_loads(void)
{
    return loads == listed_loads ? 0 : loads;
}

/* The loader has no name for the program, and for the others the one that it was given. */
static const char *full_path(const char *name)
{
    static char path[2 * PATH_MAX];
    if (!*name) {
        ssize_t size = readlink("/proc/self/exe", path, PATH_MAX);
        path[size > 0 ? size : 0] = '\0';
    } else if (*name != '/' && getcwd(path, PATH_MAX)) {
        char *end = (char *)path + __builtin_strlen(path);
        for (*end++ = '/'; *name && end < path + sizeof path - 1;)
            *end++ = *name++;
        *end = '\0';
    } else {
        return name;
    }
    return path;
}

/* 0 for a file that has no build id, and is gone. */
static uint64_t file_key_of(const struct nvgen_object *object)
{
    const ElfW(Nhdr) *id = nvgen_object_note(object, "GNU", NT_GNU_BUILD_ID, NULL);
    struct stat status = {0};
    if ((!id || !id->n_descsz) && stat(object->path, &status) != 0)
        return 0;
    return table_key(object->path, object->segments,
                     object->segment_count * sizeof *object->segments,
                     id ? nvgen_note_contents(id) : NULL, id ? id->n_descsz : 0, &status);
}

static void measure(struct nvgen_loaded *loaded)
{
    const struct nvgen_object *object = &loaded->object;
    loaded->start = UINTPTR_MAX;
    for (const ElfW(Phdr) *segment = object->segments;
         segment < object->segments + object->segment_count; segment++) {
        uintptr_t start = object->base + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD) {
            loaded->start = start < loaded->start ? start : loaded->start;
            loaded->end = end > loaded->end ? end : loaded->end;
        }
    }
}

/* The entry of that file at that address. It is made only if `may_add`. `old` is the one that was
 * listed there under the same name, or null. Since then the program may have changed its directory,
 * or removed the file. */
static struct nvgen_loaded *entry_for(struct nvgen_object object, struct nvgen_loaded *old,
                                      bool may_add)
{
    const char *name = object.path;
    object.path = old ? old->object.path : full_path(name);
    uint64_t file_key = file_key_of(&object), key = nvgen_key_of_number(file_key, object.base);
    if (!file_key && old)
        return old;
    if (!file_key)
        key = nvgen_key_of_text(key, object.path) + loads;
    struct nvgen_loaded *loaded =
        CONTAINER(nvgen_table_find(&known, key), struct nvgen_loaded, entry);
    if (loaded)
        loaded->object.segments = object.segments; /* the loader may keep them on the heap */
    if (loaded || !may_add)
        return loaded;
    const char *soname = nvgen_copy(&nvgen_held_arena, nvgen_object_name(&object));
    if (!soname || !(name = nvgen_copy(&nvgen_held_arena, name)) ||
        !(object.path = nvgen_copy(&nvgen_held_arena, object.path)) ||
        !(loaded = nvgen_held_allocate(sizeof *loaded)))
        return loaded;
    loaded->entry.key = key;
    loaded->object = object;
    loaded->file_key = file_key;
    loaded->loader_name = name;
    loaded->soname = soname;
    loaded->is_program = !*name;
    loaded->is_filter = nvgen_is_filter(&object);
    measure(loaded);
    nvgen_table_add(&known, &loaded->entry, &nvgen_held_arena);
    return loaded;
}

struct walk {
    const struct nvgen_opening *opening; /* null if new objects are to be passed over */
    uint64_t left;                       /* of the loader's list */
    struct nvgen_loaded *old;            /* the rest of the list as it was */
    struct nvgen_loaded **link, *root;
    bool is_first;
};

static int count_object(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info, (void)size;
    ++*(uint64_t *)count;
    return 0;
}

static void note_arrival(struct walk *walk, struct nvgen_loaded *loaded)
{
    walk->root = walk->root ? walk->root : loaded;
    loaded->root = walk->root;
    loaded->opener = walk->opening->opener;
    /* An object that comes back may have opened its own opener, in its earlier life. */
    for (const struct nvgen_loaded *at = loaded->opener; at && loaded->opener; at = at->opener)
        if (at->opener == loaded || at == loaded)
            loaded->opener = NULL;
    loaded->is_silent = walk->opening->is_silent || !nvgen_object_entry(&loaded->object, DT_INIT);
    loaded->is_initial = walk->is_first;
    loaded->is_global = walk->is_first || (walk->opening->flags & RTLD_GLOBAL);
}

/* Takes an entry out of what is left of the old list. */
static bool take_old(struct walk *walk, const struct nvgen_loaded *loaded)
{
    for (struct nvgen_loaded **link = &walk->old; *link; link = &(*link)->next)
        if (*link == loaded) {
            STORE(*link, loaded->next);
            return true;
        }
    return false;
}

static int relist(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    bool may_be_new = walk->left-- <= loads - listed_loads;
    struct nvgen_loaded *loaded = walk->old;
    while (loaded && (loaded->object.base != info->dlpi_addr ||
                      !nvgen_same_text(loaded->loader_name, info->dlpi_name)))
        loaded = loaded->next;
    struct nvgen_object object;
    if (may_be_new)
        loaded = nvgen_object_open(&object, info) ? entry_for(object, loaded, walk->opening) : NULL;
    if (!loaded)
        return 0;
    bool was_listed = take_old(walk, loaded);
    if (!was_listed && !walk->opening)
        return 0;
    if (!was_listed)
        note_arrival(walk, loaded);
    loaded->is_pending |= may_be_new && walk->opening;
    loaded->is_listed = true;
    STORE(*walk->link, loaded);
    walk->link = &loaded->next;
    return 0;
}

static void refresh(const struct nvgen_opening *opening)
{
    struct walk walk = {opening, .old = first, .link = &first, .is_first = !first};
    for (struct nvgen_loaded *loaded = first; loaded; loaded = loaded->next)
        loaded->is_listed = false;
    dl_iterate_phdr(count_object, &walk.left);
    dl_iterate_phdr(relist, &walk);
    STORE(*walk.link, NULL);
    STORE(generation, generation + 1);
}

void nvgen_add_objects(struct nvgen_opening opening)
{
    if (loads != listed_loads)
        refresh(&opening);
    listed_loads = loads;
}

struct holding {
    void (*work)(void *data);
    void *data;
};

static int hold(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct holding *holding = context;
    pthread_mutex_lock(&entries);
    loads = info->dlpi_adds;
    if (first && checked_unloads != info->dlpi_subs)
        refresh(NULL);
    checked_unloads = info->dlpi_subs;
    holding->work(holding->data);
    pthread_mutex_unlock(&entries);
    return 1;
}

static void before_fork(void)
{
    if (pthread_rwlock_wrlock(&no_fork) == 0)
        STORE(is_forking, true);
}

static void after_fork(void)
{
    if (__atomic_exchange_n(&is_forking, false, __ATOMIC_ACQ_REL))
        pthread_rwlock_unlock(&no_fork);
}

static void after_fork_in_child(void)
{
    is_forking = false;
    is_forked = true;
    no_fork = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}

/* No work under the hold takes the runtime's lock, and none under that lock takes the hold. So it
 * does not matter which of the two fork takes first. */
void nvgen_watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

bool nvgen_is_forked(void)
{
    return is_forked;
}

enum strength { ENTRIES, OBJECTS_IF_CLOSED, OBJECTS };

/* The thread that is forking is refused the lock against fork, and needs none. */
static void hold_with(enum strength strength, void (*work)(void *), void *data)
{
    uint64_t mask = nvgen_block_signals();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool is_reader = pthread_rwlock_rdlock(&no_fork) == 0, is_done = false;
    if (strength != OBJECTS) {
        pthread_mutex_lock(&entries);
        if ((is_done = strength == ENTRIES || !has_closed))
            work(data);
        pthread_mutex_unlock(&entries);
    }
    if (!is_done)
        dl_iterate_phdr(hold, &(struct holding){work, data});
    if (is_reader)
        pthread_rwlock_unlock(&no_fork);
    pthread_setcancelstate(cancel_state, NULL);
    nvgen_restore_signals(mask);
}

void nvgen_hold_objects(void (*work)(void *), void *data)
{
    hold_with(OBJECTS, work, data);
}

void nvgen_hold_entries(void (*work)(void *), void *data)
{
    hold_with(ENTRIES, work, data);
}

void nvgen_hold_lightly(void (*work)(void *), void *data)
{
    hold_with(OBJECTS_IF_CLOSED, work, data);
}

static void set_closed(void *unused)
{
    (void)unused;
    STORE(has_closed, true);
}

/* Taking the lock lets any light hold end first. */
void nvgen_note_closing(void)
{
    if (!LOAD(has_closed))
        nvgen_hold_entries(set_closed, NULL);
}

bool nvgen_has_closed(void)
{
    return LOAD(has_closed);
}
