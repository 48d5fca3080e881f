/* A call that is only counted leaves no event, but a window must know on which side of its ends
 * the call came. So the timeline gets a path's counters after each timed call there, and also at
 * each event that a window could start or end with: that of a range which is not throttled.
 *
 * Calls are only counted from the innermost open path. It is therefore enough to look at the
 * children of a path when it becomes the innermost, and when it stops being that. Where a child's
 * count has not changed, its last event is only given the later tick. Each call then lies between
 * two ticks, and no end of a window on the same thread falls between those, unless it is inside a
 * throttled call. */
#include "extras.h"

#include "costs.h"
#include "threads.h"

void extras_tell(struct thread *thread, struct path *path, uint64_t now)
{
    path->told.quiet_until =
        timeline_add_counters(&thread->timeline, path->extra, path->told.offset, now);
    path->told.counted = path->extra->counted;
}

/* A signal handler may jump out at any point, and the list must never run in a circle. */
void extras_watch(struct thread *thread, struct path *path, const struct nvgen_pass *pass)
{
    extras_tell(thread, path, path->node->latest);
    if (path->told.pass)
        return;
    path->told.pass = pass;
    path->told.next = path->parent->told.watched;
    SIGNAL_FENCE();
    path->parent->told.watched = path;
}

/* Paths whose names differ only in shown values take turns with one pass. */
static bool may_count_more(const struct path *path)
{
    return path->told.pass->left > 0 && path->told.pass->counted == &path->extra->counted;
}

static void look_at_children(struct thread *thread, struct path *parent, uint64_t now)
{
    for (struct path **link = &parent->told.watched, *path; (path = *link);) {
        if (path->told.counted != path->extra->counted)
            extras_tell(thread, path, now);
        else if (path->told.quiet_until && *path->told.quiet_until < now)
            *path->told.quiet_until = now;
        if (may_count_more(path)) {
            link = &path->told.next;
        } else {
            *link = path->told.next;
            SIGNAL_FENCE();
            path->told.pass = NULL;
        }
    }
}

void extras_look(struct thread *thread, struct path *path, struct path *other, uint64_t now)
{
    uint64_t began = clock_ticks();
    look_at_children(thread, path, now);
    if (other)
        look_at_children(thread, other, now);
    costs_note_work(&thread->paths, thread->top, began);
}
