/* A view as CSV, as RFC 4180 has it but for the line ends. */
#include "report/formats.h"

#include <inttypes.h>

enum { LONGEST_PATH = 64 };

/* A spreadsheet would run text that starts like a formula. */
static void print_cell(FILE *out, const char *text)
{
    bool quoted = strpbrk(text, "\",\r\n");
    fputs(quoted ? "\"" : "", out);
    fputs(*text && strchr("=+-@\t\r", *text) ? "'" : "", out);
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", out);
}

static void print_names(FILE *out, const char *domain, const char *label)
{
    print_cell(out, domain);
    fputc(',', out);
    print_cell(out, label);
}

static void print_path(FILE *out, const struct node *node)
{
    fputc(',', out);
    print_cell(out, join(path_of(node, LONGEST_PATH), "/"));
}

static void print_rows(FILE *out, struct report report, nodes rows)
{
    each (at, rows) {
        const struct node *row = *at;
        const struct cost *cost = &row->cost;
        print_names(out, row->range->domain, row->range->label);
        fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s", cost->calls, cost->total_ns,
                cost->self_ns, trace_kind_names[row->range->kind]);
        if (report.profile->ranks && report.view == VIEW_BOTTOM_UP && row->depth)
            fputs(",,,,", out);
        else if (report.profile->ranks)
            fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRId32 ",%.4f", mean_ns(report.profile, cost),
                    cost->max_ns, cost->max_rank, imbalance(report.profile, cost));
        if (report.view != VIEW_FLAT) {
            fprintf(out, ",%zu", row->depth);
            print_path(out, row);
        }
        if (report.profile->has_throttled)
            fputs(row->range->is_throttled ? ",true" : ",false", out);
        fputc('\n', out);
    }
}

static void print_memory(FILE *out, const struct profile *profile)
{
    fputs("domain,label,peak_bytes,bytes,path\n", out);
    each (space, profile->spaces)
        each (holder, (*space)->at_peak) {
            print_names(out, (*space)->domain, (*space)->label);
            fprintf(out, ",%" PRIu64 ",%" PRIu64, (*space)->peak_bytes, holder->bytes);
            print_path(out, holder->node);
            fputc('\n', out);
        }
}

void print_csv(FILE *out, struct report report)
{
    if (report.view == VIEW_MEMORY) {
        print_memory(out, report.profile);
        return;
    }
    fprintf(out, "domain,label,calls,total_ns,self_ns,kind%s%s%s\n",
            report.profile->ranks ? ",mean_ns,max_ns,max_rank,imbalance" : "",
            report.view == VIEW_FLAT ? "" : ",depth,path",
            report.profile->has_throttled ? ",throttled" : "");
    print_rows(out, report, rows_of(report.profile, report.view));
    print_rows(out, report, rows_of_kind(report.profile, TRACE_UNIQUE));
    print_rows(out, report, rows_of_kind(report.profile, TRACE_MARK));
}
