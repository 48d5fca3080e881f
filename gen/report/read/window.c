#include "report/read/window.h"

#include "base/diagnostics.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

bool accepts_window(const char *path, struct window_option recorded, struct window_option asked)
{
    if (!asked.label || equal(as_utf8(window_text(recorded)), as_utf8(window_text(asked))))
        return true;
    return failure("'%s' was recorded with --window %s, and holds no other; leave out --window",
                   path, printable(window_text(recorded)));
}

bool has_opened(passages all)
{
    each (passage, all)
        if (passage->has_opened)
            return true;
    return false;
}

bool require_opened(struct window_option window, passages all)
{
    if (has_opened(all))
        return true;
    uint64_t most_calls = 0;
    each (passage, all)
        most_calls = MAX(most_calls, passage->calls);
    report_unopened(window, most_calls);
    return false;
}

static int by_rank_and_start(const void *first, const void *second)
{
    const struct passage *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

uint64_t window_ns(passages all)
{
    sort_list(all, by_rank_and_start);
    uint64_t longest = 0, ns = 0;
    int64_t covered = INT64_MIN;
    each (passage, all) {
        if (passage > all.items && passage->rank != passage[-1].rank) {
            ns = 0;
            covered = INT64_MIN;
        }
        if (!passage->has_opened || passage->to_ns <= covered)
            continue;
        ns += (uint64_t)passage->to_ns - (uint64_t)MAX(covered, passage->from_ns);
        covered = passage->to_ns;
        longest = MAX(longest, ns);
    }
    return longest;
}

static bool has_figures(const struct node *node)
{
    return node->cost.calls || node->cost.total_ns || node->cost.gpu.ops || node->children.count;
}

static void drop_empty_children(struct node *node)
{
    size_t kept = 0;
    each (child, node->children)
        if (has_figures(*child))
            node->children.items[kept++] = *child;
    node->children.count = kept;
}

/* A range with no call in the window only lay around it, so its one duration is not the window's.
 */
static void drop_empty(struct profile *profile)
{
    nodes all = in_order(&profile->root, longest_node_first);
    struct map present = {0}, called = {0};
    for (size_t i = all.count; i--;) {
        struct node *node = all.items[i];
        drop_empty_children(node);
        if (has_figures(node))
            *map_slot_by_numbers(&present, "%p", (void *)node->range) = node;
        if (node->cost.calls)
            *map_slot_by_numbers(&called, "%p", (void *)node->range) = node;
    }
    drop_empty_children(&profile->root);
    size_t kept = 0;
    each (range, profile->ranges) {
        if (!*map_slot_by_numbers(&called, "%p", (void *)*range))
            (*range)->per_call = (struct durations){0};
        if (*map_slot_by_numbers(&present, "%p", (void *)*range))
            profile->ranges.items[kept++] = *range;
    }
    profile->ranges.count = kept;
}

static void note_window(struct profile *profile, size_t unopened, size_t unclosed,
                        uint64_t fewest_calls)
{
    struct window_option window = profile->window;
    push(&profile->notes,
         format("All figures, the wall time too, are of a window: from call %" PRIu64
                " of %s to %s.",
                window.first, printable(window.label),
                window.last ? format("the end of call %" PRIu64, window.last) : "the end"));
    if (profile->is_cut_short)
        push(&profile->notes,
             format("Call %" PRIu64 " has not ended in %s, so the window is cut short: it lasts "
                    "as long as the recording, with as few as %s of the label in all.",
                    window.last, counted(unclosed, "process"), counted(fewest_calls, "call")));
    if (unopened)
        push(&profile->notes, format("Left out, since the window never opened there: %s.",
                                     counted(unopened, "process")));
}

void finish_window(struct profile *profile, passages all)
{
    if (!profile->window.label)
        return;
    drop_empty(profile);
    size_t kept = 0;
    each (part, profile->parts) {
        drop_empty(*part);
        if ((*part)->ranges.count || (*part)->gpu.ops)
            profile->parts.items[kept++] = *part;
    }
    profile->parts.count = kept;

    size_t unopened = 0, unclosed = 0;
    uint64_t fewest_calls = UINT64_MAX;
    each (passage, all) {
        unopened += !passage->has_opened;
        if (passage->has_opened && !passage->has_closed) {
            unclosed++;
            fewest_calls = MIN(fewest_calls, passage->calls);
        }
    }
    profile->processes = all.count - unopened;
    profile->is_cut_short = unclosed && profile->window.last;
    note_window(profile, unopened, unclosed, fewest_calls);
}
