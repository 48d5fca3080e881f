#include "run/nsys.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "run/window.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define STEM "rank-"
#define OUTPUT_VARIABLE "NVGEN_NSYS_OUTPUT"

const char *find_nsys(const char *purpose)
{
    const char *named = variable("NSYS");
    const char *path = named && strchr(named, '/') ? named : find_program(named ? named : "nsys");
    if (path && is_executable(path))
        return path;
    if (named)
        error("%s needs nsys, but NSYS names '%s', which is no program", purpose, named);
    else
        error("%s needs nsys: install Nsight Systems, and put it on PATH or name it in NSYS",
              purpose);
    return NULL;
}

bool is_nsys_report(const char *path)
{
    return index_of((const char *const[]){"nsys-rep", "qdrep", NULL}, extension_of(path)) >= 0;
}

/* Tells whether the help of one of nsys's commands has an entry for a flag such as "--sample=none".
 * An entry starts a line, perhaps after its short form, as in "-s, --sample=". */
static bool lists_flag(const char *nsys, const char *action, const char *flag)
{
    size_t size = strcspn(flag, "=");
    strings lines = split(ask_tool(STRINGS(nsys, action, "--help"), STDOUT_FILENO), "\n");
    each (line, lines) {
        const char *at = *line + strspn(*line, " \t");
        if (at[0] == '-' && at[1] && at[2] == ',')
            at += 3 + strspn(at + 3, " ");
        if (strncmp(at, flag, size) == 0 && at[size] != '-' && !isalnum((unsigned char)at[size]))
            return true;
    }
    return false;
}

/* Where the help cannot be read, the flag is tried: `nsys profile` rejects it before the run. */
static bool profile_takes(const char *nsys, const char *flag)
{
    return lists_flag(nsys, "profile", flag) || !lists_flag(nsys, "profile", "--output");
}

static bool write_export(const char *nsys, const char *report, const char *path)
{
    strings command = STRINGS(nsys, "export", "--type=sqlite", "--output", path);
    /* An nsys without --include-json always exports the payloads that it knows. */
    strings wanted = STRINGS("--quiet=true", "--include-json=true");
    each (flag, wanted)
        if (lists_flag(nsys, "export", *flag))
            push(&command, *flag);
    push(&command, absolute_path(report));
    buffer progress = {0};
    if (run_tool(command, &progress) == 0 && is_file(path))
        return true;
    unlink(path);
    error_at((struct place){.file = report},
             "nsys could not export this report; it may be damaged, or from a newer nsys");
    return false;
}

const char *export_report(const char *report)
{
    const char *nsys = find_nsys(format("reading '%s'", report));
    if (!nsys)
        return NULL;
    const char *parent = absolute_path(temporary_root());
    const char *directory = mkdtemp(format("%s/nvgen-XXXXXX", parent));
    if (!directory) {
        error("cannot write in '%s': %s; name another directory in TMPDIR", parent,
              strerror(errno));
        return NULL;
    }
    const char *path = path_from(directory, "export" NSYS_EXPORT_SUFFIX);
    if (write_export(nsys, report, path))
        return path;
    remove_directory(directory);
    return NULL;
}

/* `nsys profile` fills in patterns such as %p. */
static const char *as_output(const char *path)
{
    buffer plain = {0};
    for (const char *at = path; *at; at++)
        appendf(&plain, *at == '%' ? "%%%c" : "%c", *at);
    return text_of(plain);
}

static strings window_flags(void)
{
    return STRINGS("--capture-range=nvtx", "--capture-range-end=stop",
                   "--nvtx-capture=" WINDOW_RANGE "@" WINDOW_DOMAIN);
}

void require_capture_range(const char *nsys)
{
    strings flags = window_flags();
    each (flag, flags)
        if (!profile_takes(nsys, *flag))
            return error("--window needs nsys's %.*s, which '%s' lacks; record all of the run, and "
                         "use 'nvgen report --window'",
                         (int)strcspn(*flag, "="), *flag, nsys);
}

/* Has nsys capture only while the runtime's range is open. If that never opens there is no report,
 * so the runtime counts the label's calls in a file in memory, whose descriptor this gives. */
static int capture_window(strings *command)
{
    push_all(command, window_flags());
    int calls = memfd_create("nvgen-window", MFD_CLOEXEC);
    if (calls >= 0 && ftruncate(calls, sizeof(uint64_t)) == 0)
        setenv(WINDOW_CALLS_VARIABLE, format("/proc/%d/fd/%d", getpid(), calls), true);
    return calls;
}

static bool never_opened(struct window_option window, int calls_file)
{
    uint64_t calls;
    if (!window.label || pread(calls_file, &calls, sizeof calls, 0) != sizeof calls ||
        calls >= window.first)
        return false;
    report_unopened(window, calls);
    if (!calls)
        note("under --gpu the label must be one of nvgen's; for hand-written NVTX, record all of "
             "the run and use 'nvgen report --window'");
    return true;
}

/* An nsys that lacks one of these flags lacks its feature too: it traces a graph by its nodes, or
 * takes no samples. */
static strings profile_command(const char *nsys, const char *stem)
{
    strings command = STRINGS(nsys, "profile", "--trace=cuda,nvtx", "--output", as_output(stem));
    strings wanted = STRINGS("--cuda-graph-trace=node", "--sample=none", "--cpuctxsw=none");
    each (flag, wanted)
        if (profile_takes(nsys, *flag))
            push(&command, *flag);
    return command;
}

/* nsys prints its progress on stdout, and would pass the command's output through pipes and keep it
 * in the report. So the command gets ours past it, on two other descriptors. */
struct outcome run_under_nsys(const char *nsys, const char *stem, strings starter)
{
    enum { SPARE = 100 };
    strings command = profile_command(nsys, stem);
    struct window_option window = parse_window(variable(WINDOW_VARIABLE));
    int calls_file = window.label ? capture_window(&command) : -1;
    push_all(&command, starter);
    fflush(NULL);
    int out = fcntl(STDOUT_FILENO, F_DUPFD, SPARE), err = fcntl(STDERR_FILENO, F_DUPFD, SPARE);
    setenv(OUTPUT_VARIABLE, format("%d %d", out, err), true);
    if (!freopen("/dev/null", "w", stdout)) {
        error("cannot open /dev/null: %s", strerror(errno));
        return (struct outcome){.status = EXIT_BAD_INPUT};
    }
    struct outcome outcome = run_through_tool(command);
    const char *report = format("%s" NSYS_REPORT_SUFFIX, stem);
    if (!is_file(report) && is_file(format("%s" NSYS_STREAM_SUFFIX, stem)))
        error("nsys recorded the run, but could not make its report; in the trace's directory, run "
              "Nsight Systems' 'QdstrmImporter -i %s" NSYS_STREAM_SUFFIX
              "', and then 'nvgen report'",
              base_name(stem));
    else if (outcome.started && !is_file(report) && !never_opened(window, calls_file))
        error("'%s' ended with status %d, and left no report", nsys, outcome.status);
    if (!is_file(report) || !write_export(nsys, report, format("%s" NSYS_EXPORT_SUFFIX, stem))) {
        outcome.status = outcome.status ? outcome.status : EXIT_BAD_INPUT;
        outcome.started = false;
    }
    return outcome;
}

bool leave_nsys(void)
{
    if (!variable(OUTPUT_VARIABLE))
        return false;
    char *at = copy(variable(OUTPUT_VARIABLE));
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        int spare = (int)strtol(at, &at, 10);
        if (spare > STDERR_FILENO && dup2(spare, stream) == stream)
            close(spare);
    }
    unsetenv(OUTPUT_VARIABLE);
    return true;
}

const char *capture_stem(const char *directory, long rank)
{
    return format("%s/" STEM "%ld", directory, rank);
}

int32_t rank_of_capture(const char *name)
{
    enum { MOST_DIGITS = 8 };
    if (!starts_with(name, STEM))
        return -1;
    const char *number = name + strlen(STEM), *suffix = number + strspn(number, "0123456789");
    const char *const known[] = {NSYS_REPORT_SUFFIX, NSYS_EXPORT_SUFFIX, NSYS_STREAM_SUFFIX, NULL};
    return suffix > number && suffix - number <= MOST_DIGITS && index_of(known, suffix) >= 0
               ? (int32_t)strtol(number, NULL, 10)
               : -1;
}
