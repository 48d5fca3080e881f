/* A view as CSV, as RFC 4180 has it but for the line ends. */
#include "report/write/formats.h"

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

static void print_part(FILE *out, const struct profile *profile)
{
    struct part part = profile->part;
    if (profile->whole) {
        fprintf(out, ",%s,%" PRIu64 ",%s,", part.rank < 0 ? "" : format("%" PRId32, part.rank),
                part.pid, part.thread ? format("%" PRIu64, part.thread) : "");
        print_cell(out, part.name ? part.name : "");
    }
}

static void print_per_call(FILE *out, const struct durations *times)
{
    if (times->count)
        fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, times->min_ns,
                quantile_ns(times, 50), quantile_ns(times, 99), times->max_ns);
    else
        fputs(",,,,", out);
}

/* An older trace keeps the columns that it had. */
static bool has_per_call(struct report report)
{
    each (range, whole_of(report.profile)->ranges)
        if ((*range)->per_call.count)
            return report.view == VIEW_FLAT;
    return false;
}

static void print_rows(FILE *out, struct report report, nodes rows)
{
    bool with_per_call = has_per_call(report);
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
        if (whole_of(report.profile)->has_throttled)
            fputs(row->range->is_throttled ? ",true" : ",false", out);
        if (with_per_call)
            print_per_call(out, &row->range->per_call);
        if (report.profile->has_gpu)
            fprintf(out, ",%" PRIu64 ",%" PRIu64, cost->gpu.ns, cost->gpu.ops);
        print_part(out, report.profile);
        if (report.profile->has_gpu && row->range->kind == TRACE_SCOPED)
            fprintf(out, ",%" PRIu64 ",%" PRIu64, cost->idle_ns, cost->own_idle_ns);
        else if (report.profile->has_gpu)
            fputs(",,", out);
        fputc('\n', out);
    }
}

static void print_memory(FILE *out, const struct profile *profile)
{
    each (space, profile->spaces)
        each (holder, (*space)->at_peak) {
            print_names(out, (*space)->domain, (*space)->label);
            fprintf(out, ",%" PRIu64 ",%" PRIu64, (*space)->peak_bytes, holder->bytes);
            print_path(out, holder->node);
            print_part(out, profile);
            fputc('\n', out);
        }
}

static void print_kernel(FILE *out, const struct profile *profile, const struct gpu_work *work)
{
    print_names(out, work->name, work->device);
    fprintf(out, ",%" PRIu64 ",%" PRIu64, work->cost.ns, work->cost.ops);
    print_part(out, profile);
    fputc(',', out);
    print_cell(out, work->short_name);
    fprintf(out, ",%" PRIu64 ",%" PRIu64 "\n", work->own.ns, work->own.ops);
}

/* The kernels that were launched in no range come last, in rows with no label and no calls. */
static void print_gpu(FILE *out, struct profile *profile)
{
    nodes rows = rows_of(profile, VIEW_GPU);
    each (row, rows)
        each (work, (*row)->range->kernels) {
            const struct range *range = (*row)->range;
            print_names(out, range->domain, range->label);
            fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", range->cost.calls,
                    range->cost.total_ns, range->cost.gpu.ns, range->cost.gpu.ops);
            print_kernel(out, profile, *work);
        }
    gpu_works outside = own_works(profile->kernels);
    each (work, outside) {
        fprintf(out, ",,,,%" PRIu64 ",%" PRIu64 ",", profile->gpu_outside.ns,
                profile->gpu_outside.ops);
        print_kernel(out, profile, *work);
    }
}

static void print_view(FILE *out, struct report report)
{
    if (report.view == VIEW_MEMORY) {
        print_memory(out, report.profile);
    } else if (report.view == VIEW_GPU) {
        print_gpu(out, report.profile);
    } else {
        print_rows(out, report, rows_of(report.profile, report.view));
        print_rows(out, report, rows_of_kind(report.profile, TRACE_UNIQUE));
        print_rows(out, report, rows_of_kind(report.profile, TRACE_MARK));
    }
}

void print_csv(FILE *out, struct report report)
{
    const struct profile *profile = report.profile;
    if (report.view == VIEW_MEMORY)
        fputs("domain,label,peak_bytes,bytes,path", out);
    else if (report.view == VIEW_GPU)
        fputs("domain,label,calls,total_ns,gpu_ns,gpu_ops,kernel,device,kernel_ns,kernel_ops", out);
    else
        fprintf(out, "domain,label,calls,total_ns,self_ns,kind%s%s%s%s%s",
                profile->ranks && !profile->reading.by ? ",mean_ns,max_ns,max_rank,imbalance" : "",
                report.view == VIEW_FLAT ? "" : ",depth,path",
                profile->has_throttled ? ",throttled" : "",
                has_per_call(report) ? ",call_min_ns,call_median_ns,call_p99_ns,call_max_ns" : "",
                profile->has_gpu ? ",gpu_ns,gpu_ops" : "");
    fputs(profile->reading.by ? ",rank,pid,thread,name" : "", out);
    /* These come last, so that the columns of earlier releases keep their places. */
    if (report.view == VIEW_GPU)
        fputs(",short_name,own_kernel_ns,own_kernel_ops", out);
    else if (report.view != VIEW_MEMORY && profile->has_gpu)
        fputs(",gpu_idle_ns,gpu_own_idle_ns", out);
    fputc('\n', out);
    if (!profile->reading.by)
        print_view(out, report);
    each (part, profile->parts)
        print_view(out, (struct report){*part, report.view, report.least_percent, report.lists});
}
