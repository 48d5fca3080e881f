/* Where the threads of a running job are, as text. */
#include "report/write/sheet.h"
#include "report/write/summary.h"

#include <time.h>

/* In a large job, so many threads show for each call. The odd one out is then never folded. */
enum { UNFOLDED_PER_CALL = 4, LONGEST_PATH = 8 };

static const char *columns(const char *duration, const char *since)
{
    return format("%9s %8s", duration, since);
}

static const char *time_of_day(uint64_t moment_ns)
{
    char text[sizeof "23:59:59"] = "";
    time_t seconds = (time_t)(moment_ns / 1000000000);
    struct tm local;
    if (localtime_r(&seconds, &local))
        strftime(text, sizeof text, "%T", &local);
    return copy(text);
}

static const char *call_of(const struct position *position)
{
    const struct node *node = position->counted ? position->counted : position->node;
    if (!node)
        return "(outside any range)";
    return format("%s%s%s", node->depth >= LONGEST_PATH ? ".. > " : "",
                  printable(join(path_of(node, LONGEST_PATH), " > ")),
                  position->counted ? " (throttled; may have returned)" : "");
}

/* The call has a line of its own where it would be cut. */
static void print_position(const struct sheet *sheet, const struct position *position)
{
    struct part part = position->part;
    if (part.thread == part.pid)
        part = (struct part){.rank = part.rank, .pid = part.pid};
    const char *figures =
        columns(as_duration(position->for_ns), time_of_day(position->since_unix_ns));
    const char *who = sheet->report.profile->runs_elsewhere
                          ? format("%s on %s", name_of_part(part), printable(position->host))
                          : name_of_part(part);
    const char *line = format("%s: %s", who, call_of(position));
    bool fits = strlen(figures) + strlen("  ") + strlen(line) <= (size_t)sheet->width;
    print_line(sheet, figures, 0, fits ? line : format("%s:", who));
    if (!fits)
        print_line(sheet, columns("", ""), 1, call_of(position));
}

void print_positions(struct sheet *sheet)
{
    const struct profile *profile = sheet->report.profile;
    if (!profile->positions.count)
        return;
    bool may_fold = profile->positions.count > UNFOLDED_ROWS && sheet->report.least_percent < 0;
    struct map threads_in = {0};
    strings folded = {0};
    print_heading(sheet, columns("for", "since"), "who is in which call");
    each (position, profile->positions) {
        const char *call = call_of(position);
        size_t place = (*map_value(&threads_in, call, size_t))++;
        if (!may_fold || place < UNFOLDED_PER_CALL)
            print_position(sheet, position);
        else if (place == UNFOLDED_PER_CALL)
            push(&folded, call);
    }
    each (call, folded)
        print_line(sheet, columns("", ""), 0,
                   format("(%zu more): %s",
                          *map_value(&threads_in, *call, size_t) - UNFOLDED_PER_CALL, *call));
    sheet->has_folded |= folded.count > 0;
}
