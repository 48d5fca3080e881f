/* Reads the processes' files into a profile. Nothing in them is trusted. */
#include "base/diagnostics.h"
#include "base/files.h"
#include "report/directory.h"
#include "report/profile.h"

#include <errno.h>

struct process {
    struct profile *profile;
    buffer file;
    struct trace_header header;
    struct node **nodes; /* by offset, in units of the alignment */
    uint64_t last_ticks;
    LIST(const struct trace_node *) open;
};

/* False if the record ends first. */
static bool read_strings(const struct trace_record *record, size_t fixed_size, const char **found,
                         size_t count)
{
    if (record->size < fixed_size)
        return false;
    const char *at = (const char *)record + fixed_size, *end = (const char *)record + record->size;
    for (size_t i = 0; i < count; i++) {
        const char *terminator = memchr(at, 0, (size_t)(end - at));
        if (!terminator)
            return false;
        found[i] = as_utf8(at);
        at = terminator + 1;
    }
    return true;
}

static uint64_t to_ns(const struct process *process, uint64_t ticks)
{
    double ns = (double)ticks * (double)process->header.tick_length / TRACE_NANOSECOND;
    return ns < (double)INT64_MAX ? (uint64_t)ns : INT64_MAX;
}

static struct node **node_at(const struct process *process, const void *record)
{
    return &process->nodes[((const char *)record - process->file.items) / TRACE_ALIGNMENT];
}

static bool read_node(struct process *process, const struct trace_node *record, uint64_t offset)
{
    const char *text[3];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)) ||
        record->kind > TRACE_MARK || record->parent >= offset)
        return false;
    struct profile *profile = process->profile;
    struct node *parent =
        record->parent ? process->nodes[record->parent / TRACE_ALIGNMENT] : &profile->root;
    if (!parent || (parent->range && parent->range->kind != TRACE_SCOPED))
        return false;
    struct node *node = *node_at(process, record) = profile_node(
        profile, parent,
        (struct range){
            .domain = text[0], .label = text[1], .category = text[2], .kind = record->kind});
    node->cost.calls += record->begun;
    node->cost.total_ns += to_ns(process, record->ticks);
    if (record->latest > process->last_ticks)
        process->last_ticks = record->latest;
    if (record->begun > record->ended) {
        profile_problem(
            profile, (struct problem){"unclosed", text[0], text[1], record->begun - record->ended});
        if (record->kind == TRACE_SCOPED)
            push(&process->open, record);
    }
    return true;
}

static bool read_problem(const struct process *process, const struct trace_problem *record)
{
    static const char *const kinds[] = {"unmatched_pop", "unknown_end", "wrong_domain"};
    const char *text[2];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)))
        return false;
    if (record->kind < COUNT(kinds))
        profile_problem(process->profile,
                        (struct problem){kinds[record->kind], text[0], text[1], record->count});
    return true;
}

/* False where the file is damaged; what came before still counts. */
static bool read_records(struct process *process)
{
    uint64_t end =
        process->header.end < process->file.count ? process->header.end : process->file.count;
    process->nodes = allocate((end / TRACE_ALIGNMENT + 1) * sizeof(struct node *));
    uint64_t at = process->header.size;
    while (at + TRACE_ALIGNMENT <= end) {
        const struct trace_record *record = (const void *)(process->file.items + at);
        if (!record->size || record->size % TRACE_ALIGNMENT || record->size > end - at)
            return false;
        if (record->type == TRACE_NODE && !read_node(process, (const void *)record, at))
            return false;
        if (record->type == TRACE_PROBLEM && !read_problem(process, (const void *)record))
            return false;
        at += record->size;
    }
    return at == process->header.end;
}

/* Why the file cannot be read at all, or null. */
static const char *read_header(struct process *process)
{
    struct trace_header *header = &process->header;
    memcpy(header, process->file.items,
           process->file.count < sizeof *header ? process->file.count : sizeof *header);
    if (memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0)
        return "this is not a file that nvgen recorded";
    if (header->format == __builtin_bswap32(TRACE_FORMAT))
        return "this file has the other byte order; report it on the kind of machine that wrote it";
    if (header->format > TRACE_FORMAT)
        return format("this file has format %u, newer than this nvgen reads; update nvgen",
                      header->format);
    if (process->file.count < sizeof *header || header->size < sizeof *header ||
        header->size % TRACE_ALIGNMENT || !header->tick_length)
        return "this file's header is damaged; its process is left out";
    return NULL;
}

static void note_truncated(struct profile *profile)
{
    profile_problem(profile, (struct problem){"truncated", "", "", 1});
}

static void read_process(struct profile *profile, const char *path)
{
    struct process process = {.profile = profile};
    struct place place = {.file = path};
    if (!read_file(path, &process.file)) {
        error_at(place, "cannot read it: %s", strerror(errno));
        return;
    }
    if (!*process.file.items) { /* the disk was full, or the process died making it */
        note_truncated(profile);
        return;
    }
    const char *fault = read_header(&process);
    if (fault) {
        error_at(place, "%s", fault);
        return;
    }
    process.last_ticks = process.header.exit_ticks;
    bool whole = read_records(&process);
    if (!whole)
        error_at(place, "this file is damaged or cut short; only its first part is reported");
    if (!whole || (process.header.flags & TRACE_TRUNCATED))
        note_truncated(profile);

    /* What was open lasted at least until the process's last sign of life. */
    each (record, process.open)
        (*node_at(&process, *record))->cost.total_ns +=
            to_ns(&process, process.last_ticks - (*record)->latest);
    profile->processes++;
    if (process.header.peak_rss_bytes > profile->peak_rss_bytes)
        profile->peak_rss_bytes = process.header.peak_rss_bytes;
}

struct profile *read_profile(const char *directory)
{
    struct profile *profile = NEW(struct profile);
    profile->uses_cuda = json_is_true(json_object_get(open_trace(directory), "cuda"));
    strings files = trace_files(directory);
    each (path, files)
        read_process(profile, *path);
    profile_finish(profile);
    return profile;
}
