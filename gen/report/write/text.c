/* The report as text: the whole run, the view, memory, problems and notes. */
#include "report/write/gpu_summary.h"
#include "report/write/sheet.h"
#include "report/write/summary.h"

#include <inttypes.h>

enum { UNFOLDED_HOLDERS = 12, UNFOLDED_DOMAINS = 12 };

static void print_share(const struct sheet *sheet, uint64_t ns, const char *name)
{
    const struct profile *profile = sheet->report.profile;
    print_line(
        sheet,
        format("%9s %6s", as_duration(ns), as_percent(ns, whole_ns(profile) / rank_count(profile))),
        0, name);
}

static void print_run(struct sheet *sheet)
{
    const struct profile *profile = sheet->report.profile;
    print_heading(sheet, format("%9s %6s", "time", whole_of(profile)->wall_ns ? "% run" : "%"),
                  summary_title(profile, profile->ranks));
    summary_rows rows = summary_of(profile);
    uint64_t domains_ns = ranged_ns(profile) / rank_count(profile), folded_ns = 0;
    size_t place = 0, folded = 0;
    each (row, rows) {
        if (row->figure == DOMAIN_TIME &&
            folds(sheet, place++, UNFOLDED_DOMAINS, row->ns, domains_ns)) {
            folded++;
            folded_ns += row->ns;
        } else {
            print_share(sheet, row->ns, printable(row->name));
        }
        if (row->figure == DOMAIN_TIME && place == profile->domains.count && folded)
            print_share(sheet, folded_ns, format("(%zu more)", folded));
    }
}

static void print_holders(struct sheet *sheet, const struct space *space)
{
    uint64_t left = space->peak_bytes;
    for (size_t i = 0; i < space->at_peak.count; i++) {
        const struct holder *holder = &space->at_peak.items[i];
        bool is_folded = folds(sheet, i, UNFOLDED_HOLDERS, holder->bytes, space->peak_bytes);
        uint64_t bytes = is_folded ? left : holder->bytes;
        strings path = path_of(holder->node, DEEPEST_INDENT);
        print_line(sheet, format("%9s %6s", as_size(bytes), as_percent(bytes, space->peak_bytes)),
                   1,
                   is_folded    ? format("(%zu more)", space->at_peak.count - i)
                   : path.count ? printable(join(path, " > "))
                                : "(outside any range)");
        if (is_folded)
            return;
        left -= holder->bytes;
    }
}

static void print_memory(struct sheet *sheet)
{
    const struct profile *profile = sheet->report.profile;
    bool whole = sheet->report.view == VIEW_MEMORY;
    if (!whole && !profile->spaces.count)
        return;
    print_heading(sheet, format("%9s %6s", "peak", whole ? "% peak" : ""),
                  whole ? "memory, and who held it" : "memory");
    each (at, profile->spaces) {
        const struct space *space = *at;
        const char *name = title(space->domain, space->label);
        print_line(sheet, format("%9s %6s", as_size(space->peak_bytes), ""), 0,
                   profile->ranks ? format("%s, on rank %" PRId32, name, space->rank) : name);
        if (whole)
            print_holders(sheet, space);
    }
    if (profile->peak_rss_bytes || !profile->spaces.count)
        print_line(sheet, format("%9s %6s", as_size(profile->peak_rss_bytes), ""), 0,
                   profile->processes > 1 ? "high-water mark of the largest process"
                                          : "high-water mark of the process");
    if (!profile->spaces.count)
        print_wrapped(sheet->out, "No allocation was recorded: 'begin=' with 'bytes=' makes one.",
                      sheet->width);
}

static void print_problems(const struct sheet *sheet)
{
    const struct profile *profile = sheet->report.profile;
    if (!profile->problems.count)
        return;
    print_heading(sheet, format("%9s", "count"), "problem");
    each (at, profile->problems) {
        size_t number = (size_t)(at - profile->problems.items);
        const char *subject = title((*at)->domain, (*at)->label);
        if (number == UNFOLDED_ROWS && sheet->report.least_percent < 0) {
            print_line(sheet, format("%9s", ""), 0,
                       format("(%zu more)", profile->problems.count - number));
            return;
        }
        print_line(sheet, format("%9" PRIu64, (*at)->count), 0,
                   format("%s%s%s", (*at)->kind, *subject ? ": " : "", subject));
    }
}

static void print_view(struct sheet *sheet)
{
    enum view view = sheet->report.view;
    if (view == VIEW_GPU)
        print_gpu(sheet);
    else if (view != VIEW_MEMORY)
        print_ranges(sheet);
    if (view != VIEW_MEMORY && sheet->report.profile->ranges.count)
        print_run(sheet);
    print_memory(sheet);
}

static const char *introduction(const struct profile *profile)
{
    if (!profile->ranges.count)
        return "nvgen: no range was recorded";
    return format("nvgen: %s%s in %s%s; times are the host's, summed over threads",
                  profile->is_running ? "still running, with " : "",
                  counted(profile->ranges.count, "range"), counted(profile->processes, "process"),
                  profile->ranks ? format(" of %zu ranks", profile->ranks) : "");
}

static strings notes_on(const struct sheet *sheet)
{
    const struct profile *profile = sheet->report.profile;
    strings notes = {0};
    if (sheet->report.view != VIEW_MEMORY && profile->ranges.count)
        push(&notes, meaning_of_shares(profile->parts.count ? profile->parts.items[0] : profile));
    if (sheet->report.view == VIEW_GPU && profile->gpu.ops)
        push_all(&notes, gpu_notes(profile));
    else if (sheet->report.view != VIEW_MEMORY && profile->gpu.ops)
        push(&notes, format("%s '--view gpu' says more.", gpu_headline(profile)));
    if (sheet->has_folded)
        push(&notes,
             "Tiny and very deep rows are folded; 'nvgen report --min-percent 0' shows them.");
    if (sheet->has_recursion)
        push(&notes, sheet->report.view == VIEW_BOTTOM_UP
                         ? "Recursion is folded: below a caller that comes again are those of its "
                           "outermost call."
                         : "Recursion is folded into its outermost call, so the rows below that "
                           "may overlap.");
    push_all(&notes, notes_of(profile));
    return notes;
}

void print_text(FILE *out, struct report report)
{
    const struct profile *profile = report.profile;
    struct sheet sheet = {.out = out, .report = report, .width = width_of(out)};
    print_wrapped(out, introduction(profile), sheet.width);
    print_positions(&sheet);
    if (!profile->parts.count)
        print_view(&sheet);
    each (part, profile->parts) {
        if (report.view != VIEW_GPU && !(*part)->ranges.count && (*part)->cuda_calls.count)
            continue; /* Only that view has anything to say of it. */
        print_notes(&sheet, STRINGS(format("== %s ==", name_of_part((*part)->part))));
        sheet.report.profile = *part;
        print_view(&sheet);
    }
    sheet.report = report;
    print_problems(&sheet);
    print_notes(&sheet, notes_on(&sheet));
}
