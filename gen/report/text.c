/* The views as text. */
#include "report/formats.h"
#include "report/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

/* So many rows always show. Beyond them, a row needs this share of the time. */
enum {
    UNFOLDED_ROWS = 50,
    UNFOLDED_HOLDERS = 12,
    DEEPEST_INDENT = 32,
    DEEPEST_ROW = 64,
    LEAST_LABEL = 14
};
static const double usual_percent = 0.5;

struct page {
    FILE *out;
    struct report report;
    int width;
    bool with_self, with_ranks;
    uint64_t all_ns;
};

/* Most labels start with their domain. */
static const char *title(const char *domain, const char *label)
{
    if (!*domain || starts_with(label, format("%s::", domain)))
        return printable(label);
    return printable(format("%s%s[%s]", label, *label ? " " : "", domain));
}

/* Deeper rows say their depth, since indenting them would leave no room. */
static void print_line(const struct page *page, const char *figures, size_t depth, const char *name)
{
    int room = page->width - (int)strlen(figures) - 2;
    size_t deepest = room > LEAST_LABEL ? (size_t)(room - LEAST_LABEL) / 2 : 0;
    deepest = deepest < DEEPEST_INDENT ? deepest : DEEPEST_INDENT;
    const char *indent = depth > deepest ? format("%*s(%zu) ", 2 * (int)deepest, "", depth)
                                         : format("%*s", 2 * (int)depth, "");
    room -= (int)strlen(indent);
    fprintf(page->out, "%s  %s%s\n", figures, indent, fitted(name, room > 4 ? room : 4));
}

static const char *columns(const struct page *page, const char *const cells[7])
{
    buffer line = {0};
    appendf(&line, "%9s %6s", cells[0], cells[1]);
    if (page->with_self)
        appendf(&line, " %9s", cells[2]);
    if (page->with_ranks)
        appendf(&line, " %8s %8s %9s", cells[3], cells[4], cells[5]);
    appendf(&line, " %*s", page->width < 100 ? 8 : 10, cells[6]);
    return text_of(line);
}

static const char *figures_of(const struct page *page, const struct node *row, enum trace_kind kind)
{
    const struct cost *cost = &row->cost;
    const struct profile *profile = page->report.profile;
    enum view view = page->report.view;
    const char *cells[7] = {"", "", "", "", "", "", format("%" PRIu64, cost->calls)};
    if (kind == TRACE_SCOPED) {
        cells[1] = format(
            "%.1f", page->all_ns ? 100 * (double)weight_of(row, view) / (double)page->all_ns : 0);
        cells[2] = as_duration(view == VIEW_TOP_DOWN ? cost->self_ns : cost->total_ns);
    }
    if (kind != TRACE_MARK)
        cells[0] = as_duration(kind == TRACE_SCOPED ? weight_of(row, view) : cost->total_ns);
    if (profile->ranks && cost->max_ns) {
        cells[3] = as_duration(mean_ns(profile, cost));
        cells[4] = as_duration(cost->max_ns);
        cells[5] = format("%.0f%%", 100 * imbalance(profile, cost));
    }
    return columns(page, cells);
}

static uint64_t size_of(const struct page *page, const struct node *row)
{
    return row->range->kind == TRACE_MARK ? row->cost.calls : weight_of(row, page->report.view);
}

static int largest_first(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a < b) - (a > b);
}

/* Rows of this size or more are shown. */
static double least_size(const struct page *page, nodes rows)
{
    uint64_t *sizes = allocate(rows.count * sizeof *sizes);
    double all = 0;
    for (size_t i = 0; i < rows.count; i++) {
        sizes[i] = size_of(page, rows.items[i]);
        all += rows.items[i]->depth ? 0 : (double)sizes[i];
    }
    if (page->report.least_percent >= 0)
        return all * page->report.least_percent / 100;
    if (rows.count <= UNFOLDED_ROWS)
        return 0;
    qsort(sizes, rows.count, sizeof *sizes, largest_first);
    double by_share = all * usual_percent / 100, by_place = (double)sizes[UNFOLDED_ROWS] + 1;
    return by_share < by_place ? by_share : by_place;
}

/* Siblings come largest first, so once one is tiny, so is all up to the next row above them. */
static struct node *const *print_folded(const struct page *page, struct node *const *first)
{
    struct node folded = {0};
    struct node *const *at = first;
    for (; *at && (*at)->depth >= (*first)->depth; at++)
        if ((*at)->depth == (*first)->depth) {
            folded.cost.calls += (*at)->cost.calls;
            folded.cost.total_ns += (*at)->cost.total_ns;
            folded.cost.self_ns += (*at)->cost.self_ns;
        }
    print_line(page, figures_of(page, &folded, (*first)->range->kind), (*first)->depth,
               format("(%zu more)", (size_t)(at - first)));
    return at;
}

/* True if some were folded. */
static bool print_rows(const struct page *page, nodes rows, const char *heading)
{
    if (!rows.count)
        return false;
    enum trace_kind kind = rows.items[0]->range->kind;
    bool top_down = page->report.view == VIEW_TOP_DOWN, scoped = kind == TRACE_SCOPED;
    const char *cells[7] = {"", "", "", "", "", "", "calls"};
    if (kind != TRACE_MARK)
        memcpy(cells,
               (const char *[]){scoped && !top_down ? "self" : "total", scoped ? "%" : "",
                                !scoped    ? ""
                                : top_down ? "self"
                                           : "total",
                                "mean", "max", "imbalance"},
               6 * sizeof *cells);
    fputc('\n', page->out);
    print_line(page, columns(page, cells), 0, heading);

    double least = least_size(page, rows);
    bool folded = false;
    for (struct node *const *at = rows.items; *at;)
        if (((double)size_of(page, *at) < least ||
             (page->report.least_percent < 0 && (*at)->depth >= DEEPEST_ROW)) &&
            at[1] && at[1]->depth >= (*at)->depth) {
            at = print_folded(page, at);
            folded = true;
        } else {
            const struct range *range = (*at)->range;
            print_line(page, figures_of(page, *at, kind), (*at)->depth,
                       format("%s%s", title(range->domain, range->label),
                              range->is_throttled ? " (throttled)" : ""));
            at++;
        }
    return folded;
}

static void print_holders(const struct page *page, const struct space *space)
{
    uint64_t left = space->peak_bytes;
    for (size_t i = 0; i < space->at_peak.count; i++) {
        const struct holder *holder = &space->at_peak.items[i];
        double share = 100 * (double)holder->bytes / (double)space->peak_bytes;
        bool folds = page->report.least_percent < 0 ? i >= UNFOLDED_HOLDERS && share < usual_percent
                                                    : share < page->report.least_percent;
        uint64_t bytes = folds ? left : holder->bytes;
        strings path = path_of(holder->node, DEEPEST_INDENT);
        print_line(
            page,
            format("%9s %6.1f", as_size(bytes), 100 * (double)bytes / (double)space->peak_bytes), 1,
            folds        ? format("(%zu more)", space->at_peak.count - i)
            : path.count ? printable(join(path, " > "))
                         : "(outside any range)");
        if (folds)
            return;
        left -= holder->bytes;
    }
}

static void print_memory(const struct page *page)
{
    const struct profile *profile = page->report.profile;
    bool whole = page->report.view == VIEW_MEMORY;
    if (!whole && !profile->spaces.count)
        return;
    fputc('\n', page->out);
    print_line(page, format("%9s %6s", "peak", whole ? "%" : ""), 0,
               whole ? "memory, and who held it" : "memory");
    each (at, profile->spaces) {
        const struct space *space = *at;
        const char *name = title(space->domain, space->label);
        print_line(page, format("%9s %6s", as_size(space->peak_bytes), ""), 0,
                   profile->ranks ? format("%s, on rank %" PRId32, name, space->rank) : name);
        if (whole)
            print_holders(page, space);
    }
    print_line(page, format("%9s %6s", as_size(profile->peak_rss_bytes), ""), 0,
               profile->processes > 1 ? "high-water mark of the largest process"
                                      : "high-water mark of the process");
    if (!profile->spaces.count)
        print_wrapped(page->out, "No allocation was recorded: 'begin=' with 'bytes=' makes one.",
                      page->width);
}

static void print_problems(const struct page *page)
{
    const struct profile *profile = page->report.profile;
    if (!profile->problems.count)
        return;
    fputc('\n', page->out);
    print_line(page, format("%9s", "count"), 0, "problem");
    each (at, profile->problems) {
        size_t number = (size_t)(at - profile->problems.items);
        const char *subject = title((*at)->domain, (*at)->label);
        if (number == UNFOLDED_ROWS && page->report.least_percent < 0) {
            print_line(page, format("%9s", ""), 0,
                       format("(%zu more)", profile->problems.count - number));
            return;
        }
        print_line(page, format("%9" PRIu64, (*at)->count), 0,
                   format("%s%s%s", (*at)->kind, *subject ? ": " : "", subject));
    }
}

static bool print_times(struct page *page)
{
    static const char *const headings[] = {"range", "range, and its callers", "range"};
    struct profile *profile = page->report.profile;
    bool folded =
        print_rows(page, rows_of(profile, page->report.view), headings[page->report.view]);
    folded |= print_rows(page, rows_of_kind(profile, TRACE_UNIQUE), "unique range");
    return print_rows(page, rows_of_kind(profile, TRACE_MARK), "mark") || folded;
}

void print_text(FILE *out, struct report report)
{
    const struct profile *profile = report.profile;
    struct page page = {.out = out, .report = report, .width = width_of(out)};
    page.with_ranks = profile->ranks && page.width >= 70;
    page.with_self = page.width >= (page.with_ranks ? 100 : 60);
    each (node, profile->tree)
        page.all_ns += (*node)->depth ? 0 : (*node)->cost.total_ns;

    print_wrapped(out,
                  !profile->ranges.count
                      ? "nvgen: no range was recorded"
                      : format("nvgen: %s in %s%s; times are the host's, summed over threads",
                               counted(profile->ranges.count, "range"),
                               counted(profile->processes, "process"),
                               profile->ranks ? format(" of %zu ranks", profile->ranks) : ""),
                  page.width);
    bool folded = report.view != VIEW_MEMORY && print_times(&page);
    print_memory(&page);
    print_problems(&page);
    strings notes = {0};
    if (folded)
        push(&notes,
             "Tiny and very deep rows are folded; 'nvgen report --min-percent 0' shows them.");
    push_all(&notes, profile->notes);
    each (text, notes) {
        fputc('\n', out);
        print_wrapped(out, *text, page.width);
    }
}
