#include "run/directory.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "core/run.h"
#include "host/lock.h"
#include "record/trace_format.h"
#include "run/nsys.h"
#include "run/unreached.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

static const char index_name[] = TRACE_INDEX, done_suffix[] = ".done";

static json_t *read_index(const char *directory)
{
    buffer contents;
    json_t *index = read_file(path_from(directory, index_name), &contents)
                        ? json_loads(text_of(contents), 0, NULL)
                        : NULL;
    const char *kind = get_text(index, "kind");
    return kind && equal(kind, "nvgen trace") ? index : NULL;
}

static strings files_ending(const char *directory, const char *suffix)
{
    strings names = list_directory(directory), files = {0};
    each (name, names)
        if (ends_with(*name, suffix))
            push(&files, path_from(directory, *name));
    return files;
}

strings trace_files(const char *directory)
{
    return files_ending(directory, TRACE_SUFFIX);
}

bool is_trace_file(const char *name)
{
    return equal(name, index_name) || ends_with(name, TRACE_SUFFIX) ||
           ends_with(name, done_suffix) || ends_with(name, RUN_SUFFIX) ||
           ends_with(name, UNREACHED_SUFFIX) || rank_of_capture(name) >= 0;
}

/* The user may have saved a report or a note in it. */
static bool remove_old_trace(const char *old)
{
    if (!path_exists(old) || rmdir(old) == 0)
        return true;
    if (!read_index(old))
        return failure(
            "'%s' is where the earlier trace would go, but it is not a trace; move it, or choose "
            "another directory with -o",
            old);
    strings names = list_directory(old);
    each (name, names)
        if (!is_trace_file(*name))
            return failure(
                "'%s' is due to be replaced, but holds files that are no part of a trace; move "
                "them, or choose another directory with -o",
                old);
    if (unlink(old) != 0 && !remove_directory(old)) /* of a link, only the link */
        return failure("cannot remove '%s': %s", old, strerror(errno));
    return true;
}

static const char *old_trace(const char *directory)
{
    return format("%s" OLD_TRACE_SUFFIX, real_path(directory) ? real_path(directory) : directory);
}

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
    if (read_index(directory)) {
        const char *real = real_path(directory), *old = old_trace(directory);
        if (!remove_old_trace(old))
            return false;
        if (rename(real, old) != 0)
            return failure("cannot move the earlier trace to '%s': %s", old, strerror(errno));
        directory = real;
    } else if (path_exists(directory) &&
               (!is_directory(directory) || list_directory(directory).count)) {
        return failure("'%s' exists and is not a trace; choose another directory with -o",
                       directory);
    }

    json_t *index = json_object();
    put_text(index, "kind", "nvgen trace");
    put_number(index, "format", TRACE_FORMAT);
    put_flag(index, "cuda", about.uses_cuda);
    put_number(index, "ranks", about.ranks);
    put_text(index, "job", job);
    json_t *words = put_array(index, "command");
    each (word, about.command)
        add_text(words, *word);
    if (write_in_trace(directory, index_name, json_lines(index)))
        return true;
    remove_directory(directory);
    return false;
}

/* Each run holds a shared lock on the index until it ends. */
static int held_index = -1;

static void hold_trace(const char *directory)
{
    held_index = open(path_from(directory, index_name), O_RDONLY | O_CLOEXEC);
    if (held_index >= 0)
        lock_file(held_index, LOCK_SHARED);
}

static bool is_held(const char *directory)
{
    return is_locked(path_from(directory, index_name));
}

static bool is_mapped(const char *directory)
{
    strings files = trace_files(directory);
    each (file, files)
        if (is_locked(*file))
            return true;
    return false;
}

static const char *run_file(const char *directory, struct launch launch)
{
    return path_from(directory, format(RUN_FILE, launch.rank));
}

/* Beside the trace, past any links to it. Another rank may be replacing the trace just now, so this
 * must not depend on whether it exists. */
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
        if (is_of_job(name, job, ranks) &&
            (!path_exists(run_file(name, launch)) || files_ending(name, RUN_SUFFIX).count < ranks))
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
        if (is_of_job(name, job, index.ranks) && !path_exists(run_file(name, launch)))
            return name;
        if (!is_awaited(wanted, job, number, launch, index.ranks) && !is_held(name) &&
            !(read_index(name) && is_mapped(old_trace(name))))
            return create_trace(name, index, job) ? name : NULL;
    }
}

static const char *new_run_id(struct launch launch)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *seed = format("%ld %ld %ld", (long)getpid(), (long)now.tv_sec, now.tv_nsec);
    return format("%ld-%016" PRIx64, launch.rank, hash_bytes(seed, strlen(seed)));
}

struct run start_trace(const char *directory, struct trace_index index, struct launch launch)
{
    make_directories(directory_of(directory));
    take_turn(lock_path(real_path(directory) ? real_path(directory) : directory));
    index.ranks = launch.size > 1 ? (size_t)launch.size : 0;
    struct run run = {choose_trace(directory, index, launch), new_run_id(launch), launch};
    buffer line = {0};
    appendf(&line, "%s\n", run.id);
    if (run.directory && write_in_trace(run.directory, format(RUN_FILE, launch.rank), line))
        hold_trace(run.directory);
    else
        run.directory = NULL;
    end_turn();
    if (run.directory && run.directory != directory && launch.rank == 0)
        warning("another run is recording in '%s' or its .old, so this trace is '%s'", directory,
                run.directory);
    return run;
}

static strings read_lines(const char *path)
{
    buffer contents;
    return read_file(path, &contents) ? split(text_of(contents), "\r\n") : (strings){0};
}

static bool has_run(const char *directory, struct run run)
{
    strings lines = read_lines(run_file(directory, run.launch));
    return lines.count && equal(lines.items[0], run.id);
}

/* Other hosts see what was written through a mapping only once NFS has sent it. */
static void publish(void)
{
    struct statfs system;
    if (fstatfs(held_index, &system) == 0 && system.f_type == NFS_SUPER_MAGIC &&
        syncfs(held_index) != 0)
        warning("the server may not have all of the trace: %s", strerror(errno));
}

/* In a job of unknown size, only the locks tell that some ranks still run. */
static long ranks_running(const char *directory, struct launch launch)
{
    if (launch.size)
        return launch.size - (long)files_ending(directory, done_suffix).count;
    close(held_index);
    bool held = is_held(directory);
    hold_trace(directory);
    return held;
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

static const char *done_file(const char *directory, long rank)
{
    return format("%s/rank-%ld%s", directory, rank, done_suffix);
}

/* The command's time, its own file or a dash, and the others that are this run's for certain. By
 * these a report tells a file that is gone from one that never was. */
static buffer describe_end(const char *directory, struct launch launch, struct outcome outcome)
{
    char host[sizeof((struct trace_header *)0)->host] = "";
    gethostname(host, sizeof host - 1);
    const char *own = format("%s-%ld-0" TRACE_SUFFIX, host, (long)outcome.pid);
    buffer text = {0};
    appendf(&text, "%" PRIu64 " %d\n%s\n", outcome.wall_ns, outcome.status,
            is_file(path_from(directory, own)) ? own : "-");
    strings files = launch.size == 1 ? trace_files(directory) : (strings){0};
    each (file, files)
        if (!equal(base_name(*file), own))
            appendf(&text, "%s\n", base_name(*file));
    return text;
}

const char *finish_trace(struct run run, strings unrecorded, struct outcome outcome)
{
    /* Where the file system has no locks, a later run cannot tell that this one goes on. */
    const char *directory = has_run(run.directory, run) ? run.directory : old_trace(run.directory);
    if (!has_run(directory, run)) {
        warning(
            "the command or another run removed the trace '%s'; choose another directory with -o",
            run.directory);
        return NULL;
    }
    if (directory != run.directory)
        warning("another run has moved this trace to '%s'", directory);
    FILE *list = unrecorded.count ? fopen(run_file(directory, run.launch), "ae") : NULL;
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
    if (run.launch.rank == 0)
        wait_for_ranks(directory, run.launch, outcome.was_terminated);
    return directory;
}

static struct rank_run read_run(const char *directory, int32_t rank, const char *path)
{
    struct rank_run run = {.rank = rank};
    strings start = read_lines(path), end = read_lines(done_file(directory, rank));
    for (size_t i = 1; i < start.count; i++)
        push(&run.unrecorded, as_utf8(start.items[i]));
    run.wall_ns = end.count ? MIN(strtoull(end.items[0], NULL, 10), INT64_MAX) : 0;
    for (size_t i = 1; i < end.count; i++)
        if (ends_with(end.items[i], TRACE_SUFFIX)) {
            push(&run.files, end.items[i]);
            run.own_file = i == 1 ? end.items[i] : run.own_file;
        }
    run.has_ended = path_exists(done_file(directory, rank));
    strings outcome = end.count ? split(end.items[0], " ") : (strings){0};
    run.has_status = outcome.count > 1;
    run.status = run.has_status ? (unsigned char)strtol(outcome.items[1], NULL, 10) : 0;
    return run;
}

bool open_trace(const char *directory, struct trace_index *about)
{
    if (!path_exists(directory))
        return failure("there is no trace '%s'; 'nvgen run' records one", directory);
    json_t *index = read_index(directory);
    if (!index && !trace_files(directory).count)
        return failure("'%s' is not a trace: name the directory that 'nvgen run' wrote", directory);
    if (!index)
        error_at((struct place){.file = path_from(directory, index_name)},
                 "this file is missing or damaged; reading the processes without it");
    if (json_integer_value(json_object_get(index, "format")) > TRACE_FORMAT)
        return failure("'%s' has a newer format than this nvgen reads; update nvgen",
                       path_from(directory, index_name));
    json_int_t ranks = json_integer_value(json_object_get(index, "ranks"));
    *about = (struct trace_index){.ranks = ranks > 0 ? (size_t)ranks : 0,
                                  .uses_cuda = json_is_true(json_object_get(index, "cuda"))};
    about->is_in_use = held_index < 0 && is_held(directory);
    strings runs = files_ending(directory, RUN_SUFFIX);
    each (path, runs) {
        long rank = strtol(base_name(*path) + strcspn(base_name(*path), "0123456789"), NULL, 10);
        push(&about->runs, read_run(directory, (int32_t)MIN(rank, INT32_MAX), *path));
    }
    const json_t *word;
    size_t at;
    json_array_foreach (json_object_get(index, "command"), at, word)
        if (json_is_string(word))
            push(&about->command, json_string_value(word));
    return true;
}
