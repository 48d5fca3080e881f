/* A watch has a stamp, which one `stat` gives, and a digest for when only the stamp has changed. A
 * file's digest is of its real path and contents. A directory's is of its real path and of those of
 * its entries that are part of a header's name. So a header that appears there is noticed, and an
 * object file or another source is not. Paths are absolute, since a result may serve other working
 * directories.
 *
 * Hundreds of parses share their headers, so each path is looked at once in a run, and the state is
 * kept. Only a new watch looks again, since its parse may have begun long after the first look. */
#include "host/watches.h"

#include "base/files.h"
#include "base/map.h"
#include "base/shape.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

struct state {
    const char *path;
    const char *real_path; /* null if there is no such file */
    struct stat status;
    uint64_t stamp;
    bool is_read;       /* the next two are filled */
    uint64_t contents;  /* a file's hash, or the stamp of a large one; 0 if it cannot be read */
    struct map entries; /* a directory's */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map states;

static uint64_t hash_time(uint64_t hash, struct timespec time)
{
    return hash_number(hash_number(hash, (uint64_t)time.tv_sec), (uint64_t)time.tv_nsec);
}

static struct state look_at(const char *path)
{
    struct state state = {.path = path};
    if (stat(path, &state.status) == 0)
        state.real_path = real_path(path);
    else
        state.status = (struct stat){0};
    state.stamp = hash_number(hash_text(state.status.st_ino, state.real_path),
                              (uint64_t)state.status.st_size);
    state.stamp = hash_time(hash_time(state.stamp, state.status.st_mtim), state.status.st_ctim);
    return state;
}

uint64_t stamp_of_file(const char *path)
{
    return look_at(path).stamp;
}

static struct state *state_of(const char *path, bool looks_again)
{
    void **slot = map_slot(&states, path);
    struct state *known = *slot;
    if (known && !looks_again)
        return known;
    struct state state = look_at(path);
    if (!known)
        known = *slot = NEW(struct state);
    if (known->stamp != state.stamp)
        *known = state;
    return known;
}

static void read_state(struct state *state)
{
    if (state->is_read)
        return;
    state->is_read = true;
    enum { LARGEST_DIGESTED = 4 << 20 };
    buffer text;
    strings names = S_ISDIR(state->status.st_mode) ? list_directory(state->path) : (strings){0};
    each (name, names)
        map_add(&state->entries, *name);
    if (state->status.st_size > LARGEST_DIGESTED)
        state->contents = state->stamp;
    else if (read_file(state->path, &text))
        state->contents = hash_bytes(text.items, text.count + 1);
}

static strings headers_in(const char *directory)
{
    strings names = list_directory(directory), headers = {0};
    each (name, names) {
        const char *path = path_from(directory, *name);
        if (may_be_included(path) || (!strchr(*name, '.') && is_directory(path)))
            push(&headers, *name);
    }
    return headers;
}

static uint64_t digest_of(struct state *state, strings entries, bool is_listing)
{
    read_state(state);
    if (is_listing)
        entries = headers_in(state->path);
    uint64_t digest = hash_text(state->contents, state->real_path);
    for (size_t i = 0; state->entries.count && i < entries.count; i++)
        if (map_get(&state->entries, entries.items[i]))
            digest = hash_number(hash_text(digest, entries.items[i]),
                                 is_directory(path_from(state->path, entries.items[i])));
    return digest;
}

void forget_file_states(void)
{
    pthread_mutex_lock(&lock);
    states = (struct map){0};
    pthread_mutex_unlock(&lock);
}

bool are_unchanged(const struct watches *watches)
{
    bool is_same = true;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; is_same && i < watches->list.count; i++) {
        const struct file_watch *watch = &watches->list.items[i];
        struct state *state = state_of(watch->path, false);
        is_same = state->stamp == watch->stamp ||
                  digest_of(state, watches->entries, watch->is_listing) == watch->digest;
    }
    pthread_mutex_unlock(&lock);
    return is_same;
}

struct timespec file_time_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

struct maker {
    struct watches *watches;
    struct timespec began;
    struct map watched; /* from a path to its state */
    struct map listed;  /* a set of directories */
    bool is_spoilt;
};

static bool is_recent(const struct maker *maker, const struct stat *status)
{
    return status->st_ctim.tv_sec != maker->began.tv_sec
               ? status->st_ctim.tv_sec > maker->began.tv_sec
               : status->st_ctim.tv_nsec >= maker->began.tv_nsec;
}

static struct state *add_watch(struct maker *maker, const char *path);

/* A link may lead elsewhere, and a file become readable, with no change to their directory. */
static void check_entries(struct maker *maker, const struct state *directory)
{
    each (name, maker->watches->entries) {
        struct stat status;
        const char *path =
            map_get(&directory->entries, *name) ? path_from(directory->path, *name) : NULL;
        if (!path || lstat(path, &status) != 0 || S_ISDIR(status.st_mode))
            continue;
        maker->is_spoilt |= is_recent(maker, &status);
        if (!is_directory(path) && (S_ISLNK(status.st_mode) || access(path, R_OK) != 0))
            add_watch(maker, path);
    }
}

static struct state *add_watch(struct maker *maker, const char *path)
{
    struct state *state = map_get(&maker->watched, path);
    if (state)
        return state;
    state = state_of(path, true);
    *map_slot(&maker->watched, path) = state;
    /* A build is always writing in its directories. Such a one gets no stamp, since it may change
     * again within one tick of the clock. */
    bool is_changing = is_recent(maker, &state->status);
    push(&maker->watches->list, {path, is_changing ? 0 : state->stamp,
                                 digest_of(state, maker->watches->entries, false), false});
    if (S_ISDIR(state->status.st_mode))
        check_entries(maker, state);
    else
        maker->is_spoilt |= is_changing;
    return state;
}

/* Watches each directory on the way down, as far as they exist. */
static void add_way(struct maker *maker, const char *directory, strings steps)
{
    const struct state *state = add_watch(maker, directory);
    each (step, steps) {
        if (!map_get(&state->entries, *step) && !equal(*step, "..") && !equal(*step, "."))
            return;
        state = add_watch(maker, path_from(state->path, *step));
    }
}

static void add_file(struct maker *maker, const char *path)
{
    struct state *state = add_watch(maker, path);
    maker->is_spoilt |= !state->real_path;
    if (S_ISDIR(state->status.st_mode) && map_add(&maker->listed, path))
        push(&maker->watches->list, {path, is_recent(maker, &state->status) ? 0 : state->stamp,
                                     digest_of(state, (strings){0}, true), true});
}

static void add_output(struct maker *maker, const char *path)
{
    struct state *state = state_of(path, true);
    push(&maker->watches->list,
         {path, state->stamp, digest_of(state, maker->watches->entries, false), false});
}

bool make_watches(struct watches *watches, struct dependencies seen, struct timespec began)
{
    struct maker maker = {.watches = watches, .began = began};
    struct map entries = {0}, ways = {0}, starts = {0};
    LIST(strings) relative = {0}, absolute = {0};
    each (name, seen.names) {
        strings parts = split(*name, "/");
        each (part, parts)
            if (map_add(&entries, *part))
                push(&watches->entries, *part);
        if (parts.count && map_add(&ways, directory_of(*name)))
            push(**name == '/' ? &absolute : &relative, split(directory_of(*name), "/"));
    }
    pthread_mutex_lock(&lock);
    each (file, seen.files)
        add_file(&maker, absolute_path(*file));
    each (file, seen.outputs)
        add_output(&maker, absolute_path(*file));
    each (steps, absolute)
        add_way(&maker, "/", *steps);
    each (directory, seen.directories)
        if (map_add(&starts, *directory))
            each (steps, relative)
                add_way(&maker, absolute_path(*directory), *steps);
    pthread_mutex_unlock(&lock);
    return !maker.is_spoilt;
}
