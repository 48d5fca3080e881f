#include "report/directory.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "record/trace_format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static const char index_name[] = "trace.json", done_suffix[] = ".done";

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
    return equal(name, index_name) || ends_with(name, TRACE_SUFFIX) || ends_with(name, done_suffix);
}

/* The user may have saved a report or a note in it. */
static void remove_old_trace(const char *old)
{
    if (!path_exists(old) || rmdir(old) == 0)
        return;
    if (!read_index(old))
        fatal("'%s' is where the earlier trace would go, but it is not a trace; move it, or choose "
              "another directory with -o",
              old);
    if (list_directory(old).count !=
        trace_files(old).count + files_ending(old, done_suffix).count + 1)
        fatal("'%s' is due to be replaced, but holds files that are no part of a trace; move them, "
              "or choose another directory with -o",
              old);
    if (unlink(old) != 0 && !remove_directory(old)) /* of a link, only the link */
        fatal("cannot remove '%s': %s", old, strerror(errno));
}

static bool create_trace(const char *directory, struct trace_index about, const char *job)
{
    if (read_index(directory)) {
        const char *real = real_path(directory), *old = format("%s.old", real);
        remove_old_trace(old);
        if (rename(real, old) != 0)
            fatal("cannot move the earlier trace to '%s': %s", old, strerror(errno));
        directory = real;
    } else if (path_exists(directory) &&
               (!is_directory(directory) || list_directory(directory).count)) {
        fatal("'%s' exists and is not a trace; choose another directory with -o", directory);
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
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    bool written = make_directories(directory) &&
                   write_file(path_from(directory, index_name), json_lines(index));
    signal(SIGXFSZ, handler);
    if (written)
        return true;
    if (errno != ENOSPC && errno != EDQUOT && errno != EFBIG)
        fatal("cannot write the trace '%s': %s; choose another directory with -o", directory,
              strerror(errno));
    warning("cannot write the trace '%s': %s; the command runs unrecorded", directory,
            strerror(errno));
    remove_directory(directory);
    return false;
}

/* Each run holds a shared lock on the index until it ends. */
static int held_index = -1;

static void hold_trace(const char *directory)
{
    held_index = open(path_from(directory, index_name), O_RDONLY | O_CLOEXEC);
    if (held_index >= 0)
        flock(held_index, LOCK_SH | LOCK_NB);
}

static bool is_held(const char *directory)
{
    int index = open(path_from(directory, index_name), O_RDONLY | O_CLOEXEC);
    if (index < 0)
        return false;
    bool held = flock(index, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(index);
    return held;
}

static const char *done_path(const char *directory, struct launch launch)
{
    return format("%s/rank-%ld%s", directory, launch.rank, done_suffix);
}

static const char *lock;

static void unlock(void)
{
    if (lock)
        rmdir(lock);
    lock = NULL;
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

/* A directory is the one lock that every shared file system has. Nobody holds it for long, so one
 * that stays was left by a process that died. */
static void take_turn(const char *directory)
{
    enum { PAUSE_MICROSECONDS = 2000, PAUSES = 5000 };
    const char *path = lock_path(directory);
    struct stat seen = {0}, now;
    for (int pauses = 0; mkdir(path, 0777) != 0; pauses++) {
        if (errno != EEXIST)
            return;
        if (stat(path, &now) == 0 && memcmp(&now.st_mtim, &seen.st_mtim, sizeof now.st_mtim) != 0) {
            seen = now;
            pauses = 0;
        }
        if (pauses >= PAUSES && rmdir(path) != 0 && errno != ENOENT)
            return;
        usleep(PAUSE_MICROSECONDS);
    }
    lock = path;
    atexit(unlock);
}

const char *start_trace(const char *directory, struct trace_index index, struct launch launch)
{
    make_directories(directory_of(directory));
    take_turn(directory);
    index.ranks = launch.size > 1 ? (size_t)launch.size : 0;
    const char *job = launch.size == 1 ? NULL : launch.job ? launch.job : "";
    const char *earlier = get_text(read_index(directory), "job");
    bool joins = job && earlier && equal(earlier, as_utf8(job));
    if (!joins && is_held(directory)) {
        const char *other = format("%s.%" PRIx64, directory,
                                   job ? hash_bytes(job, strlen(job)) : (uint64_t)getpid());
        if (launch.rank == 0)
            warning("another run is recording in '%s', so this trace is '%s'", directory, other);
        unlock();
        return start_trace(other, index, launch);
    }
    if (!joins && !create_trace(directory, index, job)) {
        unlock();
        return NULL;
    }
    hold_trace(directory);
    if (job && !*job && launch.rank == 0)
        warning("the launcher gives no job id, so ranks add to any such trace in '%s'; remove it "
                "between runs, or use -o",
                directory);
    if (job)
        unlink(done_path(directory, launch));
    unlock();
    return directory;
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

void finish_trace(const char *directory, struct launch launch, bool in_haste)
{
    enum { PAUSE_MICROSECONDS = 20000 };
    const int most_pauses = in_haste ? 10 : 500;
    if (launch.size == 1)
        return;
    write_file(done_path(directory, launch), (buffer){0});
    for (int pauses = 0; launch.rank == 0; pauses++) {
        long missing = ranks_running(directory, launch);
        if (missing > 0 && pauses == most_pauses)
            warning("%s yet to end; 'nvgen report' will have the rest",
                    launch.size ? counted((uint64_t)missing, "rank") : "some ranks");
        if (missing <= 0 || pauses == most_pauses)
            return;
        usleep(PAUSE_MICROSECONDS);
    }
}

struct trace_index open_trace(const char *directory)
{
    if (!path_exists(directory))
        fatal("there is no trace '%s'; 'nvgen run' records one", directory);
    json_t *index = read_index(directory);
    if (!index && !trace_files(directory).count)
        fatal("'%s' is not a trace: name the directory that 'nvgen run' wrote", directory);
    if (!index)
        error_at((struct place){.file = path_from(directory, index_name)},
                 "this file is missing or damaged; reading the processes without it");
    if (json_integer_value(json_object_get(index, "format")) > TRACE_FORMAT)
        fatal("'%s' has a newer format than this nvgen reads; update nvgen",
              path_from(directory, index_name));
    json_int_t ranks = json_integer_value(json_object_get(index, "ranks"));
    struct trace_index about = {.ranks = ranks > 0 ? (size_t)ranks : 0,
                                .uses_cuda = json_is_true(json_object_get(index, "cuda"))};
    const json_t *word;
    size_t at;
    json_array_foreach (json_object_get(index, "command"), at, word)
        if (json_is_string(word))
            push(&about.command, json_string_value(word));
    return about;
}
