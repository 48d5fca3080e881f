/* The report as JSON. The tree is written piece by piece: it may be too deep for recursion. */
#include "base/json.h"
#include "report/formats.h"

enum { REPORT_FORMAT = 1 };

static json_t *describe(const struct range *range, struct cost cost)
{
    json_t *object = json_object();
    put_text(object, "domain", range->domain);
    put_text(object, "label", range->label);
    put_number(object, "calls", cost.calls);
    put_number(object, "total_ns", cost.total_ns);
    put_number(object, "self_ns", cost.self_ns);
    return object;
}

static void print_ranges(FILE *out, const struct profile *profile)
{
    each (at, profile->ranges) {
        json_t *object = describe(*at, (*at)->cost);
        put_text(object, "kind", trace_kind_names[(*at)->kind]);
        put_text(object, "category", *(*at)->category ? (*at)->category : NULL);
        fputs(at == profile->ranges.items ? "\n  " : ",\n  ", out);
        json_dumpf(object, out, 0);
    }
}

static void print_tree(FILE *out, const struct profile *profile)
{
    size_t open = 0;
    each (at, profile->tree) {
        bool has_sibling = open > (*at)->depth;
        for (; open > (*at)->depth; open--)
            fputs("]}", out);
        fputs(has_sibling ? ",\n  {" : "\n  {", out);
        json_dumpf(describe((*at)->range, (*at)->cost), out, JSON_EMBED);
        fputs(", \"children\": [", out);
        open++;
    }
    for (; open; open--)
        fputs("]}", out);
}

static void print_problems(FILE *out, const struct profile *profile)
{
    each (at, profile->problems) {
        json_t *object = json_object();
        put_text(object, "kind", (*at)->kind);
        put_text(object, "domain", (*at)->domain);
        put_text(object, "label", (*at)->label);
        put_number(object, "count", (*at)->count);
        fputs(at == profile->problems.items ? "\n  " : ",\n  ", out);
        json_dumpf(object, out, 0);
    }
}

void print_json(FILE *out, const struct profile *profile)
{
    fprintf(out, "{\"format\": %d, \"processes\": %zu,\n \"ranges\": [", REPORT_FORMAT,
            profile->processes);
    print_ranges(out, profile);
    fputs("],\n \"tree\": [", out);
    print_tree(out, profile);
    fprintf(out, "],\n \"memory\": [],\n \"peak_rss_bytes\": %ju,\n \"problems\": [",
            (uintmax_t)profile->peak_rss_bytes);
    print_problems(out, profile);
    fputs("]}\n", out);
}
