/* This is an external merge sort. Whenever the buffer is full it is sorted and appended, as one
 * run, to a nameless file in TMPDIR. Then each run gets a share of the buffer, and a heap gives the
 * least of their next records. SQLite can do the same for a query, but takes five times as long to
 * encode and compare the columns. */
#include "base/sorter.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum { RUN_RECORDS = 1 << 14, LEAST_SHARE = 16 };

struct sorted_run {
    char *share, *next, *end; /* in the buffer */
    size_t room;              /* of the share; this and the next two count records */
    size_t position, left;    /* in the file */
};

static bool succeeded(struct sorter *sorter, bool has_succeeded)
{
    if (!has_succeeded && !sorter->error)
        sorter->error = errno ? errno : EIO;
    return !sorter->error;
}

static bool open_file(struct sorter *sorter)
{
    char *path = format("%s/nvgen-XXXXXX", temporary_root());
    sorter->file = mkostemp(path, O_CLOEXEC);
    return succeeded(sorter, sorter->file >= 0 && unlink(path) == 0);
}

static void spill(struct sorter *sorter)
{
    if (!sorter->spilled && !open_file(sorter))
        return;
    qsort(sorter->records, sorter->count, sorter->size, sorter->compare);
    const char *at = sorter->records, *end = at + sorter->count * sorter->size;
    for (ssize_t size; at < end && (size = write(sorter->file, at, (size_t)(end - at)),
                                   succeeded(sorter, size > 0));)
        at += size;
    sorter->spilled += sorter->count;
    sorter->count = 0;
}

void sorter_add(struct sorter *sorter, const void *record)
{
    if (sorter->count == RUN_RECORDS && !sorter->error)
        spill(sorter);
    if (!sorter->records)
        sorter->records = malloc(RUN_RECORDS * sorter->size);
    if (succeeded(sorter, sorter->records))
        memcpy(sorter->records + sorter->count++ * sorter->size, record, sorter->size);
}

static void refill(struct sorter *sorter, struct sorted_run *run)
{
    size_t count = MIN(run->room, run->left), size = count * sorter->size;
    succeeded(sorter, pread(sorter->file, run->share, size,
                            (off_t)(run->position * sorter->size)) == (ssize_t)size);
    run->next = run->share;
    run->end = run->share + size;
    run->position += count;
    run->left -= count;
}

static void sift_down(struct sorter *sorter, size_t at)
{
    struct sorted_run *runs = sorter->runs, moving = runs[at];
    for (size_t child; !sorter->error && (child = 2 * at + 1) < sorter->run_count; at = child) {
        child += child + 1 < sorter->run_count &&
                 sorter->compare(runs[child + 1].next, runs[child].next) < 0;
        if (sorter->compare(moving.next, runs[child].next) <= 0)
            break;
        runs[at] = runs[child];
    }
    runs[at] = moving;
}

static void start_merge(struct sorter *sorter)
{
    size_t count = howmany(sorter->spilled, RUN_RECORDS);
    size_t room = MAX(RUN_RECORDS / count, LEAST_SHARE);
    free(sorter->records);
    sorter->records = malloc(count * room * sorter->size);
    sorter->runs = calloc(count, sizeof *sorter->runs);
    if (!succeeded(sorter, sorter->records && sorter->runs))
        return;
    sorter->run_count = count;
    for (size_t i = count; i--;) {
        sorter->runs[i] = (struct sorted_run){
            sorter->records + i * room * sorter->size, .room = room, .position = i * RUN_RECORDS,
            .left = MIN(sorter->spilled - i * RUN_RECORDS, RUN_RECORDS)};
        refill(sorter, &sorter->runs[i]);
        sift_down(sorter, i);
    }
}

static void drop_least(struct sorter *sorter)
{
    struct sorted_run *least = sorter->runs;
    least->next += sorter->size;
    if (least->next == least->end && least->left)
        refill(sorter, least);
    else if (least->next == least->end)
        *least = sorter->runs[--sorter->run_count];
    sift_down(sorter, 0);
}

void *sorter_next(struct sorter *sorter)
{
    if (sorter->error)
        return NULL;
    if (!sorter->is_sorted && sorter->spilled) {
        spill(sorter);
        start_merge(sorter);
    } else if (!sorter->is_sorted && sorter->count) {
        qsort(sorter->records, sorter->count, sorter->size, sorter->compare);
    } else if (sorter->run_count) {
        drop_least(sorter);
    }
    sorter->is_sorted = true;
    if (sorter->spilled)
        return sorter->run_count && !sorter->error ? sorter->runs->next : NULL;
    return sorter->given < sorter->count ? sorter->records + sorter->given++ * sorter->size : NULL;
}

int sorter_finish(struct sorter *sorter)
{
    if (sorter->spilled)
        close(sorter->file);
    free(sorter->records);
    free(sorter->runs);
    return sorter->error;
}
