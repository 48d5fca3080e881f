/* A thread's call paths, each with its counters in the file. */
#ifndef NVGEN_PATHS_H
#define NVGEN_PATHS_H

#include "core/support.h"
#include "extras.h"
#include "memory.h"
#include "names.h"
#include "payloads.h"
#include "sampling.h"
#include "times.h"

#include <string.h>

/* What NVTX says about a range that begins. */
struct event {
    const struct name *domain; /* null: the default domain */
    const struct name *registered;
    const char *text;    /* where it is not registered */
    const wchar_t *wide; /* where that is null too; and failing all, the payload has the message */
    uint32_t color, category;
    struct payload payload;
    uintptr_t position; /* the stack pointer of NVTX's caller */
};

/* Where an open range began. Unless it is here, another node has counted the call. The last
 * is for one that began here, and that the next pop is to end at its last sign of life. */
enum origin { IS_ROOT, BEGAN_HERE, BEGAN_BEFORE_MOVE, BEGAN_BEFORE_FORK, LEFT_UNSEEN };

/* What every call reads comes first, to take few cache lines. */
struct path {
    struct nvgen_caller caller;
    struct trace_node *node;
    struct times *times;               /* of its label; null for a mark */
    struct trace_last_call *last_call; /* that of `times`, one load sooner */
    const struct name *domain, *name;
    struct path *recent;   /* the child that was looked up last */
    struct path *follower; /* the sibling that last took this one's place as the recent child */
    struct path *below;    /* while open: the next on the thread's stack */
    uint32_t kind;
    int level; /* the ranges of its domain around it */
    enum origin origin;
    bool ends_window;        /* the open call is the window's last */
    bool is_window;          /* its label is the window's, so it is never the recent child */
    uint32_t category;       /* tells only unique ranges apart: some may be allocations */
    struct sampler *sampler; /* null until it may be throttled */
    uint64_t inner_ticks; /* timed or estimated, of those of its children that may be throttled */
    struct path *parent;
    struct path *window_child; /* the last scoped child with the window's label */
    struct path *next;         /* in its bucket */
    const char *label;
    uint64_t offset;           /* 0 if the file had no room */
    struct trace_extra *extra; /* may be null */
    struct told told;
    enum nvgen_way way;
    struct holding holding;
    uint64_t earlier_ticks;          /* of the open call, in the nodes that it has moved out of */
    struct inheritance *inheritance; /* for the window */
};

struct paths {
    struct path root;
    struct path **buckets;
    size_t bucket_count, count;
    struct nvgen_arena arena, empty_arena; /* the second is the first before these paths */
    struct trace_owner *owner;             /* null until there is a node */
    uint32_t thread, first_thread;
    struct budget budget;
};

/* Adds the path if it is new, and to the event what its payload says of it. Null if memory has run
 * out. */
struct path *paths_find(struct paths *paths, struct path *parent, enum trace_kind kind,
                        struct event *event);

/* The scoped path of that name under `parent`, which becomes the recent one there; or null if it is
 * new. The name is only compared, so it may be any handle that a program made up. */
struct path *paths_known(struct paths *paths, struct path *parent, const struct name *domain,
                         const struct name *name);

/* The name with that text, if the recent child of `parent` has it, or its follower, or the child
 * with the window's label; or null. */
static inline const struct name *paths_likely_name(const struct path *parent, const char *text)
{
    const struct path *recent = parent->recent, *follower = recent ? recent->follower : NULL;
    if (recent && strcmp(recent->label, text) == 0)
        return recent->name;
    if (follower && strcmp(follower->label, text) == 0)
        return follower->name;
    const struct path *window = parent->window_child;
    return window && strcmp(window->label, text) == 0 ? window->name : NULL;
}

static inline bool path_is(const struct path *path, enum trace_kind kind, const struct name *domain,
                           const struct name *name)
{
    return LIKELY(path) && LIKELY(path->name == name) && LIKELY(path->domain == domain) &&
           LIKELY(path->kind == kind);
}

#endif
