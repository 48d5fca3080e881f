#include "paths.h"

#include "clock.h"
#include "costs.h"
#include "file.h"
#include "owners.h"
#include "problems.h"
#include "window.h"

#include <errno.h>
#include <string.h>

enum { FIRST_BUCKETS = 64 };

/* Equal texts have one name, so addresses tell paths apart. `count` is a power of two. */
static size_t bucket_of(const struct path *parent, const struct name *name, size_t count)
{
    const uint64_t odd = 0x9E3779B97F4A7C15ULL;
    return (((uintptr_t)parent * odd + (uintptr_t)name) * odd >> 32) & (count - 1);
}

static bool grow(struct paths *paths)
{
    size_t count = paths->bucket_count ? 4 * paths->bucket_count : FIRST_BUCKETS;
    struct path **buckets = nvgen_allocate(&paths->arena, count * sizeof(struct path *));
    if (!buckets)
        return false;
    for (size_t i = 0; i < paths->bucket_count; i++)
        for (struct path *path = paths->buckets[i], *next; path; path = next) {
            struct path **bucket = &buckets[bucket_of(path->parent, path->name, count)];
            next = path->next;
            path->next = *bucket;
            *bucket = path;
        }
    paths->buckets = buckets;
    paths->bucket_count = count;
    return true;
}

/* A path that the file has no room for counts in memory, so that its pops still match. */
static struct trace_node *write_node(struct paths *paths, struct path *path,
                                     const struct event *event)
{
    struct trace_node fixed = {.record.type = TRACE_NODE,
                               .parent = path->parent->offset,
                               .thread = paths->thread,
                               .color = event->color,
                               .kind = path->kind,
                               .category = event->category};
    file_lock();
    window_write();
    owner_write(paths);
    costs_write();
    const char *strings[] = {name_text(path->domain), path->label,
                             name_of_category(path->domain, event->category),
                             (char[]){(char)('0' + path->way), '\0'}, NULL};
    struct trace_node *node = file_append(&fixed.record, sizeof fixed, strings, &path->offset);
    if (path->kind == TRACE_UNIQUE && strcasecmp(strings[2], "memory") == 0)
        memory_attach(path);
    file_unlock();
    return node ? node : nvgen_allocate(&paths->arena, sizeof *node);
}

static inline struct path *find(const struct paths *paths, const struct path *wanted)
{
    struct path *path =
        paths->count ? paths->buckets[bucket_of(wanted->parent, wanted->name, paths->bucket_count)]
                     : NULL;
    while (path && !(path_is(path, wanted->kind, wanted->domain, wanted->name) &&
                     path->parent == wanted->parent && path->category == wanted->category))
        path = path->next;
    return path;
}

static struct path *make_recent(struct path *parent, struct path *path)
{
    if (path && path->is_window)
        return path;
    if (parent->recent)
        parent->recent->follower = path;
    return parent->recent = path;
}

/* A loop makes its calls in the same order each time, which spares most of them the search. */
struct path *paths_known(struct paths *paths, struct path *parent, const struct name *domain,
                         const struct name *name)
{
    struct path *path = parent->recent ? parent->recent->follower : NULL;
    if (LIKELY(path_is(path, TRACE_SCOPED, domain, name)))
        return parent->recent = path;
    path = find(paths, &(struct path){
                           .domain = domain, .name = name, .parent = parent, .kind = TRACE_SCOPED});
    return path && !path->is_window ? make_recent(parent, path) : NULL;
}

static struct path *insert(struct paths *paths, const struct path *wanted)
{
    if (paths->count == paths->bucket_count && !grow(paths))
        return NULL;
    struct path *path = nvgen_allocate(&paths->arena, sizeof *path);
    if (!path)
        return NULL;
    struct path **bucket =
        &paths->buckets[bucket_of(wanted->parent, wanted->name, paths->bucket_count)];
    *path = *wanted;
    path->next = *bucket;
    paths->count++;
    return *bucket = path;
}

/* A path with no parent stands for its label, and holds the times that all its paths share. */
static struct times *times_of(struct paths *paths, const struct path *path)
{
    struct path label = {.domain = path->domain, .name = path->name, .kind = path->kind};
    const struct path *known = find(paths, &label);
    if (known)
        return known->times;
    label.times = nvgen_allocate(&paths->arena, sizeof *label.times);
    return label.times && times_start(label.times, path->offset) && insert(paths, &label)
               ? label.times
               : NULL;
}

static enum nvgen_way way_of(const struct path *path)
{
    enum nvgen_way way = LOAD(path->name->way);
    return way == WAY_DIRECT && name_is_valid(path->domain) ? LOAD(path->domain->way) : way;
}

static struct path *add(struct paths *paths, struct path *path, const struct event *event)
{
    uint64_t began = clock_ticks();
    path->way = way_of(path);
    path->label = path->name->text;
    path->is_window = window_has_label(path->label);
    const struct path *outer = path->parent;
    while (outer->node && outer->domain != path->domain)
        outer = outer->parent;
    path->level = outer->node ? outer->level + 1 : 0;
    if (!(path->node = write_node(paths, path, event)) ||
        (path->kind != TRACE_MARK && !(path->times = times_of(paths, path))))
        return NULL;
    path->last_call = path->times ? path->times->last : NULL;
    struct path *added = insert(paths, path);
    costs_note_work(paths, path->parent, began);
    return added;
}

static inline const struct name *name_of_text(const struct path *parent, const char *text)
{
    const struct name *likely = paths_likely_name(parent, text);
    if (likely)
        return likely;
    int saved = errno;
    const struct name *name = name_for(text, false);
    errno = saved;
    return name;
}

/* Out of line, so that the buffer is off the stack by the time that the file is made. */
__attribute__((noinline)) static const struct name *name_of_copy(const struct path *parent,
                                                                 struct text *given)
{
    char text[LONGEST_WIDE_NAME];
    *put_text(text, text + sizeof text - 1, given) = '\0';
    return name_of_text(parent, text);
}

/* For an event with wide text, or none. A payload then stands for its attributes. */
__attribute__((noinline)) static const struct name *describe(const struct path *parent,
                                                             struct event *event)
{
    struct description given = {.message = {(const char *)event->wide, SIZE_MAX, sizeof(wchar_t)}};
    if (!event->wide)
        payload_describe(&event->payload, &given);
    event->color = event->color ? event->color : given.color;
    event->category = event->category ? event->category : given.category;
    if (given.message.bytes)
        return name_of_copy(parent, &given.message);
    if (given.is_incomplete && !(given.schema_name && *given.schema_name))
        problem_count(TRACE_IGNORED, event->domain, "a payload that was to give the label");
    return name_of_text(parent, given.schema_name ? given.schema_name : "");
}

static const struct name *name_of(const struct path *parent, struct event *event)
{
    if (event->registered && name_is_valid(event->registered))
        return event->registered;
    const char *text = event->registered ? name_text(event->registered) : event->text;
    return text ? name_of_text(parent, text) : describe(parent, event);
}

/* Few names that are made at run time can still nest in very many ways. */
static struct path *find_or_add(struct paths *paths, struct path *wanted, const struct event *event)
{
    enum { MOST_NUMBERED_PATHS = 100000 };
    static unsigned numbered;
    struct path *path = find(paths, wanted);
    if (path || event->registered || !name_may_vary(wanted->name))
        return path ? path : add(paths, wanted, event);
    if (LOAD(numbered) < MOST_NUMBERED_PATHS) {
        __atomic_add_fetch(&numbered, 1, __ATOMIC_RELAXED);
    } else {
        file_set_flag(TRACE_NAMES_CAPPED);
        if (!(wanted->name = name_stand_in(wanted->name->text)) || (path = find(paths, wanted)))
            return path;
    }
    return add(paths, wanted, event);
}

struct path *paths_find(struct paths *paths, struct path *parent, enum trace_kind kind,
                        struct event *event)
{
    const struct name *name = name_of(parent, event);
    uint32_t category = kind == TRACE_UNIQUE ? event->category : 0;
    struct path *path = parent->recent;
    if (path_is(path, kind, event->domain, name) && path->category == category)
        return path;
    if (path_is(parent->window_child, kind, event->domain, name))
        return parent->window_child;
    path = path ? path->follower : NULL;
    if (path_is(path, kind, event->domain, name) && path->category == category)
        return parent->recent = path;
    int saved = errno;
    struct path wanted = {.domain = event->domain,
                          .name = name,
                          .parent = parent,
                          .kind = kind,
                          .category = category};
    path = name ? find_or_add(paths, &wanted, event) : NULL;
    if (!path)
        file_set_flag(TRACE_TRUNCATED);
    errno = saved;
    return make_recent(parent, path);
}
