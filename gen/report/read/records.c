#include "report/read/records.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/map.h"
#include "run/directory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char *header_fault(const struct process_file *file)
{
    const struct trace_header *header = &file->header;
    if (memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0)
        return "this is not a file that nvgen recorded";
    if (header->format == __builtin_bswap32(TRACE_FORMAT))
        return "this file has the other byte order; report it on the kind of machine that wrote it";
    if (header->format > TRACE_FORMAT)
        return format("this file has format %u, newer than this nvgen reads; update nvgen",
                      header->format);
    if (file->size < sizeof *header || header->size < sizeof *header ||
        header->size % TRACE_ALIGNMENT || !header->tick_length)
        return "this file's header is damaged; its process is left out";
    return NULL;
}

static const char *read_header(struct process_file *file)
{
    struct stat status;
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return "this is not a regular file";
    FILE *in = fopen(file->path, "rbe");
    if (!in)
        return format("cannot read it: %s", strerror(errno));
    struct trace_header *header = &file->header;
    size_t size = fread(header, 1, sizeof *header, in);
    fstat(fileno(in), &status); /* a running process may have made it grow meanwhile */
    fclose(in);
    file->size = size < sizeof *header ? size : (uint64_t)status.st_size;
    file->is_blank = memcmp(header, &(struct trace_header){0}, sizeof *header) == 0;
    header->rank = file->is_blank ? -1 : header->rank;
    header->host[sizeof header->host - 1] = header->command[sizeof header->command - 1] = '\0';
    return file->is_blank ? NULL : header_fault(file);
}

static int by_rank(const void *first, const void *second)
{
    const struct process_file *a = first, *b = second;
    if (a->header.rank != b->header.rank)
        return a->header.rank < b->header.rank ? -1 : 1;
    if (a->header.start_unix_ns != b->header.start_unix_ns)
        return a->header.start_unix_ns < b->header.start_unix_ns ? -1 : 1;
    return strcmp(a->path, b->path);
}

process_files find_processes(const char *directory, process_files *unreadable)
{
    process_files files = {0};
    strings paths = trace_files(directory);
    each (path, paths) {
        struct process_file file = {.path = *path};
        const char *fault = read_header(&file);
        if (fault)
            error_at((struct place){.file = *path}, "%s", fault);
        push(fault ? unreadable : &files, file);
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, by_rank);
    return files;
}

static struct trace_record *read_rest(FILE *in, struct trace_record start)
{
    static struct trace_record *record;
    static size_t capacity;
    if (start.size > capacity) {
        capacity = 2 * (size_t)start.size;
        record = allocate(capacity);
    }
    *record = start;
    return fread(record + 1, start.size - sizeof start, 1, in) == 1 ? record : NULL;
}

bool read_records(const struct process_file *file, bool of_timeline, record_function *take,
                  void *data)
{
    FILE *in = fopen(file->path, "rbe");
    uint64_t end = file->header.end < file->size ? file->header.end : file->size;
    uint64_t at = file->header.size;
    bool good = in && fseeko(in, (off_t)at, SEEK_SET) == 0;
    for (struct trace_record start; good && at + TRACE_ALIGNMENT <= end; at += start.size) {
        good = fread(&start, sizeof start, 1, in) == 1 && start.size &&
               start.size % TRACE_ALIGNMENT == 0 && start.size <= end - at;
        if (!good)
            break;
        if (start.type == TRACE_PADDING || (start.type == TRACE_EVENTS) != of_timeline) {
            good = fseeko(in, (off_t)(at + start.size), SEEK_SET) == 0;
            continue;
        }
        const struct trace_record *record = read_rest(in, start);
        good = record && take(data, record, at);
    }
    if (in)
        fclose(in);
    return good && at == file->header.end;
}

bool read_strings(const struct trace_record *record, size_t fixed_size, const char **found,
                  size_t count)
{
    if (record->size < fixed_size)
        return false;
    const char *at = (const char *)record + fixed_size, *end = (const char *)record + record->size;
    for (size_t i = 0; i < count; i++) {
        const char *terminator = memchr(at, 0, (size_t)(end - at));
        if (!terminator)
            return false;
        found[i] = intern(as_utf8(at));
        at = terminator + 1;
    }
    return true;
}

uint64_t to_ns(const struct trace_header *header, uint64_t ticks)
{
    double ns = (double)ticks * (double)header->tick_length / TRACE_NANOSECOND;
    return ns < (double)INT64_MAX ? (uint64_t)ns : INT64_MAX;
}

void *find_by_offset(offset_table table, uint64_t offset)
{
    size_t low = 0, high = table.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table.count && table.items[low].offset == offset ? table.items[low].value : NULL;
}
