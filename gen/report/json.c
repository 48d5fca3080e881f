/* The report as JSON. A tree is written piece by piece: it may be too deep for recursion. */
#include "base/json.h"
#include "report/formats.h"

/* jq and Python refuse JSON that nests much deeper. */
enum { REPORT_FORMAT = 1, DEEPEST_FOR_READERS = 64 };

static json_t *describe(const struct profile *profile, const struct range *range,
                        const struct cost *cost, bool with_ranks)
{
    json_t *object = json_object();
    put_text(object, "domain", range->domain);
    put_text(object, "label", range->label);
    put_number(object, "calls", cost->calls);
    put_number(object, "total_ns", cost->total_ns);
    put_number(object, "self_ns", cost->self_ns);
    if (profile->ranks && with_ranks) {
        put_number(object, "mean_ns", mean_ns(profile, cost));
        put_number(object, "max_ns", cost->max_ns);
        put_number(object, "max_rank", (uint64_t)cost->max_rank);
        json_object_set_new(object, "imbalance", json_real(imbalance(profile, cost)));
    }
    return object;
}

static void print_item(FILE *out, json_t *item, bool is_first)
{
    fputs(is_first ? "\n  " : ",\n  ", out);
    json_dumpf(item, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
}

static void print_ranges(FILE *out, const struct profile *profile)
{
    each (at, profile->ranges) {
        json_t *object = describe(profile, *at, &(*at)->cost, true);
        put_text(object, "kind", trace_kind_names[(*at)->kind]);
        put_flag(object, "throttled", (*at)->is_throttled);
        put_text(object, "category", *(*at)->category ? (*at)->category : NULL);
        print_item(out, object, at == profile->ranges.items);
    }
}

static void print_tree(FILE *out, struct profile *profile, enum view view, size_t deepest)
{
    size_t open = 0;
    nodes rows = rows_of(profile, view);
    each (at, rows) {
        if ((*at)->depth >= deepest)
            continue;
        bool has_sibling = open > (*at)->depth;
        for (; open > (*at)->depth; open--)
            fputs("]}", out);
        fputs(has_sibling ? ",\n  {" : "\n  {", out);
        json_dumpf(describe(profile, (*at)->range, &(*at)->cost, view == VIEW_TOP_DOWN || !open),
                   out, JSON_EMBED | JSON_REAL_PRECISION(6));
        fputs(", \"children\": [", out);
        open++;
    }
    for (; open; open--)
        fputs("]}", out);
}

static json_t *array_of(strings texts)
{
    json_t *array = json_array();
    each (text, texts)
        add_text(array, *text);
    return array;
}

static void print_memory(FILE *out, const struct profile *profile)
{
    enum { LONGEST_PATH = 256 };
    each (at, profile->spaces) {
        const struct space *space = *at;
        json_t *object = json_object();
        put_text(object, "domain", space->domain);
        put_text(object, "label", space->label);
        put_number(object, "peak_bytes", space->peak_bytes);
        if (profile->ranks && space->rank >= 0)
            put_number(object, "rank", (uint64_t)space->rank);
        json_t *holders = put_array(object, "at_peak");
        each (holder, space->at_peak) {
            json_t *item = add_object(holders);
            json_object_set_new(item, "path", array_of(path_of(holder->node, LONGEST_PATH)));
            put_number(item, "bytes", holder->bytes);
        }
        print_item(out, object, at == profile->spaces.items);
    }
}

static void print_problems(FILE *out, const struct profile *profile)
{
    each (at, profile->problems) {
        json_t *object = json_object();
        put_text(object, "kind", (*at)->kind);
        put_text(object, "domain", (*at)->domain);
        put_text(object, "label", (*at)->label);
        put_number(object, "count", (*at)->count);
        print_item(out, object, at == profile->problems.items);
    }
}

void print_json(FILE *out, struct report report)
{
    struct profile *profile = report.profile;
    json_t *about = json_object();
    put_number(about, "format", REPORT_FORMAT);
    put_number(about, "processes", profile->processes);
    put_number(about, "ranks", profile->ranks);
    put_number(about, "overhead_ns", profile->overhead_ns);
    put_text(about, "command", profile->command);
    json_object_set_new(about, "threads", array_of(profile->threads));
    json_object_set_new(about, "notes", array_of(profile->notes));
    fputc('{', out);
    json_dumpf(about, out, JSON_EMBED);
    fputs(",\n \"ranges\": [", out);
    print_ranges(out, profile);
    fputs("],\n \"tree\": [", out);
    print_tree(out, profile, VIEW_TOP_DOWN,
               report.view == VIEW_FLAT ? DEEPEST_FOR_READERS : SIZE_MAX);
    if (report.view == VIEW_BOTTOM_UP) {
        fputs("],\n \"bottom_up\": [", out);
        print_tree(out, profile, VIEW_BOTTOM_UP, SIZE_MAX);
    }
    fputs("],\n \"memory\": [", out);
    print_memory(out, profile);
    fprintf(out, "],\n \"peak_rss_bytes\": %ju,\n \"problems\": [",
            (uintmax_t)profile->peak_rss_bytes);
    print_problems(out, profile);
    fputs("]}\n", out);
}
