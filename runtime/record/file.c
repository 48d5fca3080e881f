#include "file.h"

#include "clock.h"
#include "core/run.h"
#include "core/support.h"
#include "launchers.h"
#include "text.h"
#include "window.h"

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

/* From the environment, which the program may clear later. */
static char directory[PATH_MAX], run_id[LONGEST_RUN_ID], run_file[LONGEST_RUN_ID];
static struct sockaddr_un run_socket;
static socklen_t run_socket_size;
static struct rank first_rank;

/* The file grows by segments, each mapped for good. No descriptor stays open: the program would
 * see it, and might close it. */
static struct {
    char name[NAME_MAX];
    struct trace_header *header;
    char *segment;
    uint64_t segment_start, size;
    uint64_t fork_ticks, fork_ns;
    uint32_t first_flags;
    bool failed;
} file;

/* Each variable that is set replaces what an earlier call has read. */
bool file_choose_directory(void)
{
    const char *name = getenv(TRACE_DIRECTORY_VARIABLE);
    const char *id = getenv(RUN_VARIABLE);
    struct rank rank = find_rank();
    if (id)
        strncpy(run_id, id, sizeof run_id - 1);
    snprintf(run_file, sizeof run_file, RUN_FILE, strtol(run_id, NULL, 10));
    run_socket_size = run_address(run_id, &run_socket);
    if (rank.launcher || !first_rank.launcher)
        first_rank = rank;
    if (name && *name == '/')
        strncpy(directory, name, sizeof directory - 1);
    else if (name && !realpath(name, directory))
        *directory = '\0';
    return *directory;
}

static bool is_own_trace(int trace)
{
    char text[LONGEST_RUN_ID];
    int descriptor = openat(trace, run_file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, text, strlen(run_id));
    close(descriptor);
    return length == (ssize_t)strlen(run_id) && memcmp(text, run_id, (size_t)length) == 0;
}

/* A later run may have moved the trace aside, and put its own there. A directory that no run has
 * made is the user's choice. */
static int open_in_trace(int flags)
{
    static char old[sizeof directory + sizeof OLD_TRACE_SUFFIX];
    int trace = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (trace >= 0 && *run_id && !is_own_trace(trace) &&
        faccessat(trace, TRACE_INDEX, F_OK, 0) == 0) {
        close(trace);
        stpcpy(stpcpy(old, directory), OLD_TRACE_SUFFIX);
        trace = open(old, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (trace >= 0 && !is_own_trace(trace)) {
            close(trace);
            return errno = ENOENT, -1;
        }
    }
    if (trace < 0)
        return -1;
    int descriptor = openat(trace, file.name, flags | O_RDWR | O_CLOEXEC, 0666), error = errno;
    close(trace);
    return errno = error, descriptor;
}

/* Not strerror, which allocates in some locales. */
static const char *reason_for(int error)
{
    return error == EACCES || error == EPERM || error == EROFS    ? "may not write in the trace"
           : error == ENOSPC || error == EDQUOT || error == EFBIG ? "has no room for its file"
           : error == ENOENT                                      ? "cannot find the trace"
                                                                  : "cannot make its file";
}

/* Once its run has ended a process is a daemon, and those have other uses for descriptor 2. */
static void complain(int error)
{
    static char line[LONGEST_WARNING] = WARNING_PREFIX;
    char *text = line + strlen(WARNING_PREFIX);
    const char *program = program_invocation_short_name;
    char *end =
        stpcpy(stpcpy(mempcpy(text, program, strnlen(program, 64)), " "), reason_for(error));
    int run = *run_id ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    bool told = run >= 0 && sendto(run, text, strlen(text), MSG_NOSIGNAL,
                                   (struct sockaddr *)&run_socket, run_socket_size) > 0;
    if (run >= 0)
        close(run);
    if (!told && (!*run_id || isatty(STDERR_FILENO))) {
        end = stpcpy(end, ", so it is not recorded in ");
        *(char *)mempcpy(end, directory, strnlen(directory, 300)) = '\0';
        nvgen_warn_plainly(line);
    }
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
static int map_segment(int descriptor, uint64_t at_least)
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

/* NFS may report a full disk only when the file is closed. */
static int add_segment(int descriptor, uint64_t at_least)
{
    int error = map_segment(descriptor, at_least);
    return close(descriptor) != 0 && !error && errno != EINTR ? errno : error;
}

/* Valid until the next call. */
static const char *read_proc(const char *path)
{
    static char text[4096]; /* too much for a signal stack */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return "";
    ssize_t length = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

/* Not getrusage, whose figure includes the program that ran before exec. */
static uint64_t read_peak_rss(void)
{
    const char *line = strstr(read_proc("/proc/self/status"), "VmHWM:");
    return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

/* The kernel tells a process's start to 10 ms. `now_ns` is since the boot. */
static struct trace_process describe_process(uint64_t now_ns)
{
    enum { NAME_FIELD = 2, START_FIELD = 22 };
    const char *at = strrchr(read_proc("/proc/self/stat"), ')');
    for (int field = NAME_FIELD; at && field < START_FIELD; field++)
        at = strchr(at + 1, ' ');
    uint64_t birth = at ? strtoull(at, NULL, 10) : 0;
    uint64_t start_ns =
        file.fork_ns ? file.fork_ns : birth * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
    return (struct trace_process){
        {TRACE_PROCESS, TRACE_ALIGNMENT}, start_ns ? clock_between(start_ns, now_ns) : 0, birth};
}

static void refresh_header(void)
{
    if (!clock_measure(&file.header->tick_length))
        file_set_flag(TRACE_UNSTEADY_CLOCK);
    file.header->peak_rss_bytes = read_peak_rss();
}

/* A process's first event may come on a signal stack of a few kilobytes. */
static int create(void)
{
    struct rank rank = find_rank();
    rank = rank.launcher ? rank : first_rank;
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
    struct trace_process process = describe_process(clock_ns(CLOCK_BOOTTIME));
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    gethostname(header.host, sizeof header.host - 1);
    strncpy(header.command, program_invocation_short_name, sizeof header.command - 1);

    /* exec keeps the pid, and pids come round again. */
    int descriptor;
    unsigned attempt = 0;
    do {
        char *at = mempcpy(file.name, header.host, strcspn(header.host, "/"));
        at = put_decimal(stpcpy(at, "-"), header.pid);
        stpcpy(put_decimal(stpcpy(at, "-"), attempt++), TRACE_SUFFIX);
        descriptor = open_in_trace(O_CREAT | O_EXCL);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        return errno;
    flock(descriptor, LOCK_SH | LOCK_NB); /* the mapping keeps it, and `run` can tell it is there */
    int error = add_segment(descriptor, FIRST_SEGMENT);
    if (error)
        return error;
    if (rank.size > 1) {
        struct trace_name job = {{TRACE_JOB, TRACE_ALIGNMENT}, (uint32_t)rank.size, 0};
        memcpy(file.segment + header.end, &job, sizeof job);
        header.end += TRACE_ALIGNMENT;
    }
    memcpy(file.segment + header.end, &process, sizeof process);
    header.end += TRACE_ALIGNMENT;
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
    int descriptor = open_in_trace(O_NOFOLLOW);
    if (descriptor < 0)
        return errno;
    int error = add_segment(descriptor, at_least);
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
        complain(error);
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
    window_note_record(record, file.header->end);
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
    return LOAD(file.header);
}

void file_start(void)
{
    file_lock();
    make_room(0);
    file_unlock();
}

uint64_t file_start_ticks(void)
{
    return file_exists() ? file.header->start_ticks : UINT64_MAX;
}

const uint64_t *file_pulse(void)
{
    return &file.header->exit_ticks;
}

uint64_t file_fork_ticks(void)
{
    return file.fork_ticks;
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
    file.fork_ns = clock_ns(CLOCK_BOOTTIME);
    file.fork_ticks = clock_ticks();
}
