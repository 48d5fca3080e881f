#include "run/tracing.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "core/run.h"
#include "host/lock.h"
#include "host/process.h"
#include "record/trace_format.h"
#include "run/rotation.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

/* A lack of room is only a warning, and any other failure is an error. */
static bool write_in_trace(const char *directory, const char *name, buffer contents)
{
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    bool written = make_directories(directory) && write_file(path_from(directory, name), contents);
    signal(SIGXFSZ, handler);
    if (written)
        return true;
    if (errno != ENOSPC && errno != EDQUOT && errno != EFBIG)
        return failure("cannot write the trace '%s': %s; choose another directory with -o",
                       directory, strerror(errno));
    warning("cannot write the trace '%s': %s; the command runs unrecorded", directory,
            strerror(errno));
    return false;
}

static bool create_trace(const char *directory, struct trace_index about, const char *job)
{
    if (!make_room_for_trace(directory))
        return false;
    json_t *index = json_object();
    put_text(index, "kind", "nvgen trace");
    put_number(index, "format", TRACE_FORMAT);
    put_flag(index, "cuda", about.uses_cuda);
    put_number(index, "ranks", about.ranks);
    put_text(index, "job", job);
    json_t *words = put_array(index, "command");
    each (word, about.command)
        add_text(words, *word);
    if (write_in_trace(directory, TRACE_INDEX, json_lines(index)))
        return true;
    restore_earlier_traces(directory);
    return false;
}

/* Each run holds a shared lock on the index until it ends. */
static int held_index = -1;

static bool hold_trace(const char *directory)
{
    held_index = open(path_from(directory, TRACE_INDEX), O_RDONLY | O_CLOEXEC);
    return held_index >= 0 && lock_file(held_index, LOCK_SHARED);
}

static bool is_held(const char *directory)
{
    return is_locked(path_from(directory, TRACE_INDEX)) || has_running_rank(directory);
}

/* The lock lies beside the trace, past any links to it. Another rank may be replacing the trace
 * just now, so the path must not depend on whether it exists. */
static const char *lock_path(const char *directory)
{
    for (int links = 0;; links++) {
        const char *parent = directory_of(directory), *name = basename(copy(directory));
        const char *target = link_target(path_from(parent, name));
        if (!*target || links == MAXSYMLINKS)
            return format("%s/.%s.lock", parent, name);
        directory = path_from(parent, target);
    }
}

static void take_turn_at(const char *directory)
{
    take_turn(lock_path(real_path(directory) ? real_path(directory) : directory));
}

/* A launch that failed may have left a trace that some ranks never joined. */
static bool is_abandoned(const char *directory)
{
    enum { LONGEST_DELAY_SECONDS = 60 };
    struct stat status;
    return stat(directory, &status) == 0 && time(NULL) - status.st_mtime > LONGEST_DELAY_SECONDS &&
           !is_held(directory);
}

static bool is_of_job(const char *directory, const char *job, size_t ranks)
{
    const json_t *index = job ? read_index(directory) : NULL;
    const char *its_job = get_text(index, "job");
    return its_job && equal(its_job, as_utf8(job)) &&
           json_integer_value(json_object_get(index, "ranks")) == (json_int_t)ranks &&
           !is_abandoned(directory);
}

static const char *trace_name(const char *wanted, const char *job, int number)
{
    uint64_t own = job ? hash_bytes(job, strlen(job)) : (uint64_t)getpid();
    return number ? format("%s.%" PRIx64 "-%d", wanted, own, number) : wanted;
}

/* Whether some rank has yet to join the trace of that number, or a later one. */
static bool is_awaited(const char *wanted, const char *job, int number, struct launch launch,
                       size_t ranks)
{
    for (const char *name; path_exists(name = trace_name(wanted, job, number)); number++)
        if (is_of_job(name, job, ranks) && (!path_exists(run_file(name, launch.rank)) ||
                                            rank_files(name, RUN_SUFFIX).count < ranks))
            return true;
    return false;
}

/* One job id may serve several launches, as in an interactive Slurm step, and some launchers have
 * none. So a rank never joins a trace twice. All ranks try the same names in the same order.
 * Removing a file under its mapping would lose the rest, and over NFS kill the process. */
static const char *choose_trace(const char *wanted, struct trace_index index, struct launch launch)
{
    const char *job = launch.size == 1 ? NULL : launch.job ? launch.job : "";
    for (int number = 0;; number++) {
        const char *name = trace_name(wanted, job, number);
        if (is_of_job(name, job, index.ranks) && !path_exists(run_file(name, launch.rank)))
            return name;
        if (!is_awaited(wanted, job, number, launch, index.ranks) && !is_held(name) &&
            !(read_index(name) && is_mapped(old_trace(name))))
            return create_trace(name, index, job) ? name : NULL;
    }
}

static const char *new_run_id(struct launch launch)
{
    const char *seed = format("%ld %" PRIu64, (long)getpid(), unix_ns());
    return format("%ld-%016" PRIx64, launch.rank, hash_bytes(seed, strlen(seed)));
}

/* A run that gets no lock leaves its name instead. */
static bool join_trace(struct run run)
{
    buffer line = {0};
    if (hold_trace(run.directory))
        appendf(&line, "%s\n", run.id);
    else
        appendf(&line, "%s %s\n", run.id, own_holder_name());
    return write_in_trace(run.directory, format(RUN_FILE, run.launch.rank), line);
}

/* The earlier trace stays where it is until the command starts, so that a run which fails or is
 * killed before that has moved nothing. */
void announce_trace(const char *directory)
{
    mark_directory(directory);
}

bool is_superseded(const char *directory)
{
    return is_marked(directory) && !has_running_rank(directory);
}

struct run start_trace(const char *directory, struct trace_index index, struct launch launch)
{
    make_directories(directory_of(directory));
    take_turn_at(directory);
    index.ranks = launch.size > 1 ? (size_t)launch.size : 0;
    struct run run = {choose_trace(directory, index, launch), new_run_id(launch), launch};
    if (run.directory && !join_trace(run))
        run.directory = NULL;
    remove_mark();
    end_turn();
    if (run.directory && run.directory != directory && launch.rank == 0)
        warning("another run is recording in '%s' or its .old, so this trace is '%s'", directory,
                run.directory);
    return run;
}

/* Other hosts see what was written through a mapping only once NFS has sent it. */
static void publish(void)
{
    struct statfs system;
    if (fstatfs(held_index, &system) == 0 && system.f_type == NFS_SUPER_MAGIC &&
        syncfs(held_index) != 0)
        warning("the server may not have all of the trace: %s", strerror(errno));
}

/* In a job of unknown size, only the ranks that have started are known. */
static long ranks_running(const char *directory, struct launch launch)
{
    if (launch.size)
        return launch.size - (long)rank_files(directory, DONE_SUFFIX).count;
    close(held_index);
    bool is_running = has_running_rank(directory);
    hold_trace(directory);
    return is_running;
}

static void wait_for_ranks(const char *directory, struct launch launch, bool in_haste)
{
    enum { PAUSE_MICROSECONDS = 20000 };
    long missing = launch.size == 1 ? 0 : ranks_running(directory, launch);
    for (int pauses = in_haste ? 10 : 500; missing > 0 && pauses; pauses--) {
        usleep(PAUSE_MICROSECONDS);
        missing = ranks_running(directory, launch);
    }
    if (missing > 0 || is_mapped(directory))
        warning("%s yet to end; 'nvgen report' will have the rest",
                missing <= 0  ? "some processes"
                : launch.size ? counted((uint64_t)missing, "rank")
                              : "some ranks");
}

/* A shell, `env` and the loader all use these two statuses for what they cannot start. */
static bool has_never_started(const char *directory, struct outcome outcome)
{
    bool is_refusal = outcome.status == STATUS_NOT_FOUND || outcome.status == STATUS_CANNOT_RUN;
    return outcome.started ? is_refusal && !has_recordings(directory)
                           : is_refusal || !has_recordings(directory);
}

/* Each rank has said how it ended before it looks at the others, so the last one sees them all. */
static bool withdraw_trace(struct run run, struct outcome outcome)
{
    take_turn_at(run.directory);
    bool is_own = has_run(run.directory, run), is_unused = true;
    rank_runs runs = is_own ? read_runs(run.directory) : (rank_runs){0};
    each (other, runs)
        is_unused &= other->never_started;
    if (is_own && is_unused) {
        close(held_index); /* or NFS would keep the file under another name */
        if (restore_earlier_traces(run.directory) && outcome.started)
            note("the command ended with status %d and recorded nothing, so '%s' is still the "
                 "earlier trace",
                 outcome.status, run.directory);
    }
    end_turn();
    return is_unused;
}

/* The command's time and status, its own file or a dash, and the others that are this run's for
 * certain. By these a report tells a file that is gone from one that never was. */
static buffer describe_end(const char *directory, struct launch launch, struct outcome outcome)
{
    char host[sizeof((struct trace_header *)0)->host] = "";
    gethostname(host, sizeof host - 1);
    const char *own = format("%s-%ld-0" TRACE_SUFFIX, host, (long)outcome.pid);
    buffer text = {0};
    appendf(&text, "%" PRIu64 " %d%s\n%s\n", outcome.wall_ns, outcome.status,
            has_never_started(directory, outcome) ? " " NEVER_STARTED : "",
            is_file(path_from(directory, own)) ? own : "-");
    strings files = launch.size == 1 ? trace_files(directory) : (strings){0};
    each (file, files)
        if (!equal(base_name(*file), own))
            appendf(&text, "%s\n", base_name(*file));
    return text;
}

const char *finish_trace(struct run run, strings unrecorded, struct outcome outcome)
{
    /* Where locks do not reach from host to host, a later run cannot tell that this one goes on. */
    const char *directory = has_run(run.directory, run) ? run.directory : old_trace(run.directory);
    if (!has_run(directory, run)) {
        warning(
            "the command or another run removed the trace '%s'; choose another directory with -o",
            run.directory);
        return NULL;
    }
    if (directory != run.directory)
        warning("another run has moved this trace to '%s'", directory);
    FILE *list = unrecorded.count ? fopen(run_file(directory, run.launch.rank), "ae") : NULL;
    if (list) {
        fprintf(list, "%s\n", join(unrecorded, "\n"));
        fclose(list);
    }
    if (unrecorded.count)
        warning("not recorded: %s%s", unrecorded.items[0],
                unrecorded.count > 1 ? format(", and %zu more", unrecorded.count - 1) : "");
    if (run.launch.size != 1)
        publish();
    signal(SIGXFSZ, SIG_IGN);
    write_file(done_file(directory, run.launch.rank), describe_end(directory, run.launch, outcome));
    if (!has_never_started(directory, outcome))
        drop_displaced_trace(directory);
    else if (directory == run.directory && withdraw_trace(run, outcome))
        return NULL;
    if (run.launch.rank == 0)
        wait_for_ranks(directory, run.launch, outcome.was_terminated);
    return directory;
}
