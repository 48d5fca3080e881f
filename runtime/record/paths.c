#include "paths.h"

#include "file.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_BUCKETS = 64 };

static bool grow(struct paths *paths)
{
    size_t count = paths->bucket_count ? 4 * paths->bucket_count : FIRST_BUCKETS;
    struct path **buckets = nvgen_allocate(&paths->arena, count * sizeof(struct path *));
    if (!buckets)
        return false;
    for (size_t i = 0; i < paths->bucket_count; i++)
        for (struct path *path = paths->buckets[i], *next; path; path = next) {
            next = path->next;
            path->next = buckets[path->hash & (count - 1)];
            buckets[path->hash & (count - 1)] = path;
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
                               .thread = (uint32_t)syscall(SYS_gettid),
                               .color = event->color,
                               .kind = path->kind};
    file_lock();
    const char *strings[] = {path->domain ? path->domain->text : "", path->label,
                             name_of_category(path->domain, event->category), NULL};
    struct trace_node *node = file_append(&fixed.record, sizeof fixed, strings, &path->offset);
    file_unlock();
    return node ? node : nvgen_allocate(&paths->arena, sizeof *node);
}

static struct path *add(struct paths *paths, struct path wanted, const struct event *event)
{
    if (paths->count == paths->bucket_count && !grow(paths))
        return NULL;
    struct path *path = nvgen_allocate(&paths->arena, sizeof *path);
    if (!path)
        return NULL;
    *path = wanted;
    if (!path->registered)
        path->label = nvgen_copy(&paths->arena, path->label);
    if (!path->label || !(path->node = write_node(paths, path, event)))
        return NULL;
    struct path **bucket = &paths->buckets[path->hash & (paths->bucket_count - 1)];
    path->next = *bucket;
    paths->count++;
    return *bucket = path;
}

struct path *paths_find_slowly(struct paths *paths, struct path *parent, enum trace_kind kind,
                               const struct event *event)
{
    const struct name *registered = event->registered;
    const char *label = registered ? registered->text : event->text;
    uint32_t hash = registered ? registered->hash : nvgen_hash(label, strlen(label));
    hash += (uint32_t)((uintptr_t)parent * 0x9E3779B97F4A7C15ULL >> 32);

    struct path *path = paths->count ? paths->buckets[hash & (paths->bucket_count - 1)] : NULL;
    for (; path; path = path->next)
        if (path->hash == hash && path->parent == parent && path->domain == event->domain &&
            path->kind == kind && (path->label == label || strcmp(path->label, label) == 0))
            return parent->recent = path;

    int saved = errno;
    path = add(paths,
               (struct path){.domain = event->domain,
                             .registered = registered,
                             .parent = parent,
                             .label = label,
                             .hash = hash,
                             .kind = kind},
               event);
    if (!path)
        file_mark_truncated();
    errno = saved;
    return parent->recent = path;
}
