/* What is said about the two sides as wholes, in the text, the JSON and the page alike. */
#include "report/write/diff.h"

enum { MANY_LABELS = 25 };

/* A run lacks these rows where it cannot tell, and the others where they are zero. */
static bool can_tell(const struct profile *profile, enum figure figure)
{
    switch (figure) {
    case WALL_TIME:
    case PARALLEL_TIME:
    case OUTSIDE_TIME:
    case ABSENT_TIME:
        return profile->wall_ns;
    case RECORDING_TIME:
        return !profile->exports.count;
    case GPU_TIME:
        return profile->has_gpu;
    default:
        return true;
    }
}

static void add_rows(compared_rows *rows, struct map *known, summary_rows side, enum figure figure,
                     bool is_new)
{
    each (row, side) {
        if (row->figure != figure)
            continue;
        struct compared_row *compared = map_value(known, row->name, struct compared_row);
        if (!compared->name)
            *push(rows, compared) = (struct compared_row){.figure = figure, .name = row->name};
        *(is_new ? &compared->new_ns : &compared->old_ns) = row->ns;
    }
}

compared_rows compare_summaries(const struct diff *diff)
{
    summary_rows old = summary_of(diff->old), new = summary_of(diff->new);
    compared_rows rows = {0};
    for (enum figure figure = WALL_TIME; figure <= GPU_TIME; figure++) {
        struct map known = {0};
        if (!can_tell(diff->old, figure) || !can_tell(diff->new, figure))
            continue;
        add_rows(&rows, &known, new, figure, true);
        add_rows(&rows, &known, old, figure, false);
    }
    each (row, rows)
        (*row)->failed = (*row)->figure == WALL_TIME && diff->wall_failed;
    return rows;
}

static bool is_counted(const struct side *side, const struct input *wanted)
{
    each (run, side->counted)
        if (run->profile == wanted->profile)
            return true;
    return false;
}

static const char *why_left_out(const struct profile *run)
{
    if (run->damaged_ranks.count)
        return "has a damaged rank";
    return run->is_cut_short && !is_unfinished(run) ? "ended before its window did"
                                                    : how_it_ended(run);
}

/* A run that was cut short would otherwise read as a faster one. */
static void note_side(strings *notes, const struct side *side, const char *name)
{
    strings kinds = {0};
    each (run, side->runs)
        if (!is_counted(side, run))
            push(notes, format("The %s run '%s' is left out of the figures: it %s.", name,
                               printable(run->path), why_left_out(run->profile)));
    each (run, side->counted)
        each (problem, run->profile->problems)
            if (!contains(kinds, (*problem)->kind))
                push(&kinds, (*problem)->kind);
    if (kinds.count)
        push(notes, format("The %s run has problems (%s); 'nvgen report' lists them.", name,
                           join(kinds, ", ")));
}

static void note_extents(strings *notes, const struct diff *diff)
{
    inputs runs = {0};
    each (run, diff->old_side.counted)
        push(&runs, *run);
    each (run, diff->new_side.counted)
        push(&runs, *run);
    const struct input *first = runs.items;
    each (run, runs)
        if (!equal(extent_of(run->profile), extent_of(first->profile))) {
            push(notes, format("The figures are not of the same steps: '%s' holds %s, and '%s' %s.",
                               printable(first->path), extent_of(first->profile),
                               printable(run->path), extent_of(run->profile)));
            return;
        }
}

static void note_differences(strings *notes, const struct diff *diff)
{
    const struct profile *old = diff->old, *new = diff->new;
    size_t alone = 0;
    each (change, diff->changes)
        alone += !change->old || !change->new;
    if (old->ending.status != new->ending.status)
        push(notes, format("The old run %s, and the new one %s, so they may not have done the same "
                           "work.",
                           how_it_ended(old), how_it_ended(new)));
    if (!new->reading.groups && alone > MANY_LABELS)
        push(notes, format("%zu labels are in one run only. If they differ in values or numbers, "
                           "--group compares them.",
                           alone));
    if (old->ranks != new->ranks)
        push(notes, "The runs have different numbers of ranks, and a range's times are summed over "
                    "them.");
    if (old->has_gpu != new->has_gpu)
        push(notes, "Only one run has the GPU's times, so they are not compared.");
}

strings notes_on_sides(const struct diff *diff)
{
    strings notes = {0}, old = notes_of(diff->old), new = notes_of(diff->new);
    if (diff->old_side.runs.count > 1 || diff->new_side.runs.count > 1)
        push(&notes, format("Each figure is the least of its side, of %zu old and %s.",
                            diff->old_side.counted.count,
                            counted(diff->new_side.counted.count, "new run")));
    note_extents(&notes, diff);
    note_differences(&notes, diff);
    note_side(&notes, &diff->old_side, "old");
    note_side(&notes, &diff->new_side, "new");
    each (note, old)
        push(&notes, contains(new, *note) ? *note : format("Old: %s", *note));
    each (note, new)
        if (!contains(old, *note))
            push(&notes, format("New: %s", *note));
    return notes;
}
