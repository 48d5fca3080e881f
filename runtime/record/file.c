#include "file.h"

#include "clock.h"
#include "core/support.h"
#include "launchers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FIRST_SEGMENT = 16 * 1024, LARGEST_SEGMENT = 4 * 1024 * 1024 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int holder_cancel_state;
static uint64_t holder_signals;
static char directory[PATH_MAX];

/* The file grows by segments, each mapped for good. No descriptor stays open: the program would
 * see it, and might close it. */
static struct {
    char path[PATH_MAX + 128];
    struct trace_header *header;
    char *segment;
    uint64_t segment_start, size;
    uint32_t first_flags;
    bool failed;
} file;

bool file_choose_directory(void)
{
    const char *name = getenv(TRACE_DIRECTORY_VARIABLE);
    return name && realpath(name, directory);
}

/* No signal handler may jump out with it. */
void file_lock(void)
{
    uint64_t signals = nvgen_block_signals();
    pthread_mutex_lock(&mutex);
    holder_signals = signals;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holder_cancel_state);
}

void file_unlock(void)
{
    int cancel_state = holder_cancel_state;
    uint64_t signals = holder_signals;
    pthread_mutex_unlock(&mutex);
    pthread_setcancelstate(cancel_state, NULL);
    nvgen_restore_signals(signals);
}

/* Blocks are reserved first: a full disk under a mapping would kill the program, as would the
 * signal for a file over its limit. Returns an errno. */
static int add_segment(int descriptor, uint64_t at_least)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t size = file.size < LARGEST_SEGMENT ? file.size : LARGEST_SEGMENT;
    size = ((size > at_least ? size : at_least) + page - 1) / page * page;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && file.size + size > limit.rlim_cur)
        return EFBIG;
    int error = posix_fallocate(descriptor, (off_t)file.size, (off_t)size);
    if (error)
        return error;
    char *segment =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)file.size);
    if (segment == MAP_FAILED)
        return errno;
    file.segment = segment;
    file.segment_start = file.size;
    file.size += size;
    return 0;
}

/* Not getrusage, whose figure includes the program that ran before exec. */
static uint64_t read_peak_rss(void)
{
    static char status[4096]; /* too much for a signal stack */
    int descriptor = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    ssize_t length = read(descriptor, status, sizeof status - 1);
    close(descriptor);
    status[length > 0 ? length : 0] = '\0';
    const char *line = strstr(status, "VmHWM:");
    return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

static void refresh_header(void)
{
    file.header->tick_length = clock_tick_length();
    file.header->peak_rss_bytes = read_peak_rss();
}

static int create(void)
{
    struct rank rank = find_rank();
    struct trace_header header = {.format = TRACE_FORMAT,
                                  .size = sizeof header,
                                  .end = sizeof header,
                                  .flags = LOAD(file.first_flags),
                                  .rank = rank.number,
                                  .pid = (uint32_t)getpid(),
                                  .parent_pid = (uint32_t)getppid(),
                                  .tick_length = TRACE_NANOSECOND,
                                  .start_ticks = clock_ticks(),
                                  .start_unix_ns = clock_ns(CLOCK_REALTIME)};
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    gethostname(header.host, sizeof header.host - 1);
    strncpy(header.command, program_invocation_short_name, sizeof header.command - 1);

    /* exec keeps the pid, and pids come round again. */
    int descriptor;
    unsigned attempt = 0;
    do {
        snprintf(file.path, sizeof file.path, "%s/%.*s-%u-%u" TRACE_SUFFIX, directory,
                 (int)strcspn(header.host, "/"), header.host, header.pid, attempt++);
        descriptor = open(file.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        return errno;
    flock(descriptor, LOCK_SH | LOCK_NB); /* the mapping keeps it, and `run` can tell it is there */
    int error = add_segment(descriptor, FIRST_SEGMENT);
    close(descriptor);
    if (error)
        return error;
    if (rank.size > 1) {
        struct trace_name job = {{TRACE_JOB, TRACE_ALIGNMENT}, (uint32_t)rank.size, 0};
        memcpy(file.segment + header.end, &job, sizeof job);
        header.end += TRACE_ALIGNMENT;
    }
    memcpy(file.segment, &header, sizeof header);
    STORE(file.header, (struct trace_header *)file.segment);
    refresh_header();
    return 0;
}

static void *at_end(void)
{
    return file.segment + (file.header->end - file.segment_start);
}

static int grow(uint64_t at_least)
{
    if (file.header->end < file.size) {
        *(struct trace_record *)at_end() =
            (struct trace_record){TRACE_PADDING, (uint32_t)(file.size - file.header->end)};
        STORE(file.header->end, file.size);
    }
    int descriptor = open(file.path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = add_segment(descriptor, at_least);
    close(descriptor);
    refresh_header();
    return error;
}

static bool make_room(uint64_t size)
{
    if (file.failed)
        return false;
    int error = file.header ? 0 : create();
    if (!error && file.header && file.header->end + size > file.size)
        error = grow(size);
    if (error && !file.header)
        nvgen_warn("cannot write %.300s: %s; this process is not recorded", file.path,
                   strerror(error));
    file.failed = error;
    return !error;
}

static struct trace_record *start_record(const struct trace_record *fixed, size_t fixed_size,
                                         uint64_t size)
{
    size = (size + TRACE_ALIGNMENT - 1) / TRACE_ALIGNMENT * TRACE_ALIGNMENT;
    if (size > INT32_MAX || !make_room(size)) {
        file_set_flag(TRACE_TRUNCATED);
        return NULL;
    }
    struct trace_record *record = memcpy(at_end(), fixed, fixed_size);
    record->size = (uint32_t)size;
    return record;
}

void *file_reserve(const struct trace_record *fixed, size_t fixed_size, size_t size)
{
    struct trace_record *record = start_record(fixed, fixed_size, size);
    if (record)
        STORE(file.header->end, file.header->end + record->size);
    return record;
}

void *file_append(const struct trace_record *fixed, size_t fixed_size, const char *const *strings,
                  uint64_t *offset)
{
    uint64_t size = fixed_size;
    for (const char *const *string = strings; *string; string++)
        size += strlen(*string) + 1;
    struct trace_record *record = start_record(fixed, fixed_size, size);
    if (!record)
        return NULL;
    for (char *text = (char *)record + fixed_size; *strings; strings++)
        text = stpcpy(text, *strings) + 1;
    *offset = file.header->end;
    STORE(file.header->end, *offset + record->size);
    return record;
}

bool file_exists(void)
{
    return file.header;
}

/* It writes only once, so that threads do not pass the header's cache line around. */
void file_set_flag(uint32_t flag)
{
    struct trace_header *header = LOAD(file.header);
    uint32_t *flags = header ? &header->flags : &file.first_flags;
    if (!(LOAD(*flags) & flag))
        __atomic_or_fetch(flags, flag, __ATOMIC_RELAXED);
}

void file_note_exit(void)
{
    if (!file.header)
        return;
    refresh_header();
    file.header->exit_ticks = clock_ticks();
    __atomic_or_fetch(&file.header->flags, TRACE_EXITED, __ATOMIC_RELAXED);
}

void file_forget(void)
{
    uint32_t flags = file.first_flags & TRACE_HAS_TIMELINE;
    memset(&file, 0, sizeof file);
    file.first_flags = flags;
}
