/* The top-down view as text. */
#include "base/text.h"
#include "report/formats.h"

#include <inttypes.h>

/* Deeper nodes say their depth, since indenting them would run off any screen. */
enum { DEEPEST_INDENT = 32 };

static const char *duration(uint64_t ns)
{
    static const char *const units[] = {"us", "ms", "s "};
    if (ns < 1000)
        return format("%" PRIu64 " ns", ns);
    double value = (double)ns / 1000;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT(units); unit++)
        value /= 1000;
    return format("%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, units[unit]);
}

/* Most labels start with their domain. */
static const char *title(const char *domain, const char *label)
{
    if (!*domain || starts_with(label, format("%s::", domain)))
        return printable(label);
    return printable(format("%s%s[%s]", label, *label ? " " : "", domain));
}

static void print_tree(FILE *out, const struct profile *profile)
{
    uint64_t all_ns = 0;
    each (node, profile->tree)
        all_ns += (*node)->depth ? 0 : (*node)->cost.total_ns;
    fprintf(out, "\n%9s %6s %9s %10s  %s\n", "total", "%", "self", "calls", "range");
    each (at, profile->tree) {
        const struct node *node = *at;
        bool deep = node->depth > DEEPEST_INDENT;
        fprintf(out, "%9s %6.1f %9s %10" PRIu64 "  %*s%s%s\n", duration(node->cost.total_ns),
                all_ns ? 100 * (double)node->cost.total_ns / (double)all_ns : 0,
                duration(node->cost.self_ns), node->cost.calls,
                2 * (int)(deep ? DEEPEST_INDENT : node->depth), "",
                deep ? format("(%zu) ", node->depth) : "",
                title(node->range->domain, node->range->label));
    }
}

static void print_ranges(FILE *out, const struct profile *profile, enum trace_kind kind,
                         const char *heading)
{
    bool timed = kind != TRACE_MARK;
    each (at, profile->ranges) {
        const struct range *range = *at;
        if (range->kind != kind)
            continue;
        if (heading)
            fprintf(out, "\n%9s %27s  %s\n", timed ? "total" : "", "calls", heading);
        heading = NULL;
        fprintf(out, "%9s %27" PRIu64 "  %s\n", timed ? duration(range->cost.total_ns) : "",
                range->cost.calls, title(range->domain, range->label));
    }
}

static void print_problems(FILE *out, const struct profile *profile)
{
    fprintf(out, "\n%37s  %s\n", "count", "problem");
    each (at, profile->problems) {
        const char *subject = title((*at)->domain, (*at)->label);
        fprintf(out, "%37" PRIu64 "  %s%s%s\n", (*at)->count, (*at)->kind, *subject ? ": " : "",
                subject);
    }
}

void print_text(FILE *out, const struct profile *profile)
{
    if (profile->ranges.count)
        fprintf(out, "nvgen: %s in %s; times are the host's, summed over threads\n",
                counted(profile->ranges.count, "range"), counted(profile->processes, "process"));
    else
        fputs("nvgen: no range was recorded\n", out);
    if (profile->tree.count)
        print_tree(out, profile);
    print_ranges(out, profile, TRACE_UNIQUE, "unique range");
    print_ranges(out, profile, TRACE_MARK, "mark");
    if (profile->problems.count)
        print_problems(out, profile);
    if (profile->uses_cuda && profile->ranges.count)
        fputs("\nA GPU call returns before its work is done. For the GPU's time, use\n"
              "nsys profile -t cuda,nvtx\n",
              out);
}
